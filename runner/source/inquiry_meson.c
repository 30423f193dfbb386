/* Meson lists its targets in the folder that it has set up. */
#include "runner/source/inquiry.h"

#include "core/base/text.h"
#include "runner/os/files.h"

/* `meson setup` lets the build type overrule -Ddebug, so that is set afterwards. */
bool inquiry_ask_meson(struct inquiry *inquiry, struct error *err)
{
    struct arena *arena = inquiry->arena;
    const char *settings =
        arena_printf(arena, "%s --buildtype=release", text_shell_word(arena, inquiry->project));
    const char *setup = arena_printf(arena, "meson setup %s %s",
                                     text_shell_word(arena, inquiry->scratch), settings);
    json_t *targets = inquiry_run(inquiry, setup, err)
                          ? inquiry_read(inquiry, "meson-info/intro-targets.json", err)
                          : NULL;
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        const char *path = inquiry_first_text(target, "filename");
        const char *built = path ? file_within(path, inquiry->scratch) : NULL;
        if (built && text_equal(json_get_text(target, "type"), "executable") &&
            !json_get_text(target, "subproject"))
            inquiry_add(inquiry,
                        arena_printf(arena,
                                     "meson setup " MEASURED_FOLDER
                                     " %s && meson configure " MEASURED_FOLDER
                                     " -Ddebug=true && ninja -C " MEASURED_FOLDER " %s",
                                     settings, text_shell_word(arena, built + 1)),
                        path);
    }
    json_decref(targets);
    return targets != NULL;
}
