#include "runner/source/wrappers.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <string.h>

#define WRAPPERS_FOLDER CONFIG_OWN_FOLDER "/compilers"
#define MERGED_PROFILE "merged.profdata"
#define VERSION_TIMEOUT_S 30
#define MAX_TEXT_BYTES 4096

/* A script leaves a file of its family's name, with the path of its compiler. */
enum family {
    FAMILY_GCC,
    FAMILY_CLANG,
    FAMILY_COUNT
};
static const char *const family_marks[FAMILY_COUNT] = { "used-gcc", "used-clang" };

struct making {
    struct arena *arena;
    const struct config_variant *variant;
    enum profile_stage stage;
    const char *folder, *profile;
    size_t path_count; /* of compilers that were named by their paths */
};

/* Such as cc, clang++-17 and aarch64-linux-gnu-gcc, but not gcc-ar. */
static bool is_compiler(struct arena *arena, const char *name)
{
    size_t size = strlen(name);
    while (size > 0 && strchr("0123456789.-", name[size - 1]))
        size--;
    const char *stem = arena_copy(arena, name, size), *dash = strrchr(stem, '-');
    struct words kinds =
        text_split(arena, dash ? "gcc g++ clang clang++" : "cc c++ gcc g++ clang clang++", " ");
    return words_have(kinds, dash ? dash + 1 : stem);
}

static enum family family_of(struct arena *arena, const char *compiler)
{
    const char *name = file_name(compiler);
    if (strstr(name, "clang"))
        return FAMILY_CLANG;
    if (strstr(name, "gcc") || strstr(name, "g++"))
        return FAMILY_GCC;
    const struct launch launch = { .argv = (const char *const[]){ compiler, "--version", NULL },
                                   .capture_bytes = MAX_TEXT_BYTES };
    struct outcome outcome;
    struct error ignored;
    bool is_clang = process_run(arena, &launch, VERSION_TIMEOUT_S, &outcome, &ignored) &&
                    strstr((const char *)outcome.output.data, "clang");
    return is_clang ? FAMILY_CLANG : FAMILY_GCC;
}

/* The same flags go to compiling and to linking. Counters are atomic, since games have threads.
 * gcc would optimise for size whatever the training did not reach, without partial training. */
static const char *flags_for(const struct making *making, enum family family)
{
    struct arena *arena = making->arena;
    bool is_clang = family == FAMILY_CLANG;
    const char *profile = text_shell_word(arena, making->profile);
    struct words flags = { 0 };
    words_add(arena, &flags,
              is_clang ? "-frecord-command-line -Wno-unused-command-line-argument"
                       : "-frecord-gcc-switches");
    if (making->variant->with & WITH_LTO)
        words_add(arena, &flags, is_clang ? "-flto=thin" : "-flto=auto");
    if (making->variant->with & WITH_LTO && is_clang && file_find_program(arena, "ld.lld", NULL))
        words_add(arena, &flags, "-fuse-ld=lld");
    if (making->stage == PROFILE_GENERATE)
        words_add(arena, &flags,
                  arena_printf(arena, "-fprofile-generate=%s -fprofile-update=atomic", profile));
    if (making->stage == PROFILE_USE)
        words_add(arena, &flags,
                  arena_printf(arena, "-fprofile-use=%s%s", profile,
                               is_clang ? "/" MERGED_PROFILE " -Wno-backend-plugin"
                                        : " -fprofile-partial-training -Wno-missing-profile"));
    return text_join(arena, flags, " ");
}

/* The compiler gets the usual PATH, or one that is a wrapper itself would find ours again. */
static bool write_script(const struct making *making, const char *place, const char *compiler,
                         struct error *err)
{
    struct arena *arena = making->arena;
    enum family family = family_of(arena, compiler);
    const char *real = text_shell_word(arena, compiler), *path = environment_get("PATH");
    const char *script =
        arena_printf(arena, "#!/bin/sh\nPATH=%s\necho %s >%s\nexec %s \"$@\" %s\n",
                     text_shell_word(arena, path ? path : ""), real,
                     text_shell_word(arena, file_join(arena, making->folder, family_marks[family])),
                     real, flags_for(making, family));
    return file_write_new(place, text_bytes(script), true, err);
}

