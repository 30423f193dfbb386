#include "runner/view/overview.h"

#include "core/base/text.h"
#include "core/run/path.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_NAME_WIDTH 24
#define MAX_NAME_WIDTH 56
#define MAX_INDENT 32
#define HEAVIEST_BLOCKS 5
#define SHORT_HASH 12

struct page {
    struct arena arena;
    struct buffer *out;
    const struct overview *overview;
    const char *bold, *plain, *yellow;
    size_t name_width;
};

struct node {
    const struct block_overview *block;
    const char *label; /* indented, and safe to print */
    size_t depth;
    struct node *parent, *first_child, *next_sibling;
};

/* One line of facts. The value may hold users' text; there is no line without one. */
static void write_fact(struct page *page, const char *label, const char *value)
{
    if (value && *value)
        buffer_printf(page->out, "  %-12s %s\n", label, text_printable(&page->arena, value));
}

/* "a · b", leaving out what is NULL. */
static const char *join(struct page *page, const char *a, const char *b)
{
    if (!a || !b)
        return a ? a : b;
    return arena_printf(&page->arena, "%s · %s", a, b);
}

/* At least three significant digits. */
static const char *figure(struct page *page, double value)
{
    if (!isfinite(value))
        return "-";
    double size = fabs(value);
    if (size >= 1e15 || (size > 0 && size < 1))
        return arena_printf(&page->arena, "%.3g", value);
    return arena_printf(&page->arena, "%.*f", (size < 1000) + (size < 100), value);
}

static const char *count_text(struct page *page, double value)
{
    bool whole = value == floor(value) && fabs(value) < 1e15;
    return whole ? arena_printf(&page->arena, "%.0f", value) : figure(page, value);
}

static void write_heading(struct page *page, const char *title)
{
    const struct overview *overview = page->overview;
    buffer_printf(page->out, "%s%s%s   ", page->bold, text_printable(&page->arena, title),
                  page->plain);
    if (overview->set->count > 1)
        buffer_printf(page->out, "%zu runs × ", overview->set->count);
    buffer_printf(page->out, "%zu frame%s (%zu warmup)\n\n", overview->frames,
                  text_plural(overview->frames), overview->summary.warmup_frames);
}

static void write_spread(struct page *page)
{
    const struct summary *summary = &page->overview->summary;
    double fastest = INFINITY, slowest = 0;
    for (size_t i = 0; i < summary->run_count; i++) {
        fastest = fmin(fastest, summary->runs[i].mean_ms);
        slowest = fmax(slowest, summary->runs[i].mean_ms);
    }
    if (summary->run_count > 1 && fastest > 0)
        buffer_printf(page->out, "  run to run   means from %s to %s ms, %.1f%% apart\n",
                      figure(page, fastest), figure(page, slowest), 100 * (slowest / fastest - 1));
}

static void write_frame(struct page *page)
{
    const struct summary *summary = &page->overview->summary;
    const struct frame_figures *frame = &summary->frame;
    buffer_printf(
        page->out, "  frame time   %smean %s ms%s   median %s   p95 %s   p99 %s   max %s\n",
        page->bold, figure(page, frame->mean_ms), page->plain, figure(page, frame->median_ms),
        figure(page, frame->p95_ms), figure(page, frame->p99_ms), figure(page, frame->max_ms));
    buffer_printf(page->out, "  frame rate   %s fps   1%% low %s fps\n",
                  figure(page, 1000 / frame->mean_ms), figure(page, 1000 / frame->slowest_1pct_ms));
    if (frame->hitch_pct > 0)
        buffer_printf(page->out, "  hitches      %s%% of frames\n", figure(page, frame->hitch_pct));
    else
        write_fact(page, "hitches", "none");
    if (summary->warmup_frames)
        buffer_printf(page->out, "  warmup       %s ms in all, left out of the other figures\n",
                      figure(page, frame->warmup_ms));
    write_spread(page);
}

static void fit_name(struct page *page, const char *name)
{
    page->name_width = MIN(MAX(page->name_width, text_length(name)), MAX_NAME_WIDTH);
}

