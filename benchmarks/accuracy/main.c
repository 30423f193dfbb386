/* How often the verdict is right. Reads noise recordings from standard input,
 * and prints a table; docs/figures.md explains it. */
#include "benchmarks/accuracy/recorded.h"
#include "benchmarks/accuracy/simulated.h"

#include <math.h>

#define PAIRS 10
#define WRONG_PASS_PCT 5

/* In percent of trials; zero is no target. */
struct target {
    double most_failed, least_passed;
    double least_caught;
    double right_block; /* in percent of catches */
};

struct trial_case {
    const char *title;
    struct plant plant;
    struct target targets[SCHEDULE_COUNT];
};

#define LOCKSTEP .targets[SCHEDULE_LOCKSTEP]
#define INTERLEAVED .targets[SCHEDULE_INTERLEAVED]
#define STORED .targets[SCHEDULE_STORED]

static const struct trial_case cases[] = {
    { "unchanged",
      { .factor = 1 },
      LOCKSTEP = { .most_failed = 1, .least_passed = 65 },
      INTERLEAVED.most_failed = 2,
      STORED.most_failed = 2 },
    { "+3% in one block",
      { .factor = 1.03 },
      LOCKSTEP = { .least_caught = 85, .right_block = 95 } },
    { "+5% in one block",
      { .factor = 1.05 },
      LOCKSTEP = { .least_caught = 95, .right_block = 95 } },
    { "+40% on 15%: a stretch", { 1.4, ONE_STRETCH, .share = 0.15 }, LOCKSTEP.least_caught = 90 },
    { "+40% on 15%: scattered", { 1.4, SAME_FRAMES, .share = 0.15 }, LOCKSTEP.least_caught = 90 },
    { "+40% on 15%: random", { 1.4, RANDOM_FRAMES, .share = 0.15 }, LOCKSTEP.least_caught = 90 },
    { "three 3x hitches: same", { 3, SAME_FRAMES, .frames = 3 }, LOCKSTEP.least_caught = 95 },
    { "three 3x hitches: random", { 3, RANDOM_FRAMES, .frames = 3 }, LOCKSTEP.least_caught = 70 },
    { "+50%", { .factor = 1.5 }, INTERLEAVED.least_caught = 90 },
    { "+300%", { .factor = 4 }, STORED.least_caught = 90 },
};

static size_t missed_targets;

static double percent(size_t count, size_t of)
{
    return 100.0 * (double)count / (double)of;
}

/* The count, its share, and the share's 95% Wilson interval. */
static void print_share(size_t count, size_t trials)
{
    const double z = 1.96;
    double n = (double)trials;
    double share = (double)count / n;
    double centre = (share + z * z / (2 * n)) / (1 + z * z / n);
    double reach = z * sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n);
    printf(" %5zu %5.1f%% [%4.1f,%5.1f]", count, 100 * share, 100 * fabs(centre - reach),
           100 * (centre + reach));
}

static void print_target(const char *what, double limit_pct, bool met)
{
    printf(" %s %g%%%s;", what, limit_pct, met ? "" : " MISSED");
    missed_targets += !met;
}

static void print_row(const char *title, const char *part, struct score score, bool planted,
                      struct target target)
{
    if (score.trials == 0)
        return;
    double failed_pct = percent(score.failed, score.trials);
    double passed_pct = percent(score.passed, score.trials);

    printf("%-27s %-4s %6zu", title, part, score.trials);
    print_share(score.failed, score.trials);
    print_share(score.passed, score.trials);
    if (score.right_block)
        printf(" %5zu", score.right_block);
    else
        printf(" %5s", "-");
    printf(" %6.1f%% %6.1f%% ", percent(score.percentage_failed, score.trials),
           percent(score.mann_whitney_failed, score.trials));

    if (target.most_failed)
        print_target("fail ≤", target.most_failed, failed_pct <= target.most_failed);
    if (target.least_passed)
        print_target("pass ≥", target.least_passed, passed_pct >= target.least_passed);
    if (target.least_caught)
        print_target("fail ≥", target.least_caught, failed_pct >= target.least_caught);
    if (target.right_block)
        print_target("block ≥", target.right_block,
                     percent(score.right_block, score.failed) >= target.right_block);
    if (planted)
        print_target("pass ≤", WRONG_PASS_PCT, passed_pct <= WRONG_PASS_PCT);
    putchar('\n');
    fflush(stdout);
}

static void print_heading(const char *title)
{
    printf("\n%-32s %6s %25s %25s %5s %7s %7s  %s\n", title, "trials", "fail [95% interval]",
           "pass [95% interval]", "block", "% rule", "M-W", "targets");
}

static void print_recorded(const struct recording *recording, const char *title,
                           enum schedule schedule, size_t runs)
{
    print_heading(title);
    for (const struct trial_case *one = cases; one < cases + COUNT(cases); one++) {
        struct score scores[2] = { 0 };
        recording_try(recording, schedule, runs, one->plant, scores);
        bool planted = one->plant.factor > 1;
        print_row(one->title, "even", scores[0], planted, one->targets[schedule]);
        print_row("", "odd", scores[1], planted, one->targets[schedule]);
    }
}

static void print_simulated(void)
{
    const struct target clean = { .most_failed = 2 };
    const struct target caught = { .least_caught = 90 };
    const struct target none = { 0 };
    const size_t full = MAX_HISTORY;

    print_heading("STORED, SIMULATED QUIET MACHINE");
    print_row("unchanged, 60 jobs", "", simulate_quiet_machine(1, 1000, full, PAIRS, 0), false,
              clean);
    print_row("+5%, 60 jobs", "", simulate_quiet_machine(2, 1000, full, PAIRS, 5), true, caught);
    print_row("+5%, 60 jobs of one run", "", simulate_quiet_machine(3, 1000, full, 1, 5), true,
              none);
    print_row("+5%, 30 jobs", "", simulate_quiet_machine(4, 1000, 30, PAIRS, 5), true, none);
    print_row("+5%, 12 jobs", "", simulate_quiet_machine(5, 1000, 12, PAIRS, 5), true, none);

    print_heading("SIMULATED JOBS, EARLY STOPPING");
    print_row("five unchanged benchmarks", "", simulate_clean_jobs(6, 10000), false,
              (struct target){ .most_failed = 1 });
}

int main(void)
{
    struct arena arena = { 0 };
    struct recording recording;
    struct error err;
    if (!recording_read(&arena, stdin, &recording, &err)) {
        fprintf(stderr, "bench-accuracy: %s\n", err.message);
        return 2;
    }

    puts("Default settings. \"block\" counts the failures that put the planted block first. The "
         "last\n"
         "two figures are how often two common rules fail the same runs: mean frame time up 2%,\n"
         "and that together with a Mann-Whitney test on the runs' means (p < 0.05).");
    print_recorded(&recording, "LOCKSTEP, TEN PAIRS", SCHEDULE_LOCKSTEP, PAIRS);
    print_recorded(&recording, "INTERLEAVED, TEN PAIRS", SCHEDULE_INTERLEAVED, PAIRS);
    print_recorded(&recording, "STORED, TEN RUNS A JOB", SCHEDULE_STORED, PAIRS);
    print_simulated();
    printf("\nTargets missed: %zu\n", missed_targets);
    arena_free(&arena);
    return 0;
}
