/* How often the verdict is right about generated programs; docs/figures.md explains the table.
 * Usage: bench-verdict FIRST_SEED COUNT [FOLDER...] < NOISE
 * NOISE is a recording as bench-accuracy reads it. Each FOLDER has the base/ and head/ that
 * `framegate ab --out` saved of an unchanged program. A COUNT of 1 prints the whole report. */
#include "benchmarks/accuracy/recorded.h"
#include "benchmarks/verdict/trial.h"
#include "core/base/text.h"
#include "core/report/terminal.h"
#include "runner/import/load.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define MOST_WORKERS 64

struct outcome {
    struct trial trial;
    enum verdict verdict;
    bool can_show, withheld;
    size_t pairs;
};

struct bench {
    struct noise_sets noise;
    uint64_t first;
    size_t count;
    struct outcome *outcomes;
    atomic_size_t next;
};

struct tally {
    size_t trials, failed, passed, withheld, pairs;
};

static bool is_mistake(const struct outcome *outcome)
{
    if (outcome->trial.truth == TRUTH_SLOWER)
        return outcome->verdict <= VERDICT_PASS;
    return outcome->trial.truth == TRUTH_NOT_SLOWER && outcome->verdict == VERDICT_REGRESSION;
}

static void print_trial(uint64_t seed, const struct outcome *outcome, const char *reason)
{
    const struct trial *trial = &outcome->trial;
    const struct program *base = &trial->base;
    printf("seed %llu: %s, truly %+.1f%%; %s%s, %s machine: %s after %zu pairs. %s\n",
           (unsigned long long)seed, change_names[trial->change], trial->true_pct,
           helper_names[base->helper], base->cap_ms > 0 ? " under a cap" : "",
           host_kind_names[trial->host.kind], verdict_names[outcome->verdict], outcome->pairs,
           reason);
}

static void run_trial(const struct bench *bench, size_t index)
{
    struct arena arena = { 0 };
    struct comparison_input input;
    struct trial trial = trial_draw(bench->first + index, &bench->noise);
    struct comparison comparison = trial_judge(&arena, trial, &input);
    enum verdict verdict = comparison.decision.verdict;
    struct outcome *outcome = &bench->outcomes[index];
    *outcome = (struct outcome){
        .trial = trial,
        .verdict = verdict,
        .can_show = trial.truth == TRUTH_SLOWER &&
                    (verdict == VERDICT_REGRESSION || trial_can_show(&trial, &input)),
        .withheld = comparison.decision.withheld,
        .pairs = input.head.run_count,
    };
    if (is_mistake(outcome) || bench->count == 1)
        print_trial(bench->first + index, outcome, comparison.decision.reason);
    if (bench->count == 1) {
        struct buffer report = { 0 };
        report_terminal(&(struct page){ &arena, &report, PAGE_PLAIN }, &comparison, NULL, NULL);
        puts(buffer_finish(&report, &arena));
    }
    arena_free(&arena);
}

static void *run_trials(void *shared)
{
    struct bench *bench = shared;
    for (size_t index; (index = bench->next++) < bench->count;)
        run_trial(bench, index);
    return NULL;
}

static void tally_add(struct tally *tally, const struct outcome *outcome)
{
    tally->trials++;
    tally->failed += outcome->verdict == VERDICT_REGRESSION;
    tally->passed += outcome->verdict <= VERDICT_PASS;
    tally->withheld += outcome->withheld;
    tally->pairs += outcome->pairs;
}

static void print_tally(const char *title, struct tally tally)
{
    if (tally.trials)
        printf("%-24s %7zu %7zu %7zu %7zu %7zu %7.1f\n", title, tally.trials, tally.failed,
               tally.passed, tally.withheld,
               tally.trials - tally.failed - tally.passed - tally.withheld,
               (double)tally.pairs / (double)tally.trials);
}

