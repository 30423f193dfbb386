/* CMake answers through its file API. The project is configured twice: as it is, to learn its
 * options and compilers, and then exactly as the build that we write will do it. */
#include "runner/source/inquiry.h"

#include "core/base/text.h"
#include "runner/config/config.h"
#include "runner/os/files.h"

#include <string.h>

#define API ".cmake/api/v1/"
#define COMPAT "$" CONFIG_PROBE_VARIABLE "/compat"
#define MAX_LISTS_BYTES ((size_t)2 << 20)

static const char *stand_in_settings(const struct survey *survey)
{
    bool is_tracy = survey->instrumentation == INSTRUMENTATION_TRACY;
    if (!survey_has_profiler(survey))
        return "";
    if (survey->has_copy)
        return is_tracy ? " -DTRACY_ENABLE=ON -DCMAKE_PROJECT_INCLUDE=\"" COMPAT "/replace.cmake\""
                        : " -DCMAKE_PROJECT_INCLUDE=\"" COMPAT "/replace.cmake\"";
    if (!is_tracy)
        return "";
    return survey->finds_tracy ? " -DTracy_DIR=\"" COMPAT "\""
                               : " -DFETCHCONTENT_SOURCE_DIR_TRACY=\"" COMPAT "\"";
}

static const char *configure_command(const struct inquiry *inquiry, const char *folder,
                                     const char *settings)
{
    struct arena *arena = inquiry->arena;
    return arena_printf(arena, "cmake -S %s -B %s -DCMAKE_BUILD_TYPE=Release%s",
                        text_shell_word(arena, inquiry->project), text_shell_word(arena, folder),
                        settings);
}

static json_t *read_reply(const struct inquiry *inquiry, const json_t *reference, struct error *err)
{
    const char *name = json_get_text(reference, "jsonFile");
    return inquiry_read(inquiry, arena_printf(inquiry->arena, API "reply/%s", name ? name : ""),
                        err);
}

/* Configures the project, and gives the reply of that kind. The latest index is the last by name.
 */
static json_t *configure(const struct inquiry *inquiry, const char *settings, const char *kind,
                         struct error *err)
{
    struct arena *arena = inquiry->arena;
    const char *queries = file_join(arena, inquiry->scratch, API "query");
    const char *replies = file_join(arena, inquiry->scratch, API "reply"), *latest = "";
    struct words names;
    if (!folder_make(queries, err) ||
        !file_replace(file_join(arena, queries, kind), text_bytes(""), err) ||
        !inquiry_run(inquiry, configure_command(inquiry, inquiry->scratch, settings), err))
        return NULL;
    if (!folder_list(arena, replies, &names.items, &names.count, err)) {
        fail(err, ERR_MEASUREMENT, "this CMake cannot list its programs; that takes release 3.14");
        return NULL;
    }
    for (size_t i = 0; i < names.count; i++)
        if (text_starts_with(names.items[i], "index-"))
            latest = names.items[i];
    json_t *index = inquiry_read(inquiry, arena_printf(arena, API "reply/%s", latest), err);
    json_t *reply =
        index ? read_reply(inquiry, json_object_get(json_object_get(index, "reply"), kind), err)
              : NULL;
    json_decref(index);
    return reply;
}

static const char *help_of(const json_t *entry)
{
    const json_t *properties = json_object_get(entry, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *property = json_array_get(properties, i);
        const char *value = json_get_text(property, "value");
        if (value && text_equal(json_get_text(property, "name"), "HELPSTRING"))
            return value;
    }
    return "";
}

/* What the cache suggests, each as text to add to the command. */
struct settings {
    struct buffer needed; /* for debug information, and to switch the profiler on */
    struct buffer benchmarks;
};

/* The cache does not say whose an option is. A dependency's benchmarks are of no use, so those
 * must be named in the top file; and Tracy has many options, of which one switches it on. */
static void read_option(const struct inquiry *inquiry, const char *top_file, const char *name,
                        const json_t *entry, struct settings *settings)
{
    struct arena *arena = inquiry->arena;
    const char *text = text_lowercase(arena, arena_printf(arena, "%s %s", name, help_of(entry)));
    const char *setting = text_shell_word(arena, arena_printf(arena, "-D%s=ON", name));
    if (strstr(text, "disable") || strstr(name, "_NO_"))
        return;
    if (survey_has_profiler(inquiry->survey) &&
        (strstr(text, "tracy") || strstr(text, "remotery")) &&
        (!text_starts_with(name, "TRACY_") || text_equal(name, "TRACY_ENABLE")))
        buffer_printf(&settings->needed, " %s", setting);
    else if (strstr(text_lowercase(arena, name), "bench") &&
             !text_starts_with(name, "BENCHMARK_") && strstr(top_file, name))
        buffer_printf(&settings->benchmarks, " %s", setting);
}

