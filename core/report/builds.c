#include "core/report/builds.h"

#include "core/base/text.h"
#include "core/report/functions.h"
#include "core/report/terminal.h"
#include "core/report/words.h"

#include <math.h>
#include <string.h>

/* The costliest blocks are always shown, and others while they changed and there is room. */
#define COSTLIEST_BLOCKS 6
#define MAX_BLOCK_ROWS 14
#define MAX_FUNCTION_ROWS 5
#define MAX_NAME_LENGTH 32
#define VARIANTS_PER_GRID 3
#define HASH_DIGITS 8

#define LEGEND                                                                                     \
    "Changes and their intervals are against the reference; ≈ marks one that is only noise. "    \
    "Times in ms are the reference's, measured alone, with each change applied."

static enum tone tone_of(enum build_status status)
{
    if (status == BUILD_SLOWER || status == BUILD_INCORRECT)
        return TONE_BAD;
    if (status == BUILD_FASTER)
        return TONE_GOOD;
    return status == BUILD_NOISE || status == BUILD_UNKNOWN ? TONE_QUIET : TONE_PLAIN;
}

static const char *percent(struct arena *arena, double change)
{
    return isfinite(change) ? arena_printf(arena, "%+.*f%%", fabs(change) < 100, change) : "";
}

/* An incorrect build's speed means nothing. */
static const char *change_of(struct arena *arena, const struct variant_change *change)
{
    if (change->status == BUILD_INCORRECT)
        return "";
    return arena_printf(arena, "%s%s", change->status == BUILD_NOISE ? "≈ " : "",
                        percent(arena, change->percent.change));
}

/* Markdown would have to quote brackets. */
static const char *interval_of(const struct page *page, const struct variant_change *change,
                               int decimals)
{
    double low = change->percent.low, high = change->percent.high;
    if (change->status == BUILD_INCORRECT || isnan(low) || isnan(high))
        return "";
    return arena_printf(page->arena,
                        page->format == PAGE_MARKDOWN ? "%+.*f to %+.*f" : "[%+.*f, %+.*f]",
                        decimals, low, decimals, high);
}

static void put_grid(const struct page *page, const struct grid *grid)
{
    buffer_putc(page->out, '\n');
    page_grid(page, grid);
}

static void put_remark(const struct page *page, const char *text)
{
    buffer_putc(page->out, '\n');
    page_paragraph(page, text);
}

static const char *with_unit(struct arena *arena, double amount, const char *unit)
{
    return isfinite(amount) ? arena_printf(arena, "%.1f %s", amount, unit) : "-";
}

/* Without the vendor's remarks: "GCC: (Debian 12.2.0-14) 12.2.0" is "GCC 12.2.0". */
static const char *compiler_of(struct arena *arena, const struct build *build)
{
    struct buffer name = { 0 };
    for (const char *rest = text_printable(arena, build->compiler); *rest;) {
        size_t size = strcspn(rest, "(");
        size_t kept = size;
        while (kept && strchr(": ", rest[kept - 1]))
            kept--;
        buffer_append(&name, rest, kept);
        rest += size + strcspn(rest + size, ")");
        rest += *rest == ')';
    }
    const char *text = buffer_finish(&name, arena);
    return *text ? text_head(arena, text, MAX_NAME_LENGTH) : "unknown";
}

static void put_variants(const struct page *page, const struct builds_table *table)
{
    static const char *const answers[] = { "unknown", [KNOWN_FALSE] = "no", [KNOWN_TRUE] = "yes" };
    static const struct column columns[] = {
        { "build", .right = false },   { "compiler", .right = false },   { "LTO", .right = false },
        { "PGO", .right = false },     { "code", .right = true },        { "", .right = true },
        { "built in", .right = true }, { "all in all", .right = false },
    };
    struct arena *arena = page->arena;
    struct grid grid = { columns, .column_count = COUNT(columns) };
    for (size_t i = 0; i < table->variant_count; i++) {
        const struct table_variant *variant = &table->variants[i];
        const struct build *build = &variant->build;
        const char *profile = text_printable(arena, build->profile_sha256);
        const char *const cells[] = {
            text_printable(arena, variant->name),
            compiler_of(arena, build),
            answers[build->lto],
            *profile ? arena_printf(arena, "%.*s", HASH_DIGITS, profile) : answers[build->pgo],
            with_unit(arena, build->code_bytes ? (double)build->code_bytes / 1024 : NAN, "KiB"),
            i ? percent(arena, variant->code_change_pct) : "",
            with_unit(arena, variant->build_s, "s"),
        };
        for (size_t cell = 0; cell < COUNT(cells); cell++)
            grid_add(page, &grid, cells[cell], TONE_PLAIN);
        grid_add(page, &grid, build_status_names[variant->status], tone_of(variant->status));
    }
    put_grid(page, &grid);
}

