#include "core/report/words.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/report/functions.h"
#include "core/run/gpu.h"

#include <math.h>
#include <string.h>

#define MAX_STALLS 5
#define MAX_COUNTERS 8
#define MAX_RULES 10
#define LEAST_RUN_MS 5 /* that a time of a whole run must change by, to be worth a line */
#define MAX_SECTIONS 12
#define MAX_SECTION_WIDTH 32

struct findings {
    struct arena *arena;
    struct finding *items;
    size_t count;
};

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

const char *words_change(struct arena *arena, struct interval change)
{
    const char *text = percent(arena, change.change);
    if (!isfinite(change.low) || !isfinite(change.high))
        return text;
    return arena_printf(arena, "%s  [%+.1f, %+.1f]", text, change.low, change.high);
}

static const char *from_to(struct arena *arena, double base_ms, double head_ms)
{
    return arena_printf(arena, "%s → %s", words_ms(arena, base_ms), words_ms(arena, head_ms));
}

const char *words_verdict(enum verdict verdict)
{
    return verdict == VERDICT_NO_BASELINE ? "no baseline" : verdict_names[verdict];
}

const char *words_subject(struct arena *arena, const char *benchmark, const char *variant)
{
    benchmark = text_printable(arena, benchmark);
    variant = text_printable(arena, variant);
    if (!*variant || text_equal(variant, "default"))
        return benchmark;
    return *benchmark ? arena_printf(arena, "%s · %s", benchmark, variant) : variant;
}

const char *words_method(struct arena *arena, const struct comparison *comparison)
{
    size_t runs = comparison->head.runs;
    size_t frames = comparison->shared_frames ? comparison->shared_frames : comparison->head.frames;
    size_t warmup = comparison->warmup_frames;
    struct buffer out = { 0 };
    buffer_printf(&out, "%s, ", schedule_names[comparison->schedule]);
    if (schedule_is_paired(comparison->schedule))
        buffer_printf(&out, "%zu pair%s", runs, text_plural(runs));
    else if (comparison->base.runs)
        buffer_printf(&out, "%zu and %zu run%s", comparison->base.runs, runs, text_plural(runs));
    else
        buffer_printf(&out, "%zu run%s", runs, text_plural(runs));
    size_t sections = comparison->section_count;
    buffer_printf(&out, " × %zu frames",
                  comparison->measured_frames ? comparison->measured_frames
                                              : frames - MIN(frames, warmup));
    if (sections)
        buffer_printf(&out, " in %zu section%s", sections, text_plural(sections));
    else if (warmup > 0)
        buffer_printf(&out, " (%zu warmup)", warmup);
    if (comparison->remembered_pairs)
        buffer_printf(&out, ", with the noise of %zu earlier pairs", comparison->remembered_pairs);
    return buffer_finish(&out, arena);
}