static struct tally print_truth(const struct bench *bench, enum truth truth, const char *title)
{
    struct tally all = { 0 }, changes[CHANGE_COUNT] = { 0 }, hosts[HOST_KIND_COUNT] = { 0 };
    for (const struct outcome *one = bench->outcomes; one < bench->outcomes + bench->count; one++) {
        if (one->trial.truth == truth) {
            tally_add(&all, one);
            tally_add(&changes[one->trial.change], one);
            tally_add(&hosts[one->trial.host.kind], one);
        }
    }
    printf("\n%-24s  trials  failed  passed  exit 3    open   pairs\n", title);
    for (size_t i = 0; truth != TRUTH_NEAR && i < CHANGE_COUNT; i++)
        print_tally(change_names[i], changes[i]);
    for (size_t i = 0; truth != TRUTH_NEAR && i < HOST_KIND_COUNT; i++)
        print_tally(host_kind_names[i], hosts[i]);
    print_tally("all", all);
    return all;
}

/* Whether the targets were met. */
static bool print_tables(const struct bench *bench)
{
    struct tally clean = print_truth(bench, TRUTH_NOT_SLOWER, "NOT SLOWER"), shown = { 0 };
    print_truth(bench, TRUTH_NEAR, "NEAR THE THRESHOLD");
    struct tally slower = print_truth(bench, TRUTH_SLOWER, "SLOWER");
    for (size_t i = 0; i < bench->count; i++)
        if (bench->outcomes[i].can_show)
            tally_add(&shown, &bench->outcomes[i]);
    print_tally("where runs can show it", shown);

    const struct {
        const char *target;
        bool met;
    } targets[] = {
        { "No slower change passes", slower.passed == 0 },
        { "95% fail, where the runs can show it", 100 * shown.failed >= 95 * shown.trials },
        { "At most 1 in 200 that are not slower fail", 200 * clean.failed <= clean.trials },
    };
    bool all_met = true;
    putchar('\n');
    for (size_t i = 0; i < COUNT(targets); i++) {
        printf("%s: %s\n", targets[i].target, targets[i].met ? "met" : "MISSED");
        all_met &= targets[i].met;
    }
    return all_met;
}

static bool read_noise(struct arena *arena, char **folders, struct noise_sets *noise,
                       struct error *err)
{
    struct recording recording;
    if (!recording_read(arena, stdin, &recording, err))
        return false;
    for (const struct batch *batch = recording.batches; batch < recording.batches + recording.count;
         batch++) {
        struct run sides[2][BATCH_RUNS / 2];
        for (size_t i = 0; i < BATCH_RUNS; i++)
            sides[i % 2][i / 2] = sheet_to_outline(arena, batch->lockstep[i]);
        noise_sets_add(arena, noise, sides[0], sides[1], BATCH_RUNS / 2);
    }
    for (; *folders; folders++) {
        struct run_set base, head;
        const struct import_options options = { 0 };
        if (!load_runs(arena, arena_printf(arena, "%s/base", *folders), &options, &base, err) ||
            !load_runs(arena, arena_printf(arena, "%s/head", *folders), &options, &head, err))
            return false;
        noise_sets_add(arena, noise, base.runs, head.runs, MIN(base.count, head.count));
    }
    return true;
}

int main(int argc, char **argv)
{
    struct arena arena = { 0 };
    struct bench bench = { 0 };
    struct error err;
    int64_t first, count;
    if (argc < 3 || !text_to_integer(argv[1], &first) || !text_to_integer(argv[2], &count) ||
        count < 1) {
        fputs("usage: bench-verdict FIRST_SEED COUNT [FOLDER...] < NOISE\n", stderr);
        return 2;
    }
    if (!read_noise(&arena, argv + 3, &bench.noise, &err)) {
        fprintf(stderr, "bench-verdict: %s\n", err.message);
        return 2;
    }
    bench.first = (uint64_t)first;
    bench.count = (size_t)count;
    bench.outcomes = arena_array(&arena, struct outcome, bench.count);

    pthread_t workers[MOST_WORKERS];
    long started = 0, others = MIN(sysconf(_SC_NPROCESSORS_ONLN) - 1, MOST_WORKERS);
    while (started < others && pthread_create(&workers[started], NULL, run_trials, &bench) == 0)
        started++;
    run_trials(&bench);
    while (started > 0)
        pthread_join(workers[--started], NULL);

    bool met = bench.count == 1 || print_tables(&bench);
    arena_free(&arena);
    return met ? 0 : 1;
}
