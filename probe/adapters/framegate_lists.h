/* Keeps the blocks of command lists that may run at any time, in any order, again, or never.
 * Include the adapter for your API, not this. Everything here may change. The caller locks.
 *
 * We are not told when a list is executed or reset. So each block keeps its two queries for as long
 * as its list might run, and the queue copies all of them at the end of every frame. The blocks
 * whose timestamps differ from the copy before are those that ran in the frame.
 *
 * A list runs as a whole. If one of its blocks ran and an earlier one did not, the list was reset
 * between the two, and the earlier one is free again. That never frees the last blocks of a list
 * that was released, so when the pool is nearly full, those that have long been idle go too.
 */
#ifndef FRAMEGATE_LISTS_H
#define FRAMEGATE_LISTS_H

#include "framegate_gpu.h"

#include <stdlib.h>

enum {
    FG_LISTS_ = 1024,
    FG_LISTS_BLOCKS_ = 8192,
    FG_LISTS_QUERIES_ = 2 * FG_LISTS_BLOCKS_,
    FG_LISTS_IDLE_FRAMES_ = 2 * FG_GPU_FRAMES_,

    /* Every block that gets no room writes this query, so we learn which frames lack a block. */
    FG_LISTS_DROPPED_QUERY_ = 0
};

struct fg_list_block_ {
    const char *name;
    struct fg_list_ *list;        /* NULL if the block is free */
    struct fg_list_block_ *outer; /* while it is open */
    struct fg_list_block_ *root;  /* if it ran: the outermost block around it that did */
    uint64_t began, ended;        /* by the count of `events` */
    uint64_t ticks[2];
    unsigned depth, active_frame;
    bool stamped[2]; /* in the latest frame */
};

struct fg_list_ {
    const void *handle; /* NULL if this is free */
    struct fg_list_block_ *open, *latest_root;
    uint64_t latest_run; /* `began` of the last block that ran in the latest frame */
    unsigned depth, block_count;
};

/* Zeroed, it is empty. It must not be moved. */
struct fg_lists_ {
    struct fg_list_ lists[FG_LISTS_];
    struct fg_list_block_ blocks[FG_LISTS_BLOCKS_]; /* the first is never given out */

    /* Of the `made` blocks here, the first `used` are in the order they began, and the rest free.
     */
    struct fg_list_block_ *order[FG_LISTS_BLOCKS_];
    unsigned used, made, lists_used, lists_made;

    uint64_t events;
    unsigned frame;

    struct fg_list_block_ *ran[FG_LISTS_BLOCKS_];
    fg_gpu_block timed[FG_LISTS_BLOCKS_];
};

/* How many queries, from the first, a frame's copy must have. */
static inline unsigned fg_lists_query_count_(const struct fg_lists_ *pool)
{
    return 2 * (pool->made + 1);
}

static inline struct fg_list_ *fg_lists_find_(struct fg_lists_ *pool, const void *handle)
{
    for (unsigned i = 0; i < pool->lists_made; i++)
        if (pool->lists[i].handle == handle)
            return &pool->lists[i];
    return NULL;
}

static inline struct fg_list_ *fg_lists_add_(struct fg_lists_ *pool, const void *handle)
{
    if (pool->lists_used == FG_LISTS_)
        return NULL;
    struct fg_list_ *list = pool->lists_used++ < pool->lists_made
                                ? fg_lists_find_(pool, NULL)
                                : &pool->lists[pool->lists_made++];
    list->handle = handle;
    list->depth = 0;
    return list;
}

/* Returns the query to write a timestamp to. */
static inline int fg_lists_begin_(struct fg_lists_ *pool, const void *handle, const char *name)
{
    bool has_room = pool->used < FG_LISTS_BLOCKS_ - 1;
    struct fg_list_ *list = fg_lists_find_(pool, handle);
    if (!list && has_room)
        list = fg_lists_add_(pool, handle);
    if (list)
        list->depth++;
    if (!list || !has_room) {
        fg_gpu_count_dropped_(1);
        return FG_LISTS_DROPPED_QUERY_;
    }

    if (pool->used == pool->made)
        pool->order[pool->used] = &pool->blocks[++pool->made];
    struct fg_list_block_ *block = pool->order[pool->used++];
    block->name = name;
    block->list = list;
    block->outer = list->open;
    block->began = ++pool->events;
    block->ended = UINT64_MAX;
    block->depth = list->depth;
    block->active_frame = pool->frame;
    list->open = block;
    list->block_count++;
    return 2 * (int)(block - pool->blocks);
}

/* Returns the query to write a timestamp to, or FG_GPU_UNTIMED_. */
static inline int fg_lists_end_(struct fg_lists_ *pool, const void *handle)
{
    struct fg_list_ *list = fg_lists_find_(pool, handle);
    if (!list || list->depth == 0)
        return FG_GPU_UNTIMED_;
    struct fg_list_block_ *block = list->open;
    unsigned depth = list->depth--;
    if (!block || block->depth != depth)
        return FG_GPU_UNTIMED_;
    block->ended = ++pool->events;
    list->open = block->outer;
    return 2 * (int)(block - pool->blocks) + 1;
}

