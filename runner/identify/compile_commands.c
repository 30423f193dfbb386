#include "runner/identify/compile_commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/binary/flags.h"
#include "core/run/identity.h"
#include "runner/import/text/decode.h"
#include "runner/os/files.h"

#define MAX_BYTES ((size_t)256 << 20)
#define MAX_VALUES 8000000

/* PowerShell saves the output of `ninja -t compdb` as UTF-16. */
static json_t *parse(struct arena *scratch, FILE *file, struct error *err)
{
    const char *text = decode_text(scratch, file, MAX_BYTES, err);
    if (!text && err->kind == ERR_LIMIT)
        fail(err, ERR_LIMIT, "larger than the limit of %zu MiB; use --flags", MAX_BYTES >> 20);
    return text ? json_parse(text_bytes(text), MAX_VALUES, err) : NULL;
}

static bool add_entry(struct arena *arena, struct flags *flags, const json_t *entry,
                      struct error *err)
{
    const char *line = json_get_text(entry, "command");
    struct arena scratch = { 0 };
    struct words arguments = words_from_json(&scratch, json_object_get(entry, "arguments"));
    if (arguments.count)
        flags_add_command(arena, flags, arguments);
    else if (line && *line)
        flags_add_line(arena, flags, line);
    arena_free(&scratch);
    return arguments.count || line ||
           fail(err, ERR_INPUT, "it has neither \"arguments\" nor \"command\"");
}

/* Ninja lists every step, also those that copy files or assemble. */
static bool compiles_source(const json_t *entry)
{
    static const char *const endings[] = { ".c", ".cc", ".cpp", ".cxx", ".C", ".m", ".mm" };
    const char *file = json_get_text(entry, "file");
    for (size_t i = 0; file && i < COUNT(endings); i++)
        if (text_ends_with(file, endings[i]))
            return true;
    return !file;
}

static bool add_entries(struct arena *arena, const json_t *entries, struct build *build,
                        struct error *err)
{
    struct flags flags = { 0 };
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (compiles_source(entry) && !add_entry(arena, &flags, entry, err))
            return fail_within(err, "entry %zu", i + 1);
    }
    if (flags.unit_count == 0)
        return fail(err, ERR_INPUT, "expected a list of commands that compile C or C++ files");
    flags_conclude(arena, &flags, build);
    return true;
}

bool compile_commands_read(struct arena *arena, const char *path, struct build *build,
                           struct error *err)
{
    if (file_kind(path) == FILE_FOLDER)
        path = file_join(arena, path, "compile_commands.json");
    FILE *file = file_open(path, err);
    if (!file)
        return false;

    struct arena scratch = { 0 };
    json_t *entries = parse(&scratch, file, err);
    bool ok = (entries && add_entries(arena, entries, build, err)) || fail_within(err, "%s", path);
    json_decref(entries);
    arena_free(&scratch);
    fclose(file);
    return ok;
}
