#include "core/comparison/aliases.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/path.h"

#include <stdlib.h>
#include <string.h>

/* The names in use among one run's or one summary's blocks. */
struct renaming {
    struct arena *arena;
    const struct policy *policy;
    struct table taken;
};

const char *renames_apply(struct arena *arena, const struct rename *renames, size_t count,
                          const char *path)
{
    for (const struct rename *rename = renames; count > 0; rename++, count--) {
        size_t size = strlen(rename->from);
        if (text_starts_with(path, rename->from) && (path[size] == '\0' || path[size] == '/'))
            path = arena_printf(arena, "%s%s", rename->to, path + size);
    }
    return path;
}

/* False if the name was taken already. */
static bool take(struct renaming *renaming, const char *thread, const char *path)
{
    struct bytes identity = block_identity(renaming->arena, thread, path);
    size_t known = renaming->taken.count;
    return table_intern(renaming->arena, &renaming->taken, identity.data, identity.size) == known;
}

static const char *new_path(struct renaming *renaming, const char *thread, const char *path)
{
    const struct policy *policy = renaming->policy;
    const char *renamed =
        renames_apply(renaming->arena, policy->renames, policy->rename_count, path);
    return renamed != path && take(renaming, thread, renamed) ? renamed : path;
}

static const struct run *rename_runs(struct arena *arena, const struct policy *policy,
                                     const struct run *originals, size_t count)
{
    struct run *runs = arena_copy(arena, originals, count * sizeof *runs);
    for (struct run *run = runs; run < runs + count; run++) {
        struct renaming renaming = { .arena = arena, .policy = policy };
        struct block *blocks = arena_copy(arena, run->blocks, run->block_count * sizeof *blocks);
        for (size_t i = 0; i < run->block_count; i++)
            take(&renaming, blocks[i].thread, blocks[i].path);
        for (size_t i = 0; i < run->block_count; i++)
            blocks[i].path = new_path(&renaming, blocks[i].thread, blocks[i].path);
        qsort(blocks, run->block_count, sizeof *blocks, block_compare);
        run->blocks = blocks;
    }
    return runs;
}

static const struct summary *rename_summary(struct arena *arena, const struct policy *policy,
                                            const struct summary *original)
{
    if (!original)
        return NULL;
    struct renaming renaming = { .arena = arena, .policy = policy };
    struct summary *summary = arena_copy(arena, original, sizeof *summary);
    size_t count = summary->block_count;
    summary->blocks = arena_copy(arena, original->blocks, count * sizeof *summary->blocks);
    for (struct block_summary *block = summary->blocks; block < summary->blocks + count; block++)
        take(&renaming, block->thread, block->path);
    for (struct block_summary *block = summary->blocks; block < summary->blocks + count; block++)
        block->path = new_path(&renaming, block->thread, block->path);
    qsort(summary->blocks, count, sizeof *summary->blocks, block_summary_compare);
    return summary;
}

static void rename_side(struct arena *arena, const struct policy *policy, struct side *side)
{
    side->runs = rename_runs(arena, policy, side->runs, side->run_count);
    side->summary = rename_summary(arena, policy, side->summary);
}

const struct comparison_input *aliases_apply(struct arena *arena,
                                             const struct comparison_input *input)
{
    const struct policy *policy = &input->policy;
    if (policy->rename_count == 0)
        return input;
    struct comparison_input *renamed = arena_copy(arena, input, sizeof *input);
    rename_side(arena, policy, &renamed->base);
    rename_side(arena, policy, &renamed->head);
    renamed->solo = rename_runs(arena, policy, input->solo, input->solo_count);
    return renamed;
}
