#include "core/run/path.h"

#include "core/base/buffer.h"
#include "core/run/run.h"

#include <sodium.h>
#include <string.h>

char *path_join(struct arena *arena, const char *parent, const char *name)
{
    struct buffer path = { 0 };
    if (parent)
        buffer_printf(&path, "%s/", parent);
    for (; *name; name++) {
        if (*name == '/' || *name == '\\')
            buffer_putc(&path, '\\');
        buffer_putc(&path, *name);
    }
    return buffer_finish(&path, arena);
}

char *path_unescape(struct arena *arena, const char *path)
{
    char *name = arena_text(arena, path), *out = name;
    for (; *path; path++) {
        path += *path == '\\' && path[1];
        *out++ = *path;
    }
    *out = '\0';
    return name;
}

const char *path_leaf(const char *path)
{
    const char *leaf = path;
    for (const char *at = path; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '/')
            leaf = at + 1;
    }
    return leaf;
}

char *path_parent(struct arena *arena, const char *path)
{
    const char *leaf = path_leaf(path);
    return leaf == path ? NULL : arena_copy(arena, path, (size_t)(leaf - path) - 1);
}

bool path_check(const char *path, struct error *err)
{
    size_t depth = 1;
    size_t name_bytes = 0;
    for (const char *at = path;; at++) {
        if (*at == '/' || *at == '\0') {
            if (name_bytes == 0)
                return fail(err, ERR_INPUT, "block \"%.200s\" has an empty name in it", path);
            if (*at == '\0')
                return true;
            if (++depth > RUN_MAX_DEPTH)
                return fail(err, ERR_LIMIT, "block \"%.200s…\" is deeper than the limit of %d",
                            path, RUN_MAX_DEPTH);
            name_bytes = 0;
            continue;
        }
        if (*at == '\\' && *++at != '/' && *at != '\\')
            return fail(err, ERR_INPUT, "block \"%.200s\" has a stray \\; write it as \\\\", path);
        if (++name_bytes > RUN_MAX_NAME_BYTES)
            return fail(err, ERR_LIMIT, "a name in \"%.200s…\" is over the limit of %d bytes", path,
                        RUN_MAX_NAME_BYTES);
    }
}

bool name_check(const char *what, const char *name, struct error *err)
{
    if (!*name)
        return fail(err, ERR_INPUT, "a %s has an empty name", what);
    if (strlen(name) > RUN_MAX_NAME_BYTES)
        return fail(err, ERR_LIMIT, "the name of %s \"%.200s…\" is over the limit of %d bytes",
                    what, name, RUN_MAX_NAME_BYTES);
    return true;
}

/* The end of the path sorts first, then the separator, then every character of a name. */
static int rank(char c, bool escaped)
{
    if (c == '\0')
        return 0;
    return c == '/' && !escaped ? 1 : 2 + (unsigned char)c;
}

int block_order(const char *thread_a, const char *path_a, const char *thread_b, const char *path_b)
{
    int by_thread = strcmp(thread_a, thread_b);
    if (by_thread) {
        int main_first =
            (strcmp(thread_b, MAIN_THREAD) == 0) - (strcmp(thread_a, MAIN_THREAD) == 0);
        return main_first ? main_first : by_thread;
    }

    bool escaped = false;
    for (; *path_a && *path_a == *path_b; path_a++, path_b++)
        escaped = !escaped && *path_a == '\\';
    return rank(*path_a, escaped) - rank(*path_b, escaped);
}

struct bytes block_identity(struct arena *arena, const char *thread, const char *path)
{
    const char *joined = arena_printf(arena, "%s%c%s", thread, '\0', path);
    return (struct bytes){ (const uint8_t *)joined, strlen(thread) + 1 + strlen(path) };
}

uint64_t block_key(const char *thread, const char *path)
{
    struct arena scratch = { 0 };
    struct bytes identity = block_identity(&scratch, thread, path);
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, identity.data, identity.size);
    arena_free(&scratch);

    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++)
        key = key << 8 | digest[i];
    return key;
}

bool path_is_within(const char *path, const char *outer)
{
    size_t size = strlen(outer);
    return strncmp(path, outer, size) == 0 && (path[size] == '\0' || path[size] == '/');
}