static const char *remarks_on(struct arena *arena, const struct variant_row *row)
{
    struct words remarks = { 0 };
    if (row->more_hitches)
        words_add(arena, &remarks, "more hitches");
    if (row->output == OUTPUT_MAY_DIFFER)
        words_add(arena, &remarks, "output may differ");
    if (row->trained != KNOWN_NOT)
        words_add(arena, &remarks,
                  row->trained == KNOWN_TRUE ? "trained on it" : "not trained on it");
    return text_join(arena, remarks, "; ");
}

static void put_rows(const struct page *page, const struct table_benchmark *benchmark)
{
    bool has_memory = benchmark->row_count && isfinite(benchmark->rows->alone.peak_memory_mib);
    const struct column columns[] = {
        { "build", .right = false }, { "", .right = false },
        { "change", .right = true }, { "interval", .right = false },
        { "mean", .right = true },   { "p95", .right = true },
        { "p99", .right = true },    { has_memory ? "memory" : "", .right = has_memory },
        { "", .right = false },
    };
    struct arena *arena = page->arena;
    struct grid grid = { columns, .column_count = COUNT(columns) - !has_memory };
    for (size_t i = 0; i < benchmark->row_count; i++) {
        const struct variant_row *row = &benchmark->rows[i];
        const struct variant_change *change = &row->change;
        grid_add(page, &grid, text_printable(arena, change->name), TONE_PLAIN);
        grid_add(page, &grid, build_status_names[change->status], tone_of(change->status));
        grid_add(page, &grid, change_of(arena, change), tone_of(change->status));
        grid_add(page, &grid, interval_of(page, change, 1), TONE_PLAIN);
        grid_add(page, &grid, words_ms(arena, row->mean_ms), TONE_PLAIN);
        grid_add(page, &grid, words_ms(arena, row->p95_ms), TONE_PLAIN);
        grid_add(page, &grid, words_ms(arena, row->p99_ms), TONE_PLAIN);
        if (has_memory)
            grid_add(page, &grid, with_unit(arena, row->alone.peak_memory_mib, "MiB"), TONE_PLAIN);
        grid_add(page, &grid, remarks_on(arena, row), TONE_PLAIN);
    }
    put_grid(page, &grid);
}

static bool changed_anywhere(const struct table_block *block)
{
    for (size_t i = 0; i < block->change_count; i++)
        if (tone_of(block->changes[i].status) != TONE_QUIET &&
            block->changes[i].status != BUILD_INCORRECT && block->changes[i].status != BUILD_SLIGHT)
            return true;
    return false;
}

static void add_block_change(const struct page *page, struct grid *grid,
                             const struct table_block *block, const char *variant)
{
    const char *text = NULL, *interval = NULL;
    enum tone tone = TONE_PLAIN;
    for (size_t i = 0; i < block->change_count; i++) {
        const struct variant_change *change = &block->changes[i];
        if (!text_equal(change->name, variant))
            continue;
        tone = tone_of(change->status);
        bool is_timed = change->status == BUILD_SLIGHT ||
                        (tone != TONE_PLAIN && change->status != BUILD_INCORRECT);
        text = is_timed ? change_of(page->arena, change) : build_status_names[change->status];
        interval = is_timed ? interval_of(page, change, 0) : NULL;
    }
    grid_add(page, grid, text, tone);
    grid_add(page, grid, interval, TONE_QUIET);
}

/* For the variants from row `first` on, as many as fit side by side. */
static void put_block_grid(const struct page *page, const struct table_benchmark *benchmark,
                           const char *title, size_t first, const struct table_block *const *blocks,
                           size_t block_count)
{
    struct arena *arena = page->arena;
    const struct variant_row *rows = benchmark->rows;
    size_t end = MIN(first + VARIANTS_PER_GRID, benchmark->row_count);
    struct column columns[2 + 2 * VARIANTS_PER_GRID] = {
        { title, .right = false }, { text_printable(arena, rows->change.name), .right = true }
    };
    struct grid grid = { columns, .column_count = 2 };
    for (size_t i = first; i < end; i++) {
        columns[grid.column_count++] =
            (struct column){ text_printable(arena, rows[i].change.name), .right = true };
        columns[grid.column_count++] = (struct column){ .title = "" };
    }

    for (size_t row = 0; row < block_count; row++) {
        grid_add(page, &grid,
                 text_tail(arena, words_block(arena, blocks[row]->name), MAX_NAME_LENGTH),
                 TONE_PLAIN);
        grid_add(page, &grid, words_ms(arena, blocks[row]->self_ms), TONE_PLAIN);
        for (size_t i = first; i < end; i++)
            add_block_change(page, &grid, blocks[row], rows[i].change.name);
    }
    put_grid(page, &grid);
}

