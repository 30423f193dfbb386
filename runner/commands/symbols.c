#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/cli/groups.h"
#include "runner/client/archive.h"
#include "runner/identify/program.h"
#include "runner/os/files.h"

#include <string.h>

struct archiving {
    struct arena *arena;
    struct archive_request request;
    struct build_options stated;
    const char *symbols;
    struct words attachments;
    struct binary binary;
};

static bool add_binary(struct archiving *archiving, const char *path, struct error *err)
{
    struct binary *binary = &archiving->binary;
    if (!archive_check_size(path, err) || !program_read(archiving->arena, path, binary, err))
        return false;
    if (!binary_check_program(binary, err))
        return fail_within(err, "%s", path);
    return build_identify(archiving->arena, &archiving->stated, &binary->build, err) &&
           archive_add(archiving->arena, &archiving->request, ARCHIVE_BINARY, path, file_name(path),
                       binary->build.sha256, err);
}

/* Where debuggers look first. NULL if nothing is there. */
static const char *symbols_beside(struct arena *arena, const char *path, const char *pdb_name)
{
    const char *beside =
        pdb_name ? arena_printf(arena, "%.*s%s", (int)(file_name(path) - path), path, pdb_name)
                 : arena_printf(arena, "%s.debug", path);
    return file_kind(beside) == FILE_REGULAR ? beside : NULL;
}

static bool add_symbols(struct archiving *archiving, const char *binary_path, struct error *err)
{
    struct arena *arena = archiving->arena;
    const struct binary *binary = &archiving->binary;
    const char *path = archiving->symbols;
    if (!path && !binary->has_debug_info)
        path = symbols_beside(arena, binary_path, binary->pdb_name);

    struct binary symbols = *binary;
    if (path && (!archive_check_size(path, err) || !program_read(arena, path, &symbols, err)))
        return false;
    if (path && !binary_check_symbols(binary, &symbols, err))
        return fail_within(err, "%s", path);

    if (!symbols.has_debug_info)
        console_warn("%s has no debug information, so its addresses cannot be turned into lines. "
                     "Build with -g or /Zi, and give --symbols if they are in another file.",
                     path ? path : binary_path);
    else if (!binary->build.build_id)
        console_warn(
            "%s has no build id, so debuggers cannot ask for it. Link with -Wl,--build-id.",
            binary_path);
    if (!path)
        return true;

    const char *name = file_name(path);
    if (text_equal(name, file_name(binary_path)))
        name = arena_printf(arena, "%s.debug", name);
    return archive_add(archiving->arena, &archiving->request, ARCHIVE_SYMBOLS, path, name,
                       symbols.build.sha256, err);
}

static bool add_profile(struct archiving *archiving, struct error *err)
{
    const char *profile = archiving->stated.profile;
    if (!profile) {
        if (archiving->binary.build.pgo == KNOWN_TRUE)
            console_warn(
                "This is a PGO build, which cannot be made again without its profile. Give "
                "--profile to keep that too.");
        return true;
    }

    return archive_add_profile(archiving->arena, &archiving->request, profile, err);
}

static bool add_attachments(struct archiving *archiving, struct error *err)
{
    for (size_t i = 0; i < archiving->attachments.count; i++) {
        const char *path = archiving->attachments.items[i];
        if (!archive_add(archiving->arena, &archiving->request, ARCHIVE_ATTACHMENT, path,
                         file_join(archiving->arena, "attachments", file_name(path)), NULL, err))
            return false;
    }
    return true;
}

static void print_stored(const struct archiving *archiving)
{
    const struct archive_request *request = &archiving->request;
    const struct build *build = &archiving->binary.build;
    struct buffer out = { 0 };
    buffer_printf(&out, "Archived %s at %s.\n\n",
                  text_printable(archiving->arena, request->sources->file.name),
                  text_printable(archiving->arena, request->commit));

    for (enum archive_role role = 0; role < ARCHIVE_ROLE_COUNT; role++) {
        size_t count = 0, sent_count = 0, bytes = 0;
        for (size_t i = 0; i < request->source_count; i++) {
            const struct archive_source *source = &request->sources[i];
            if (source->file.role != role)
                continue;
            count++;
            sent_count += source->sent;
            bytes += source->file.bytes;
        }
        if (count)
            buffer_printf(&out, "  %-11s %zu file%s, %zu bytes%s\n", archive_role_names[role],
                          count, text_plural(count), bytes, sent_count ? "" : " (already there)");
    }
    buffer_printf(&out, "\n  fetch: framegate symbols --fetch %s\n",
                  build->build_id ? build->build_id : build->sha256);
    console_print(&out);
}

