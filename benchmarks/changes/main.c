/* How well steps and drift are found. docs/figures.md explains the tables. */
#include "benchmarks/changes/planted.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/stats/changes.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define TARGET_FOUND_PCT 90
#define TARGET_FALSE_PER_1000 1
#define LABEL_MARGIN 5 /* points; the Turing benchmark's */
#define SIMULATED_STRETCHES 50
#define SIMULATED_POINTS 200
#define CROWD 200 /* series of one track that share the risk */

static void print_heading(const char *title)
{
    printf("\n%-34s %7s %7s %8s %6s %10s %9s\n", title, "points", "steps", "found", "false",
           "per 1,000", "shuffled");
}

static void print_tally(const char *name, struct tally tally, bool has_target)
{
    if (tally.points == 0) {
        printf("  %-32s no quiet stretch\n", name);
        return;
    }
    double found_pct = 100 * (double)tally.found / (double)tally.steps;
    double false_rate = 1000 * (double)tally.false_findings / (double)tally.points;
    bool met = found_pct >= TARGET_FOUND_PCT && false_rate < TARGET_FALSE_PER_1000;
    printf("  %-32s %7zu %7zu %7.1f%% %6zu %10.2f %9zu%s\n", name, tally.points, tally.steps,
           found_pct, tally.false_findings, false_rate, tally.shuffled_findings,
           !has_target ? ""
           : met       ? "  target met"
                       : "  TARGET MISSED");
}

static double independent(struct random *random, double previous)
{
    (void)previous;
    return random_normal(random);
}

static double correlated(struct random *random, double previous)
{
    return 0.5 * previous + sqrt(0.75) * random_normal(random);
}

static double with_outliers(struct random *random, double previous)
{
    return independent(random, previous) + (random_unit(random) < 0.05 ? 20 : 0);
}

static void report_simulated(const char *name, double (*next)(struct random *, double))
{
    struct random random = { 1 };
    struct tally tally = { 0 };
    double values[SIMULATED_POINTS], value = 0;
    for (int stretch = 0; stretch < SIMULATED_STRETCHES; stretch++) {
        for (size_t i = 0; i < COUNT(values); i++)
            values[i] = value = next(&random, value);
        tally_stretch(&tally, values, COUNT(values), PLANTED_DEVIATIONS, CHANGE_RISK);
    }
    print_tally(name, tally, false);
}

