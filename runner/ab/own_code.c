#include "runner/ab/own_code.h"

#include "core/base/text.h"
#include "runner/identify/program.h"

#include <string.h>

struct checked_side {
    const char *name;
    const char *folder, *checkout, *program; /* each may be NULL */
    struct words modules;
};

static struct checked_side side_of(struct arena *scratch, enum side_name name,
                                   const struct ab_side *side, const struct run *run)
{
    struct error ignored;
    bool ran_here = file_size(run->program.path ? run->program.path : "") == run->program.size;
    return (struct checked_side){
        .name = side_names[name],
        .folder = side->workloads->launch.folder,
        .checkout = side->checkout,
        .program = ran_here && run->program.path
                       ? file_absolute(scratch, run->program.path, &ignored)
                       : NULL,
        .modules = ran_here ? program_own_modules(scratch, run->program) : (struct words){ 0 },
    };
}

static const char *hash_of(const char *path)
{
    struct error ignored;
    const struct binary *binary = program_identify(path, &ignored);
    return binary ? binary->build.sha256 : NULL;
}

/* The file itself or, for libgame.so.1.3, another version beside it. NULL if there is neither. */
static const char *find_any_version(struct arena *scratch, const char *path)
{
    if (file_kind(path) == FILE_REGULAR)
        return path;
    const char *name = file_name(path), *version = strstr(name, ".so.");
    const char *folder = arena_copy(scratch, path, (size_t)(name - path));
    struct words names;
    struct error ignored;
    if (!version || !folder_list(scratch, folder, &names.items, &names.count, &ignored))
        return NULL;
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.items[i], name, (size_t)(version - name) + strlen(".so")) == 0)
            return file_join(scratch, folder, names.items[i]);
    return NULL;
}

/* `own` and `other` are corresponding places in two trees. A file in the other tree is wrong if the
 * side has a different one of its own. If it has none, it is something shared, such as an SDK. */
static bool check_tree(struct arena *scratch, const struct checked_side *side, const char *own,
                       const char *other, struct error *err)
{
    if (!own || !other || text_equal(own, other))
        return true;
    while (*file_name(own) && text_equal(file_name(own), file_name(other))) {
        own = arena_copy(scratch, own, (size_t)(file_name(own) - own) - 1);
        other = arena_copy(scratch, other, (size_t)(file_name(other) - other) - 1);
    }
    for (size_t i = 0; i < side->modules.count; i++) {
        const char *loaded = side->modules.items[i], *rest = file_within(loaded, other);
        if (!rest || !*rest || (file_within(loaded, own) && file_within(own, other)))
            continue;
        const char *right = find_any_version(scratch, arena_printf(scratch, "%s%s", own, rest));
        if (right && !text_equal(hash_of(right), hash_of(loaded)))
            return fail(err, ERR_MEASUREMENT,
                        "%s ran %s in place of its own %s; look for an absolute path in the "
                        "command, in a search path or in the program's run path",
                        side->name, text_printable(scratch, loaded),
                        text_printable(scratch, right));
    }
    return true;
}

static bool check_side(struct arena *scratch, const struct checked_side *side,
                       const struct checked_side *other, struct error *err)
{
    return check_tree(scratch, side, side->folder, other->folder, err) &&
           check_tree(scratch, side, side->folder, side->checkout, err) &&
           check_tree(scratch, side, side->program, other->program, err);
}

/* The earlier build may well have put a package in a shared cache, but then the later one had no
 * reason to write it again. */
static bool check_shared(struct arena *scratch, const struct ab_request *request, struct words base,
                         struct words head, struct error *err)
{
    struct period one = request->base.built, other = request->head.built;
    for (size_t i = 0; one.until > 0 && other.until > 0 && i < base.count; i++)
        if (words_have(head, base.items[i]) &&
            period_holds(one.from > other.from ? one : other, file_written_at(base.items[i])))
            return fail(err, ERR_CONFLICT,
                        "both sides ran %s, which each side's build writes; build inside the "
                        "folder where the build starts",
                        text_printable(scratch, base.items[i]));
    return true;
}

static bool check_unchanged(struct arena *arena, struct words modules, struct loaded_files *earlier,
                            struct error *err)
{
    for (size_t i = 0; i < modules.count; i++) {
        size_t known = 0;
        while (known < earlier->paths.count &&
               !text_equal(earlier->paths.items[known], modules.items[i]))
            known++;
        if (known == earlier->paths.count) {
            words_add(arena, &earlier->paths, arena_text(arena, modules.items[i]));
            words_add(arena, &earlier->hashes, hash_of(modules.items[i]));
        } else if (!text_equal(earlier->hashes.items[known], hash_of(modules.items[i]))) {
            return fail(err, ERR_MEASUREMENT,
                        "%s changed while it was being measured; is something else building here?",
                        text_printable(arena, modules.items[i]));
        }
    }
    return true;
}

bool own_code_check(struct arena *arena, const struct ab_request *request, const struct run *base,
                    const struct run *head, struct loaded_files *earlier, struct error *err)
{
    struct arena scratch = { 0 };
    struct checked_side first = side_of(&scratch, SIDE_BASE, &request->base, base);
    struct checked_side second = side_of(&scratch, SIDE_HEAD, &request->head, head);
    bool ok = check_side(&scratch, &first, &second, err) &&
              check_side(&scratch, &second, &first, err) &&
              check_shared(&scratch, request, first.modules, second.modules, err) &&
              check_unchanged(arena, first.modules, earlier, err) &&
              check_unchanged(arena, second.modules, earlier, err);
    arena_free(&scratch);
    return ok;
}
