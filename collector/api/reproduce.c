/* The command is made here from what is stored, and is never taken from an upload: people paste it
 * into a shell, and a pull request's token can upload. */
#include "collector/api/api.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <string.h>

#define GIT_HASH_DIGITS 40

static void put_option(struct buffer *command, struct arena *arena, const char *name,
                       const char *value)
{
    if (value)
        buffer_printf(command, " --%s%c%s", name, *value == '-' ? '=' : ' ',
                      text_shell_word(arena, value));
}

static bool is_git_hash(const char *revision)
{
    size_t digits = revision ? strspn(revision, "0123456789abcdef") : 0;
    return digits >= GIT_HASH_DIGITS && !revision[digits];
}

/* `check` can say all that a policy holds but for these, which only framegate.yml has. */
static bool needs_config(const struct policy *policy)
{
    return policy->rule_count || policy->accepted.reason || !policy->judges_stalls;
}

const char *reproduce_command(struct arena *arena, const struct policy *policy,
                              const struct comparison *comparison, const char *machine)
{
    if (!comparison->base.commit)
        return NULL;
    bool stored = comparison->schedule == SCHEDULE_STORED && !needs_config(policy);
    struct buffer command = { 0 };
    if (!stored && is_git_hash(comparison->head.commit))
        buffer_printf(&command, "git checkout %s && ", comparison->head.commit);
    buffer_puts(&command, stored ? "framegate check" : "framegate ci");
    put_option(&command, arena, "benchmark", comparison->benchmark);
    put_option(&command, arena, "variant",
               text_equal(comparison->variant, DEFAULT_NAME) ? NULL : comparison->variant);
    put_option(&command, arena, "commit", stored ? comparison->head.commit : NULL);
    put_option(&command, arena, "base", comparison->base.commit);
    if (!stored)
        return buffer_finish(&command, arena);

    put_option(&command, arena, "machine", machine);
    put_option(&command, arena, "gate", policy->gate);
    if (policy->threshold_pct != policy_default().threshold_pct)
        buffer_printf(&command, " --threshold %g", policy->threshold_pct);
    if (policy->stall_floor_ms != policy_default().stall_floor_ms)
        buffer_printf(&command, " --stall-floor %g", policy->stall_floor_ms);
    if (policy->warmup != WARMUP_AUTO)
        buffer_printf(&command, " --warmup %zu", policy->warmup);
    if (policy->cooldown)
        buffer_printf(&command, " --cooldown %zu", policy->cooldown);
    return buffer_finish(&command, arena);
}