const char *words_block(struct arena *arena, struct block_name name)
{
    return text_printable(arena, block_name_text(arena, name));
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

static void add_times(struct findings *findings, const struct comparison *comparison)
{
    struct arena *arena = findings->arena;
    const struct frame_change *frame = &comparison->frame;
    const struct metric *metrics = comparison->metrics;
    if (comparison->section)
        add(findings, "in section", "%s", text_printable(arena, comparison->section));
    if (comparison->gate)
        add(findings, "gated block", "%s", text_printable(arena, comparison->gate));
    add(findings, comparison->gate ? "its time" : "frame time", "%s    %s    threshold %g%%",
        from_to(arena, frame->base_ms, frame->head_ms), words_change(arena, frame->percent),
        comparison->threshold_pct);
    if (frame->base_ms > 0)
        add(findings, "typical frame", "%s", words_change(arena, metrics[METRIC_TYPICAL].percent));
    if (metrics[METRIC_CPU].measured)
        add(findings, "process CPU", "%s", words_change(arena, metrics[METRIC_CPU].percent));

    const struct work_change *work = &comparison->work;
    bool on_main = !work->thread || text_equal(work->thread, MAIN_THREAD);
    if (metrics[METRIC_WORK].measured &&
        (work->rate_hz || metrics[METRIC_WORK].movement > MOVEMENT_HELD))
        add(findings, on_main ? "without waits" : "work", "%s    %s%s%s%s",
            from_to(arena, work->base_ms, work->head_ms),
            words_change(arena, metrics[METRIC_WORK].percent), on_main ? "" : "    on ",
            on_main ? "" : text_printable(arena, work->thread),
            work->rate_hz ? arena_printf(arena, "    under a cap of %zu Hz", work->rate_hz) : "");
    if (metrics[METRIC_THREADS].measured && comparison->decision.verdict != VERDICT_REGRESSION)
        add(findings, "with slack", "%s on %s",
            words_change(arena, metrics[METRIC_THREADS].percent),
            text_printable(arena, work->slack_thread));
}

static const char *padded(struct arena *arena, const char *text, size_t width)
{
    return arena_printf(arena, "%s%*s", text, (int)(width - MIN(width, text_length(text))), "");
}

static const char *section_name(struct arena *arena, const char *name)
{
    return text_head(arena, text_printable(arena, name ? name : "all together"), MAX_SECTION_WIDTH);
}

static void add_section(struct findings *findings, const char *label, size_t width,
                        const struct comparison *one)
{
    struct arena *arena = findings->arena;
    const char *name = padded(arena, section_name(arena, one->section), width);
    enum verdict verdict = one->decision.verdict;
    if (one->compared)
        add(findings, label, "%s  %s    %s    %s", name,
            from_to(arena, one->frame.base_ms, one->frame.head_ms),
            words_change(arena, one->frame.percent),
            one->section && verdict != VERDICT_PASS ? words_verdict(verdict) : "");
    else
        add(findings, label, "%s  %s in head", name, words_ms(arena, one->head.frame.mean_ms));
}

/* Of many, those that did not pass come before any that did. */
static void add_sections(struct findings *findings, const struct comparison *whole)
{
    const struct comparison *sections = whole->sections, *end = sections + whole->section_count;
    bool with_whole = whole->decision.section && whole->section_count > 1;
    size_t width = with_whole ? text_length(section_name(findings->arena, NULL)) : 0;
    size_t room = MAX_SECTIONS, shown = 0;
    for (const struct comparison *one = sections; one < end; one++) {
        width = MAX(width, text_length(section_name(findings->arena, one->section)));
        room -= room > 0 && one->decision.verdict > VERDICT_PASS;
    }
    for (const struct comparison *one = sections; one < end && shown < MAX_SECTIONS; one++) {
        bool passed = one->decision.verdict <= VERDICT_PASS;
        if (!passed || room > 0)
            add_section(findings, shown++ ? "" : "sections", width, one);
        room -= passed && room > 0;
    }
    if (shown < whole->section_count)
        add(findings, "", "and %zu more", whole->section_count - shown);
    if (with_whole)
        add_section(findings, "", width, whole);
}

static void add_loadings(struct findings *findings, const struct loading_changes *loadings)
{
    struct arena *arena = findings->arena;
    for (size_t i = 0; i < MIN(loadings->count, MAX_SECTIONS); i++) {
        const struct loading_change *one = &loadings->items[i];
        const char *label = i ? "" : "loading", *name = section_name(arena, one->name);
        if (one->metric.movement == MOVEMENT_ROSE || one->metric.movement == MOVEMENT_FELL)
            add(findings, label, "%s  %s    %s", name, from_to(arena, one->base_ms, one->head_ms),
                words_change(arena, one->metric.percent));
        else if (isfinite(one->base_ms))
            add(findings, label, "%s  %s    not clear", name,
                from_to(arena, one->base_ms, one->head_ms));
        else
            add(findings, label, "%s  %s in head", name, words_ms(arena, one->head_ms));
    }
    if (loadings->count > MAX_SECTIONS)
        add(findings, "", "and %zu more", loadings->count - MAX_SECTIONS);
}

/* "base → head", or head's alone when there is no base. */
static const char *both_sides(struct arena *arena, const struct comparison *comparison, double base,
                              double head)
{
    if (!isfinite(head))
        return "-";
    if (!comparison->base.runs || !isfinite(base))
        return arena_printf(arena, "%.*f", decimals_for(head), head);
    return arena_printf(arena, "%.*f → %.*f", decimals_for(base), base, decimals_for(head), head);
}

/* Two sides' percentiles differ by chance far more than their means do. So a figure is shown only
 * if it clearly changed, and by more than the frame time explains. */
static void add_time(struct findings *findings, const struct comparison *comparison,
                     const char *label, size_t figure, double least_ms)
{
    struct arena *arena = findings->arena;
    const struct metric *change = &comparison->figures[figure];
    double base = comparison->base.frame.values[figure];
    double head = base * (1 + change->percent.change / 100);
    double frame_pct = comparison->frame.percent.change;
    bool is_clear = change->movement == MOVEMENT_ROSE || change->movement == MOVEMENT_FELL;
    if (change->measured && is_clear && fabs(head - base) >= least_ms &&
        (change->percent.low > frame_pct + comparison->threshold_pct ||
         change->percent.high < frame_pct - comparison->threshold_pct))
        add(findings, label, "%s    %s", from_to(arena, base, head),
            words_change(arena, change->percent));
}

static void add_percentiles(struct findings *findings, const struct comparison *comparison)
{
    add_time(findings, comparison, "p95", FIGURE(p95_ms), 0);
    add_time(findings, comparison, "p99", FIGURE(p99_ms), 0);
    add_time(findings, comparison, "slowest 1%", FIGURE(slowest_1pct_ms), 0);
}

static void add_memory(struct findings *findings, const struct comparison *comparison,
                       const char *label, size_t figure)
{
    struct arena *arena = findings->arena;
    const struct metric *memory = &comparison->figures[figure];
    double base = comparison->base.frame.values[figure],
           head = comparison->head.frame.values[figure];
    if (memory->measured)
        add(findings, label, "%s MiB    %s", both_sides(arena, comparison, base, head),
            memory->percent.low > 0 || memory->movement == MOVEMENT_FELL
                ? words_change(arena, memory->percent)
                : "");
    else if (isfinite(head))
        add(findings, label, "%s MiB in head", both_sides(arena, comparison, NAN, head));
}

static void add_own_figures(struct findings *findings, const struct comparison *comparison)
{
    struct arena *arena = findings->arena;
    const struct frame_figures *head = &comparison->head.frame;
    if (!comparison->compared)
        add(findings, "percentiles", "p50 %s   p95 %s   p99 %s in head",
            words_ms(arena, head->median_ms), words_ms(arena, head->p95_ms),
            words_ms(arena, head->p99_ms));
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure_is_memory(figure))
            add_memory(findings, comparison, figure_terms[figure].label, figure);
        else if (figure_terms[figure].is_of_run)
            add_time(findings, comparison, figure_terms[figure].label, figure, LEAST_RUN_MS);
    }
    if (comparison->budget_ms > 0)
        add(findings, "over budget", "%s%% of frames over %g ms",
            both_sides(arena, comparison, comparison->base.over_budget_pct,
                       comparison->head.over_budget_pct),
            comparison->budget_ms);
}