static bool wrap_search_path(const struct making *making, struct error *err)
{
    struct arena *arena = making->arena;
    const char *path = environment_get("PATH");
    struct words folders = text_split(arena, path ? path : "", SEARCH_PATH_SEPARATOR), names;
    for (size_t i = 0; i < folders.count; i++) {
        struct error unreadable;
        if (!file_is_absolute(folders.items[i]) ||
            !folder_list(arena, folders.items[i], &names.items, &names.count, &unreadable))
            continue;
        for (const char **name = names.items; name < names.items + names.count; name++) {
            const char *place = file_join(arena, making->folder, *name);
            const char *compiler = file_join(arena, folders.items[i], *name);
            if (is_compiler(arena, *name) && file_kind(place) == FILE_MISSING &&
                file_find_program(arena, compiler, NULL) &&
                !write_script(making, place, compiler, err))
                return false;
        }
    }
    return true;
}

/* The text, with a script's path in place of each compiler's. NULL on failure. */
static const char *wrap_paths(struct making *making, const char *text, struct error *err)
{
    struct arena *arena = making->arena;
    struct words parts = { 0 };
    for (size_t size; *text; text += size) {
        size = MAX(strcspn(text, " \t\n='\";&|()"), 1);
        const char *word = arena_copy(arena, text, size);
        if (file_is_absolute(word) && is_compiler(arena, file_name(word)) &&
            file_kind(word) == FILE_REGULAR) {
            const char *folder =
                arena_printf(arena, "%s/%zu", making->folder, ++making->path_count);
            const char *place = file_join(arena, folder, file_name(word));
            if (!folder_make(folder, err) || !write_script(making, place, word, err))
                return NULL;
            word = place;
        }
        words_add(arena, &parts, word);
    }
    return text_join(arena, parts, "");
}

bool wrappers_make(struct arena *arena, const struct config_variant *variant,
                   enum profile_stage stage, const char *project, struct wrapped_build *build,
                   struct error *err)
{
    static const char *const variables[] = { "CC", "CXX" };
    struct making making = { arena, variant, stage, file_join(arena, project, WRAPPERS_FOLDER),
                             .profile = file_join(arena, project, CONFIG_OWN_PROFILE) };
    *build = (struct wrapped_build){ .folder = making.folder };
    if (!text_equal(SEARCH_PATH_SEPARATOR, ":"))
        return fail(err, ERR_INPUT,
                    "\"with\" needs Linux; here, give each variant its own \"build\"");
    folder_remove(making.folder);
    if (!folder_make(making.folder, err) || !wrap_search_path(&making, err))
        return false;

    /* A compiler cache in front of a script would not see its flags. */
    const char *path = environment_get("PATH");
    words_add(arena, &build->environment, "CCACHE_DISABLE=1");
    words_add(arena, &build->environment, "SCCACHE_RECACHE=1");
    words_add(arena, &build->environment,
              arena_printf(arena, "PATH=%s:%s", making.folder, path ? path : ""));
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *value = environment_get(variables[i]);
        if (value && !(value = wrap_paths(&making, value, err)))
            return false;
        if (value)
            words_add(arena, &build->environment,
                      arena_printf(arena, "%s=%s", variables[i], value));
    }
    build->command = wrap_paths(&making, variant->build, err);
    return build->command;
}

bool wrappers_check_used(struct arena *arena, const struct wrapped_build *build, struct error *err)
{
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        if (file_kind(file_join(arena, build->folder, family_marks[family])) == FILE_REGULAR)
            return true;
    return fail(
        err, ERR_MEASUREMENT,
        "\"with\" added no flags, since the build called no gcc or clang from PATH, CC, CXX "
        "or its own command. Name the compiler in one of those, and build inside the "
        "project's folder");
}

/* Only the llvm-profdata of that very clang is sure to read its counts. */
const char *wrappers_merge_command(struct arena *arena, const struct wrapped_build *build,
                                   const char *project)
{
    const char *mark = file_join(arena, build->folder, family_marks[FAMILY_CLANG]);
    if (file_kind(mark) == FILE_MISSING)
        return NULL;
    return arena_printf(
        arena,
        "cd %s && set -- *.profraw && if [ -f \"$1\" ]; then "
        "\"$(\"$(cat %s)\" -print-prog-name=llvm-profdata)\" merge -o " MERGED_PROFILE
        " \"$@\" && rm \"$@\"; fi",
        text_shell_word(arena, file_join(arena, project, CONFIG_OWN_PROFILE)),
        text_shell_word(arena, mark));
}
