/* Whom a slowdown is reported to. */
#include "core/policy/policy.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/submission.h"

/* A NULL path gives the owners of the benchmark. */
static struct words owners_at(struct arena *arena, const struct policy *policy, const char *thread,
                              const char *path)
{
    struct words names = { 0 };
    for (size_t i = 0; i < policy->owner_count; i++) {
        const struct owner *owner = &policy->owners[i];
        bool owns = owner->block ? path && policy_names_block(policy, owner->block, thread, path)
                                 : path == NULL;
        if (owns && !words_have(names, owner->name))
            words_add(arena, &names, owner->name);
    }
    return names;
}

struct words policy_owners(struct arena *arena, const struct policy *policy, const char *thread,
                           const char *path)
{
    struct words names = owners_at(arena, policy, thread, path);
    while (names.count == 0 && path) {
        path = path_parent(arena, path);
        names = owners_at(arena, policy, thread, path);
    }
    return names;
}

json_t *owners_to_json(const struct policy *policy)
{
    json_t *array = json_array();
    for (size_t i = 0; i < policy->owner_count; i++)
        json_array_append_new(array,
                              json_pack("{s:o, s:s*}", "name", json_text(policy->owners[i].name),
                                        "block", policy->owners[i].block));
    return array;
}

bool owners_from_json(struct arena *arena, const json_t *array, struct policy *policy,
                      struct error *err)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct owner *owner = arena_push(arena, policy->owners, policy->owner_count);
        const struct field fields[] = {
            { "name", .text = &owner->name, .required = true },
            { "block", .text = &owner->block, .max = POLICY_MAX_TEXT_BYTES },
        };
        if (!fields_read(arena, json_array_get(array, i), fields, COUNT(fields), err) ||
            !label_check("name", owner->name, err))
            return fail_within(err, "owner %zu", i + 1);
    }
    return true;
}