static void add_stalls(struct findings *findings, const struct comparison *comparison)
{
    static const char *const states[] = { "none new", "none new", "unclear" };
    struct arena *arena = findings->arena;
    const struct stall_changes *stalls = &comparison->stalls;
    const struct metric *metric = &comparison->metrics[METRIC_STALLS];
    size_t all = MAX(stalls->frame_count, stalls->example_count);
    size_t shown = MIN(stalls->example_count, MAX_STALLS);
    if (!metric->measured)
        add(findings, "stalls", "not judged");
    else if (metric->movement == MOVEMENT_ROSE)
        add(findings, "stalls", "new at %zu frame%s", all, text_plural(all));
    else
        add(findings, "stalls", "%s", states[metric->movement]);

    for (const struct stall *stall = stalls->examples; stall < stalls->examples + shown; stall++) {
        const char *block = words_block(arena, stall->block);
        add(findings, "", "frame %zu: %s%s%s (%zu of %zu runs)", stall->frame,
            from_to(arena, stall->base_ms, stall->head_ms), *block ? " in " : "",
            text_equal(block, OUTSIDE_ANY_BLOCK) ? "no block" : block, stall->runs,
            comparison->head.runs);
    }
    if (all > shown)
        add(findings, "", "and %zu more frame%s", all - shown, text_plural(all - shown));
}

