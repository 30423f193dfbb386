#include "runner/source/inquiry.h"

#include "core/base/text.h"
#include "runner/config/config.h"
#include "runner/os/files.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <string.h>

#define TIMEOUT_S 600
#define MAX_ANSWER_BYTES ((size_t)64 << 20)

const char *inquiry_run(const struct inquiry *inquiry, const char *command, struct error *err)
{
    struct arena *arena = inquiry->arena;
    const char *probe = system_probe_folder(arena);
    const char *const environment[] = {
        probe ? arena_printf(arena, CONFIG_PROBE_VARIABLE "=%s", probe) : CONFIG_PROBE_VARIABLE,
        "LANGUAGE=C", /* for make's messages */
        "MAKEFLAGS",
        NULL,
    };
    const struct launch launch = { .shell = command,
                                   .environment = environment,
                                   .capture_bytes = MAX_ANSWER_BYTES,
                                   .scratch = inquiry->scratch };
    struct outcome outcome;
    if (!process_run(arena, &launch, TIMEOUT_S, &outcome, err))
        return NULL;
    if (outcome.ending == ENDED_BY_EXIT && outcome.code == 0)
        return (const char *)outcome.output.data;

    /* Meson prints its errors to standard output. */
    const char *error = strstr((const char *)outcome.output.data, "ERROR: ");
    if (error)
        error = text_printable(arena, arena_copy(arena, error, strcspn(error, "\n")));
    fail(err, ERR_MEASUREMENT, "%s %s\n%s%s%s", text_quote_command(arena, command),
         outcome.ending == ENDED_BY_US ? "took over ten minutes" : outcome_text(arena, &outcome),
         outcome.tail, error ? "    " : "", error ? error : "");
    return NULL;
}

json_t *inquiry_read(const struct inquiry *inquiry, const char *path, struct error *err)
{
    struct arena scratch = { 0 };
    struct bytes text;
    json_t *answer = file_read(&scratch, file_join(&scratch, inquiry->scratch, path),
                               MAX_ANSWER_BYTES, &text, err)
                         ? json_parse(text, INQUIRY_MAX_VALUES, err)
                         : NULL;
    arena_free(&scratch);
    return answer;
}

/* Without any part "..", which a path that does not exist yet cannot lose in another way. */
static const char *plain_path(struct arena *arena, const char *path)
{
    struct words parts = text_split(arena, config_plain_path(arena, path), "/"), kept = { 0 };
    for (size_t i = 0; i < parts.count; i++) {
        if (!text_equal(parts.items[i], ".."))
            words_add(arena, &kept, parts.items[i]);
        else if (kept.count-- == 0)
            return NULL;
    }
    return text_join(arena, kept, "/");
}

void inquiry_add(struct inquiry *inquiry, const char *build, const char *path)
{
    struct arena *arena = inquiry->arena;
    const char *built = file_within(path, inquiry->scratch);
    const char *binary =
        built ? arena_printf(arena, MEASURED_FOLDER "%s", built) : file_within(path, inquiry->root);
    binary = binary ? plain_path(arena, binary) : NULL;
    if (binary)
        *arena_push(arena, inquiry->programs.items, inquiry->programs.count) =
            (struct program){ build, binary };
}

const char *inquiry_first_text(const json_t *object, const char *name)
{
    return json_string_value(json_array_get(json_object_get(object, name), 0));
}
