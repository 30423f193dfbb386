#include "runner/git/run.h"

#include "core/base/text.h"
#include "runner/os/process.h"

#include <string.h>

#define TIMEOUT_S 3600 /* a game's assets can take long to fetch and check out */
#define MAX_OUTPUT_BYTES ((size_t)64 << 20)

bool git_run(const struct git *git, const char *const *args, struct bytes *output,
             struct error *err)
{
    static const char *const preamble[] = {
        "git", "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
    };
    /* Without optional locks, `git status` leaves the index alone. */
    static const char *const environment[] = {
        GIT_LOCATION_VARIABLES, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C", NULL,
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
        .environment = environment,
        .capture_bytes = MAX_OUTPUT_BYTES,
    };
    struct outcome outcome;
    if (!process_run(git->arena, &launch, TIMEOUT_S, &outcome, err))
        return false;
    if (outcome.output_cut)
        return fail(err, ERR_LIMIT, "git %s printed more than %zu MiB", args[0],
                    MAX_OUTPUT_BYTES >> 20);

    bool exited = outcome.ending == ENDED_BY_EXIT;
    if (!exited || outcome.code != 0)
        return fail(err, exited && outcome.code == 1 ? ERR_NOT_FOUND : ERR_SYSTEM, "git %s %s%s%s",
                    args[0], outcome_text(git->arena, &outcome), *outcome.tail ? ":\n" : "",
                    outcome.tail);
    *output = outcome.output;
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

struct words git_split(struct arena *arena, const char *text, const char *separators)
{
    struct words pieces = { 0 };
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t size = strcspn(text, separators);
        *arena_push(arena, pieces.items, pieces.count) = arena_copy(arena, text, size);
        text += size;
    }
    return pieces;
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

bool git_is_shallow(const struct git *git)
{
    struct error ignored;
    return text_equal(git_ask(git, GIT_ARGS("rev-parse", "--is-shallow-repository"), &ignored),
                      "true");
}