static double seconds_per_point(size_t count)
{
    struct arena arena = { 0 };
    struct random random = { 1 };
    double *values = arena_array(&arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_normal(&random) + (i / 500 % 2 ? PLANTED_DEVIATIONS : 0);
    clock_t start = clock();
    changes_find(&arena, values, count, CHANGE_RISK);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    arena_free(&arena);
    return seconds / (double)count;
}

/* The detector was developed on these, and the others were kept back. */
static bool was_seen(const char *name)
{
    return text_equal(name, "a11y") || text_equal(name, "runs2") || text_equal(name, "runs4") ||
           text_equal(name, "tp5rss");
}

static void report_planted(const char *heading, const struct set *set, bool seen)
{
    print_heading(heading);
    struct tally all = { 0 }, crowded = { 0 }, by_median = { 0 };
    for (size_t i = 0; i < set->count; i++) {
        const struct labelled *series = &set->series[i];
        if (was_seen(series->name) != seen)
            continue;
        struct tally own = { 0 };
        tally_quiet_stretches(&own, series, successive_deviation, CHANGE_RISK);
        tally_quiet_stretches(&all, series, successive_deviation, CHANGE_RISK);
        tally_quiet_stretches(&crowded, series, successive_deviation, CHANGE_RISK / CROWD);
        tally_quiet_stretches(&by_median, series, sample_spread, CHANGE_RISK);
        print_tally(series->name, own, false);
    }
    print_tally("together", all, true);
    print_tally("each as one of 200 series", crowded, false);
    print_tally("noise as the median deviation", by_median, true);
}

/* How many labels have a change of their own nearby. Those changes are marked as used. */
static size_t match_labels(struct labels labels, struct change_points changes, bool *used)
{
    size_t matched = 0, next = 0;
    for (size_t i = 0; i < labels.count; i++) {
        while (next < changes.count && changes.items[next].to + LABEL_MARGIN < labels.places[i])
            next++;
        if (next < changes.count && changes.items[next].to <= labels.places[i] + LABEL_MARGIN) {
            used[next++] = true;
            matched++;
        }
    }
    return matched;
}

/* As in the Turing benchmark: precision is against all opinions together, recall is the mean over
 * them, and the start of the series counts as a change that everyone has found. */
static double f1_score(struct arena *arena, const struct labelled *series,
                       struct change_points changes)
{
    bool *used = arena_array(arena, bool, changes.count);
    double recall = 0, right = 1;
    for (size_t i = 0; i < series->opinion_count; i++) {
        struct labels labels = series->opinions[i];
        recall += (double)(match_labels(labels, changes, used) + 1) / (double)(labels.count + 1);
    }
    recall /= (double)series->opinion_count;
    for (size_t i = 0; i < changes.count; i++)
        right += used[i];
    double precision = right / (double)(changes.count + 1);
    return 2 * precision * recall / (precision + recall);
}

static struct change_points steps_among(struct arena *arena, struct change_points changes)
{
    struct change_points steps = { 0 };
    for (size_t i = 0; i < changes.count; i++)
        if (changes.items[i].kind == CHANGE_STEP)
            *arena_push(arena, steps.items, steps.count) = changes.items[i];
    return steps;
}

static void report_labelled(struct arena *arena, const char *name, struct set set)
{
    double all = 0, steps = 0, nothing = 0, count = (double)set.count;
    for (size_t i = 0; i < set.count; i++) {
        const struct labelled *series = &set.series[i];
        struct change_points found =
            changes_find(arena, series->values, series->count, CHANGE_RISK);
        all += f1_score(arena, series, found);
        steps += f1_score(arena, series, steps_among(arena, found));
        nothing += f1_score(arena, series, (struct change_points){ 0 });
    }
    printf("  %-32s %7zu %7.2f %12.2f %15.2f\n", name, set.count, all / count, steps / count,
           nothing / count);
}

static bool report_real(struct arena *arena, const char *folder, struct error *err)
{
    struct set performance = { 0 }, tcpd = { 0 }, bevy = { 0 };
    if (!set_read_perfherder(arena, folder, &performance, err) ||
        !set_read_otava(arena, folder, &performance, err) ||
        !set_read_bevy(arena, folder, &bevy, err) || !set_read_tcpd(arena, folder, &tcpd, err))
        return false;
    report_planted("Quiet stretches, developed on", &performance, true);
    report_planted("Quiet stretches, kept back", &performance, false);
    report_planted("Quiet stretches of Bevy", &bevy, false);

    size_t firefox = performance.count - 1;
    printf("\n%-34s %7s %7s %12s %15s\n", "Mean F1 on labelled sets", "series", "all", "steps only",
           "detect nothing");
    report_labelled(arena, "Mozilla Perfherder", (struct set){ performance.series, firefox });
    report_labelled(arena, "Apache Otava", (struct set){ performance.series + firefox, 1 });
    report_labelled(arena, "Turing Change Point Dataset", tcpd);
    return true;
}

int main(int argc, char **argv)
{
    printf("Steps of %d noise deviations, to be found within %d commits\n", PLANTED_DEVIATIONS,
           PLANTED_TOLERANCE);
    print_heading("Simulated noise");
    report_simulated("normal", independent);
    report_simulated("neighbours correlated by 0.5", correlated);
    report_simulated("5% outliers", with_outliers);

    double small = seconds_per_point(10000), large = seconds_per_point(1000000);
    printf("\nA point takes %.1f us among 10,000, and %.2f times that among 1,000,000\n",
           small * 1e6, large / small);
    if (argc < 2) {
        puts("\nSkipped the real series: FRAMEGATE_DATA does not name a folder that holds series/");
        return EXIT_SUCCESS;
    }

    struct arena arena = { 0 };
    struct error err;
    bool ok = report_real(&arena, argv[1], &err);
    if (!ok)
        fprintf(stderr, "bench-changes: %s\n", err.message);
    arena_free(&arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
