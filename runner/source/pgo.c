/* `with: pgo`: gets a profile into CONFIG_OWN_PROFILE, by training or from an earlier one, and
 * builds with it. */
#include "runner/source/steps.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "runner/identify/profile.h"

#include <string.h>

#define TOOL_TIMEOUT_S 30
#define MAX_PATH_BYTES 4096

static const char *own_profile(const struct recipe *recipe)
{
    return file_join(recipe->arena, recipe->place.folder, CONFIG_OWN_PROFILE);
}

/* Adds the paths of all that the folder holds, each folder's before its contents'. */
static bool list_tree(struct arena *arena, const char *folder, struct words *paths,
                      struct error *err)
{
    struct words names;
    if (!folder_list(arena, folder, &names.items, &names.count, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = file_join(arena, folder, names.items[i]);
        if (text_equal(names.items[i], CONFIG_OWN_FOLDER))
            continue;
        words_add(arena, paths, path);
        if (!file_is_link(path) && file_kind(path) == FILE_FOLDER &&
            !list_tree(arena, path, paths, err))
            return false;
    }
    return true;
}

/* What has appeared in the tree since it held `sources`. */
static bool list_outputs(const struct recipe *recipe, struct words sources, struct words *outputs,
                         struct error *err)
{
    struct words all = { 0 };
    struct table known = { 0 };
    if (!list_tree(recipe->arena, recipe->place.top, &all, err))
        return false;
    for (size_t i = 0; i < sources.count; i++)
        table_intern(recipe->arena, &known, sources.items[i], strlen(sources.items[i]));
    *outputs = (struct words){ 0 };
    for (size_t i = 0, number; i < all.count; i++)
        if (!table_find(&known, all.items[i], strlen(all.items[i]), &number))
            words_add(recipe->arena, outputs, all.items[i]);
    return true;
}

static bool copy_given_profile(const struct recipe *recipe, struct error *err)
{
    struct arena *arena = recipe->arena;
    const char *given =
        file_from_folder(arena, recipe->place.folder, recipe->variant->given_profile);
    if (file_kind(given) == FILE_MISSING)
        return fail(err, ERR_MEASUREMENT,
                    "there is no profile %s; `framegate profile train --out` writes one, which git "
                    "must not ignore",
                    recipe->variant->given_profile);
    if (!text_ends_with(given, ".profdata"))
        return profile_copy(arena, given, own_profile(recipe), err);
    return folder_make(own_profile(recipe), err) &&
           file_copy(given, file_join(arena, own_profile(recipe), MERGED_PROFILE), err);
}

/* ---- gcc and clang --------------------------------------------------------------------------- */

/* Only the llvm-profdata of that very clang is sure to read its counts. gcc needs no such step. */
static bool merge_counts(const struct recipe *recipe, struct error *err)
{
    struct arena *arena = recipe->arena;
    const char *profile = own_profile(recipe);
    struct words written = { 0 }, raw = { 0 };
    if (!list_tree(arena, profile, &written, err))
        return false;
    for (size_t i = 0; i < written.count; i++)
        if (text_ends_with(written.items[i], ".profraw"))
            words_add(arena, &raw, written.items[i]);
    if (raw.count == 0)
        return true;

    const char *compiler = additions_compiler(
        arena, recipe->variant, file_join(arena, recipe->place.folder, CONFIG_OWN_FOLDER));
    const char *question = compiler_family(arena, compiler) == FAMILY_CLANG_CL
                               ? "/clang:-print-prog-name=llvm-profdata"
                               : "-print-prog-name=llvm-profdata";
    const struct launch launch = { .argv = (const char *const[]){ compiler, question, NULL },
                                   .capture_bytes = MAX_PATH_BYTES };
    struct outcome answer;
    if (!process_run(arena, &launch, TOOL_TIMEOUT_S, &answer, err))
        return false;
    const char *tool = (const char *)answer.output.data;

    struct words argv = { 0 };
    words_add(arena, &argv, arena_copy(arena, tool, strcspn(tool, "\r\n")));
    words_add(arena, &argv, "merge");
    words_add(arena, &argv, arena_printf(arena, "--output=%s/" MERGED_PROFILE, profile));
    for (size_t i = 0; i <= raw.count; i++)
        words_add(arena, &argv, i < raw.count ? raw.items[i] : NULL);
    if (!step_tool(recipe, argv.items, err))
        return false;
    for (size_t i = 0; i < raw.count; i++)
        file_remove(raw.items[i]);
    return true;
}

/* The build's own tools leave counts too, which are dropped. Afterwards the tree is as it was: no
 * build system would see that the flags have changed, and gcc needs the same paths again. */
static bool train_from_clean(const struct recipe *recipe, struct words sources, struct error *err)
{
    const char *profile = own_profile(recipe);
    struct words outputs;
    if (!step_build(recipe, PROFILE_GENERATE, err))
        return false;
    folder_remove(profile);
    if (!folder_make(profile, err) || !step_train(recipe, err) || !merge_counts(recipe, err) ||
        !profile_files(recipe->arena, profile, &(struct words){ 0 }, err) ||
        !list_outputs(recipe, sources, &outputs, err))
        return false;
    for (size_t i = 0; i < outputs.count; i++)
        folder_remove(outputs.items[i]);
    return true;
}

/* ---- MSVC ------------------------------------------------------------------------------------ */

/* The linker writes game.pgd beside game.exe, and each run adds game!1.pgc and so on. */
static const char *stem_of(struct arena *arena, const char *database)
{
    return arena_copy(arena, database, strlen(database) - strlen(".pgd"));
}

static bool has_counts(struct arena *arena, const char *database, struct words outputs)
{
    const char *start = arena_printf(arena, "%s!", stem_of(arena, database));
    for (size_t i = 0; i < outputs.count; i++)
        if (text_starts_with(outputs.items[i], start))
            return true;
    return false;
}

static void remove_counts(struct words outputs)
{
    for (size_t i = 0; i < outputs.count; i++)
        if (text_ends_with(outputs.items[i], ".pgc"))
            file_remove(outputs.items[i]);
}

/* Keeps the databases of what was trained, each under its path in the tree. */
static bool train_databases(const struct recipe *recipe, struct words sources, struct error *err)
{
    struct arena *arena = recipe->arena;
    struct words outputs;
    if (!folder_make(own_profile(recipe), err) || !step_train(recipe, err) ||
        !list_outputs(recipe, sources, &outputs, err))
        return false;
    for (const char **path = outputs.items; path < outputs.items + outputs.count; path++) {
        if (!text_ends_with(*path, ".pgd") || !has_counts(arena, *path, outputs))
            continue;
        const char *kept =
            arena_printf(arena, "%s%s", own_profile(recipe), file_within(*path, recipe->place.top));
        if (!step_tool(recipe, (const char *const[]){ "pgomgr", "/merge", *path, NULL }, err) ||
            !folder_make(file_folder(arena, kept), err) || !file_copy(*path, kept, err))
            return false;
    }
    remove_counts(outputs);
    return true;
}

/* /USEPROFILE fails without a database, as it would in a build system's own trials. So the
 * instrumented build always comes first, and only its programs and libraries are linked again. */
static bool prepare_msvc(const struct recipe *recipe, struct words sources, struct error *err)
{
    struct arena *arena = recipe->arena;
    struct words outputs;
    if (!step_build(recipe, PROFILE_GENERATE, err) || !list_outputs(recipe, sources, &outputs, err))
        return false;
    remove_counts(outputs);
    if (!(recipe->variant->given_profile ? copy_given_profile(recipe, err)
                                         : train_databases(recipe, sources, err)) ||
        !profile_copy(arena, own_profile(recipe), recipe->place.top, err))
        return false;
    for (size_t i = 0; i < outputs.count; i++) {
        if (!text_ends_with(outputs.items[i], ".pgd"))
            continue;
        file_remove(arena_printf(arena, "%s.exe", stem_of(arena, outputs.items[i])));
        file_remove(arena_printf(arena, "%s.dll", stem_of(arena, outputs.items[i])));
    }
    return true;
}

bool pgo_build(const struct recipe *recipe, struct error *err)
{
    struct words sources = { 0 };
    bool ok = list_tree(recipe->arena, recipe->place.top, &sources, err);
    if (additions_microsoft_family(recipe->arena, recipe->variant) == FAMILY_MSVC)
        ok = ok && prepare_msvc(recipe, sources, err);
    else if (recipe->variant->given_profile)
        ok = ok && copy_given_profile(recipe, err);
    else
        ok = ok && train_from_clean(recipe, sources, err);
    return ok && step_build_with_profile(recipe, err);
}
