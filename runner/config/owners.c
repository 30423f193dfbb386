#include "runner/config/owners.h"

#include "core/base/text.h"
#include "runner/config/keys.h"

#include <string.h>

static bool add_owner(struct arena *arena, const struct node *where, struct policy *policy,
                      struct owner owner, struct error *err)
{
    if (policy->owner_count == POLICY_MAX_OWNERS)
        return fail_at(where, err, "\"owners\" has more than %d patterns", POLICY_MAX_OWNERS);
    *arena_push(arena, policy->owners, policy->owner_count) = owner;
    return true;
}

static bool give_blocks(struct arena *arena, const struct node *where, struct owner owner,
                        struct config *config, struct error *err)
{
    if (strlen(owner.block) > POLICY_MAX_TEXT_BYTES)
        return fail_at(where, err, "a pattern is longer than %d bytes", POLICY_MAX_TEXT_BYTES);
    for (size_t i = 0; i < config->benchmark_count; i++)
        if (!add_owner(arena, where, &config->benchmarks[i].policy, owner, err))
            return false;
    return true;
}

static bool give_benchmarks(struct arena *arena, const struct node *where, struct owner owner,
                            const char *pattern, struct config *config, struct error *err)
{
    bool matched = false;
    for (size_t i = 0; i < config->benchmark_count; i++) {
        if (!text_matches(pattern, config->benchmarks[i].name))
            continue;
        matched = true;
        if (!add_owner(arena, where, &config->benchmarks[i].policy, owner, err))
            return false;
    }
    return matched || config_find_benchmark(config, pattern, err) ||
           fail_at(where, err, "%s", err->message);
}

static bool read_owner(struct arena *arena, const struct entry *entry, struct config *config,
                       struct error *err)
{
    const char *name = NULL;
    struct words blocks = { 0 }, benchmarks = { 0 };
    struct key keys[] = { { "blocks", .words = &blocks }, { "benchmarks", .words = &benchmarks } };
    if (!key_read(arena, &(struct key){ "owner", .label = &name }, entry->key, err) ||
        !keys_read(arena, entry->value, "an owner", (struct keys){ keys, COUNT(keys) }, err))
        return false;
    if (blocks.count + benchmarks.count == 0)
        return fail_at(entry->key, err, "owner \"%s\" needs \"blocks\" or \"benchmarks\"", name);

    for (size_t i = 0; i < blocks.count; i++)
        if (!give_blocks(arena, entry->key, (struct owner){ name, blocks.items[i] }, config, err))
            return false;
    for (size_t i = 0; i < benchmarks.count; i++)
        if (!give_benchmarks(arena, entry->key, (struct owner){ name, NULL }, benchmarks.items[i],
                             config, err))
            return false;
    return true;
}

bool owners_read(struct arena *arena, const struct node *map, struct config *config,
                 struct error *err)
{
    if (map->kind != NODE_MAP && map->kind != NODE_EMPTY)
        return fail_at(map, err,
                       "\"owners\" takes names, each with what it owns:\n"
                       "  owners:\n    '@example/physics': { blocks: update/physics }");
    for (size_t i = 0; i < map->count; i++)
        if (!read_owner(arena, &map->entries[i], config, err))
            return false;
    return true;
}
