#include "runner/source/additions.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define SCRIPTS "compilers"
#define MAX_PATH_BYTES 4096

/* A script that compiles leaves its compiler's path in the file of its family. A build with clang
 * may use gcc for its own tools, so clang's comes first. */
static const char *const marks[] = { SCRIPTS "/used-clang", SCRIPTS "/used-gcc" };

/* gcc knows a static function by its file's path as it is given, and CMake gives absolute ones. So
 * paths among the sources are made relative, and a profile fits any checkout. __FILE__ stays. */
static const char relative_paths[] =
    "case \" $* \" in *\" -c \"*)\n"
    "    case $PWD/ in \"$top\"/*)\n"
    "        up=./ rest=${PWD#\"$top\"}\n"
    "        while [ \"$rest\" ]; do up=${up#./}../ rest=${rest%/*}; done\n"
    "        for word; do\n"
    "            shift\n"
    "            case $word in\n"
    "            \"$top\"/*) word=$up${word#\"$top\"/} ;;\n"
    "            -I\"$top\" | -I\"$top\"/*) word=${word#-I\"$top\"} word=-I$up${word#/} ;;\n"
    "            esac\n"
    "            set -- \"$@\" \"$word\"\n"
    "        done\n"
    "        set -- \"-fmacro-prefix-map=$up=$top/\" \"$@\"\n"
    "    esac\n"
    "esac\n";

/* Counters are atomic, since games have threads. Without partial training, gcc would optimise for
 * size whatever the training did not reach. Functions that were edited since are no error. */
static void add_gcc_flags(const struct additions *additions, struct words *flags)
{
    struct arena *arena = additions->arena;
    const char *profile = text_shell_word(arena, additions->profile);
    words_add(arena, flags, "-frecord-gcc-switches");
    if (additions->variant->with & WITH_LTO)
        words_add(arena, flags, "-flto=auto");
    if (additions->variant->with & WITH_BOLT)
        words_add(arena, flags, "-fno-reorder-blocks-and-partition");
    if (additions->stage != PROFILE_NONE)
        words_add(arena, flags, "-fprofile-prefix-path=\"$top\"");
    if (additions->stage == PROFILE_USE)
        words_add(arena, flags,
                  arena_printf(arena,
                               "-fprofile-use=%s -fprofile-partial-training -fprofile-correction "
                               "-Wno-missing-profile -Wno-coverage-mismatch",
                               profile));
}

/* clang too names a static function after its file's path, unless it is told to leave that out. */
static void add_clang_flags(const struct additions *additions, struct words *flags)
{
    struct arena *arena = additions->arena;
    const char *profile = text_shell_word(arena, additions->profile);
    words_add(arena, flags, "-frecord-command-line -Wno-unused-command-line-argument");
    if (additions->variant->with & WITH_LTO)
        words_add(arena, flags,
                  file_find_program(arena, "ld.lld", NULL) ? "-flto=thin -fuse-ld=lld"
                                                           : "-flto=thin");
    if (additions->stage != PROFILE_NONE)
        words_add(arena, flags, "-mllvm -static-func-full-module-prefix=false");
    if (additions->stage == PROFILE_USE)
        words_add(arena, flags,
                  arena_printf(arena, "-fprofile-use=%s/" MERGED_PROFILE " -Wno-backend-plugin",
                               profile));
}

/* The same flags go to compiling and to linking. */
static const char *flags_for(const struct additions *additions, bool is_clang)
{
    struct arena *arena = additions->arena;
    struct words flags = { 0 };
    (is_clang ? add_clang_flags : add_gcc_flags)(additions, &flags);
    if (additions->stage == PROFILE_GENERATE)
        words_add(arena, &flags,
                  arena_printf(arena, "-fprofile-generate=%s -fprofile-update=atomic",
                               text_shell_word(arena, additions->profile)));
    if (additions->variant->with & WITH_BOLT)
        words_add(arena, &flags, "-Wl,--emit-relocs");
    return text_join(arena, flags, " ");
}

/* The compiler gets the usual PATH, or one that is a wrapper itself would find ours again. Build
 * systems ask every compiler that they find for its version, which is no use of it. */
