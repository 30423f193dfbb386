#include "tests/unit/import/importing.h"

#include "core/run/file.h"

#include <string.h>

struct bytes bytes_of(const char *text)
{
    return (struct bytes){ (const uint8_t *)text, strlen(text) };
}

bool import_all(struct arena *arena, struct bytes contents, struct import_options options,
                struct imported *imported, struct error *err)
{
    FILE *file = fmemopen(arena_copy(arena, contents.data, contents.size), contents.size, "rb");
    CHECK(file);
    bool ok = format_read(arena, file, &options, imported, err);
    fclose(file);
    return ok;
}

bool import_bytes(struct arena *arena, struct bytes contents, const char *stream, struct run *run,
                  struct error *err)
{
    struct imported imported;
    if (!import_all(arena, contents, (struct import_options){ .stream = stream }, &imported, err))
        return false;
    *run = imported.runs[0];
    return true;
}

static struct run accepted(struct arena *arena, const char *text, struct import_options options)
{
    struct imported found;
    struct error err;
    if (!import_all(arena, bytes_of(text), options, &found, &err))
        test_fail(__FILE__, __LINE__, "refused (%s):\n%s", err.message, text);
    return found.runs[0];
}

static const char *refused(struct arena *arena, const char *text, struct import_options options)
{
    struct imported found;
    struct error err;
    if (import_all(arena, bytes_of(text), options, &found, &err))
        test_fail(__FILE__, __LINE__, "accepted:\n%s", text);
    return arena_text(arena, err.message);
}

struct run imported(struct arena *arena, const char *text, const char *stream)
{
    return accepted(arena, text, (struct import_options){ .stream = stream });
}

const char *refusal(struct arena *arena, const char *text, const char *stream)
{
    return refused(arena, text, (struct import_options){ .stream = stream });
}

struct run imported_column(struct arena *arena, const char *text, const char *column)
{
    return accepted(arena, text, (struct import_options){ .frame_column = column });
}

const char *column_refusal(struct arena *arena, const char *text, const char *column)
{
    return refused(arena, text, (struct import_options){ .frame_column = column });
}

const char *json(struct arena *arena, const char *text)
{
    char *copy = arena_text(arena, text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

struct cell cell_at(struct arena *arena, const struct run *run, const char *thread,
                    const char *path, uint32_t frame)
{
    const struct block *block = run_find_block(run, thread, path);
    CHECK(block);
    size_t count;
    const struct cell *cells = block_cells(arena, block, &count);
    for (size_t i = 0; i < count; i++)
        if (cells[i].frame == frame)
            return cells[i];
    return (struct cell){ 0 };
}

bool import_and_save(struct arena *arena, struct bytes contents, struct error *err)
{
    struct run run, again;
    if (!import_bytes(arena, contents, NULL, &run, err))
        return false;
    struct buffer file = { 0 };
    bool survived = run_encode(&run, &file, err) &&
                    run_decode(arena, buffer_bytes(&file), &again, err) &&
                    again.frame_count == run.frame_count;
    buffer_free(&file);
    CHECK(survived);
    return true;
}