/* False if the times are incomplete: a block ran that has no end, or that we do not know. */
static inline bool fg_lists_compare_(struct fg_lists_ *pool, const uint64_t *ticks, unsigned count)
{
    bool complete = true;
    for (unsigned i = 0; i <= pool->made; i++) {
        struct fg_list_block_ *block = &pool->blocks[i];
        for (unsigned side = 0; side < 2; side++) {
            block->stamped[side] = 2 * i < count && ticks[2 * i + side] != block->ticks[side];
            if (block->stamped[side])
                block->ticks[side] = ticks[2 * i + side];
        }
        if (block->stamped[0] != block->stamped[1] || (block->stamped[0] && !block->list))
            complete = false;
    }
    return complete;
}

/* Fills `ran`, and returns how many. A list that was abandoned inside a block has that block around
 * all that it records later, so only blocks that ran count as being around another. */
static inline size_t fg_lists_gather_(struct fg_lists_ *pool)
{
    size_t count = 0;
    for (unsigned i = 0; i < pool->lists_made; i++) {
        pool->lists[i].latest_root = NULL;
        pool->lists[i].latest_run = 0;
    }
    for (unsigned i = 0; i < pool->used; i++) {
        struct fg_list_block_ *block = pool->order[i];
        struct fg_list_ *list = block->list;
        if (!block->stamped[0])
            continue;
        if (!list->latest_root || list->latest_root->ended < block->began)
            list->latest_root = block;
        list->latest_run = block->began;
        block->root = list->latest_root;
        block->active_frame = pool->frame;
        pool->ran[count++] = block;
    }
    return count;
}

/* Outermost blocks in the order that they ran, each followed by what is inside it. */
static inline int fg_lists_order_(const void *first, const void *second)
{
    const struct fg_list_block_ *a = *(struct fg_list_block_ *const *)first;
    const struct fg_list_block_ *b = *(struct fg_list_block_ *const *)second;
    int64_t later = (int64_t)(a->root->ticks[0] - b->root->ticks[0]);
    if (later == 0)
        later = (int64_t)(a->root->began - b->root->began);
    if (later == 0)
        later = (int64_t)(a->began - b->began);
    return (later > 0) - (later < 0);
}

static inline void fg_lists_submit_(struct fg_lists_ *pool, size_t count, const char *role,
                                    fg_moment issued, double ns_per_tick)
{
    const fg_gpu_block queue = { role, 0, 0, FG_GPU_QUEUE };
    qsort(pool->ran, count, sizeof *pool->ran, fg_lists_order_);
    pool->timed[0] = queue;
    for (size_t i = 0; i < count; i++) {
        const struct fg_list_block_ *block = pool->ran[i];
        const uint64_t origin = pool->ran[0]->ticks[0];
        const fg_gpu_block timed = { block->name, fg_gpu_ns_(block->ticks[0], origin, ns_per_tick),
                                     fg_gpu_ns_(block->ticks[1], origin, ns_per_tick),
                                     block->depth - block->root->depth };
        pool->timed[i + 1] = timed;
    }
    fg_gpu_submit(issued, pool->timed, count + 1);
}

static inline void fg_lists_free_(struct fg_lists_ *pool, struct fg_list_block_ *block)
{
    struct fg_list_ *list = block->list;
    struct fg_list_block_ **link = &list->open;
    while (*link && *link != block)
        link = &(*link)->outer;
    if (*link)
        *link = block->outer;
    block->list = NULL;
    if (--list->block_count == 0) {
        list->handle = NULL;
        pool->lists_used--;
    }
}

static inline void fg_lists_sweep_(struct fg_lists_ *pool)
{
    bool crowded = pool->used > FG_LISTS_BLOCKS_ / 8 * 7 || pool->lists_used > FG_LISTS_ / 8 * 7;
    unsigned kept = 0;
    for (unsigned i = 0; i < pool->used; i++) {
        struct fg_list_block_ *block = pool->order[i];
        bool was_reset = !block->stamped[0] && block->began < block->list->latest_run;
        if (was_reset || (crowded && pool->frame - block->active_frame > FG_LISTS_IDLE_FRAMES_)) {
            fg_lists_free_(pool, block);
        } else {
            pool->order[i] = pool->order[kept];
            pool->order[kept++] = block;
        }
    }
    pool->used = kept;
}

/* Takes the copy of `count` queries that ended a frame. With a rate of 0 the frame goes untimed. */
static inline void fg_lists_retire_(struct fg_lists_ *pool, const uint64_t *ticks, unsigned count,
                                    const char *role, fg_moment issued, double ns_per_tick)
{
    pool->frame++;
    bool complete = fg_lists_compare_(pool, ticks, count);
    size_t ran = fg_lists_gather_(pool);
    if (!complete || ns_per_tick == 0)
        fg_gpu_count_dropped_(ran);
    else if (ran > 0)
        fg_lists_submit_(pool, ran, role, issued, ns_per_tick);
    fg_lists_sweep_(pool);
}

/* Takes the first copy, of all queries, from before any list ran. */
static inline void fg_lists_start_(struct fg_lists_ *pool, const uint64_t *ticks)
{
    for (size_t i = 0; i < FG_LISTS_QUERIES_; i++)
        pool->blocks[i / 2].ticks[i % 2] = ticks[i];
}

#endif
