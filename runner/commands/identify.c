#include "runner/commands/commands.h"

#include "core/base/text.h"
#include "runner/cli/groups.h"
#include "runner/identify/program.h"

struct sheet {
    struct arena *arena;
    struct buffer text;
    bool has_gaps;
};

static void add_row(struct sheet *sheet, const char *label, const char *value)
{
    buffer_printf(&sheet->text, "  %-14s %s\n", label,
                  value ? text_printable(sheet->arena, *value ? value : "none") : "unknown");
}

static void add_state(struct sheet *sheet, const char *label, enum known state)
{
    static const char *const answers[] = { [KNOWN_FALSE] = "no", [KNOWN_TRUE] = "yes" };
    add_row(sheet, label, answers[state]);
    sheet->has_gaps |= state == KNOWN_NOT;
}

static void add_list(struct sheet *sheet, const char *label, struct words list)
{
    add_row(sheet, label, list.items ? text_join(sheet->arena, list, ", ") : NULL);
}

static void add_profile(struct sheet *sheet, const struct build *build)
{
    const struct training *training = &build->training;
    add_row(sheet, "profile", build->profile_sha256);
    add_row(sheet, "trained at", training->commit);
    add_list(sheet, "trained on", training->benchmarks);
    if (training->has_age)
        add_row(sheet, "profile age",
                arena_printf(sheet->arena, "%zu commit%s", training->age_commits,
                             text_plural(training->age_commits)));
}

static void add_build(struct sheet *sheet, const struct binary *binary)
{
    const struct build *build = &binary->build;
    add_row(sheet, "compiler", build->compiler);
    add_row(sheet, "linker", build->linker);
    add_row(sheet, "flags", build->flags);
    add_state(sheet, "optimised", build->optimised);
    add_state(sheet, binary->format == BINARY_PE ? "LTCG" : "LTO", build->lto);
    add_state(sheet, "PGO", build->pgo);
    if (build->pgo == KNOWN_TRUE)
        add_profile(sheet, build);
    add_state(sheet, "instrumented", build->instrumented);
    add_list(sheet, "sanitizers", build->sanitizers);
    add_row(sheet, "code", arena_printf(sheet->arena, "%zu bytes", build->code_bytes));
    add_list(sheet, "libraries", binary->libraries);
}

static void print_program(struct arena *arena, const char *path, const struct binary *binary)
{
    struct sheet sheet = { .arena = arena };
    buffer_printf(&sheet.text, "%s · %s%s%s\n\n", text_printable(arena, path),
                  binary_format_names[binary->format], binary->architecture ? " · " : "",
                  binary->architecture ? binary->architecture : "");
    add_row(&sheet, "SHA-256", binary->build.sha256);
    add_row(&sheet, "build id", binary->build.build_id ? binary->build.build_id : "");
    if (binary->pdb_guid)
        add_row(&sheet, "PDB",
                arena_printf(arena, "{%s} age %zu %s", binary->pdb_guid, binary->pdb_age,
                             binary->pdb_name ? binary->pdb_name : ""));
    if (binary->format != BINARY_PDB)
        add_build(&sheet, binary);

    if (sheet.has_gaps)
        buffer_printf(&sheet.text, "\n  To fill the gaps, give --compile-commands or --flags%s.\n",
                      binary->format == BINARY_ELF ? ", or build with -frecord-gcc-switches" : "");
    console_print(&sheet.text);
}

static bool identify(struct cli *cli, struct error *err)
{
    struct build_options options = { 0 };
    cli_stated_build_options(cli, &options);
    if (!cli_parse(cli, err))
        return false;

    const char *path = cli->operands.items[0];
    struct binary binary;
    if (!program_read(cli->arena, path, &binary, err) ||
        !build_identify(cli->arena, &options, &binary.build, err))
        return false;

    if (cli->json)
        console_print_json(program_to_json(&binary));
    else
        print_program(cli->arena, path, &binary);
    return true;
}

const struct command command_identify = {
    .name = "identify",
    .summary = "Print how a program was built",
    .usage = "BINARY [OPTIONS]",
    .details =
        "BINARY is an ELF or PE program or library, or a PDB. What the file does not reveal is\n"
        "unknown, and the options supply it. Every run records the same facts.",
    .operand = "a BINARY: an ELF, PE or PDB file",
    .operand_count = 1,
    .run = identify,
};