/* A result of an earlier engine has none. */
static void add_conditions(struct findings *findings, const struct decision *decision)
{
    static const char *const marks[] = {
        [KNOWN_NOT] = "?", [KNOWN_FALSE] = "✗", [KNOWN_TRUE] = "✓"
    };
    const enum known *met = decision->conditions;
    if (met[CONDITION_SAME_WORK] != KNOWN_NOT && decision->verdict != VERDICT_REGRESSION)
        add(findings, "a pass needs",
            "%s own code   %s same work   %s free to slow   %s not slower",
            marks[met[CONDITION_OWN_CODE]], marks[met[CONDITION_SAME_WORK]],
            marks[met[CONDITION_FREE]], marks[met[CONDITION_NOT_SLOWER]]);
}

static void add_warmup(struct findings *findings, const struct comparison *comparison)
{
    struct arena *arena = findings->arena;
    const struct warmup_change *warmup = &comparison->warmup;
    double steady_pct = comparison->frame.percent.change;
    bool like_other_frames =
        warmup->percent.low <= steady_pct && steady_pct <= warmup->percent.high;
    if (warmup->status == STATUS_UNCLEAR || like_other_frames)
        return;
    const char *block = words_block(arena, warmup->block);
    add(findings, "warmup", "%s    %s%s%s", from_to(arena, warmup->base_ms, warmup->head_ms),
        words_change(arena, warmup->percent), *block ? " in " : "", block);
}

static void add_counters(struct findings *findings, const struct counter_changes *counters)
{
    struct arena *arena = findings->arena;
    size_t changed = 0;
    for (size_t i = 0; i < counters->count; i++) {
        const struct counter_change *counter = &counters->items[i];
        if (!counter->changed || changed++ >= MAX_COUNTERS)
            continue;
        bool totals = isfinite(counter->head_total);
        add(findings, changed == 1 ? "counters" : "", "%s %s → %s%s  %s",
            text_printable(arena, counter->name),
            amount(arena, totals ? counter->base_total : counter->base),
            amount(arena, totals ? counter->head_total : counter->head), totals ? " a run" : "",
            percent(arena, counter->change_pct));
    }
    if (changed > MAX_COUNTERS)
        add(findings, "", "and %zu more", changed - MAX_COUNTERS);
}

static void add_rules(struct findings *findings, const struct comparison *comparison)
{
    const struct rule_results *rules = &comparison->rules;
    for (size_t i = 0; i < MIN(rules->count, MAX_RULES); i++)
        if (!text_equal(comparison->decision.reason, rules->items[i].message))
            add(findings, rules->items[i].broken ? "broken rule" : "open rule", "%s",
                text_printable(findings->arena, rules->items[i].message));
    if (rules->count > MAX_RULES)
        add(findings, "", "and %zu more", rules->count - MAX_RULES);
    if (comparison->decision.report_only)
        add(findings, "report only", "this verdict fails nothing");
}

const char *words_reason(struct arena *arena, const struct decision *decision)
{
    const char *reason = decision->reason ? decision->reason : "";
    const struct culprit *culprit = &decision->culprit;
    const char *block = block_name_text(arena, culprit->block);
    const char *quote = block && strchr(block, ' ') ? "`" : "";
    if (text_equal(culprit->block.path, OUTSIDE_ANY_BLOCK))
        reason = arena_printf(arena, "%s %s a frame was added outside any block.", reason,
                              words_ms(arena, culprit->added_ms));
    else if (block)
        reason = arena_printf(arena, "%s %s%s%s added %s a frame.", reason, quote, block, quote,
                              words_ms(arena, culprit->added_ms));
    const char *line = report_line_text(arena, decision->suspect);
    if (decision->suspect.function)
        reason = arena_printf(arena, "%s Look at %s%s%s.", reason, line, *line ? " in " : "",
                              text_quote_command(arena, decision->suspect.function));
    if (verdict_is_undecided(decision->verdict))
        reason = arena_printf(arena, "%s This is not a pass.", reason);
    if (decision->next_step)
        reason = arena_printf(arena, "%s %s", reason, decision->next_step);
    return text_printable(arena, reason);
}