static bool write_script(const struct additions *additions, const char *place, const char *compiler,
                         struct error *err)
{
    struct arena *arena = additions->arena;
    enum compiler_family family = compiler_family(arena, compiler);
    bool is_clang = family == FAMILY_CLANG;
    if (!is_clang && family != FAMILY_GCC)
        return true;

    const char *real = text_shell_word(arena, compiler), *path = environment_get("PATH");
    const char *mark = file_join(arena, additions->folder, marks[is_clang ? 0 : 1]);
    const char *script =
        arena_printf(arena,
                     "#!/bin/sh\nPATH=%s top=%s\ncd -P .\n"
                     "case \" $* \" in *\" -c \"* | *\" -o\"* | *.c*) echo %s >%s ;; esac\n%sexec "
                     "%s \"$@\" %s\n",
                     text_shell_word(arena, path ? path : ""),
                     text_shell_word(arena, additions->top), real, text_shell_word(arena, mark),
                     !is_clang && additions->stage != PROFILE_NONE ? relative_paths : "", real,
                     flags_for(additions, is_clang));
    return file_write_new(place, text_bytes(script), true, err);
}

static bool wrap_search_path(const struct additions *additions, const char *scripts,
                             struct error *err)
{
    struct arena *arena = additions->arena;
    const char *path = environment_get("PATH");
    struct words folders = text_split(arena, path ? path : "", SEARCH_PATH_SEPARATOR), names;
    for (size_t i = 0; i < folders.count; i++) {
        struct error unreadable;
        if (!file_is_absolute(folders.items[i]) ||
            !folder_list(arena, folders.items[i], &names.items, &names.count, &unreadable))
            continue;
        for (const char **name = names.items; name < names.items + names.count; name++) {
            const char *place = file_join(arena, scripts, *name);
            const char *compiler = file_join(arena, folders.items[i], *name);
            if (compiler_is_named(arena, *name) && file_kind(place) == FILE_MISSING &&
                file_find_program(arena, compiler, NULL) &&
                !write_script(additions, place, compiler, err))
                return false;
        }
    }
    return true;
}

/* The text, with a script's path in place of each compiler's. NULL on failure. */
static const char *wrap_paths(const struct additions *additions, const char *scripts,
                              const char *text, struct error *err)
{
    struct arena *arena = additions->arena;
    struct words parts = { 0 };
    for (size_t size; *text; text += size) {
        size = MAX(strcspn(text, COMPILER_WORD_ENDS), 1);
        const char *word = arena_copy(arena, text, size);
        if (file_is_absolute(word) && compiler_is_named(arena, word) &&
            file_kind(word) == FILE_REGULAR) {
            const char *place = arena_printf(arena, "%s/by-path%s", scripts, word);
            if (file_kind(place) == FILE_MISSING && (!folder_make(file_folder(arena, place), err) ||
                                                     !write_script(additions, place, word, err)))
                return NULL;
            word = file_kind(place) == FILE_MISSING ? word : place;
        }
        words_add(arena, &parts, word);
    }
    return text_join(arena, parts, "");
}

bool wrappers_prepare(struct additions *additions, struct error *err)
{
    static const char *const variables[] = { "CC", "CXX" };
    struct arena *arena = additions->arena;
    const char *scripts = file_join(arena, additions->folder, SCRIPTS);
    folder_remove(scripts);
    if (!folder_make(scripts, err) || !wrap_search_path(additions, scripts, err))
        return false;

    const char *path = environment_get("PATH");
    words_add(arena, &additions->environment,
              arena_printf(arena, "PATH=%s:%s", scripts, path ? path : ""));
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *value = environment_get(variables[i]);
        if (value && !(value = wrap_paths(additions, scripts, value, err)))
            return false;
        if (value)
            words_add(arena, &additions->environment,
                      arena_printf(arena, "%s=%s", variables[i], value));
    }
    additions->command = wrap_paths(additions, scripts, additions->command, err);
    return additions->command;
}

const char *wrappers_called(struct arena *arena, const char *folder)
{
    struct bytes line;
    for (size_t i = 0; i < COUNT(marks); i++)
        if (file_read(arena, file_join(arena, folder, marks[i]), MAX_PATH_BYTES, &line,
                      &(struct error){ 0 }))
            return arena_copy(arena, line.data, strcspn((const char *)line.data, "\n"));
    return NULL;
}
