#include "core/comparison/adjustment.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/sections.h"
#include "core/run/submission.h"

#include <math.h>
#include <stdlib.h>

/* Bounds that keep a long chain of references finite. */
#define LOWEST_PCT (-99.9999)
#define HIGHEST_PCT 1e8
#define HIGHEST_SHARE 1e9

struct blocks {
    struct table numbers;
    struct block_ratio *items;
};

/* Adds a block's own time to its total, and to those of the blocks around it. */
static void add_to_totals(struct arena *arena, const struct blocks *blocks, struct block_name name,
                          enum side_name side, double share)
{
    for (const char *path = name.path; path && !isnan(share); path = path_parent(arena, path)) {
        struct bytes key = block_identity(arena, name.thread, path);
        size_t number;
        if (!table_find(&blocks->numbers, key.data, key.size, &number))
            continue;
        struct block_ratio *block = &blocks->items[number];
        *(side == SIDE_BASE ? &block->base_total : &block->head_total) += share;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct block_ratio *a = left, *b = right;
    if (a->head_total != b->head_total)
        return a->head_total > b->head_total ? -1 : 1;
    return block_order(a->name.thread, a->name.path, b->name.thread, b->name.path);
}

/* It is kept as a block would be, and is one of the longest. */
static void add_part(struct arena *arena, struct blocks *blocks, struct block_name name,
                     double base_share, double head_share)
{
    name.path = path_join(arena, NULL, name.path);
    struct bytes key = block_identity(arena, name.thread, name.path);
    double base = fmin(base_share, HIGHEST_SHARE), head = fmin(head_share, HIGHEST_SHARE);
    if (!isnan(head_share))
        blocks->items[table_intern(arena, &blocks->numbers, key.data, key.size)] =
            (struct block_ratio){ name, isnan(base_share) ? NAN : base, head,
                                  isnan(base_share) ? NAN : base, head };
}

static void add_sections(struct arena *arena, const struct comparison *whole, struct blocks *blocks)
{
    double frame_ms = whole->frame.base_ms;
    for (size_t i = 0; i < whole->section_count; i++) {
        const struct comparison *one = &whole->sections[i];
        add_part(arena, blocks, (struct block_name){ SECTION_ROLE, one->section },
                 one->frame.base_ms / frame_ms, one->frame.head_ms / frame_ms);
    }
    for (size_t i = 0; i < whole->loadings.count; i++) {
        const struct loading_change *one = &whole->loadings.items[i];
        add_part(arena, blocks, (struct block_name){ LOADING_ROLE, one->name },
                 one->base_ms / frame_ms, one->head_ms / frame_ms);
    }
}

static void add_blocks(struct arena *arena, const struct comparison *comparison,
                       struct ratios *ratios)
{
    const struct block_change *rows = comparison->blocks.items;
    const struct block_change *end = rows + comparison->blocks.count;
    double frame_ms = comparison->frame.base_ms;
    struct blocks blocks = {
        .items = arena_array(arena, struct block_ratio,
                             comparison->blocks.count + comparison->section_count +
                                 comparison->loadings.count),
    };
    for (const struct block_change *row = rows; row < end; row++) {
        if (row->outside)
            continue;
        struct bytes key = block_identity(arena, row->name.thread, row->name.path);
        double base_self = row->moved_from ? NAN : row->base_ms / frame_ms;
        blocks.items[table_intern(arena, &blocks.numbers, key.data, key.size)] =
            (struct block_ratio){
                .name = row->name,
                .base_total = isnan(base_self) ? NAN : 0,
                .base_self = base_self,
                .head_self = isnan(row->head_ms) ? NAN : fmax(row->head_ms / frame_ms, 0),
            };
    }
    for (const struct block_change *row = rows; row < end; row++) {
        struct block_name in_base = { row->name.thread,
                                      row->moved_from ? row->moved_from : row->name.path };
        add_to_totals(arena, &blocks, in_base, SIDE_BASE, row->base_ms / frame_ms);
        add_to_totals(arena, &blocks, row->name, SIDE_HEAD, fmax(row->head_ms / frame_ms, 0));
    }
    add_sections(arena, comparison, &blocks);
    qsort(blocks.items, blocks.numbers.count, sizeof *blocks.items, longest_first);
    ratios->blocks = blocks.items;
    ratios->block_count = MIN(blocks.numbers.count, RATIOS_MAX_BLOCKS);
}

struct ratios ratios_of(struct arena *arena, const struct comparison *comparison)
{
    struct ratios ratios = { comparison->base.commit, .percent = comparison->frame.percent };
    add_blocks(arena, comparison, &ratios);
    return ratios;
}

void ratios_fields(struct codec codec, struct ratios *ratios)
{
    codec_text(codec, "base", &ratios->base);
    interval_fields(codec, &ratios->percent);
    struct codec list = CODEC_LIST(codec, "blocks", ratios->blocks, ratios->block_count);
    for (size_t i = 0; i < ratios->block_count; i++) {
        struct codec item = codec_item(list, i);
        struct block_ratio *block = &ratios->blocks[i];
        codec_text(item, "thread", &block->name.thread);
        codec_text(item, "path", &block->name.path);
        codec_figure(item, "base_total", &block->base_total);
        codec_figure(item, "head_total", &block->head_total);
        codec_figure(item, "base_self", &block->base_self);
        codec_figure(item, "head_self", &block->head_self);
    }
}

static void adjustment_fields(struct codec codec, struct adjustment *adjustment)
{
    bool has_reference = adjustment->reference.base, has_step = adjustment->step.base;
    ratios_fields(codec_optional(codec, "reference", &has_reference), &adjustment->reference);
    codec_text(codec, "reference_output", &adjustment->reference_output);
    codec_text(codec, "overlay", &adjustment->overlay);
    codec_flag(codec, "is_reference", &adjustment->is_reference);
    ratios_fields(codec_optional(codec, "step", &has_step), &adjustment->step);
    codec_text(codec, "no_step", &adjustment->no_step);
}

bool adjustment_fits_overlay(const char *before, const char *now)
{
    return !now || text_equal(before, now);
}

bool adjustment_shows_step(double size_pct, double least_pct, double threshold_pct)
{
    return size_pct >= threshold_pct && least_pct >= threshold_pct / 2;
}

json_t *adjustment_to_json(const struct adjustment *adjustment)
{
    if (!adjustment)
        return NULL;
    struct codec codec = codec_writer();
    adjustment_fields(codec, (struct adjustment *)adjustment);
    return codec.json;
}

static bool check_block(struct arena *arena, const struct block_ratio *block, struct table *seen,
                        struct error *err)
{
    if (!block->name.thread || !block->name.path)
        return fail(err, ERR_INPUT, "a block needs \"thread\" and \"path\"");
    if (!name_check("thread", block->name.thread, err) || !path_check(block->name.path, err))
        return false;
    struct bytes key = block_identity(arena, block->name.thread, block->name.path);
    size_t count = seen->count;
    if (table_intern(arena, seen, key.data, key.size) != count)
        return fail(err, ERR_INPUT, "the block \"%.200s\" is listed twice", block->name.path);
    const double shares[] = { block->base_total, block->head_total, block->base_self,
                              block->head_self };
    for (size_t i = 0; i < COUNT(shares); i++)
        if (shares[i] < 0 || shares[i] > HIGHEST_SHARE)
            return fail(err, ERR_INPUT, "a block's share must be from 0 to %g", HIGHEST_SHARE);
    return true;
}

static bool check_ratios(struct arena *arena, const struct ratios *ratios, struct error *err)
{
    if (!ratios->base)
        return ratios->block_count == 0 || fail(err, ERR_INPUT, "\"base\" is missing");
    if (!(ratios->percent.change >= LOWEST_PCT && ratios->percent.change <= HIGHEST_PCT))
        return fail(err, ERR_INPUT, "\"change_pct\" must be a number above -100");
    if (ratios->block_count > RATIOS_MAX_BLOCKS)
        return fail(err, ERR_LIMIT, "there are more than the limit of %d blocks",
                    RATIOS_MAX_BLOCKS);
    struct table seen = { 0 };
    for (size_t i = 0; i < ratios->block_count; i++)
        if (!check_block(arena, &ratios->blocks[i], &seen, err))
            return false;
    return label_check("base", ratios->base, err);
}

bool adjustment_from_json(struct arena *arena, const json_t *object, struct adjustment **adjustment,
                          struct error *err)
{
    *adjustment = object ? arena_new(arena, struct adjustment) : NULL;
    if (!*adjustment)
        return true;
    adjustment_fields(codec_reader(arena, object), *adjustment);
    return (check_ratios(arena, &(*adjustment)->reference, err) &&
            check_ratios(arena, &(*adjustment)->step, err) &&
            label_check("overlay", (*adjustment)->overlay, err) &&
            label_check("no_step", (*adjustment)->no_step, err) &&
            label_check("output", (*adjustment)->reference_output, err)) ||
           fail_within(err, "\"adjustment\"");
}