struct caveats words_other_caveats(struct arena *arena, const struct comparison *comparison)
{
    const char *reason = comparison->decision.reason;
    struct caveats others = { 0 };
    for (size_t i = 0; i < comparison->caveats.count; i++) {
        const struct note *note = &comparison->caveats.items[i];
        if (!reason || !note->message || !text_starts_with(note->message, reason))
            caveats_append(arena, &others, note, 1);
    }
    return others;
}

struct finding *words_findings(struct arena *arena, const struct comparison *comparison,
                               size_t *count)
{
    struct findings findings = { .arena = arena };
    const struct comparison *deciding = comparison_deciding(comparison);
    if (deciding->compared)
        add_times(&findings, deciding);
    add_sections(&findings, comparison);
    add_loadings(&findings, &comparison->loadings);
    add_percentiles(&findings, deciding);
    add_own_figures(&findings, comparison);
    if (comparison->compared)
        add_stalls(&findings, comparison);
    add_warmup(&findings, deciding);
    add_counters(&findings, &deciding->counters);
    add_rules(&findings, comparison);
    for (size_t i = 0; i < comparison->largest_blocks.count; i++) {
        const struct block_time *block = &comparison->largest_blocks.items[i];
        add(&findings, i ? "" : "largest blocks", "%s in %s", words_ms(arena, block->self_ms),
            text_printable(arena, block_name_text(arena, block->name)));
    }

    const struct block_change *first = deciding->blocks.items;
    if (comparison->decision.culprit.block.path && deciding->blocks.count && first->source)
        add(&findings, "block begins", "%s", text_printable(arena, first->source));
    const char *limiting = deciding->blocks.limiting_thread;
    if (limiting && role_is_gpu(limiting))
        add(&findings, "limited by", "the GPU%s",
            text_equal(limiting, GPU_ROLE)
                ? ""
                : arena_printf(arena, ", on %s", text_printable(arena, limiting)));
    else if (limiting && !text_equal(limiting, MAIN_THREAD) &&
             !text_equal(limiting, UNNAMED_THREADS))
        add(&findings, "limited by", "the %s thread", text_printable(arena, limiting));
    add_conditions(&findings, &comparison->decision);
    *count = findings.count;
    return findings.items;
}

static const char *remark_on(struct arena *arena, const struct block_change *block)
{
    if (block->status == STATUS_ADDED || block->status == STATUS_REMOVED)
        return block->status == STATUS_ADDED ? "new" : "gone";
    if (block->status == STATUS_MOVED)
        return arena_printf(arena, "moved from %s", text_printable(arena, block->moved_from));

    double base = block->base_calls, head = block->head_calls;
    if (block->calls_changed)
        return base > 0 && head >= 1.5 * base
                   ? arena_printf(arena, "called %.3gx as often", head / base)
                   : arena_printf(arena, "calls %s → %s", amount(arena, base), amount(arena, head));
    if (block->wait)
        return "waiting";
    return block->outside ? "" : "calls unchanged";
}

static struct block_row row_of(struct arena *arena, const struct block_change *block)
{
    return (struct block_row){
        .name = words_block(arena, block->name),
        .base = words_ms(arena, block->base_ms),
        .head = words_ms(arena, block->head_ms),
        .change = arena_printf(arena, "%s%s", block->ms.change > 0 ? "+" : "",
                               words_ms(arena, block->ms.change)),
        .percent = percent(arena, block->change_pct),
        .remark = remark_on(arena, block),
    };
}

struct block_row *words_block_rows(struct arena *arena, const struct comparison *comparison,
                                   size_t limit, size_t *count, const char **rest)
{
    struct block_row *rows = NULL;
    size_t unclear = 0;
    size_t left_out = 0;
    *count = 0;

    const struct block_changes *blocks = &comparison_deciding(comparison)->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block_change *block = &blocks->items[i];
        if (block->status == STATUS_UNCLEAR && !block->calls_changed)
            unclear += !block->outside;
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
