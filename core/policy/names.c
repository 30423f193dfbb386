/* Which blocks a policy's patterns and renames mean. */
#include "core/policy/policy.h"

#include "core/base/text.h"
#include "core/run/path.h"

#include <string.h>

const char *renames_apply(struct arena *arena, const struct rename *renames, size_t count,
                          const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (path_is_within(path, renames[i].from))
            path = arena_printf(arena, "%s%s", renames[i].to, path + strlen(renames[i].from));
    return path;
}

/* What follows `thread:`; NULL if the pattern does not begin so. */
static const char *without_thread(const char *pattern, const char *thread)
{
    return text_starts_with(pattern, thread) && pattern[strlen(thread)] == ':'
               ? pattern + strlen(thread) + 1
               : NULL;
}

static bool names_block(const char *pattern, const char *thread, const char *path)
{
    const char *rest = without_thread(pattern, thread);
    return text_matches(pattern, path) || (rest && text_matches(rest, path));
}

bool policy_names_block(const struct policy *policy, const char *pattern, const char *thread,
                        const char *path)
{
    struct arena scratch = { 0 };
    const char *rest = without_thread(pattern, thread);
    bool named = names_block(pattern, thread, path) ||
                 text_matches(renames_apply(&scratch, policy->renames, policy->rename_count,
                                            rest ? rest : pattern),
                              path);
    arena_free(&scratch);
    return named;
}

bool policy_ignores(const struct policy *policy, const char *thread, const char *path)
{
    for (size_t i = 0; i < policy->ignored_count; i++)
        if (names_block(policy->ignored[i], thread, path))
            return true;
    return false;
}
