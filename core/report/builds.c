#include "core/report/builds.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/builds/table.h"
#include "core/report/words.h"

#include <math.h>
#include <string.h>

/* The costliest blocks are always shown, and others while they changed and there is room. */
#define COSTLIEST_BLOCKS 6
#define MAX_BLOCK_ROWS 14
#define MAX_NAME_LENGTH 32
#define VARIANTS_PER_GRID 3
#define HASH_DIGITS 8

#define LEGEND                                                                                     \
    "Changes and their intervals are against the reference; ≈ marks one that is only noise. "    \
    "Times in ms come from runs made alone, and carry the noise of their moment."

static const char *member(const struct report *report, const json_t *object, const char *name)
{
    return text_printable(report->arena, json_get_text(object, name));
}

static bool has_status(const json_t *object, const char *status)
{
    return text_equal(json_get_text(object, "status"), status);
}

static enum tone tone_of(const json_t *object)
{
    if (has_status(object, "slower") || has_status(object, "incorrect"))
        return TONE_BAD;
    if (has_status(object, "faster"))
        return TONE_GOOD;
    return has_status(object, "noise") || has_status(object, "unknown") ? TONE_QUIET : TONE_PLAIN;
}

static const char *percent(struct arena *arena, double change)
{
    return isfinite(change) ? arena_printf(arena, "%+.*f%%", fabs(change) < 100, change) : "";
}

/* An incorrect build's speed means nothing. */
static const char *change_of(struct arena *arena, const json_t *row)
{
    if (has_status(row, "incorrect"))
        return "";
    return arena_printf(arena, "%s%s", has_status(row, "noise") ? "≈ " : "",
                        percent(arena, json_get_figure(row, "change_pct")));
}

/* Markdown would have to quote brackets. */
static const char *interval_of(const struct report *report, const json_t *row, int decimals)
{
    double low = json_get_figure(row, "low_pct");
    double high = json_get_figure(row, "high_pct");
    if (has_status(row, "incorrect") || isnan(low) || isnan(high))
        return "";
    return arena_printf(report->arena,
                        report->format == REPORT_MARKDOWN ? "%+.*f to %+.*f" : "[%+.*f, %+.*f]",
                        decimals, low, decimals, high);
}

static void add_plain(const struct report *report, struct grid *grid, const char *const *texts)
{
    for (; *texts; texts++)
        grid_add(report, grid, *texts, TONE_PLAIN);
}

static const char *yes_or_no(const json_t *build, const char *name)
{
    const json_t *value = json_object_get(build, name);
    if (!json_is_boolean(value))
        return "unknown";
    return json_is_true(value) ? "yes" : "no";
}

static const char *pgo_of(const struct report *report, const json_t *build)
{
    const char *profile = member(report, build, "profile_sha256");
    return *profile ? arena_printf(report->arena, "%.*s", HASH_DIGITS, profile)
                    : yes_or_no(build, "pgo");
}

static const char *with_unit(struct arena *arena, double amount, const char *unit)
{
    return isfinite(amount) ? arena_printf(arena, "%.1f %s", amount, unit) : "-";
}

/* Without the vendor's remarks: "GCC: (Debian 12.2.0-14) 12.2.0" is "GCC 12.2.0". */
static const char *compiler_of(const struct report *report, const json_t *build)
{
    struct buffer name = { 0 };
    for (const char *rest = member(report, build, "compiler"); *rest;) {
        size_t size = strcspn(rest, "(");
        size_t kept = size;
        while (kept && strchr(": ", rest[kept - 1]))
            kept--;
        buffer_append(&name, rest, kept);
        rest += size + strcspn(rest + size, ")");
        rest += *rest == ')';
    }
    const char *text = buffer_finish(&name, report->arena);
    return *text ? text_head(report->arena, text, MAX_NAME_LENGTH) : "unknown";
}

