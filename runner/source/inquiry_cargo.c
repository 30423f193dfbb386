/* `cargo metadata` lists the targets of every package in a workspace. */
#include "runner/source/inquiry.h"

#include "core/base/text.h"
#include "runner/os/files.h"

static void add_cargo_target(struct inquiry *inquiry, const char *manifest, const char *package,
                             const json_t *target)
{
    struct arena *arena = inquiry->arena;
    const char *kind = inquiry_first_text(target, "kind"), *name = json_get_text(target, "name");
    if (!name || !(text_equal(kind, "bin") || text_equal(kind, "example")) ||
        !text_equal(inquiry_first_text(target, "crate_types"), "bin"))
        return;
    struct words features = words_from_json(arena, json_object_get(target, "required-features"));
    const char *build = arena_printf(
        arena,
        "cargo build --release --config profile.release.debug=1 --target-dir target%s -p %s --%s "
        "%s%s%s",
        manifest, text_shell_word(arena, package), kind, text_shell_word(arena, name),
        features.count ? " --features " : "",
        features.count ? text_shell_word(arena, text_join(arena, features, ",")) : "");
    const char *cargo = file_find_program(arena, "cargo", NULL);
    inquiry_add(inquiry, build,
                arena_printf(arena, "%s/target/release/%s%s%s", inquiry->root,
                             text_equal(kind, "bin") ? "" : "examples/", name,
                             cargo && text_ends_with(cargo, ".exe") ? ".exe" : ""));
}

bool inquiry_ask_cargo(struct inquiry *inquiry, struct error *err)
{
    struct arena *arena = inquiry->arena;
    const char *manifest =
        text_equal(inquiry->project, ".")
            ? ""
            : arena_printf(
                  arena, " --manifest-path %s",
                  text_shell_word(arena, file_join(arena, inquiry->project, "Cargo.toml")));
    const char *text = inquiry_run(
        inquiry, arena_printf(arena, "cargo metadata --no-deps --format-version 1%s", manifest),
        err);
    json_t *answer = text ? json_parse(text_bytes(text), INQUIRY_MAX_VALUES, err) : NULL;
    const json_t *packages = json_object_get(answer, "packages");
    for (size_t i = 0; i < json_array_size(packages); i++) {
        const json_t *targets = json_object_get(json_array_get(packages, i), "targets");
        const char *package = json_get_text(json_array_get(packages, i), "name");
        for (size_t target = 0; package && target < json_array_size(targets); target++)
            add_cargo_target(inquiry, manifest, package, json_array_get(targets, target));
    }
    json_decref(answer);
    return answer != NULL;
}