static bool store(struct cli *cli, const struct collector *collector, struct archiving *archiving,
                  struct error *err)
{
    const char *path = cli->operands.items[0];
    if (!archiving->request.commit)
        return fail(err, ERR_USAGE, "--commit must say which revision was built");
    if (!add_binary(archiving, path, err) || !add_symbols(archiving, path, err) ||
        !add_profile(archiving, err) || !add_attachments(archiving, err))
        return false;

    archiving->request.build = program_to_json(&archiving->binary);
    json_t *archive = archive_send(collector, &archiving->request, err);
    json_decref(archiving->request.build);
    if (!archive)
        return false;
    if (cli->json)
        console_print_json(json_incref(archive));
    else
        print_stored(archiving);
    json_decref(archive);
    return true;
}

static bool fetch(struct cli *cli, const struct collector *collector, const char *folder,
                  struct error *err)
{
    const char *identity = cli->operands.items[0];
    json_t *archive = archive_find(collector, identity, err);
    if (!archive)
        return false;
    if (!folder)
        folder = arena_printf(cli->arena, "symbols-%.12s", identity);

    bool ok = archive_fetch(collector, archive, folder, err);
    if (ok && cli->json) {
        console_print_json(json_incref(archive));
    } else if (ok) {
        struct buffer out = { 0 };
        buffer_printf(&out, "Fetched the build of %s into %s.\n",
                      text_printable(cli->arena, json_get_text(archive, "commit")),
                      text_printable(cli->arena, folder));
        console_print(&out);
    }
    json_decref(archive);
    return ok;
}

static bool symbols(struct cli *cli, struct error *err)
{
    struct archiving archiving = { .arena = cli->arena };
    bool fetching = false;
    const char *folder = NULL;
    const struct cli_option options[] = {
        { "fetch", NULL, "Download the build with this SHA-256 or build id", .flag = &fetching },
        { "out", "DIR", "The new folder to fetch into (default: symbols-IDENTITY)",
          .text = &folder },
        { "commit", "REVISION", "The commit or changelist that was built",
          .text = &archiving.request.commit },
        { "variant", "NAME", "The way it was built (default: default)",
          .text = &archiving.request.variant },
        { "symbols", "FILE", "Its PDB or debug file (default: the one beside it)",
          .text = &archiving.symbols },
        { "attach", "FILE", "Another file to keep, such as a lock file; may be repeated",
          .list = &archiving.attachments },
    };
    cli_options(cli, options, COUNT(options));
    cli_stated_build_options(cli, &archiving.stated);

    struct collector collector;
    if (!cli_parse(cli, err) || !cli_settle_revision(cli, &archiving.request.commit, err) ||
        !collector_from_environment(cli->arena, &collector, err))
        return false;
    if (fetching && (archiving.request.commit || archiving.request.variant))
        return fail(err, ERR_USAGE, "--fetch finds a build by its identity alone");
    if (!fetching && folder)
        return fail(err, ERR_USAGE, "--out goes with --fetch");
    return fetching ? fetch(cli, &collector, folder, err) : store(cli, &collector, &archiving, err);
}

const struct command command_symbols = {
    .name = "symbols",
    .summary = "Archive a build with its symbols and profile, or fetch one",
    .usage = "BINARY --commit REVISION [OPTIONS]\n"
             "       framegate symbols --fetch IDENTITY [--out DIR]",
    .details =
        "Only files that the collector lacks are sent, and symbols of another build are refused.\n"
        "Storing needs a token with the write scope; fetching always needs one with read.\n"
        "Debuggers find the files at FRAMEGATE_URL/symbols/PROJECT.\n"
        "\n"
        "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT (default: default) say where.\n",
    .operand = "a BINARY, or with --fetch its SHA-256 or build id",
    .operand_count = 1,
    .run = symbols,
};
