#include "benchmarks/accuracy/judges.h"

#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The two-sided 5% point of the normal distribution. */
#define SIGNIFICANT_Z 1.96

static _Noreturn void give_up(const struct error *err)
{
    fprintf(stderr, "bench-accuracy: %s\n", err->message);
    exit(2);
}

struct frame_figures judges_job_figures(const struct run *runs, size_t count)
{
    struct arena arena = { 0 };
    struct summary summary;
    struct error err;
    if (!summary_make(&arena, runs, count, WARMUP_AUTO, &summary, &err))
        give_up(&err);
    arena_free(&arena);
    return summary.frame;
}

static double *run_means(struct arena *arena, const struct side *side, size_t warmup)
{
    double *means = arena_array(arena, double, side->run_count);
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = &side->runs[i];
        means[i] = sample_mean(run_frames_ms(arena, run) + warmup, run->frame_count - warmup);
    }
    return means;
}

bool judges_percentage(const struct comparison_input *input, size_t warmup)
{
    struct arena arena = { 0 };
    double base = sample_mean(run_means(&arena, &input->base, warmup), input->base.run_count);
    double head = sample_mean(run_means(&arena, &input->head, warmup), input->head.run_count);
    arena_free(&arena);
    return 100 * (head / base - 1) >= input->policy.threshold_pct;
}

bool judges_mann_whitney(const struct comparison_input *input, size_t warmup)
{
    struct arena arena = { 0 };
    const double *base = run_means(&arena, &input->base, warmup);
    const double *head = run_means(&arena, &input->head, warmup);
    double slower = 0;
    for (size_t b = 0; b < input->base.run_count; b++)
        for (size_t h = 0; h < input->head.run_count; h++)
            slower += head[h] > base[b];
    arena_free(&arena);

    double meetings = (double)(input->base.run_count * input->head.run_count);
    double runs = (double)(input->base.run_count + input->head.run_count);
    double z = (slower - meetings / 2 - 0.5) / sqrt(meetings * (runs + 1) / 12);
    return z > SIGNIFICANT_Z && judges_percentage(input, warmup);
}

void judges_score(const struct comparison_input *input, const char *culprit, struct score *score)
{
    struct arena arena = { 0 };
    struct comparison comparison;
    struct error err;
    if (!comparison_make(&arena, input, &comparison, &err))
        give_up(&err);
    enum verdict verdict = comparison.decision.verdict;
    const char *first = comparison.blocks.count ? comparison.blocks.items->name.path : NULL;
    size_t warmup = comparison.warmup_frames;

    score->trials++;
    score->failed += verdict == VERDICT_REGRESSION;
    score->passed += verdict <= VERDICT_PASS;
    score->right_block += verdict == VERDICT_REGRESSION && culprit && text_equal(first, culprit);
    score->percentage_failed += judges_percentage(input, warmup);
    score->mann_whitney_failed += judges_mann_whitney(input, warmup);
    arena_free(&arena);
}
