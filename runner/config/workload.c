#include "runner/config/workload.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define MAX_INPUT_DEPTH 32

/* A search path that leads into the user's checkout would give every revision the checkout's
 * programs and libraries. Each such entry gets its counterpart in `folder` in front of it. */
static const char *search_path_for(struct arena *arena, const char *name, const char *folder,
                                   const char *checkout)
{
    const char *before = environment_get(name);
    if (!before)
        return name;
    struct buffer path = { 0 };
    buffer_printf(&path, "%s=", name);
    for (bool more = true; more; before++) {
        const char *entry = arena_copy(arena, before, strcspn(before, SEARCH_PATH_SEPARATOR));
        struct error ignored;
        const char *real = file_is_absolute(entry) ? file_absolute(arena, entry, &ignored) : NULL;
        const char *rest = real ? file_within(real, checkout) : NULL;
        if (rest && !text_equal(folder, checkout))
            buffer_printf(&path, "%s%s" SEARCH_PATH_SEPARATOR, folder, rest);
        before += strlen(entry);
        more = *before != '\0';
        buffer_printf(&path, "%s%s", entry, more ? SEARCH_PATH_SEPARATOR : "");
    }
    return buffer_finish(&path, arena);
}

/* `binary` is NULL when the variant names none. */
static const char *const *environment_of(struct arena *arena, const char *variant,
                                         const char *binary, const char *folder,
                                         const char *checkout)
{
    const char *const variables[] = {
        arena_printf(arena, CONFIG_VARIANT_VARIABLE "=%s", variant),
        binary ? arena_printf(arena, CONFIG_BINARY_VARIABLE "=%s", binary) : CONFIG_BINARY_VARIABLE,
        search_path_for(arena, "PATH", folder, checkout),
        search_path_for(arena, "LD_LIBRARY_PATH", folder, checkout),
        NULL,
    };
    return arena_copy(arena, (const void *)variables, sizeof variables);
}

bool config_workloads(struct arena *arena, const struct config_benchmark *benchmark,
                      const struct config_variant *variant, const char *folder,
                      const char *checkout, const struct machine *machine, struct ab_side *side,
                      struct error *err)
{
    folder = file_absolute(arena, folder, err);
    checkout = folder ? file_absolute(arena, checkout, err) : NULL;
    if (!checkout)
        return false;

    size_t count = MAX(variant->binaries.count, 1);
    struct workload *workloads = arena_array(arena, struct workload, count);
    for (size_t i = 0; i < count; i++) {
        struct build_options stated = variant->stated;
        stated.profile = file_from_folder(arena, folder, stated.profile);
        stated.compile_commands = file_from_folder(arena, folder, stated.compile_commands);
        stated.checkout = folder;
        struct bytes added;
        if (variant->with && !stated.flags &&
            file_read(arena, file_join(arena, folder, CONFIG_OWN_FLAGS), CONFIG_MAX_BYTES, &added,
                      &(struct error){ 0 }))
            stated.flags = (const char *)added.data;
        if (variant->binaries.count)
            stated.binary = file_join(arena, folder, variant->binaries.items[i]);
        workloads[i] = (struct workload){
            .launch = { .shell = benchmark->command,
                        .folder = folder,
                        .environment =
                            environment_of(arena, variant->name, stated.binary, folder, checkout) },
            .setup = benchmark->setup,
            .teardown = benchmark->teardown,
            .timeout_s = benchmark->timeout_s,
            .accepted_codes = benchmark->accepted_codes,
            .accepted_code_count = benchmark->accepted_code_count,
            .capture = benchmark->capture,
            .hook = benchmark->hook,
            .frames = benchmark->frames,
            .loading = benchmark->loading,
            .import = benchmark->import,
            .machine = *machine,
        };
        if (!workload_identify(arena, &workloads[i], &stated, err))
            return fail(err, ERR_MEASUREMENT, "variant \"%s\": %s", variant->name, err->message);
        workloads[i].learnt = workloads->learnt;
    }
    side->checkout = checkout;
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
