#include "runner/ci/paths.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/files.h"

#include <string.h>

#define SUBMODULE_MODE "160000"
#define LINK_MODE "120000"
#define MAX_LINKS_IN_A_ROW 4

/* Files are named from the top of the repository. */
struct change {
    struct arena *arena;
    const struct config *gate;
    const char *prefix; /* of the folder that has framegate.yml */
    struct words files, changed;
    bool affects_all;
};

static bool is_build_file(const char *path)
{
    static const char *const names[] = {
        CONFIG_FILE,  ".gitmodules",  ".gitattributes", "CMakeLists.txt",  "CMakePresets.json",
        "*.cmake",    "Makefile",     "makefile",       "GNUmakefile",     "*.mk",
        "configure*", "Makefile.*",   "meson.build",    "meson*options*",  "*.ninja",
        "Cargo.toml", "Cargo.lock",   "build.rs",       "rust-toolchain*", "build.zig",
        "BUILD",      "*.bazel",      "*.bzl",          ".bazelrc",        "SConstruct",
        "SCsub",      "premake*.lua", "xmake.lua",      "*.sln",           "*.vcxproj",
        "*.csproj",   "*.props",      "*.targets",      "*.Build.cs",      "*.Target.cs",
        "*.uproject", "*.gradle*",    "conanfile.*",    "vcpkg.json",
    };
    for (size_t i = 0; i < COUNT(names); i++)
        if (text_matches(names[i], file_name(path)))
            return true;
    return false;
}

/* Adds the names that the changed files from `first` on have through the link. */
static void add_names_through(struct change *change, const char *top, const char *link,
                              size_t first, size_t end)
{
    struct arena *arena = change->arena;
    const char *real = file_absolute(arena, file_join(arena, top, link), &(struct error){ 0 });
    const char *target = real ? file_within(real, top) : NULL;
    for (size_t i = first; target && i < end; i++) {
        const char *rest =
            file_within(arena_printf(arena, "/%s", change->changed.items[i]), target);
        if (rest)
            words_add(arena, &change->changed, arena_printf(arena, "%s%s", link, rest));
    }
}

/* `entries` are the base's, each "MODE KIND ID\tFILE". */
static void add_files_and_links(struct change *change, const char *top, struct words entries)
{
    struct words links = { 0 };
    for (size_t i = 0; i < entries.count; i++) {
        const char *file = entries.items[i] + strcspn(entries.items[i], "\t") + 1;
        words_add(change->arena, &change->files, file);
        if (text_starts_with(entries.items[i], LINK_MODE " "))
            words_add(change->arena, &links, file);
    }
    for (size_t round = 0, first = 0; round < MAX_LINKS_IN_A_ROW; round++) {
        size_t end = change->changed.count;
        for (size_t i = 0; first < end && i < links.count; i++)
            add_names_through(change, top, links.items[i], first, end);
        first = end;
    }
}

/* A renamed file counts under both names. What changed within a submodule cannot be seen. */
static bool read_change(const struct ci *ci, struct change *change, struct error *err)
{
    const struct git *git = ci->origin.git;
    const char *base = ci->revisions.base;
    struct words entries = { 0 }, raw = { 0 }; /* in turn, ":MODE MODE ID ID STATUS" and the file */
    if (!git_list(git, GIT_ARGS("ls-tree", "-r", "-z", base), &entries, err) ||
        !git_list(git,
                  GIT_ARGS("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none",
                           base, "HEAD", "--"),
                  &raw, err))
        return fail_within(err, "cannot tell which \"paths\" the change touches");

    change->affects_all = raw.count == 0;
    for (size_t i = 0; i + 1 < raw.count; i += 2) {
        words_add(change->arena, &change->changed, raw.items[i + 1]);
        change->affects_all |= is_build_file(raw.items[i + 1]) ||
                               text_starts_with(raw.items[i], ":" SUBMODULE_MODE " ") ||
                               strstr(raw.items[i], " " SUBMODULE_MODE " ");
    }

    /* A CI job's untracked files are its tools' doing, and differ from shard to shard. */
    if (!ci->revisions.recorded &&
        !git_list(git, GIT_ARGS("ls-files", "-z", "--others", "--exclude-standard"),
                  &change->changed, err))
        return false;
    add_files_and_links(change, git->top, entries);
    return true;
}

static const char *from_top(const struct change *change, const char *path)
{
    struct arena *arena = change->arena;
    struct words parts =
        text_split(arena, arena_printf(arena, "%s%s", change->prefix, path), "/\\");
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..") && kept > 0)
            kept--;
        else if (!text_equal(parts.items[i], "."))
            parts.items[kept++] = parts.items[i];
    }
    return text_join(arena, (struct words){ parts.items, kept }, "/");
}

