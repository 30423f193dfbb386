#include "runner/git/run.h"

#include "core/base/text.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <assert.h>
#include <string.h>

#define TIMEOUT_S 3600 /* a game's assets can take long to fetch and check out */
#define MAX_OUTPUT_BYTES ((size_t)64 << 20)

#define MAX_SETTINGS 4

/* They go through the environment, since anyone can read a command line. */
static struct setting {
    const char *key, *value;
} settings[MAX_SETTINGS];
static size_t setting_count;

void git_configure(const char *key, const char *value)
{
    assert(setting_count < MAX_SETTINGS);
    settings[setting_count++] = (struct setting){ key, value };
}

static void put_setting(struct arena *arena, struct words *variables, int64_t *number,
                        const char *key, const char *value)
{
    words_add(arena, variables, arena_printf(arena, "GIT_CONFIG_KEY_%d=%s", (int)*number, key));
    words_add(arena, variables, arena_printf(arena, "GIT_CONFIG_VALUE_%d=%s", (int)*number, value));
    ++*number;
}

static const char *const *environment_of(const struct git *git)
{
    /* Without optional locks, `git status` leaves the index alone. LFS files are fetched apart. */
    static const char *const fixed[] = {
        GIT_LOCATION_VARIABLES,  "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C",
        "GIT_LFS_SKIP_SMUDGE=1",
    };
    struct arena *arena = git->arena;
    struct words variables = { 0 };
    for (size_t i = 0; i < COUNT(fixed); i++)
        words_add(arena, &variables, fixed[i]);

    const char *before = environment_get("GIT_CONFIG_COUNT");
    int64_t number;
    if (!before || !text_to_integer(before, &number))
        number = 0;
    for (size_t i = 0; i < setting_count; i++)
        put_setting(arena, &variables, &number, settings[i].key, settings[i].value);
    for (size_t i = 0; i + 1 < git->settings.count; i += 2)
        put_setting(arena, &variables, &number, git->settings.items[i], git->settings.items[i + 1]);
    words_add(arena, &variables, arena_printf(arena, "GIT_CONFIG_COUNT=%d", (int)number));
    words_add(arena, &variables, NULL);
    return variables.items;
}

bool git_run(const struct git *git, const char *const *args, struct bytes *output,
             struct error *err)
{
    static const char *const preamble[] = {
        "git", "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
    };
    size_t count = 0;
    while (args[count])
        count++;
    const char **argv = arena_array(git->arena, const char *, COUNT(preamble) + count + 1);
    memcpy((void *)argv, (const void *)preamble, sizeof preamble);
    memcpy((void *)(argv + COUNT(preamble)), (const void *)args, count * sizeof *args);

    const struct launch launch = {
        .argv = argv,
        .folder = git->top,
        .environment = environment_of(git),
        .capture_bytes = MAX_OUTPUT_BYTES,
    };
    struct outcome outcome;
    if (!process_run(git->arena, &launch, TIMEOUT_S, &outcome, err))
        return false;
    if (outcome.output_cut)
        return fail(err, ERR_LIMIT, "git %s printed more than %zu MiB", args[0],
                    MAX_OUTPUT_BYTES >> 20);

    *output = outcome.output;
    bool exited = outcome.ending == ENDED_BY_EXIT;
    if (!exited || outcome.code != 0)
        return fail(err, exited && outcome.code == 1 ? ERR_NOT_FOUND : ERR_SYSTEM, "git %s %s%s%s",
                    args[0], outcome_text(git->arena, &outcome), *outcome.tail ? ":\n" : "",
                    outcome.tail);
    return true;
}

const char *git_ask(const struct git *git, const char *const *args, struct error *err)
{
    struct bytes output;
    if (!git_run(git, args, &output, err))
        return NULL;
    if (output.size == 0)
        return "";
    return arena_copy(git->arena, output.data,
                      output.size - (output.data[output.size - 1] == '\n'));
}

bool git_list(const struct git *git, const char *const *args, struct words *entries,
              struct error *err)
{
    struct bytes output;
    if (!git_run(git, args, &output, err))
        return false;
    const char *text = (const char *)output.data;
    for (size_t at = 0; at < output.size; at += strlen(text + at) + 1)
        words_add(git->arena, entries, text + at);
    return true;
}

struct words git_list_or_none(const struct git *git, const char *const *args)
{
    struct words entries = { 0 };
    return git_list(git, args, &entries, &(struct error){ 0 }) ? entries : (struct words){ 0 };
}

bool git_fetch(const struct git *git, const char *depth, struct words refspecs, struct error *err)
{
    if (!git->remote)
        return fail(err, ERR_NOT_FOUND, "it has no remote to fetch from");

    const char *const fixed[] = {
        "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", depth, "--", git->remote,
    };
    const char **args = arena_array(git->arena, const char *, COUNT(fixed) + refspecs.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < COUNT(fixed); i++)
        if (fixed[i])
            args[count++] = fixed[i];
    for (size_t i = 0; i < refspecs.count; i++)
        args[count++] = refspecs.items[i];
    return git_ask(git, args, err) || fail(err, ERR_UNAVAILABLE, "%s", err->message);
}

bool git_diff_files(struct arena *arena, const char *one, const char *other, struct bytes *diff,
                    struct error *err)
{
    const char *const *args =
        GIT_ARGS("diff", "--no-index", "--no-color", "--no-ext-diff", "--no-textconv",
                 "--unified=0", "--inter-hunk-context=0", "--ignore-all-space", "--", one, other);
    return git_run(&(struct git){ .arena = arena }, args, diff, err) || err->kind == ERR_NOT_FOUND;
}

const char *git_changed_files(const struct git *git, struct error *err)
{
    return git_ask(
        git, GIT_ARGS("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all"),
        err);
}

bool git_is_shallow(const struct git *git)
{
    struct error ignored;
    return text_equal(git_ask(git, GIT_ARGS("rev-parse", "--is-shallow-repository"), &ignored),
                      "true");
}