static void put_variants(const struct report *report, const json_t *variants)
{
    static const char *const titles[] = { "build", "compiler", "LTO",        "PGO", "code",
                                          "",      "built in", "all in all", NULL };
    struct arena *arena = report->arena;
    struct grid grid = { .alignment = "llllrrrl" };
    add_plain(report, &grid, titles);
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        const json_t *build = json_object_get(variant, "build");
        const char *const texts[] = {
            member(report, variant, "name"),
            compiler_of(report, build),
            yes_or_no(build, "lto"),
            pgo_of(report, build),
            with_unit(arena, json_get_figure(build, "code_bytes") / 1024, "KiB"),
            i ? percent(arena, json_get_figure(variant, "code_change_pct")) : "",
            with_unit(arena, json_get_figure(variant, "build_s"), "s"),
            NULL,
        };
        add_plain(report, &grid, texts);
        grid_add(report, &grid, member(report, variant, "status"), tone_of(variant));
    }
    section_grid(report, &grid);
}

static const char *remarks_on(struct arena *arena, const json_t *row)
{
    const json_t *trained = json_object_get(row, "trained");
    const char *training = json_is_true(trained) ? "trained on it" : "not trained on it";
    if (!json_is_true(json_object_get(row, "more_hitches")))
        return json_is_boolean(trained) ? training : "";
    return json_is_boolean(trained) ? arena_printf(arena, "more hitches; %s", training)
                                    : "more hitches";
}

static void put_rows(const struct report *report, const json_t *rows)
{
    static const char *const titles[] = { "build", "",    "change", "interval", "mean",
                                          "p95",   "p99", "",       NULL };
    static const char *const figures[] = { "mean_ms", "p95_ms", "p99_ms" };
    struct arena *arena = report->arena;
    struct grid grid = { .alignment = "llrlrrrl" };
    add_plain(report, &grid, titles);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *alone = json_object_get(row, "alone");
        grid_add(report, &grid, member(report, row, "name"), TONE_PLAIN);
        grid_add(report, &grid, member(report, row, "status"), tone_of(row));
        grid_add(report, &grid, change_of(arena, row), tone_of(row));
        grid_add(report, &grid, interval_of(report, row, 1), TONE_PLAIN);
        for (size_t j = 0; j < COUNT(figures); j++)
            grid_add(report, &grid, words_ms(arena, json_get_figure(alone, figures[j])),
                     TONE_PLAIN);
        grid_add(report, &grid, remarks_on(arena, row), TONE_PLAIN);
    }
    section_grid(report, &grid);
}

static bool changed_anywhere(const json_t *block)
{
    const json_t *changes = json_object_get(block, "variants");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        if (tone_of(change) != TONE_QUIET && !has_status(change, "incorrect"))
            return true;
    }
    return false;
}

static void add_block_change(const struct report *report, struct grid *grid, const json_t *change)
{
    bool is_timed = tone_of(change) != TONE_PLAIN && !has_status(change, "incorrect");
    const char *text =
        is_timed ? change_of(report->arena, change) : member(report, change, "status");
    grid_add(report, grid, text, tone_of(change));
    grid_add(report, grid, is_timed ? interval_of(report, change, 0) : "", TONE_QUIET);
}

/* For the variants in `rows` from `first` on, as many as fit side by side. */
static void put_block_grid(const struct report *report, const json_t *rows, size_t first,
                           const json_t *const *blocks, size_t block_count)
{
    struct arena *arena = report->arena;
    size_t end = MIN(first + VARIANTS_PER_GRID, json_array_size(rows));
    struct grid grid = { .alignment = "lr" };
    grid_add(report, &grid, "self time", TONE_PLAIN);
    grid_add(report, &grid, member(report, json_array_get(rows, 0), "name"), TONE_PLAIN);
    for (size_t i = first; i < end; i++) {
        grid.alignment = arena_printf(arena, "%srl", grid.alignment);
        grid_add(report, &grid, member(report, json_array_get(rows, i), "name"), TONE_PLAIN);
        grid_add(report, &grid, NULL, TONE_PLAIN);
    }

    for (const json_t *const *block = blocks; block < blocks + block_count; block++) {
        const json_t *changes = json_object_get(*block, "variants");
        grid_add(report, &grid, text_tail(arena, words_block(arena, *block), MAX_NAME_LENGTH),
                 TONE_PLAIN);
        grid_add(report, &grid, words_ms(arena, json_get_figure(*block, "self_ms")), TONE_PLAIN);
        for (size_t i = first; i < end; i++)
            add_block_change(report, &grid,
                             json_named(changes, json_get_text(json_array_get(rows, i), "name")));
    }
    section_grid(report, &grid);
}

