/* make knows no kinds of target, so its programs are read from the commands of a dry run. */
#include "runner/source/inquiry.h"

#include "core/base/text.h"
#include "runner/config/config.h"
#include "runner/os/files.h"

#include <string.h>

#define ENTERING ": Entering directory "
#define LEAVING ": Leaving directory "

/* cc, clang++, x86_64-w64-mingw32-gcc-12 and the like. */
static bool is_compiler(struct arena *arena, const char *word)
{
    struct words compilers =
        text_split(arena, "cc c++ gcc g++ clang clang++ nvcc tcc icx icpx", " ");
    struct words parts = text_split(arena, file_name(word), "-");
    for (size_t i = 0; i < parts.count; i++)
        if (words_have(compilers, parts.items[i]))
            return *word != '-';
    return false;
}

/* The program that one command links, or NULL. */
static const char *read_command(struct arena *arena, const char *command, bool *optimises)
{
    struct words words = text_split(arena, command, " \t\"'");
    struct words other_outputs = text_split(arena, "-c -S -E -M -MM -r -shared -dynamiclib", " ");
    const char *output = NULL;
    bool compiles = false, links = true;
    for (size_t i = 0; i < words.count && !text_equal(words.items[0], "echo"); i++) {
        const char *word = words.items[i];
        if (compiles && text_equal(word, "-o") && i + 1 < words.count)
            output = words.items[i + 1];
        links &= !compiles || !words_have(other_outputs, word);
        *optimises |= compiles && text_starts_with(word, "-O") && !text_equal(word, "-O0");
        compiles |= is_compiler(arena, word);
    }
    return links && output && !strpbrk(output, "$`") ? output : NULL;
}

/* A program may be linked under one name, and then moved into place. */
static void follow_move(struct inquiry *inquiry, const char *build, const char *folder,
                        struct words command)
{
    struct arena *arena = inquiry->arena;
    struct programs *programs = &inquiry->programs;
    const char *from = file_from_folder(arena, folder, command.items[command.count - 2]);
    const char *to = file_from_folder(arena, folder, command.items[command.count - 1]);
    const char *moved = file_within(from, inquiry->root);
    if (!moved || programs->count == 0 ||
        !text_equal(programs->items[programs->count - 1].binary, config_plain_path(arena, moved)))
        return;
    programs->count--;
    bool is_folder = text_ends_with(to, "/") || file_kind(to) == FILE_FOLDER;
    inquiry_add(inquiry, build, is_folder ? file_join(arena, to, file_name(from)) : to);
}

/* The same for a line, whose commands may begin with `cd`. The path is absolute. */
static void read_line(struct inquiry *inquiry, const char *build, const char *folder,
                      const char *line, bool *optimises)
{
    struct arena scratch = { 0 };
    struct words commands = text_split(&scratch, line, ";&|()");
    for (size_t i = 0; i < commands.count; i++) {
        struct words words = text_split(&scratch, commands.items[i], " \t\"'");
        if (words.count == 2 && text_equal(words.items[0], "cd"))
            folder = file_from_folder(&scratch, folder, words.items[1]);
        if (words.count >= 3 && text_equal(words.items[0], "mv"))
            follow_move(inquiry, build, folder, words);
        const char *output = read_command(&scratch, commands.items[i], optimises);
        if (output)
            inquiry_add(inquiry, build, file_from_folder(&scratch, folder, output));
    }
    arena_free(&scratch);
}

/* Even a dry run remakes the Makefile, and -B would make it do so always, but for -o. */
static bool dry_run(struct inquiry *inquiry, const char *build, struct error *err)
{
    struct arena *arena = inquiry->arena;
    char *text = arena_text(
        arena, inquiry_run(inquiry, arena_printf(arena, "%s -n -B -w -o Makefile", build), err));
    if (!text)
        return false;
    for (char *joint = text; (joint = strstr(joint, "\\\n"));)
        joint[0] = joint[1] = ' ';

    bool optimises = false;
    struct words lines = text_split(arena, text, "\r\n"), folders = { 0 };
    words_add(arena, &folders, inquiry->root);
    inquiry->programs = (struct programs){ 0 };
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *entered = strstr(line, ENTERING);
        if (entered && strlen(entered += strlen(ENTERING)) > 2)
            words_add(arena, &folders, arena_copy(arena, entered + 1, strlen(entered) - 2));
        else if (strstr(line, LEAVING))
            folders.count -= folders.count > 1;
        else
            read_line(inquiry, build, folders.items[folders.count - 1], line, &optimises);
    }
    inquiry->programs.lacks_optimisation = !optimises;
    return true;
}

/* Some Makefiles leave optimisation to the environment. Then -B keeps the objects of the
 * developer's usual build out of the program. */
bool inquiry_ask_make(struct inquiry *inquiry, struct error *err)
{
    struct arena *arena = inquiry->arena;
    const char *make =
        text_equal(inquiry->project, ".")
            ? "make"
            : arena_printf(arena, "make -C %s", text_shell_word(arena, inquiry->project));
    if (!dry_run(inquiry, make, err))
        return false;
    struct programs plain = inquiry->programs;
    if (plain.lacks_optimisation &&
        (!dry_run(inquiry, arena_printf(arena, "CFLAGS='-O2 -g' CXXFLAGS='-O2 -g' %s -B", make),
                  err) ||
         inquiry->programs.lacks_optimisation))
        inquiry->programs = plain;
    return true;
}
