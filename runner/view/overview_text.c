#include "runner/view/overview.h"

#include "core/base/text.h"
#include "core/report/words.h"
#include "core/run/path.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_NAME_WIDTH 24
#define MAX_NAME_WIDTH 56
#define MAX_INDENT 32
#define HEAVIEST_BLOCKS 5
#define SHORT_HASH 12

struct listing {
    const struct page *page;
    struct arena *arena;
    const struct overview *overview;
    size_t name_width;
};

struct node {
    const struct block_overview *block;
    const char *label; /* indented, and safe to print */
    size_t depth;
    struct node *parent, *first_child, *next_sibling;
};

/* One line of facts. The value may hold users' text; there is no line without one. */
static void write_fact(struct listing *listing, const char *label, const char *value)
{
    if (value && *value)
        buffer_printf(listing->page->out, "  %-12s %s\n", label,
                      text_printable(listing->arena, value));
}

/* "a · b", leaving out what is NULL. */
static const char *join(struct listing *listing, const char *a, const char *b)
{
    if (!a || !b)
        return a ? a : b;
    return arena_printf(listing->arena, "%s · %s", a, b);
}

/* At least three significant digits. */
static const char *figure(struct listing *listing, double value)
{
    if (!isfinite(value))
        return "-";
    double size = fabs(value);
    if (size >= 1e15 || (size > 0 && size < 1))
        return arena_printf(listing->arena, "%.3g", value);
    return arena_printf(listing->arena, "%.*f", (size < 1000) + (size < 100), value);
}

static const char *count_text(struct listing *listing, double value)
{
    bool whole = value == floor(value) && fabs(value) < 1e15;
    return whole ? arena_printf(listing->arena, "%.0f", value) : figure(listing, value);
}

static void write_heading(struct listing *listing, const char *title)
{
    const struct overview *overview = listing->overview;
    buffer_printf(listing->page->out, "%s   ",
                  page_toned(listing->page, text_printable(listing->arena, title), TONE_STRONG));
    if (overview->set->count > 1)
        buffer_printf(listing->page->out, "%zu runs × ", overview->set->count);
    size_t sections = overview->summary.section_count;
    buffer_printf(listing->page->out, "%zu frame%s ", overview->frames,
                  text_plural(overview->frames));
    if (sections)
        buffer_printf(listing->page->out, "in %zu section%s\n\n", sections, text_plural(sections));
    else
        buffer_printf(listing->page->out, "(%zu warmup)\n\n", overview->summary.warmup_frames);
}

static void write_spread(struct listing *listing)
{
    const struct summary *summary = &listing->overview->summary;
    double fastest = INFINITY, slowest = 0;
    for (size_t i = 0; i < summary->run_count; i++) {
        fastest = fmin(fastest, summary->runs[i].mean_ms);
        slowest = fmax(slowest, summary->runs[i].mean_ms);
    }
    if (summary->run_count > 1 && fastest > 0)
        buffer_printf(listing->page->out, "  run to run   means from %s to %s ms, %.1f%% apart\n",
                      figure(listing, fastest), figure(listing, slowest),
                      100 * (slowest / fastest - 1));
}

static void write_sections(struct listing *listing)
{
    static const struct column columns[] = {
        { "section", .right = false }, { "frames", .right = true }, { "warmup", .right = true },
        { "mean ms", .right = true },  { "median", .right = true }, { "p99", .right = true },
        { "max", .right = true },
    };
    const struct summary *summary = &listing->overview->summary;
    struct grid grid = { columns, COUNT(columns), .title_tone = TONE_STRONG };
    for (size_t i = 0; i < summary->section_count; i++) {
        const struct section_summary *one = &summary->sections[i];
        const char *cells[] = {
            text_printable(listing->arena, one->name),
            count_text(listing, (double)one->frames),
            count_text(listing, (double)one->warmup_frames),
            figure(listing, one->frame.mean_ms),
            figure(listing, one->frame.median_ms),
            figure(listing, one->frame.p99_ms),
            figure(listing, one->frame.max_ms),
        };
        for (size_t cell = 0; cell < COUNT(cells); cell++)
            grid_add(listing->page, &grid, cells[cell], TONE_PLAIN);
    }
    if (summary->section_count == 0)
        return;
    buffer_putc(listing->page->out, '\n');
    page_grid(listing->page, &grid);
}