static void read_cache(const struct inquiry *inquiry, const json_t *cache,
                       struct settings *settings)
{
    struct arena *arena = inquiry->arena;
    struct bytes top_file;
    struct error ignored;
    if (!file_read(arena, file_join(arena, inquiry->project, "CMakeLists.txt"), MAX_LISTS_BYTES,
                   &top_file, &ignored))
        top_file = text_bytes("");

    const json_t *entries = json_object_get(cache, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = json_get_text(entry, "name"), *value = json_get_text(entry, "value");
        if (!name || !value)
            continue;
        value = text_lowercase(arena, value);

        /* _INIT adds to CFLAGS and to the project's own flags, and replaces neither. */
        if ((text_equal(name, "CMAKE_C_COMPILER") || text_equal(name, "CMAKE_CXX_COMPILER")) &&
            !text_ends_with(value, "cl.exe"))
            buffer_printf(&settings->needed, " -D%.*sFLAGS_INIT=-g",
                          (int)(strlen(name) - strlen("COMPILER")), name);
        if (text_equal(json_get_text(entry, "type"), "BOOL") &&
            words_have(text_split(arena, "off no false 0", " "), value))
            read_option(inquiry, (const char *)top_file.data, name, entry, settings);
    }
}

static bool is_optimised(struct arena *arena, const json_t *target)
{
    const json_t *group = json_array_get(json_object_get(target, "compileGroups"), 0);
    const json_t *fragments = json_object_get(group, "compileCommandFragments");
    bool optimised = false;
    for (size_t i = 0; i < json_array_size(fragments); i++) {
        const char *text = json_get_text(json_array_get(fragments, i), "fragment");
        struct words flags = text_split(arena, text ? text : "", " ");
        for (const char **flag = flags.items; flag < flags.items + flags.count; flag++)
            if (strchr("-/", **flag) && (*flag)[1] == 'O' && (*flag)[2] != 'b')
                optimised = !strchr("0d", (*flag)[2]) || !(*flag)[2];
    }
    return optimised;
}

static bool add_targets(struct inquiry *inquiry, const json_t *model, const char *settings,
                        struct error *err)
{
    struct arena *arena = inquiry->arena;
    const json_t *configurations = json_object_get(model, "configurations");
    const json_t *release = json_array_get(configurations, 0);
    for (size_t i = 0; i < json_array_size(configurations); i++)
        if (text_equal(json_get_text(json_array_get(configurations, i), "name"), "Release"))
            release = json_array_get(configurations, i);
    const char *build =
        arena_printf(arena, "%s && cmake --build " MEASURED_FOLDER "%s --parallel --target",
                     configure_command(inquiry, MEASURED_FOLDER, settings),
                     json_array_size(configurations) > 1 ? " --config Release" : "");

    const json_t *targets = json_object_get(release, "targets");
    inquiry->programs.lacks_optimisation = true; /* as when the project sets its build type */
    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_t *target = read_reply(inquiry, json_array_get(targets, i), err);
        if (!target)
            return false;
        const char *name = json_get_text(target, "name");
        const char *path =
            json_get_text(json_array_get(json_object_get(target, "artifacts"), 0), "path");
        const char *source = json_get_text(json_object_get(target, "paths"), "source");
        bool is_fetched = source && file_within(source, inquiry->scratch);
        if (name && path && !is_fetched && text_equal(json_get_text(target, "type"), "EXECUTABLE"))
            inquiry_add(inquiry, arena_printf(arena, "%s %s", build, text_shell_word(arena, name)),
                        file_from_folder(arena, inquiry->scratch, path));
        inquiry->programs.lacks_optimisation &= !is_optimised(arena, target);
        json_decref(target);
    }
    return true;
}

/* The benchmarks may need what is not installed. The project is then taken without them, and since
 * the cache keeps what was once switched on, it is removed first. */
bool inquiry_ask_cmake(struct inquiry *inquiry, struct error *err)
{
    struct arena *arena = inquiry->arena;
    const char *stand_ins = stand_in_settings(inquiry->survey);
    json_t *cache = configure(inquiry, stand_ins, "cache-v2", err);
    if (!cache)
        return false;
    struct settings found = { 0 };
    read_cache(inquiry, cache, &found);
    json_decref(cache);

    const char *needed =
        arena_printf(arena, "%s%s", buffer_finish(&found.needed, arena), stand_ins);
    const char *benchmarks = buffer_finish(&found.benchmarks, arena);
    const char *settings = arena_printf(arena, "%s%s", benchmarks, needed);
    json_t *model = configure(inquiry, settings, "codemodel-v2", err);
    if (!model && *benchmarks) {
        inquiry->programs.left_out = arena_printf(arena, "%s", err->message);
        file_remove(file_join(arena, inquiry->scratch, "CMakeCache.txt"));
        settings = needed;
        model = configure(inquiry, settings, "codemodel-v2", err);
    }
    bool ok = model && add_targets(inquiry, model, settings, err);
    json_decref(model);
    return ok;
}
