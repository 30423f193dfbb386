#include "runner/source/survey.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_FILES 50000
#define MAX_FILE_BYTES ((size_t)2 << 20)
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

struct search {
    struct arena *arena;
    struct survey survey;
    size_t files;
    int program_rank;
};

/* `words` are separated by spaces. */
static bool has_any(struct arena *scratch, const char *text, const char *words)
{
    struct words wanted = text_split(scratch, words, " ");
    for (size_t i = 0; i < wanted.count; i++)
        if (strstr(text, wanted.items[i]))
            return true;
    return false;
}

static void read_source(struct arena *scratch, const char *text, struct survey *survey)
{
    static const char *const signs[] = {
        [INSTRUMENTATION_GRAPHICS] =
            "SwapBuffers SDL_GL_SwapWindow SDL_RenderPresent vkQueuePresentKHR EndDrawing(",
        [INSTRUMENTATION_REMOTERY] = "Remotery.h",
        [INSTRUMENTATION_TRACY] = "Tracy.hpp TracyC.h tracy_client tracy-client",
        [INSTRUMENTATION_PROBE] = "framegate.h",
    };
    for (size_t kind = survey->instrumentation + 1; kind < COUNT(signs); kind++)
        if (has_any(scratch, text, signs[kind]))
            survey->instrumentation = (enum instrumentation)kind;
    survey->marks_frames |= has_any(scratch, text, "FG_FRAME FrameMark rmt_MarkFrame frame_mark(");
}

/* The name that follows, unless it is made from a variable. */
static const char *name_at(struct arena *arena, const char *text)
{
    text += strspn(text, " \t\r\n'\"(");
    size_t size = strspn(text, NAME_CHARACTERS);
    return size && text[size] != '$' ? arena_copy(arena, text, size) : NULL;
}

/* A benchmark is best, then a program of the top folder, and a test is worst. */
static void offer_program(struct search *search, const char *name, const char *path)
{
    if (!name)
        return;
    const char *folder = arena_copy(search->arena, path, (size_t)(file_name(path) - path));
    const char *whole =
        text_lowercase(search->arena, arena_printf(search->arena, "%s%s", folder, name));
    int rank = strstr(whole, "bench") || strstr(whole, "perf") ? 4
               : strstr(whole, "test")                         ? 1
               : *folder                                       ? 2
                                                               : 3;
    if (rank <= search->program_rank)
        return;
    search->program_rank = rank;
    search->survey.program = name;
    search->survey.program_folder = folder;
}

static void read_cmake(struct search *search, struct arena *scratch, const char *text,
                       const char *path)
{
    struct survey *survey = &search->survey;
    const char *lowercase = text_lowercase(scratch, text);
    for (const char *at = lowercase; (at = strstr(at, "add_executable")); at++)
        offer_program(search,
                      name_at(search->arena, text + (at - lowercase) + strlen("add_executable")),
                      path);
    for (const char *at = lowercase; (at = strstr(at, "option(")); at++) {
        const char *name = name_at(search->arena, text + (at - lowercase) + strlen("option"));
        const char *line = arena_copy(scratch, at, strcspn(at, "\n"));
        bool is_wanted =
            has_any(scratch, line, "tracy remotery") || (name && strstr(name, "BENCHMARK"));
        if (name && is_wanted && strstr(line, "off") && !strstr(line, "disable") &&
            !words_have(survey->options, name))
            words_add(search->arena, &survey->options, name);
    }
    const char *output = strstr(text, "CMAKE_RUNTIME_OUTPUT_DIRECTORY");
    survey->uses_bin |=
        output && strstr(arena_copy(scratch, output, strcspn(output, "\n")), "/bin");
    survey->finds_tracy |= strstr(lowercase, "find_package(tracy") != NULL;
}

static void read_build_file(struct search *search, struct arena *scratch, const char *text,
                            const char *path)
{
    const char *name = file_name(path), *at;
    enum build_system system = search->survey.system;
    if (system == BUILD_SYSTEM_CMAKE && text_equal(name, "CMakeLists.txt"))
        read_cmake(search, scratch, text, path);
    for (at = text; system == BUILD_SYSTEM_MESON && text_equal(name, "meson.build") &&
                    (at = strstr(at, "executable("));
         at++)
        offer_program(search, name_at(search->arena, at + strlen("executable")), path);
    if (system == BUILD_SYSTEM_CARGO && text_equal(path, "Cargo.toml") &&
        (at = strstr(text, "name =")))
        offer_program(search, name_at(search->arena, at + strlen("name =")), path);
}

static bool is_source(const char *name)
{
    static const char *const endings[] = { ".c",   ".cc",  ".cpp", ".cxx", ".h",        ".hh",
                                           ".hpp", ".inl", ".mm",  ".rs",  "Cargo.toml" };
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends_with(name, endings[i]))
            return true;
    return false;
}

/* True ends the search. What profilers say of themselves is no sign of how the project uses them.
 */
static bool visit(const char *path, const void *context)
{
    struct search *search = (struct search *)context;
    struct arena scratch = { 0 };
    const char *lowercase = text_lowercase(&scratch, path), *name = file_name(path);
    bool is_output = has_any(&scratch, lowercase, "/_deps/ /cmakefiles/ /node_modules/ ./target/");
    bool is_profiler =
        has_any(&scratch, lowercase, "/tracy/ /remotery/ /remotery. /framegate. /probe/");
    search->survey.has_copy |=
        !is_output && (text_equal(name, "TracyClient.cpp") || text_equal(name, "Remotery.c"));

    struct bytes contents;
    struct error ignored;
    bool is_wanted =
        is_source(name) || text_equal(name, "CMakeLists.txt") || text_equal(name, "meson.build");
    if (is_wanted && !is_output && !is_profiler && file_kind(path) == FILE_REGULAR &&
        file_read(&scratch, path, MAX_FILE_BYTES, &contents, &ignored)) {
        read_build_file(search, &scratch, (const char *)contents.data,
                        path + (text_starts_with(path, "./") ? 2 : 0));
        if (is_source(name))
            read_source(&scratch, (const char *)contents.data, &search->survey);
        search->files++;
    }
    arena_free(&scratch);
    return search->files == MAX_FILES;
}

struct survey survey_project(struct arena *arena)
{
    static const char *const files[] = {
        [BUILD_SYSTEM_CMAKE] = "CMakeLists.txt",
        [BUILD_SYSTEM_MESON] = "meson.build",
        [BUILD_SYSTEM_CARGO] = "Cargo.toml",
        [BUILD_SYSTEM_MAKE] = "Makefile",
    };
    struct search search = { .arena = arena };
    for (size_t system = BUILD_SYSTEM_CMAKE; system < COUNT(files) && !search.survey.system;
         system++)
        if (file_kind(files[system]) == FILE_REGULAR)
            search.survey.system = (enum build_system)system;
    folder_find(arena, ".", visit, &search);
    return search.survey;
}