static void write_frame(struct listing *listing)
{
    const struct summary *summary = &listing->overview->summary;
    const struct frame_figures *frame = &summary->frame;
    buffer_printf(
        listing->page->out, "  frame time   %s   median %s   p95 %s   p99 %s   max %s\n",
        page_toned(listing->page,
                   arena_printf(listing->arena, "mean %s ms", figure(listing, frame->mean_ms)),
                   TONE_STRONG),
        figure(listing, frame->median_ms), figure(listing, frame->p95_ms),
        figure(listing, frame->p99_ms), figure(listing, frame->max_ms));
    buffer_printf(listing->page->out, "  frame rate   %s fps   1%% low %s fps\n",
                  figure(listing, 1000 / frame->mean_ms),
                  figure(listing, 1000 / frame->slowest_1pct_ms));
    if (frame->hitch_pct > 0)
        buffer_printf(listing->page->out, "  hitches      %s%% of frames\n",
                      figure(listing, frame->hitch_pct));
    else
        write_fact(listing, "hitches", "none");
    if (frame->warmup_ms > 0)
        buffer_printf(listing->page->out,
                      "  warmup       %s ms in all, left out of the other figures\n",
                      figure(listing, frame->warmup_ms));
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (figure_terms[i].label && isfinite(frame->values[i]))
            write_fact(listing, figure_terms[i].label,
                       arena_printf(listing->arena, "%s %s, %s", figure(listing, frame->values[i]),
                                    figure_is_memory(i) ? "MiB" : "ms", figure_terms[i].meaning));
    for (size_t i = 0; i < summary->loading_count; i++) {
        double ms = sample_median(summary->loadings[i].ms, summary->run_count);
        write_fact(listing, i ? "" : "loading",
                   arena_printf(listing->arena, "%s ms for %s", figure(listing, ms),
                                summary->loadings[i].name));
    }
    write_spread(listing);
    write_sections(listing);
}

static void fit_name(struct listing *listing, const char *name)
{
    listing->name_width = MIN(MAX(listing->name_width, text_length(name)), MAX_NAME_WIDTH);
}

/* A name that is too long pushes its figures along; cutting it could make two look the same. */
static void write_block_table(struct listing *listing, const char *title, struct grid grid)
{
    const struct column columns[] = {
        { title, .width = listing->name_width },
        { "total ms", .right = true, .width = 10, .gap = 1 },
        { "self ms", .right = true, .width = 10, .gap = 1 },
        { "of frame", .right = true, .width = 9, .gap = 1 },
        { "calls/frame", .right = true, .width = 12, .gap = 1 },
        { "", .right = false },
    };
    grid.columns = columns;
    grid.column_count = COUNT(columns);
    grid.title_tone = TONE_STRONG;
    buffer_putc(listing->page->out, '\n');
    page_grid(listing->page, &grid);
}

static void add_block(struct listing *listing, struct grid *grid, const char *label,
                      const struct block_overview *block)
{
    double share_pct = 100 * block->total_ms / listing->overview->summary.frame.mean_ms;
    const char *cells[] = {
        label,
        arena_printf(listing->arena, "%.3f", block->total_ms),
        arena_printf(listing->arena, "%.3f", block->self_ms),
        arena_printf(listing->arena, "%.1f%%", isfinite(share_pct) ? share_pct : 0),
        count_text(listing, block->calls_per_frame),
        block->wait ? "wait" : "",
    };
    for (size_t i = 0; i < COUNT(cells); i++)
        grid_add(listing->page, grid, cells[i], TONE_PLAIN);
}

/* Blocks come before their children, so a parent is the previous block or one of its ancestors. */
static void place_node(struct listing *listing, struct node *node, struct node *previous)
{
    struct node *parent = previous;
    while (parent->block && !path_is_within(node->block->path, parent->block->path))
        parent = parent->parent;
    node->parent = parent;
    node->depth = parent->depth + 1;

    const char *name = node->block->path + (parent->block ? strlen(parent->block->path) + 1 : 0);
    node->label = arena_printf(listing->arena, "%*s%s", (int)MIN(2 * node->depth, MAX_INDENT), "",
                               text_printable(listing->arena, name));
    fit_name(listing, node->label);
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
static struct node *build_trees(struct listing *listing)
{
    size_t count = listing->overview->summary.block_count;
    struct node **nodes = arena_array(listing->arena, struct node *, count);
    struct node *roots = NULL;
    struct node **last_root = &roots;

    struct node *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct block_overview *block = &listing->overview->blocks[i];
        if (!previous || !text_equal(block->thread, previous->block->thread)) {
            previous = *last_root = arena_new(listing->arena, struct node);
            previous->label = text_printable(listing->arena, block->thread);
            last_root = &previous->next_sibling;
        }
        nodes[i] = arena_new(listing->arena, struct node);
        nodes[i]->block = block;
        place_node(listing, nodes[i], previous);
        previous = nodes[i];
    }

    qsort((void *)nodes, count, sizeof *nodes, lightest_first);
    for (size_t i = 0; i < count; i++) {
        nodes[i]->next_sibling = nodes[i]->parent->first_child;
        nodes[i]->parent->first_child = nodes[i];
    }
    return roots;
}

