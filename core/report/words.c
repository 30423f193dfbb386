#include "core/report/words.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>

#define MAX_HITCHES 5
#define MAX_COUNTERS 8
#define MAX_RULES 10

struct findings {
    struct arena *arena;
    struct finding *items;
    size_t count;
};

static const char *printable(struct arena *arena, const json_t *object, const char *name)
{
    return text_printable(arena, json_get_text(object, name));
}

static bool member_is(const json_t *object, const char *name, const char *text)
{
    return text_equal(json_get_text(object, name), text);
}

static int decimals_for(double number)
{
    double size = fabs(number);
    return (size < 100) + (size < 10) + (size < 0.1 && size > 0);
}

const char *words_ms(struct arena *arena, double ms)
{
    return isfinite(ms) ? arena_printf(arena, "%.*f ms", decimals_for(ms), ms) : "-";
}

static const char *amount(struct arena *arena, double number)
{
    if (!isfinite(number))
        return "-";
    return fabs(number) < 1e4 ? arena_printf(arena, "%.4g", number)
                              : arena_printf(arena, "%.0f", number);
}

static const char *percent(struct arena *arena, double change)
{
    return isfinite(change) ? arena_printf(arena, "%+.*f%%", fabs(change) < 10, change) : "";
}

const char *words_change(struct arena *arena, const json_t *object)
{
    const char *change = percent(arena, json_get_figure(object, "change_pct"));
    double low = json_get_figure(object, "low_pct");
    double high = json_get_figure(object, "high_pct");
    if (isnan(low) || isnan(high))
        return change;
    return arena_printf(arena, "%s  [%+.1f, %+.1f]", change, low, high);
}

static const char *journey(struct arena *arena, const json_t *object)
{
    return arena_printf(arena, "%s → %s", words_ms(arena, json_get_figure(object, "base_ms")),
                        words_ms(arena, json_get_figure(object, "head_ms")));
}

const char *words_verdict(struct arena *arena, const json_t *result)
{
    return member_is(result, "verdict", "no_baseline") ? "no baseline"
                                                       : printable(arena, result, "verdict");
}

const char *words_subject(struct arena *arena, const json_t *result)
{
    const char *benchmark = printable(arena, result, "benchmark");
    const char *variant = printable(arena, result, "variant");
    if (!*variant || text_equal(variant, "default"))
        return benchmark;
    return *benchmark ? arena_printf(arena, "%s · %s", benchmark, variant) : variant;
}

const char *words_method(struct arena *arena, const json_t *result)
{
    const json_t *base = json_object_get(result, "base");
    const json_t *head = json_object_get(result, "head");
    double runs = json_get_figure(head, "runs");
    double warmup = json_get_figure(result, "warmup_frames");
    const char *plural = runs == 1 ? "" : "s";

    struct buffer out = { 0 };
    buffer_printf(&out, "%s, ", printable(arena, result, "schedule"));
    if (member_is(result, "schedule", "lockstep") || member_is(result, "schedule", "interleaved"))
        buffer_printf(&out, "%.0f pair%s", runs, plural);
    else if (json_is_object(base))
        buffer_printf(&out, "%.0f and %.0f run%s", json_get_figure(base, "runs"), runs, plural);
    else
        buffer_printf(&out, "%.0f run%s", runs, plural);
    buffer_printf(&out, " × %.0f frames", json_get_figure(head, "frames") - warmup);
    if (warmup > 0)
        buffer_printf(&out, " (%.0f warmup)", warmup);
    return buffer_finish(&out, arena);
}

const char *words_block(struct arena *arena, const json_t *object)
{
    const char *thread = printable(arena, object, "thread");
    const char *path = printable(arena, object, "path");
    return !*thread || text_equal(thread, "main") ? path
                                                  : arena_printf(arena, "%s:%s", thread, path);
}

PRINTF_LIKE(3, 4)
static void add(struct findings *findings, const char *label, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(findings->arena, format, args);
    va_end(args);
    *arena_push(findings->arena, findings->items, findings->count) =
        (struct finding){ label, text };
}

static const json_t *find_metric(const json_t *result, const char *name)
{
    const json_t *metrics = json_object_get(result, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++)
        if (member_is(json_array_get(metrics, i), "name", name))
            return json_array_get(metrics, i);
    return NULL;
}

