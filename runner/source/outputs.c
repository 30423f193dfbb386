#include "runner/source/outputs.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/files.h"

#include <string.h>

#define START_BYTES 512

/* The file's first bytes, and then zeros. */
struct start {
    char text[START_BYTES + 1];
    size_t size;
};

static struct start start_of(const struct outputs *outputs, const char *path)
{
    struct start start = { 0 };
    struct error ignored;
    const char *whole = file_join(outputs->arena, outputs->folder, path);
    FILE *file = file_kind(whole) == FILE_REGULAR ? file_open(whole, &ignored) : NULL;
    if (file) {
        start.size = fread(start.text, 1, START_BYTES, file);
        fclose(file);
    }
    return start;
}

static bool is_compiled(const struct outputs *outputs, const char *path)
{
    /* ELF, PE, COFF, archives, LLVM's bitcode, precompiled headers and PDB. */
    static const char *const signatures[] = {
        "\177ELF", "MZ", "\x64\x86", "!<arch>\n", "BC\xc0\xde", "gpch", "CPCH", "Microsoft C/C++",
    };
    struct start start = start_of(outputs, path);
    bool is_text = strlen(start.text) == start.size;
    for (size_t i = 0; i < COUNT(signatures) && !is_text; i++)
        if (text_starts_with(start.text, signatures[i]))
            return true;
    return false;
}

/* A compiler's list of dependencies starts with "TARGET:", which a source in D does not. */
static bool is_dependency_list(const struct outputs *outputs, const char *path)
{
    if (!text_ends_with(path, ".d"))
        return false;
    struct start start = start_of(outputs, path);
    return start.text[strcspn(start.text, ": \n")] == ':';
}

static bool is_of_a_build_tool(const struct outputs *outputs, const char *path)
{
    static const char *const names[] = { "build", "CMakeFiles", "CMakeCache.txt",
                                         "compile_commands.json", "__pycache__" };
    static const char *const marks[] = { "CMakeCache.txt", "CACHEDIR.TAG", ".ninja_log",
                                         "meson-private" };
    const char *whole = file_join(outputs->arena, outputs->folder, path);
    for (size_t i = 0; i < COUNT(names); i++)
        if (text_equal(file_name(path), names[i]))
            return i > 0 || file_kind(whole) == FILE_FOLDER; /* a file "build" is a script */
    for (size_t i = 0; i < COUNT(marks); i++)
        if (file_kind(file_join(outputs->arena, whole, marks[i])) != FILE_MISSING)
            return true;
    return is_dependency_list(outputs, path);
}

static bool is_named(const struct outputs *outputs, const char *written, const char *path)
{
    return written && text_matches(config_plain_path(outputs->arena, written), path);
}

static bool is_binary_of(const struct outputs *outputs, const struct config_variant *variant,
                         const char *path)
{
    for (size_t i = 0; i < variant->binaries.count; i++)
        if (is_named(outputs, variant->binaries.items[i], path))
            return true;
    return false;
}

static bool is_declared(const struct outputs *outputs, const char *path)
{
    const struct config *config = outputs->config;
    for (size_t i = 0; i < config->variant_count; i++) {
        const struct config_variant *variant = &config->variants[i];
        if ((variant->build && is_binary_of(outputs, variant, path)) ||
            (variant->retrains && is_named(outputs, variant->stated.profile, path)))
            return true;
    }
    for (size_t i = 0; i < config->benchmark_count; i++)
        if (is_named(outputs, config->benchmarks[i].capture, path))
            return true;
    return false;
}

static bool is_ignored(const struct outputs *outputs, const char *path)
{
    struct error ignored;
    const char *here = file_join(outputs->arena, ".", path);
    return git_ask(&outputs->git, GIT_ARGS("check-ignore", "--quiet", here), &ignored) != NULL;
}

struct outputs outputs_below(struct arena *arena, const char *folder, const struct config *config,
                             const char *path)
{
    struct outputs outputs = { arena, folder, config, .git = { .arena = arena, .top = folder } };
    struct words files = { 0 };
    struct error without_git;
    const char *literal = arena_printf(arena, ":(literal)%s", path);
    if (!git_list(&outputs.git, GIT_ARGS("ls-files", "-z", "--recurse-submodules", literal), &files,
                  &without_git))
        return outputs;

    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        size_t size = strlen(file);
        for (size_t end = 1; end <= size; end++)
            if (end == size || file[end] == '/')
                table_intern(arena, &outputs.tracked, file, end);
    }
    /* Where the whole folder is ignored, that says nothing about any file in it. */
    outputs.heeds_ignores = !is_ignored(&outputs, path);
    return outputs;
}

bool outputs_have(const struct outputs *outputs, const char *path)
{
    size_t number;
    if (is_compiled(outputs, path))
        return true;
    return !table_find(&outputs->tracked, path, strlen(path), &number) &&
           (is_declared(outputs, path) || is_of_a_build_tool(outputs, path) ||
            (outputs->heeds_ignores && is_ignored(outputs, path)));
}

bool outputs_have_binary(const struct outputs *outputs, const char *path)
{
    for (size_t i = 0; i < outputs->config->variant_count; i++)
        if (is_binary_of(outputs, &outputs->config->variants[i], path))
            return is_compiled(outputs, path);
    return false;
}