static void put_sections(const struct page *page, const struct table_benchmark *benchmark)
{
    size_t count = benchmark->section_count;
    const struct table_block **shown = arena_array(page->arena, const struct table_block *, count);
    for (size_t i = 0; i < count; i++)
        shown[i] = &benchmark->sections[i];
    for (size_t first = 1; count && first < benchmark->row_count; first += VARIANTS_PER_GRID)
        put_block_grid(page, benchmark, "section", first, shown, count);
}

static void put_blocks(const struct page *page, const struct table_benchmark *benchmark)
{
    const struct table_block *shown[MAX_BLOCK_ROWS];
    size_t count = 0, changed = 0;
    for (size_t i = 0; i < benchmark->block_count; i++) {
        if (i >= COSTLIEST_BLOCKS && !changed_anywhere(&benchmark->blocks[i]))
            continue;
        if (count < MAX_BLOCK_ROWS)
            shown[count++] = &benchmark->blocks[i];
        else
            changed++;
    }

    for (size_t first = 1; count && first < benchmark->row_count; first += VARIANTS_PER_GRID)
        put_block_grid(page, benchmark, "self time", first, shown, count);
    size_t rest = benchmark->block_count - count;
    if (rest)
        put_remark(page, arena_printf(page->arena, "(%zu other block%s, %zu with a clear change)",
                                      rest, text_plural(rest), changed));
}

static void put_functions(const struct page *page, const struct table_benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->row_count; i++) {
        const struct variant_row *row = &benchmark->rows[i];
        const char *title = arena_printf(page->arena, "functions in %s",
                                         text_printable(page->arena, row->change.name));
        report_functions(page, title, row->functions, row->function_count, MAX_FUNCTION_ROWS);
    }
}

/* "lockstep, 12 pairs", or each variant's own where they differ. */
static const char *method_of(struct arena *arena, const struct table_benchmark *benchmark)
{
    struct words each = { 0 };
    const char *first = "";
    bool alike = true;
    for (size_t i = 1; i < benchmark->row_count; i++) {
        const struct variant_row *row = &benchmark->rows[i];
        const char *method = arena_printf(
            arena, "%s, %zu %s%s", schedule_names[row->schedule], row->runs,
            schedule_is_paired(row->schedule) ? "pair" : "run", text_plural(row->runs));
        first = i == 1 ? method : first;
        alike &= text_equal(method, first);
        words_add(arena, &each,
                  arena_printf(arena, "%s: %s", text_printable(arena, row->change.name), method));
    }
    return arena_printf(arena, "%s%s%s", alike ? first : text_join(arena, each, "; "),
                        benchmark->gate ? " · the change is that of " : "",
                        text_printable(arena, benchmark->gate));
}

static void put_title(const struct page *page, const struct builds_table *table)
{
    const char *title = text_printable(page->arena, table->summary);
    enum tone tone = table->fastest.count == 1 && !table->checks_profile ? TONE_GOOD : TONE_PLAIN;
    if (table->incorrect.count) {
        title = arena_printf(page->arena, "✗ Incorrect output. %s", title);
        tone = TONE_BAD;
    }
    if (page->format == PAGE_MARKDOWN)
        buffer_printf(page->out, "### %s\n", page_toned(page, title, TONE_PLAIN));
    else
        buffer_printf(page->out, "%s\n", page_toned(page, title, tone));

    struct caveats notes = { 0 };
    for (size_t i = 0; i < table->variant_count; i++)
        if (table->variants[i].note)
            caveats_append(page->arena, &notes, &(struct note){ NULL, table->variants[i].note }, 1);
    report_caveats(page, &notes);
}

void report_builds(const struct page *page, const struct builds_table *table, const char *link)
{
    bool markdown = page->format == PAGE_MARKDOWN;
    put_title(page, table);
    put_variants(page, table);
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct table_benchmark *benchmark = &table->benchmarks[i];
        buffer_printf(page->out, markdown ? "\n#### %s · %s\n" : "\n%s   %s\n",
                      page_toned(page, text_printable(page->arena, benchmark->name), TONE_STRONG),
                      page_toned(page, method_of(page->arena, benchmark), TONE_PLAIN));
        put_rows(page, benchmark);
        put_sections(page, benchmark);
        put_blocks(page, benchmark);
        put_functions(page, benchmark);
    }
    put_remark(page, LEGEND);
    report_caveats(page, &table->caveats);
    if (table->advice)
        put_remark(page, text_printable(page->arena, table->advice));

    link = text_printable(page->arena, link);
    if (*link && !markdown)
        buffer_printf(page->out, "\n  dashboard: %s\n", link);
    else if (text_starts_with(link, "http") && !strpbrk(link, "<>\\ "))
        buffer_printf(page->out, "\n[dashboard](<%s>)\n", link);
}