static void add_times(struct findings *findings, const json_t *result)
{
    struct arena *arena = findings->arena;
    const json_t *frame = json_object_get(result, "frame");
    const char *gate = json_get_text(result, "gate");
    if (gate)
        add(findings, "gated block", "%s", text_printable(arena, gate));
    add(findings, gate ? "its time" : "frame time", "%s    %s    threshold %g%%",
        journey(arena, frame), words_change(arena, frame),
        json_get_figure(result, "threshold_pct"));
    if (json_get_figure(frame, "base_ms") > 0)
        add(findings, "typical frame", "%s", words_change(arena, find_metric(result, "typical")));

    const json_t *cpu = find_metric(result, "cpu");
    if (cpu)
        add(findings, "process CPU", "%s", words_change(arena, cpu));
}

/* "base → head", or head's alone when there is no base. */
static const char *both_sides(struct arena *arena, const json_t *base, const json_t *head,
                              const char *name)
{
    double from = json_get_figure(base, name);
    double to = json_get_figure(head, name);
    if (!isfinite(to))
        return "-";
    if (!isfinite(from))
        return arena_printf(arena, "%.*f", decimals_for(to), to);
    return arena_printf(arena, "%.*f → %.*f", decimals_for(from), from, decimals_for(to), to);
}

static void add_tails(struct findings *findings, const json_t *result)
{
    struct arena *arena = findings->arena;
    const json_t *base_side = json_object_get(result, "base");
    const json_t *head_side = json_object_get(result, "head");
    const json_t *base = json_object_get(base_side, "frame");
    const json_t *head = json_object_get(head_side, "frame");
    add(findings, "percentiles", "p50 %s   p95 %s   p99 %s ms",
        both_sides(arena, base, head, "median_ms"), both_sides(arena, base, head, "p95_ms"),
        both_sides(arena, base, head, "p99_ms"));
    add(findings, "1% low", "%s fps", both_sides(arena, base, head, "low_1pct_fps"));

    double budget_ms = json_get_figure(result, "budget_ms");
    if (budget_ms > 0)
        add(findings, "over budget", "%s%% of frames over %g ms",
            both_sides(arena, base_side, head_side, "over_budget_pct"), budget_ms);
}

static void add_hitches(struct findings *findings, const json_t *result)
{
    struct arena *arena = findings->arena;
    const json_t *metric = find_metric(result, "hitches");
    if (member_is(metric, "verdict", "pass"))
        add(findings, "hitches", "no increase");
    else
        add(findings, "hitches", "%s: %s of frames",
            member_is(metric, "verdict", "regression") ? "more" : "unclear",
            words_change(arena, metric));

    const json_t *hitches = json_object_get(result, "hitches");
    double runs = json_get_figure(json_object_get(result, "head"), "runs");
    for (size_t i = 0; i < MIN(json_array_size(hitches), MAX_HITCHES); i++) {
        const json_t *hitch = json_array_get(hitches, i);
        const char *block = words_block(arena, hitch);
        add(findings, "", "frame %.0f: %s%s%s (%.0f of %.0f runs)", json_get_figure(hitch, "frame"),
            journey(arena, hitch), *block ? " in " : "", block, json_get_figure(hitch, "runs"),
            runs);
    }
}

static void add_warmup(struct findings *findings, const json_t *result)
{
    struct arena *arena = findings->arena;
    const json_t *warmup = json_object_get(result, "warmup");
    double steady_pct = json_get_figure(json_object_get(result, "frame"), "change_pct");
    bool like_other_frames = json_get_figure(warmup, "low_pct") <= steady_pct &&
                             steady_pct <= json_get_figure(warmup, "high_pct");
    if (!json_is_object(warmup) || member_is(warmup, "status", "unclear") || like_other_frames)
        return;
    const char *block = words_block(arena, warmup);
    add(findings, "warmup", "%s    %s%s%s (not gated)", journey(arena, warmup),
        words_change(arena, warmup), *block ? " in " : "", block);
}

static void add_counters(struct findings *findings, const json_t *result)
{
    struct arena *arena = findings->arena;
    const json_t *counters = json_object_get(result, "counters");
    size_t changed = 0;
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const json_t *counter = json_array_get(counters, i);
        if (!json_is_true(json_object_get(counter, "changed")) || changed++ >= MAX_COUNTERS)
            continue;
        add(findings, changed == 1 ? "counters" : "", "%s %s → %s  %s",
            printable(arena, counter, "name"), amount(arena, json_get_figure(counter, "base")),
            amount(arena, json_get_figure(counter, "head")),
            percent(arena, json_get_figure(counter, "change_pct")));
    }
    if (changed > MAX_COUNTERS)
        add(findings, "", "and %zu more", changed - MAX_COUNTERS);
}

