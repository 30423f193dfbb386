/* `with: bolt`: lays a linked program out anew, by a training of its own. Counters are used in
 * place of the processor's branch records, which virtual machines seldom have. */
#include "runner/source/steps.h"

#include "core/base/text.h"

#define COUNTS CONFIG_OWN_FOLDER "/bolt"
#define NEWEST_LLVM 40
#define OLDEST_LLVM 14

/* Debian adds LLVM's version to the name. The link is followed, since BOLT looks for its runtime
 * beside itself. NULL if it is not installed. */
static const char *find_bolt(struct arena *arena)
{
    const char *path = file_find_program(arena, "llvm-bolt", NULL);
    for (int version = NEWEST_LLVM; !path && version >= OLDEST_LLVM; version--)
        path = file_find_program(arena, arena_printf(arena, "llvm-bolt-%d", version), NULL);
    return path ? file_absolute(arena, path, &(struct error){ 0 }) : NULL;
}

bool bolt_check_installed(struct arena *arena, struct error *err)
{
    return find_bolt(arena) ||
           fail(err, ERR_INPUT, "\"with: bolt\" needs llvm-bolt in PATH; Debian has it in bolt-19");
}

/* Each process of the training writes a file of its own. */
static bool merge_counts(const struct recipe *recipe, const char *bolt, const char *counts,
                         const char *merged, struct error *err)
{
    struct arena *arena = recipe->arena;
    struct words names, argv = { 0 };
    if (!folder_list(arena, counts, &names.items, &names.count, err))
        return false;
    if (names.count == 0)
        return fail(err, ERR_MEASUREMENT,
                    "BOLT got no counts; did the training run %s, and did that exit?",
                    *recipe->variant->binaries.items);
    words_add(arena, &argv, file_join(arena, file_folder(arena, bolt), "merge-fdata"));
    words_add(arena, &argv, arena_printf(arena, "-o=%s", merged));
    for (size_t i = 0; i <= names.count; i++)
        words_add(arena, &argv, i < names.count ? file_join(arena, counts, names.items[i]) : NULL);
    return step_tool(recipe, argv.items, err);
}

bool bolt_rewrite(const struct recipe *recipe, struct error *err)
{
    struct arena *arena = recipe->arena;
    const char *bolt = find_bolt(arena);
    const char *counts = file_join(arena, recipe->place.folder, COUNTS);
    const char *linked = arena_printf(arena, "%s.linked", counts);
    const char *merged = arena_printf(arena, "%s.fdata", counts);
    const char *binary = file_absolute(
        arena, file_join(arena, recipe->place.folder, *recipe->variant->binaries.items), err);
    const char *const instrument[] = {
        bolt,
        linked,
        "-o",
        binary,
        "-instrument",
        "-instrumentation-file-append-pid",
        arena_printf(arena, "-instrumentation-file=%s/run", counts),
        NULL,
    };
    const char *const optimise[] = {
        bolt,
        linked,
        "-o",
        binary,
        "-data",
        merged,
        "-reorder-blocks=ext-tsp",
        "-reorder-functions=hfsort",
        "-split-functions",
        "-split-all-cold",
        "-update-debug-sections",
        NULL,
    };
    return binary && folder_make(counts, err) && file_move(binary, linked, err) &&
           step_tool(recipe, instrument, err) && step_train(recipe, err) &&
           merge_counts(recipe, bolt, counts, merged, err) && step_tool(recipe, optimise, err);
}