/* A name that is too long pushes its figures along; cutting it could make two look the same. */
static void write_name(struct page *page, const char *name)
{
    size_t padding = page->name_width - MIN(text_length(name), page->name_width);
    buffer_printf(page->out, "  %s%*s", name, (int)padding, "");
}

static void write_block_heading(struct page *page, const char *title)
{
    buffer_printf(page->out, "\n%s", page->bold);
    write_name(page, title);
    buffer_printf(page->out, " %10s %10s %9s %12s%s\n", "total ms", "self ms", "of frame",
                  "calls/frame", page->plain);
}

static void write_block(struct page *page, const char *label, const struct block_overview *block)
{
    double share_pct = 100 * block->total_ms / page->overview->summary.frame.mean_ms;
    write_name(page, label);
    buffer_printf(page->out, " %10.3f %10.3f %8.1f%% %12s%s\n", block->total_ms, block->self_ms,
                  isfinite(share_pct) ? share_pct : 0, count_text(page, block->calls_per_frame),
                  block->wait ? "  wait" : "");
}

static bool contains(const struct block_overview *outer, const struct block_overview *inner)
{
    return text_starts_with(inner->path, outer->path) && inner->path[strlen(outer->path)] == '/';
}

/* Blocks come before their children, so a parent is the previous block or one of its ancestors. */
static void place_node(struct page *page, struct node *node, struct node *previous)
{
    struct node *parent = previous;
    while (parent->block && !contains(parent->block, node->block))
        parent = parent->parent;
    node->parent = parent;
    node->depth = parent->depth + 1;

    const char *name = node->block->path + (parent->block ? strlen(parent->block->path) + 1 : 0);
    node->label = arena_printf(&page->arena, "%*s%s", (int)MIN(2 * node->depth, MAX_INDENT), "",
                               text_printable(&page->arena, name));
    fit_name(page, node->label);
}

static int lightest_first(const void *a, const void *b)
{
    const struct block_overview *first = (*(const struct node *const *)a)->block;
    const struct block_overview *second = (*(const struct node *const *)b)->block;
    if (first->total_ms != second->total_ms)
        return first->total_ms < second->total_ms ? -1 : 1;
    return strcmp(second->path, first->path);
}

/* A root for each thread, chained as siblings. Children are ordered by cost. */
static struct node *build_trees(struct page *page)
{
    size_t count = page->overview->summary.block_count;
    struct node **nodes = arena_array(&page->arena, struct node *, count);
    struct node *roots = NULL;
    struct node **last_root = &roots;

    struct node *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct block_overview *block = &page->overview->blocks[i];
        if (!previous || !text_equal(block->thread, previous->block->thread)) {
            previous = *last_root = arena_new(&page->arena, struct node);
            previous->label = text_printable(&page->arena, block->thread);
            last_root = &previous->next_sibling;
        }
        nodes[i] = arena_new(&page->arena, struct node);
        nodes[i]->block = block;
        place_node(page, nodes[i], previous);
        previous = nodes[i];
    }

    qsort((void *)nodes, count, sizeof *nodes, lightest_first);
    for (size_t i = 0; i < count; i++) {
        nodes[i]->next_sibling = nodes[i]->parent->first_child;
        nodes[i]->parent->first_child = nodes[i];
    }
    return roots;
}

static void write_trees(struct page *page, const struct node *node)
{
    for (; node; node = node->next_sibling) {
        if (node->block)
            write_block(page, node->label, node->block);
        else
            write_block_heading(page, arena_printf(&page->arena, "thread %s", node->label));
        write_trees(page, node->first_child);
    }
}

static int most_work_first(const void *a, const void *b)
{
    const struct block_overview *first = a;
    const struct block_overview *second = b;
    if (first->wait != second->wait)
        return first->wait - second->wait;
    if (first->self_ms != second->self_ms)
        return first->self_ms > second->self_ms ? -1 : 1;
    return block_order(first->thread, first->path, second->thread, second->path);
}

