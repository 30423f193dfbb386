#include "runner/source/survey.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_FILES 50000
#define MAX_FILE_BYTES ((size_t)2 << 20)

struct search {
    struct arena *arena;
    struct survey survey;
    size_t files;
    const char *project; /* as paths begin */
    struct table project_numbers;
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

static void read_source(struct arena *scratch, const char *text, bool in_project,
                        struct survey *survey)
{
    static const char *const signs[] = {
        [INSTRUMENTATION_GRAPHICS] =
            "SwapBuffers SDL_GL_SwapWindow SDL_RenderPresent vkQueuePresentKHR EndDrawing(",
        [INSTRUMENTATION_REMOTERY] = "Remotery.h",
        [INSTRUMENTATION_TRACY] = "Tracy.hpp TracyC.h tracy_client tracy-client",
        [INSTRUMENTATION_PROBE] = "framegate.h",
    };
    for (size_t kind = survey->instrumentation + 1; kind < COUNT(signs); kind++)
        if ((in_project || kind != INSTRUMENTATION_GRAPHICS) && has_any(scratch, text, signs[kind]))
            survey->instrumentation = (enum instrumentation)kind;
    survey->marks_frames |= has_any(scratch, text, "FG_FRAME FrameMark rmt_MarkFrame frame_mark(");
}

static const char *const build_files[] = {
    [BUILD_SYSTEM_CMAKE] = "CMakeLists.txt",
    [BUILD_SYSTEM_MESON] = "meson.build",
    [BUILD_SYSTEM_CARGO] = "Cargo.toml",
    [BUILD_SYSTEM_MAKE] = "Makefile",
};

bool folder_has_build(const char *folder, enum build_system system)
{
    struct arena scratch = { 0 };
    bool found = file_kind(file_join(&scratch, folder, build_files[system])) == FILE_REGULAR;
    arena_free(&scratch);
    return found;
}

bool path_is_foreign(const char *path)
{
    struct arena scratch = { 0 };
    bool found = has_any(&scratch, arena_printf(&scratch, "/%s", path),
                         "/third_party/ /third-party/ /thirdparty/ /3rdparty/ /extern/ /external/ "
                         "/vendor/ /deps/ /_deps/ /subprojects/");
    arena_free(&scratch);
    return found;
}

/* A file of CMake or Meson that declares no project is a part of another's, and a Makefile beside
 * CMake's own files was generated. */
static void read_build_file(struct search *search, struct arena *scratch, const char *text,
                            const char *path)
{
    const char *name = file_name(path), *lowercase = text_lowercase(scratch, text);
    search->survey.finds_tracy |= strstr(lowercase, "find_package(tracy") != NULL;
    bool is_project = text_equal(name, "Makefile")
                          ? !strstr(lowercase, "cmake generated file")
                          : text_equal(name, "Cargo.toml") || strstr(lowercase, "project(") ||
                                strstr(lowercase, "project (");
    size_t size = (size_t)(name - path), count = search->project_numbers.count;
    if (is_project && size > 0 && !path_is_foreign(text_lowercase(scratch, path)) &&
        table_intern(search->arena, &search->project_numbers, path, size - 1) == count)
        words_add(search->arena, &search->survey.projects,
                  arena_copy(search->arena, path, size - 1));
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
    bool is_build_file =
        words_have((struct words){ (const char **)build_files, COUNT(build_files) }, name);
    if ((is_source(name) || is_build_file) && !is_output && !is_profiler &&
        file_kind(path) == FILE_REGULAR &&
        file_read(&scratch, path, MAX_FILE_BYTES, &contents, &ignored)) {
        const char *text = (const char *)contents.data;
        path += text_starts_with(path, "./") ? 2 : 0;
        if (is_build_file)
            read_build_file(search, &scratch, text, path);
        if (is_source(name))
            read_source(&scratch, text, text_starts_with(path, search->project), &search->survey);
        search->files++;
    }
    arena_free(&scratch);
    return search->files == MAX_FILES;
}

static bool is_within_project(const struct search *search, const char *folder)
{
    size_t number;
    for (const char *slash = folder; (slash = strchr(slash, '/')); slash++)
        if (table_find(&search->project_numbers, folder, (size_t)(slash - folder), &number))
            return true;
    return false;
}

struct survey survey_project(struct arena *arena, const char *project)
{
    struct search search = {
        .arena = arena,
        .project = text_equal(project, ".") ? "" : arena_printf(arena, "%s/", project),
    };
    folder_find(arena, ".", visit, &search);

    struct words all = search.survey.projects;
    search.survey.projects = (struct words){ 0 };
    for (size_t i = 0; i < all.count; i++)
        if (!is_within_project(&search, all.items[i]))
            words_add(arena, &search.survey.projects, all.items[i]);
    return search.survey;
}

bool survey_has_profiler(const struct survey *survey)
{
    return survey->instrumentation == INSTRUMENTATION_TRACY ||
           survey->instrumentation == INSTRUMENTATION_REMOTERY;
}