static void add_rules(struct findings *findings, const json_t *result)
{
    const json_t *rules = json_object_get(result, "rules");
    for (size_t i = 0; i < MIN(json_array_size(rules), MAX_RULES); i++) {
        const json_t *rule = json_array_get(rules, i);
        const char *label = member_is(rule, "verdict", "regression") ? "broken rule" : "open rule";
        bool is_the_reason = member_is(result, "reason", json_get_text(rule, "message"));
        if (!is_the_reason)
            add(findings, label, "%s", printable(findings->arena, rule, "message"));
    }
    if (json_array_size(rules) > MAX_RULES)
        add(findings, "", "and %zu more", json_array_size(rules) - MAX_RULES);
    if (json_is_true(json_object_get(result, "report_only")))
        add(findings, "report only", "this verdict fails nothing");
}

struct finding *words_findings(struct arena *arena, const json_t *result, size_t *count)
{
    struct findings findings = { .arena = arena };
    bool compared = json_is_object(json_object_get(result, "frame"));
    if (compared)
        add_times(&findings, result);
    add_tails(&findings, result);
    if (compared)
        add_hitches(&findings, result);
    add_warmup(&findings, result);
    add_counters(&findings, result);
    add_rules(&findings, result);

    const char *limiting = printable(arena, result, "limiting_thread");
    if (*limiting && !text_equal(limiting, "main"))
        add(&findings, "limited by", "the %s thread", limiting);
    *count = findings.count;
    return findings.items;
}

static const char *remark_on(struct arena *arena, const json_t *block)
{
    if (member_is(block, "status", "added") || member_is(block, "status", "removed"))
        return member_is(block, "status", "added") ? "new" : "gone";
    if (member_is(block, "status", "moved"))
        return arena_printf(arena, "moved from %s", printable(arena, block, "moved_from"));

    double base = json_get_figure(block, "base_calls");
    double head = json_get_figure(block, "head_calls");
    if (json_is_true(json_object_get(block, "calls_changed")))
        return base > 0 && head >= 1.5 * base
                   ? arena_printf(arena, "called %.3gx as often", head / base)
                   : arena_printf(arena, "calls %s → %s", amount(arena, base), amount(arena, head));
    if (json_is_true(json_object_get(block, "wait")))
        return "waiting";
    return member_is(block, "status", "unclear") ? "likeliest, not certain" : "calls unchanged";
}

static struct block_row row_of(struct arena *arena, const json_t *block)
{
    double change_ms = json_get_figure(block, "change_ms");
    return (struct block_row){
        .name = words_block(arena, block),
        .base = words_ms(arena, json_get_figure(block, "base_ms")),
        .head = words_ms(arena, json_get_figure(block, "head_ms")),
        .change = arena_printf(arena, "%s%s", change_ms > 0 ? "+" : "", words_ms(arena, change_ms)),
        .percent = percent(arena, json_get_figure(block, "change_pct")),
        .remark = remark_on(arena, block),
    };
}

struct block_row *words_block_rows(struct arena *arena, const json_t *result, size_t limit,
                                   size_t *count, const char **rest)
{
    const json_t *blocks = json_object_get(result, "blocks");
    struct block_row *rows = NULL;
    size_t unclear = 0;
    size_t left_out = 0;
    *count = 0;

    for (size_t i = 0; i < json_array_size(blocks); i++) {
        const json_t *block = json_array_get(blocks, i);
        bool prime_suspect = i == 0 && member_is(result, "verdict", "regression") &&
                             json_get_figure(block, "change_ms") > 0;
        if (member_is(block, "status", "unclear") && !prime_suspect &&
            !json_is_true(json_object_get(block, "calls_changed")))
            unclear++;
        else if (*count == limit)
            left_out++;
        else
            *arena_push(arena, rows, *count) = row_of(arena, block);
    }

    *rest = NULL;
    if (left_out)
        *rest = arena_printf(arena, "%zu more changed; %zu: no clear change", left_out, unclear);
    else if (unclear)
        *rest = arena_printf(arena, "%zu %sblock%s: no clear change", unclear,
                             *count ? "other " : "", text_plural(unclear));
    return rows;
}
