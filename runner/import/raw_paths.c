#include "runner/import/raw_paths.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/run/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Both names are escaped. `long_name` is that of the first function to be spelt so. */
struct raw_spelling {
    const char *name, *long_name;
    bool has_namesake;
};

/* A signature without parameters and template arguments, which compilers write differently. */
static char *without_brackets(struct arena *arena, const char *signature)
{
    struct buffer kept = { 0 };
    size_t depth = 0;
    for (const char *at = signature; *at; at++) {
        if (strchr("(<[", *at))
            depth++;
        else if (depth && strchr(")>]", *at))
            depth--;
        else if (!depth)
            buffer_putc(&kept, *at);
    }
    return buffer_finish(&kept, arena);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || (unsigned char)letter >= 0x80;
}

/* "game::Audio::" of "void game::Audio::Update(float) const"; empty if there is none. */
static const char *scope_of(struct arena *arena, const struct raw_path *path)
{
    char *text = without_brackets(arena, path->signature), *end = NULL;
    const char *wanted = arena_printf(arena, "::%s", without_brackets(arena, path->name));
    for (char *at = text; (at = strstr(at, wanted)); at++)
        if (!is_in_word(at[strlen(wanted)]))
            end = at;
    if (!end)
        return "";
    char *start = end;
    while (start > text && (is_in_word(start[-1]) || start[-1] == ':'))
        start--;
    end[2] = '\0';
    return start + strspn(start, ":");
}

static const char *long_name_of(struct arena *arena, const struct raw_path *path)
{
    if (!path->signature || !path->source)
        return path->name;
    const char *scope = scope_of(arena, path), *file = path->source;
    for (const char *at = file; *at; at++)
        file = *at == '/' || *at == '\\' ? at + 1 : file;
    const char *name =
        *scope ? arena_printf(arena, "%s%s", scope, path->name)
               : arena_printf(arena, "%s (%.*s)", path->name, (int)strcspn(file, ":"), file);
    return strlen(name) <= RUN_MAX_NAME_BYTES ? name : path->name;
}

/* Numbers count from 1, and 0 is the parent of the outermost. */
static struct bytes key_of(struct arena *arena, size_t parent, const char *name)
{
    return text_bytes(arena_printf(arena, "%zu %s", parent, name));
}

static size_t spelling_add(struct raw_paths *paths, size_t parent, const char *name,
                           const char *long_name)
{
    struct bytes key = key_of(paths->arena, parent, name);
    size_t count = paths->numbers.count;
    size_t index = table_intern(paths->arena, &paths->numbers, key.data, key.size);
    if (index == count)
        *arena_push(paths->arena, paths->spellings, count) =
            (struct raw_spelling){ name, long_name, false };
    return index + 1;
}

static const char *escaped(struct arena *arena, const char *name)
{
    return path_join(arena, NULL, text_clean(arena, name, strlen(name)));
}

void raw_paths_add(struct raw_paths *paths, struct raw_path path)
{
    struct arena *arena = paths->arena;
    size_t parent = path.parent ? paths->items[path.parent - 1].spelling : 0;
    const char *name = escaped(arena, path.name);
    const char *long_name = path.signature ? escaped(arena, long_name_of(arena, &path)) : name;
    path.spelling = spelling_add(paths, parent, name, long_name);

    /* A name that the program chose has no longer form, and shares the block of the first. */
    struct raw_spelling *first = &paths->spellings[path.spelling - 1];
    if (text_equal(first->long_name, name))
        first->long_name = long_name;
    if (!text_equal(first->long_name, long_name) && !text_equal(long_name, name)) {
        first->has_namesake = paths->has_namesakes = true;
        path.spelling = spelling_add(paths, parent, long_name, long_name);
    }
    *arena_push(arena, paths->items, paths->count) = path;
}

const char *raw_paths_text(struct arena *arena, const struct raw_paths *paths, size_t id)
{
    const char *names[RUN_MAX_DEPTH];
    size_t depth = 0;
    for (; id; id = paths->items[id - 1].parent)
        names[depth++] = paths->spellings[paths->items[id - 1].spelling - 1].name;

    struct buffer text = { 0 };
    while (depth-- > 0)
        buffer_printf(&text, "%s%s", names[depth], depth ? "/" : "");
    return buffer_finish(&text, arena);
}

/* 0 if there is none. */
static size_t spelling_find(const struct raw_paths *paths, size_t parent, const char *name)
{
    struct arena scratch = { 0 };
    struct bytes key = key_of(&scratch, parent, name);
    size_t index;
    bool found = table_find(&paths->numbers, key.data, key.size, &index);
    arena_free(&scratch);
    return found ? index + 1 : 0;
}

const char *raw_paths_final_text(struct arena *arena, const struct raw_paths *paths,
                                 const char *text)
{
    if (!paths->has_namesakes)
        return text;
    struct arena scratch = { 0 };
    struct words names = { 0 };
    for (const char *path = text; path; path = path_parent(&scratch, path))
        words_add(&scratch, &names, path_leaf(path));

    struct buffer final = { 0 };
    for (size_t left = names.count, parent = 0; left-- > 0;) {
        const char *name = names.items[left];
        size_t number = spelling_find(paths, parent, name);
        const struct raw_spelling *known = number ? &paths->spellings[number - 1] : NULL;
        if (known && known->has_namesake && !spelling_find(paths, parent, known->long_name))
            name = known->long_name;
        buffer_printf(&final, "%s%s", name, left ? "/" : "");
        parent = number ? number : SIZE_MAX;
    }
    arena_free(&scratch);
    return buffer_finish(&final, arena);
}

static int in_block_order(const void *a, const void *b)
{
    const struct block *first = a, *second = b;
    return block_order(first->thread, first->path, second->thread, second->path);
}

void raw_paths_finish(struct arena *arena, const struct raw_paths *paths, struct run *run)
{
    if (!paths->has_namesakes || !run->block_count)
        return;
    for (size_t i = 0; i < run->block_count; i++)
        run->blocks[i].path = raw_paths_final_text(arena, paths, run->blocks[i].path);
    qsort(run->blocks, run->block_count, sizeof *run->blocks, in_block_order);
}