static void write_heaviest(struct page *page)
{
    size_t count = page->overview->summary.block_count;
    if (count == 0)
        return;
    struct block_overview *blocks =
        arena_copy(&page->arena, page->overview->blocks, count * sizeof *blocks);
    qsort(blocks, count, sizeof *blocks, most_work_first);

    const char *labels[HEAVIEST_BLOCKS];
    size_t shown = MIN(count, HEAVIEST_BLOCKS);
    for (size_t i = 0; i < shown; i++) {
        const char *name = blocks[i].path;
        if (!text_equal(blocks[i].thread, MAIN_THREAD))
            name = arena_printf(&page->arena, "%s:%s", blocks[i].thread, name);
        labels[i] = arena_printf(&page->arena, "  %s", text_printable(&page->arena, name));
        fit_name(page, labels[i]);
    }
    write_block_heading(page, "most self time");
    for (size_t i = 0; i < shown; i++)
        write_block(page, labels[i], &blocks[i]);
    if (count > shown)
        buffer_printf(page->out, "  (%zu other block%s)\n", count - shown,
                      text_plural(count - shown));
}

static void write_counters(struct page *page)
{
    const struct summary *summary = &page->overview->summary;
    if (summary->counter_count == 0)
        return;
    const char **labels = arena_array(&page->arena, const char *, summary->counter_count);
    for (size_t i = 0; i < summary->counter_count; i++) {
        labels[i] = arena_printf(&page->arena, "  %s",
                                 text_printable(&page->arena, summary->counters[i].name));
        fit_name(page, labels[i]);
    }

    buffer_printf(page->out, "\n%s", page->bold);
    write_name(page, "counters");
    buffer_printf(page->out, " %10s%s\n", "mean", page->plain);
    for (size_t i = 0; i < summary->counter_count; i++) {
        write_name(page, labels[i]);
        buffer_printf(page->out, " %10s\n", count_text(page, page->overview->counter_means[i]));
    }
}

static const char *short_hash(struct page *page, const char *what, const char *hash)
{
    return hash ? arena_printf(&page->arena, "%s %.*s", what, SHORT_HASH, hash) : NULL;
}

static const char *build_text(struct page *page, const struct build *build)
{
    static const char *const lto[] = { [KNOWN_FALSE] = "no LTO", [KNOWN_TRUE] = "LTO" };
    static const char *const pgo[] = { [KNOWN_FALSE] = "no PGO", [KNOWN_TRUE] = "PGO" };
    const char *text = join(page, build->compiler, build->flags);
    text = join(page, text, join(page, lto[build->lto], pgo[build->pgo]));
    text = join(page, text, short_hash(page, "binary", build->sha256));
    return join(page, text, short_hash(page, "profile", build->profile_sha256));
}

static void write_origin(struct page *page)
{
    const struct run *run = &page->overview->set->runs[0];
    buffer_putc(page->out, '\n');
    write_fact(page, "source", join(page, run->source.format, run->source.detail));
    write_fact(page, "command", run->command);
    write_fact(page, "started", run->started_at);
    write_fact(page, "build", build_text(page, &run->build));
    write_fact(page, "machine", run->machine.name);
    write_fact(page, "checksum", run->checksum);
}

static void write_notes(struct page *page)
{
    for (size_t i = 0; i < page->overview->note_count; i++)
        buffer_printf(page->out, "%s  %snote:%s %s\n", i ? "" : "\n", page->yellow, page->plain,
                      text_printable(&page->arena, page->overview->notes[i].message));
}

void overview_write(struct buffer *out, const char *title, const struct overview *overview,
                    struct overview_style style)
{
    struct page page = {
        .out = out,
        .overview = overview,
        .bold = style.colour ? "\033[1m" : "",
        .yellow = style.colour ? "\033[33m" : "",
        .plain = style.colour ? "\033[0m" : "",
        .name_width = MIN_NAME_WIDTH,
    };
    write_heading(&page, title);
    write_frame(&page);
    if (style.brief) {
        write_heaviest(&page);
    } else {
        write_trees(&page, build_trees(&page));
        write_counters(&page);
        write_origin(&page);
    }
    write_notes(&page);
    arena_free(&page.arena);
}
