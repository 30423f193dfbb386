#include "runner/config/workload.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_INPUT_DEPTH 32

static const char *in_folder(struct arena *arena, const char *folder, const char *path)
{
    return !path || file_is_absolute(path) ? path : file_join(arena, folder, path);
}

/* `binary` is NULL when the variant names none. */
static const char *const *environment_of(struct arena *arena, const char *variant,
                                         const char *binary)
{
    const char **variables = arena_array(arena, const char *, 3);
    variables[0] = arena_printf(arena, CONFIG_VARIANT_VARIABLE "=%s", variant);
    variables[1] =
        binary ? arena_printf(arena, CONFIG_BINARY_VARIABLE "=%s", binary) : CONFIG_BINARY_VARIABLE;
    return variables;
}

bool config_workloads(struct arena *arena, const struct config_benchmark *benchmark,
                      const struct config_variant *variant, const char *folder,
                      const struct machine *machine, struct ab_side *side, struct error *err)
{
    folder = file_absolute(arena, folder, err);
    if (!folder)
        return false;

    size_t count = MAX(variant->binaries.count, 1);
    struct workload *workloads = arena_array(arena, struct workload, count);
    for (size_t i = 0; i < count; i++) {
        struct build_options stated = variant->stated;
        stated.profile = in_folder(arena, folder, stated.profile);
        stated.compile_commands = in_folder(arena, folder, stated.compile_commands);
        stated.checkout = folder;
        if (variant->binaries.count)
            stated.binary = file_join(arena, folder, variant->binaries.items[i]);
        workloads[i] = (struct workload){
            .launch = { .shell = benchmark->command,
                        .folder = folder,
                        .environment = environment_of(arena, variant->name, stated.binary) },
            .timeout_s = benchmark->timeout_s,
            .accepted_codes = benchmark->accepted_codes,
            .accepted_code_count = benchmark->accepted_code_count,
            .capture = benchmark->capture,
            .hook = benchmark->hook,
            .frames = benchmark->frames,
            .import = benchmark->import,
            .machine = *machine,
        };
        if (!workload_identify(arena, &workloads[i], &stated, err))
            return fail(err, ERR_MEASUREMENT, "variant \"%s\": %s", variant->name, err->message);
    }
    side->workloads = workloads;
    side->workload_count = count;
    side->benchmark_version = benchmark->version;
    return true;
}

static bool compare_files(const char *one, const char *other, bool *same, struct error *err)
{
    FILE *first = file_open(one, err);
    FILE *second = first ? file_open(other, err) : NULL;
    bool ok = second != NULL;
    while (ok && *same && !feof(first) && !feof(second)) {
        uint8_t pieces[2][1 << 15];
        size_t size = fread(pieces[0], 1, sizeof pieces[0], first);
        *same = fread(pieces[1], 1, sizeof pieces[1], second) == size &&
                memcmp(pieces[0], pieces[1], size) == 0;
        if (ferror(first) || ferror(second))
            ok = fail(err, ERR_SYSTEM, "cannot read all of %s", ferror(first) ? one : other);
    }
    if (first)
        fclose(first);
    if (second)
        fclose(second);
    return ok;
}

/* Hidden files, such as a submodule's .git, differ between checkouts and are no content. */
static bool list_content(struct arena *arena, const char *folder, struct words *content,
                         struct error *err)
{
    struct words all;
    *content = (struct words){ 0 };
    if (!folder_list(arena, folder, &all.items, &all.count, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i][0] != '.')
            *arena_push(arena, content->items, content->count) = all.items[i];
    return true;
}

/* Stops at the first difference, since a game's content can be large. */
static bool compare_content(struct arena *arena, const char *one, const char *other, size_t depth,
                            bool *same, struct error *err)
{
    enum file_kind kind = file_kind(one);
    *same = kind == file_kind(other);
    if (!*same || kind != FILE_FOLDER)
        return !*same || kind != FILE_REGULAR || compare_files(one, other, same, err);
    if (depth == MAX_INPUT_DEPTH)
        return fail(err, ERR_LIMIT, "%s lies more than %d folders deep", one, MAX_INPUT_DEPTH);

    struct words names, other_names;
    if (!list_content(arena, one, &names, err) || !list_content(arena, other, &other_names, err))
        return false;
    *same = names.count == other_names.count;
    for (size_t i = 0; *same && i < names.count; i++)
        if (!compare_content(arena, file_join(arena, one, names.items[i]),
                             file_join(arena, other, names.items[i]), depth + 1, same, err))
            return false;
    return true;
}

bool config_compare_inputs(struct arena *arena, const struct config_benchmark *benchmark,
                           const char *base_folder, const char *head_folder,
                           struct caveats *caveats, struct error *err)
{
    const char *changed = NULL;
    for (size_t i = 0; i < benchmark->inputs.count; i++) {
        const char *input = benchmark->inputs.items[i];
        const char *base = file_join(arena, base_folder, input);
        const char *head = file_join(arena, head_folder, input);
        if (file_kind(base) == FILE_MISSING && file_kind(head) == FILE_MISSING)
            return fail(err, ERR_INPUT,
                        "neither side has \"%s\", an input of benchmark \"%s\"; inputs are files "
                        "or folders, relative to " CONFIG_FILE,
                        input, benchmark->name);
        bool same;
        if (!compare_content(arena, base, head, 0, &same, err))
            return false;
        if (!same)
            changed = changed ? arena_printf(arena, "%s, %s", changed, input) : input;
    }
    if (changed)
        caveats_add(arena, caveats, CAVEAT_INPUT_CHANGED,
                    "The benchmark's content differs between the sides (%s), so "
                    "a change may come from it and not from the code.",
                    text_tail(arena, changed, 500));
    return true;
}
