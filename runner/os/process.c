/* What running a child means on every system. */
#include "runner/os/process.h"

#include "core/base/text.h"
#include "runner/os/native.h"
#include "runner/os/system.h"

#include <math.h>
#include <string.h>

/* Bounds how long an interrupt that lands just before a wait goes unseen. */
#define LONGEST_WAIT_S 0.25

#ifdef _WIN32
#define COMPARE_NAMES _strnicmp /* PATH is usually spelt Path */
#else
#define COMPARE_NAMES strncmp
#endif

/* Children are code under review. These would let it write history or comments. */
static const char *const secrets[] = {
    "FRAMEGATE_*TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "ACTIONS_*TOKEN",
    "SYSTEM_ACCESSTOKEN",
    "AZURE_DEVOPS_EXT_PAT",
    "BUILDKITE_*TOKEN",
    "CI_JOB_JWT*",
    "CI_DEPLOY_PASSWORD",
    "GITLAB_TOKEN",
    "CI_JOB_TOKEN",
    "INPUT_*TOKEN",
    /* These hold CI_JOB_TOKEN too. */
    "CI_REPOSITORY_URL",
    "CI_REGISTRY_PASSWORD",
    "CI_DEPENDENCY_PROXY_PASSWORD",
};

bool variable_is_secret(struct arena *arena, const char *variable)
{
    const char *name = arena_copy(arena, variable, strcspn(variable, "="));
    for (size_t i = 0; i < COUNT(secrets); i++)
        if (text_matches(secrets[i], name))
            return true;
    return false;
}

static bool is_withheld(struct arena *arena, const char *variable, const char *const *changes)
{
    size_t length = strcspn(variable, "=");
    const char *name = arena_copy(arena, variable, length);
    if (variable_is_secret(arena, variable))
        return true;
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && COMPARE_NAMES(*changes, name, length) == 0)
            return true;
    return false;
}

const char *const *child_environment(struct arena *arena, char **ours, const char *const *changes)
{
    const char **variables = NULL;
    size_t count = 0;
    for (char **variable = ours; *variable; variable++)
        if (!is_withheld(arena, *variable, changes))
            *arena_push(arena, variables, count) = *variable;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !is_withheld(arena, *changes, changes + 1))
            *arena_push(arena, variables, count) = *changes;
    *arena_push(arena, variables, count) = NULL;
    return variables;
}

static struct bytes ring_contents(struct arena *arena, const struct ring *ring)
{
    size_t size = MIN(ring->written, ring->capacity);
    size_t oldest = size ? ring->written % size : 0;
    uint8_t *data = arena_array(arena, uint8_t, size + 1);
    memcpy(data, ring->data + oldest, size - oldest);
    memcpy(data + size - oldest, ring->data, oldest);
    return (struct bytes){ data, size };
}

/* The last lines, each behind a bar so that a CI system takes none for a command of its own. They
 * have to fit in an error's message. */
static const char *quote_tail(struct arena *arena, struct bytes output)
{
    enum {
        MAX_LINES = 20,
        MAX_LINE_LENGTH = 200,
        MAX_BYTES = 2500
    };
    struct arena scratch = { 0 };
    const char *text = (const char *)output.data;
    const char *quoted = "";

    for (size_t end = output.size, lines = 0; end > 0 && lines < MAX_LINES;) {
        size_t start = end;
        while (start > 0 && text[start - 1] != '\n' && text[start - 1] != '\r')
            start--;
        if (start < end) {
            char *line = text_clean(&scratch, text + start, end - start);
            for (char *tab = line; (tab = strchr(tab, '\t'));)
                *tab = ' ';
            const char *shown =
                text_tail(&scratch, text_printable(&scratch, line), MAX_LINE_LENGTH);
            if (strlen(shown) + strlen(quoted) > MAX_BYTES)
                break;
            quoted = arena_printf(&scratch, "  | %s%s%s", shown, lines++ ? "\n" : "", quoted);
        }
        end = start ? start - 1 : 0;
    }
    quoted = arena_text(arena, quoted);
    arena_free(&scratch);
    return quoted;
}

void outcome_add_output(struct arena *arena, struct outcome *outcome, const struct ring *tail,
                        const struct ring *captured)
{
    outcome->tail = quote_tail(arena, ring_contents(arena, tail));
    outcome->output = ring_contents(arena, captured);
    outcome->output_cut = captured->written > captured->capacity;
}

bool outcome_fail(const struct outcome *outcome, enum error_kind kind, const char *what,
                  const char *problem, struct error *err)
{
    return fail(err, kind, "%s %s%s%s", what, problem,
                *outcome->tail ? "\n  Its output ended with:\n" : "", outcome->tail);
}

bool outcome_check(struct arena *arena, const struct outcome *outcome, enum error_kind kind,
                   const char *what, double timeout_s, struct error *err)
{
    if (outcome->ending == ENDED_BY_EXIT && outcome->code == 0)
        return true;
    const char *problem = outcome->ending == ENDED_BY_US
                              ? arena_printf(arena, "timed out after %g s", timeout_s)
                              : outcome_text(arena, outcome);
    return outcome_fail(outcome, kind, what, problem, err);
}

bool must_give_up(double deadline)
{
    return clock_seconds() >= deadline || interrupt_pending();
}

int wait_ms(double deadline)
{
    double left_s = interrupt_pending() ? 0 : fmax(deadline - clock_seconds(), 0);
    return (int)ceil(fmin(left_s, LONGEST_WAIT_S) * 1000);
}

bool process_run(struct arena *arena, const struct launch *launch, double timeout_s,
                 struct outcome *outcome, struct error *err)
{
    struct process *process = process_start(launch, err);
    if (!process)
        return false;
    process_wait(process, clock_seconds() + timeout_s);
    *outcome = process_outcome(arena, process);
    process_free(process);
    return !interrupt_pending() || fail(err, ERR_MEASUREMENT, "interrupted");
}
