#include "runner/source/compiler.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <string.h>

#define VERSION_TIMEOUT_S 30

/* The name without its folder, extension and version. */
static const char *stem_of(struct arena *arena, const char *program)
{
    const char *name = text_lowercase(arena, file_name(program));
    size_t size = strlen(name) - (text_ends_with(name, ".exe") ? strlen(".exe") : 0);
    while (size > 0 && strchr("0123456789.-", name[size - 1]))
        size--;
    return arena_copy(arena, name, size);
}

static const struct {
    const char *pattern;
    enum compiler_family family; /* none if the name does not tell */
} names[] = {
    { "cc", FAMILY_NONE },         { "c++", FAMILY_NONE },      { "gcc", FAMILY_GCC },
    { "g++", FAMILY_GCC },         { "*-gcc", FAMILY_GCC },     { "*-g++", FAMILY_GCC },
    { "clang", FAMILY_CLANG },     { "clang++", FAMILY_CLANG }, { "*-clang", FAMILY_CLANG },
    { "*-clang++", FAMILY_CLANG }, { "cl", FAMILY_MSVC },       { "clang-cl", FAMILY_CLANG_CL },
};

/* COUNT(names) if it has none. */
static size_t row_of(struct arena *arena, const char *program)
{
    const char *stem = stem_of(arena, program);
    size_t row = *stem == '-' ? COUNT(names) : 0; /* an option, such as -static-gcc */
    while (row < COUNT(names) && !text_matches(names[row].pattern, stem))
        row++;
    return row;
}

bool compiler_is_named(struct arena *arena, const char *program)
{
    return row_of(arena, program) < COUNT(names);
}

/* MSVC has no option for this, and says its version before anything else. */
static const char *introduction_of(struct arena *arena, const char *program, bool is_msvc)
{
    const struct launch launch = {
        .argv = (const char *const[]){ program, is_msvc ? NULL : "--version", NULL },
        .environment = (const char *const[]){ "LC_ALL=C", NULL },
    };
    struct outcome outcome;
    bool ran = process_run(arena, &launch, VERSION_TIMEOUT_S, &outcome, &(struct error){ 0 });
    return ran ? outcome.tail : "";
}

enum compiler_family compiler_family(struct arena *arena, const char *program)
{
    size_t row = row_of(arena, program);
    if (row == COUNT(names))
        return FAMILY_NONE;
    if (names[row].family != FAMILY_NONE)
        return names[row].family;
    return strstr(introduction_of(arena, program, false), "clang") ? FAMILY_CLANG : FAMILY_GCC;
}

/* A word like "gcc" may also be a folder or a preset, so it has to be a program too. */
const char *compiler_chosen(struct arena *arena, const struct config_variant *variant)
{
    const char *const texts[] = { variant->build, environment_get("CC"), environment_get("CXX") };
    for (size_t i = 0; i < COUNT(texts); i++) {
        struct words words = text_split(arena, texts[i] ? texts[i] : "", COMPILER_WORD_ENDS);
        for (size_t j = 0; j < words.count; j++)
            if (compiler_is_named(arena, words.items[j]) &&
                (file_name(words.items[j]) == words.items[j] || file_is_absolute(words.items[j])) &&
                file_find_program(arena, words.items[j], NULL))
                return words.items[j];
    }
    return NULL;
}

const char *compiler_default(void)
{
    return SYSTEM_IS_WINDOWS ? "cl" : "cc";
}

const char *compiler_version(struct arena *arena, const char *program)
{
    static const char *const families[] = {
        [FAMILY_GCC] = "gcc",
        [FAMILY_CLANG] = "clang",
        [FAMILY_CLANG_CL] = "clang",
        [FAMILY_MSVC] = "MSVC",
    };
    enum compiler_family family = compiler_family(arena, program);
    if (family == FAMILY_NONE)
        return NULL;

    /* The first word with three numbers. A packager's own is in brackets: (Debian 12.2.0-14). */
    struct words words =
        text_split(arena, introduction_of(arena, program, family == FAMILY_MSVC), " \n");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *number = arena_copy(arena, word, strspn(word, "0123456789."));
        if (text_matches("*.*.*", number) && !text_ends_with(word, ")"))
            return arena_printf(arena, "%s %s", families[family], number);
    }
    return NULL;
}