static void add_nodes(struct listing *listing, struct grid *grid, const struct node *node)
{
    for (; node; node = node->next_sibling) {
        add_block(listing, grid, node->label, node->block);
        add_nodes(listing, grid, node->first_child);
    }
}

static void write_trees(struct listing *listing)
{
    for (const struct node *root = build_trees(listing); root; root = root->next_sibling) {
        struct grid grid = { 0 };
        add_nodes(listing, &grid, root->first_child);
        write_block_table(listing, arena_printf(listing->arena, "thread %s", root->label), grid);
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

static void write_heaviest(struct listing *listing)
{
    size_t count = listing->overview->summary.block_count;
    if (count == 0)
        return;
    struct block_overview *blocks =
        arena_copy(listing->arena, listing->overview->blocks, count * sizeof *blocks);
    qsort(blocks, count, sizeof *blocks, most_work_first);

    struct grid grid = { 0 };
    size_t shown = MIN(count, HEAVIEST_BLOCKS);
    for (size_t i = 0; i < shown; i++) {
        struct block_name name = { blocks[i].thread, blocks[i].path };
        const char *label = arena_printf(listing->arena, "  %s", words_block(listing->arena, name));
        fit_name(listing, label);
        add_block(listing, &grid, label, &blocks[i]);
    }
    write_block_table(listing, "most self time", grid);
    if (count > shown)
        buffer_printf(listing->page->out, "  (%zu other block%s)\n", count - shown,
                      text_plural(count - shown));
}

static void write_counters(struct listing *listing)
{
    const struct summary *summary = &listing->overview->summary;
    if (summary->counter_count == 0)
        return;
    struct column columns[] = { { "counters", .right = false },
                                { "mean", .right = true, .width = 10, .gap = 1 } };
    struct grid grid = { columns, COUNT(columns), .title_tone = TONE_STRONG };
    for (size_t i = 0; i < summary->counter_count; i++) {
        const char *label = arena_printf(listing->arena, "  %s",
                                         text_printable(listing->arena, summary->counters[i].name));
        fit_name(listing, label);
        grid_add(listing->page, &grid, label, TONE_PLAIN);
        grid_add(listing->page, &grid, count_text(listing, listing->overview->counter_means[i]),
                 TONE_PLAIN);
    }
    columns[0].width = listing->name_width;
    buffer_putc(listing->page->out, '\n');
    page_grid(listing->page, &grid);
}

static const char *short_hash(struct listing *listing, const char *what, const char *hash)
{
    return hash ? arena_printf(listing->arena, "%s %.*s", what, SHORT_HASH, hash) : NULL;
}

static const char *build_text(struct listing *listing, const struct build *build)
{
    static const char *const lto[] = { [KNOWN_FALSE] = "no LTO", [KNOWN_TRUE] = "LTO" };
    static const char *const pgo[] = { [KNOWN_FALSE] = "no PGO", [KNOWN_TRUE] = "PGO" };
    const char *text = join(listing, build->compiler, build->flags);
    text = join(listing, text, join(listing, lto[build->lto], pgo[build->pgo]));
    text = join(listing, text, short_hash(listing, "binary", build->sha256));
    return join(listing, text, short_hash(listing, "profile", build->profile_sha256));
}

static void write_origin(struct listing *listing)
{
    const struct run *run = &listing->overview->set->runs[0];
    buffer_putc(listing->page->out, '\n');
    write_fact(listing, "source", join(listing, run->source.format, run->source.detail));
    write_fact(listing, "command", run->command);
    write_fact(listing, "started", run->started_at);
    write_fact(listing, "build", build_text(listing, &run->build));
    write_fact(listing, "machine", run->machine.name);
    write_fact(listing, "checksum", run->checksum);
}

static void write_notes(struct listing *listing)
{
    for (size_t i = 0; i < listing->overview->note_count; i++)
        buffer_printf(listing->page->out, "%s  %s %s\n", i ? "" : "\n",
                      page_toned(listing->page, "note:", TONE_WARNING),
                      text_printable(listing->arena, listing->overview->notes[i].message));
}

void overview_write(const struct page *page, const char *title, const struct overview *overview,
                    bool brief)
{
    struct listing listing = { page, page->arena, overview, MIN_NAME_WIDTH };
    write_heading(&listing, title);
    write_frame(&listing);
    if (brief) {
        write_heaviest(&listing);
    } else {
        write_trees(&listing);
        write_counters(&listing);
        write_origin(&listing);
    }
    write_notes(&listing);
}