static void put_blocks(const struct report *report, const json_t *benchmark)
{
    const json_t *rows = json_object_get(benchmark, "variants");
    const json_t *blocks = json_object_get(benchmark, "blocks");
    const json_t *shown[MAX_BLOCK_ROWS];
    size_t count = 0, changed = 0;
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        const json_t *block = json_array_get(blocks, i);
        if (i >= COSTLIEST_BLOCKS && !changed_anywhere(block))
            continue;
        if (count < MAX_BLOCK_ROWS)
            shown[count++] = block;
        else
            changed++;
    }

    for (size_t first = 1; count && first < json_array_size(rows); first += VARIANTS_PER_GRID)
        put_block_grid(report, rows, first, shown, count);
    size_t rest = json_array_size(blocks) - count;
    if (rest)
        section_remark(report,
                       arena_printf(report->arena, "(%zu other block%s, %zu with a clear change)",
                                    rest, text_plural(rest), changed));
}

/* "lockstep, 12 pairs", or each variant's own where they differ. */
static const char *method_of(const struct report *report, const json_t *benchmark)
{
    const json_t *rows = json_object_get(benchmark, "variants");
    const char *first = "";
    const char *each = "";
    bool alike = true;
    for (size_t i = 1; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *schedule = member(report, row, "schedule");
        double runs = json_get_figure(row, "runs");
        bool paired = text_equal(schedule, "lockstep") || text_equal(schedule, "interleaved");
        const char *method = arena_printf(report->arena, "%s, %.0f %s%s", schedule, runs,
                                          paired ? "pair" : "run", runs == 1 ? "" : "s");
        first = i == 1 ? method : first;
        alike &= text_equal(method, first);
        each = arena_printf(report->arena, "%s%s%s: %s", each, i == 1 ? "" : "; ",
                            member(report, row, "name"), method);
    }

    const char *gate = member(report, benchmark, "gate");
    return arena_printf(report->arena, "%s%s%s", alike ? first : each,
                        *gate ? " · the change is that of " : "", gate);
}

static void put_warnings(const struct report *report, const json_t *array, const char *name)
{
    const char **texts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = member(report, json_array_get(array, i), name);
        if (*text)
            *arena_push(report->arena, texts, count) = text;
    }
    section_warnings(report, texts, count);
}

static void put_title(const struct report *report, const json_t *table)
{
    const char *summary = member(report, table, "summary");
    if (builds_has_incorrect(table))
        section_title(report, arena_printf(report->arena, "✗ Incorrect output. %s", summary),
                      TONE_BAD);
    else
        section_title(report, summary,
                      json_array_size(json_object_get(table, "fastest")) == 1 ? TONE_GOOD
                                                                              : TONE_PLAIN);
}

void report_builds(struct buffer *out, const json_t *table, enum report_format format)
{
    struct arena arena = { 0 };
    const struct report report = { &arena, out, format };
    put_title(&report, table);
    put_warnings(&report, json_object_get(table, "variants"), "note");
    put_variants(&report, json_object_get(table, "variants"));

    const json_t *benchmarks = json_object_get(table, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        section_heading(&report, member(&report, benchmark, "name"), method_of(&report, benchmark));
        put_rows(&report, json_object_get(benchmark, "variants"));
        put_blocks(&report, benchmark);
    }

    section_remark(&report, LEGEND);
    put_warnings(&report, json_object_get(table, "caveats"), "message");
    if (json_get_text(table, "link"))
        section_link(&report, "dashboard", member(&report, table, "link"));
    arena_free(&arena);
}
