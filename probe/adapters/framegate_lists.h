/* Keeps the blocks of command lists that may run at any time, in any order, again, or never.
 * Include the adapter for your API, not this. Everything here may change. The caller locks.
 *
 * We are not told when a list is executed or reset. So each block keeps its two queries for as long
 * as its list might run, and the queue copies all of them at least once a frame. The blocks
 * whose timestamps differ from the copy before are those that ran in between.
 *
 * A list runs as a whole. If one of its blocks ran and an earlier one did not, the list was reset
 * between the two, and the earlier one is free again. That never frees the last blocks of a list
 * that was released, so when there are many blocks, those that have long been idle go too.
 */
#ifndef FRAMEGATE_LISTS_H
#define FRAMEGATE_LISTS_H

#include "framegate_gpu.h"

#include <stdlib.h>
#include <string.h>

enum {
    FG_LISTS_BLOCKS_ = 32768,
    FG_LISTS_MANY_BLOCKS_ = 7168,  /* every block that was ever needed makes a copy dearer */
    FG_LISTS_SPARE_BLOCKS_ = 8192, /* that are ready beyond those */
    FG_LISTS_BUCKETS_ = 4096,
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
    bool stamped[2]; /* in the latest copy */
};

struct fg_list_ {
    const void *handle;
    struct fg_list_ *next; /* in its bucket, or among the free ones */
    struct fg_list_block_ *open, *latest_root;
    uint64_t latest_run; /* `began` of the last block that ran in the latest copy */
    unsigned depth, block_count;
};

/* Zeroed, it is empty. It must not be moved. */
struct fg_lists_ {
    struct fg_list_ lists[FG_LISTS_BLOCKS_]; /* each that is in use has a block */
    struct fg_list_ *buckets[FG_LISTS_BUCKETS_], *free_lists;
    struct fg_list_block_ blocks[FG_LISTS_BLOCKS_]; /* the first is never given out */

    /* Of the `made` blocks here, the first `used` are in the order they began, and the rest free.
     */
    struct fg_list_block_ *order[FG_LISTS_BLOCKS_];
    unsigned used, made, lists_made;

    unsigned ready; /* blocks whose queries have been written once */
    unsigned known; /* those of them that a copy has brought back */

    uint64_t events;
    unsigned frame; /* the caller counts it on, with the copy that ends one */

    struct fg_list_block_ *ran[FG_LISTS_BLOCKS_];
    fg_gpu_block timed[FG_LISTS_BLOCKS_];
};

/* Gives how many queries, from the first, the next copy must have. To copy one that was never
 * written may hang the device, so the caller first writes those from `*first_new` on. */
static inline unsigned fg_lists_plan_copy_(struct fg_lists_ *pool, unsigned *first_new)
{
    const unsigned before = pool->ready, wanted = pool->made + FG_LISTS_SPARE_BLOCKS_;
    pool->ready = wanted < FG_LISTS_BLOCKS_ ? wanted : (unsigned)FG_LISTS_BLOCKS_;
    *first_new = 2 * before;
    return 2 * (pool->ready > before ? pool->ready : pool->made + 1);
}

/* The link that leads to the list, or else the NULL at which it belongs. */
static inline struct fg_list_ **fg_lists_find_(struct fg_lists_ *pool, const void *handle)
{
    const uint64_t hash = (uintptr_t)handle * (uint64_t)0x9e3779b97f4a7c15u;
    struct fg_list_ **link = &pool->buckets[(hash >> 32) % FG_LISTS_BUCKETS_];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static inline struct fg_list_ *fg_lists_add_(struct fg_lists_ *pool, const void *handle)
{
    struct fg_list_ *list = pool->free_lists ? pool->free_lists : &pool->lists[pool->lists_made++];
    pool->free_lists = list->next;
    list->handle = handle;
    list->next = NULL;
    list->depth = 0;
    return *fg_lists_find_(pool, handle) = list;
}

/* Returns the query to write a timestamp to. */
static inline int fg_lists_begin_(struct fg_lists_ *pool, const void *handle, const char *name)
{
    bool has_room = pool->used + 1 < pool->ready;
    struct fg_list_ *list = *fg_lists_find_(pool, handle);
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
    struct fg_list_ *list = *fg_lists_find_(pool, handle);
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
    for (; 2 * pool->known < count; pool->known++)
        memcpy(pool->blocks[pool->known].ticks, ticks + 2 * (size_t)pool->known, 2 * sizeof *ticks);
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
        *fg_lists_find_(pool, list->handle) = list->next;
        list->next = pool->free_lists;
        pool->free_lists = list;
    }
}

static inline void fg_lists_sweep_(struct fg_lists_ *pool)
{
    bool crowded = pool->used > FG_LISTS_MANY_BLOCKS_;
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

/* Takes a copy of `count` queries, and submits what ran since the one before. That was in frame
 * `issued`, unless copies were missed since `first_missed`. We then cannot tell when or how often a
 * block ran, so those frames stay untimed unless none did. Without a role, nothing is submitted. */
static inline void fg_lists_retire_(struct fg_lists_ *pool, const uint64_t *ticks, unsigned count,
                                    const char *role, fg_moment issued,
                                    const fg_moment *first_missed, double ns_per_tick)
{
    bool complete = fg_lists_compare_(pool, ticks, count);
    size_t ran = fg_lists_gather_(pool);
    if (!complete || (ran > 0 && first_missed)) {
        fg_gpu_count_dropped_(ran);
    } else if (role) {
        for (fg_moment idle = first_missed ? *first_missed : issued; idle.frame_ < issued.frame_;
             idle.frame_++)
            fg_lists_submit_(pool, 0, role, idle, ns_per_tick);
        fg_lists_submit_(pool, ran, role, issued, ns_per_tick);
    }
    fg_lists_sweep_(pool);
}

#endif