/* The pattern names one of the files, or a folder that holds one. */
static bool matches_any(const struct change *change, const char *written, struct words files)
{
    const char *pattern = from_top(change, written);
    const char *inside = arena_printf(change->arena, "%s%s*", pattern, *pattern ? "/" : "");
    for (size_t i = 0; i < files.count; i++)
        if (text_matches(pattern, files.items[i]) || text_matches(inside, files.items[i]))
            return true;
    return false;
}

static bool touches(const struct change *change, struct words patterns)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (matches_any(change, patterns.items[i], change->changed))
            return true;
    return false;
}

/* `name` stands in the text, and is no part of a longer name there. */
static bool mentions(const char *text, const char *name)
{
    static const char ends[] = " \t\r\n\"';&|<>()=/\\:,";
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || strchr(ends, at[-1])) && strchr(ends, at[strlen(name)]))
            return true;
    return false;
}

/* Only a shell could tell which folder a command means, so a changed file's name is enough. */
static bool names_changed_file(const struct change *change, const char *command)
{
    for (size_t i = 0; command && i < change->gate->variant_count; i++) {
        const char *text =
            config_with_variant_name(change->arena, command, change->gate->variants[i].name);
        for (size_t file = 0; file < change->changed.count; file++)
            if (mentions(text, file_name(change->changed.items[file])))
                return true;
        if (text_equal(text, command))
            break;
    }
    return false;
}

static bool touches_definition(const struct change *change,
                               const struct config_benchmark *benchmark)
{
    return touches(change, benchmark->inputs) || names_changed_file(change, benchmark->command) ||
           names_changed_file(change, benchmark->setup) ||
           names_changed_file(change, benchmark->teardown);
}

static bool touches_build(const struct change *change, const struct config_variant *variant)
{
    const char *profiles[] = { variant->stated.profile, variant->given_profile };
    bool touched = names_changed_file(change, variant->build) ||
                   names_changed_file(change, variant->instrument) ||
                   touches(change, variant->binaries);
    for (size_t i = 0; i < COUNT(profiles); i++)
        touched |= touches(change, (struct words){ &profiles[i], profiles[i] != NULL });
    for (size_t i = 0; i < variant->training_count; i++)
        touched |= touches_definition(change, &variant->training[i]);
    return touched;
}

/* A misspelt path, or one that has moved, would otherwise switch the benchmark off for good. */
static bool has_stale_path(struct ci *ci, const struct change *change,
                           const struct config_benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->paths.count; i++) {
        if (matches_any(change, benchmark->paths.items[i], change->files))
            continue;
        caveats_add(change->arena, &ci->job.caveats, CAVEAT_RULE_UNMATCHED,
                    "\"%s\" in \"paths\" matches no file of the base, so a benchmark that lists it "
                    "is never skipped.",
                    benchmark->paths.items[i]);
        return true;
    }
    return false;
}

static bool is_touched(struct ci *ci, const struct change *change,
                       const struct config_benchmark *benchmark)
{
    bool touched = benchmark->paths.count == 0 || has_stale_path(ci, change, benchmark) ||
                   change->affects_all || touches(change, benchmark->paths) ||
                   touches_definition(change, benchmark);
    for (size_t i = 0; !touched && i < benchmark->variants.count; i++)
        touched = touches_build(change,
                                config_find_variant(&ci->gate, benchmark->variants.items[i], NULL));
    return touched;
}

bool paths_find_untouched(struct ci *ci, struct words *untouched, struct error *err)
{
    const struct revisions *revisions = &ci->revisions;
    *untouched = (struct words){ 0 };
    bool has_paths = false;
    for (size_t i = 0; i < ci->gate.benchmark_count; i++)
        has_paths |= ci->gate.benchmarks[i].paths.count > 0;
    if (!has_paths || !ci->origin.git || !revisions->base || revisions->history ||
        revisions->dirty || !ci->gate_is_bases || ci->options.benchmarks.count ||
        (ci->options.revisions.base_folder && revisions->base_reason != BASE_GIVEN))
        return true;

    struct change change = { ci->cli->arena, &ci->gate, .prefix = ci->origin.git->prefix };
    if (!read_change(ci, &change, err))
        return false;
    for (size_t i = 0; i < ci->gate.benchmark_count; i++)
        if (!is_touched(ci, &change, &ci->gate.benchmarks[i]))
            words_add(change.arena, untouched, ci->gate.benchmarks[i].name);
    return true;
}
