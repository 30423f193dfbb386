/* What remembered noise saves and what it costs; docs/figures.md explains the table.
 * Usage: bench-fewer FIRST_SEED COUNT [FOLDER...]
 * Each FOLDER has the base/ and head/ that `framegate ab --out` saved. */
#include "benchmarks/verdict/remembered.h"
#include "core/base/text.h"
#include "runner/import/load.h"

#include <stdlib.h>
#include <string.h>

#define TARGET_RUNS 6
#define RECORDED_TRIALS 40

/* Each trial is judged in these ways, from the same runs. */
enum way {
    WAY_AFRESH,
    WAY_REMEMBERED,
    WAY_TWO_PAIRS,
    WAY_COUNT,
};

struct row {
    size_t trials;
    struct tally {
        size_t failed, passed, runs, within_target, with_culprit;
    } ways[WAY_COUNT];
};

static size_t min_pairs_of(enum way way)
{
    return way == WAY_TWO_PAIRS ? 2 : 0;
}

static void count(struct tally *tally, const struct comparison *comparison, size_t runs)
{
    enum verdict verdict = comparison->decision.verdict;
    tally->failed += verdict == VERDICT_REGRESSION;
    tally->passed += verdict <= VERDICT_PASS;
    tally->runs += runs;
    tally->within_target += runs <= TARGET_RUNS && !verdict_is_undecided(verdict);
    tally->with_culprit += comparison->decision.culprit.block.path != NULL;
}

static void print_row(const char *name, const char *truth, const struct row *row)
{
    if (!row->trials)
        return;
    printf("%-21s %-10s %5zu", name, truth, row->trials);
    for (const struct tally *one = row->ways; one < row->ways + WAY_COUNT; one++)
        printf(" | %4zu %4zu %4zu %5.1f %4zu", one->failed, one->passed, one->with_culprit,
               (double)one->runs / (double)row->trials, one->within_target);
    putchar('\n');
}

/* ---- Generated programs ---------------------------------------------------------------------- */

static void judge_generated(struct trial trial, struct row *row)
{
    struct arena arena = { 0 };
    struct comparison_input input = { 0 };
    struct comparison comparison = { 0 };
    row->trials++;
    for (enum way way = WAY_COUNT; way-- > 0;) {
        /* The two ways with remembered noise part only where fewer pairs pass. */
        if (way != WAY_REMEMBERED || (comparison.decision.verdict <= VERDICT_PASS &&
                                      input.head.run_count < DEFAULT_MIN_PAIRS)) {
            trial.noise = way == WAY_AFRESH ? NULL : trial.noise;
            trial.min_pairs = min_pairs_of(way);
            comparison = trial_judge(&arena, trial, &input);
        }
        count(&row->ways[way], &comparison, trial_runs(&input));
    }
    arena_free(&arena);
}

static void print_generated(uint64_t first, size_t seeds)
{
    static const char *const truths[] = { "not slower", "slower" };
    const struct noise_sets none = { 0 };
    struct row rows[NOVELTY_COUNT][2] = { 0 }, on_gpu[2] = { 0 }, any[2] = { 0 };
    for (uint64_t seed = first; seed < first + seeds; seed++) {
        struct arena arena = { 0 };
        struct trial trial = trial_draw_steady(seed);
        trial_remember(&arena, &trial);
        for (enum novelty novelty = 0; novelty < NOVELTY_COUNT; novelty++) {
            bool is_apart = novelty == NOVELTY_NONE && trial.base.helper == HELPER_GPU;
            for (int slower = novelty == NOVELTY_RARE_STALL; slower < 2; slower++)
                judge_generated(trial_with(trial, novelty, slower, &none),
                                is_apart ? &on_gpu[slower] : &rows[novelty][slower]);
        }

        trial = trial_draw(seed, &none);
        if (trial.truth != TRUTH_NEAR && trial.base.record == RECORD_ALL &&
            trial.base.length_spread == 0) {
            trial_remember(&arena, &trial);
            judge_generated(trial, &any[trial.truth == TRUTH_SLOWER]);
        }
        arena_free(&arena);
    }
    for (size_t slower = 0; slower < 2; slower++) {
        print_row("steady, a GPU", truths[slower], &on_gpu[slower]);
        for (enum novelty novelty = 0; novelty < NOVELTY_COUNT; novelty++)
            print_row(novelty_names[novelty], truths[slower], &rows[novelty][slower]);
        print_row("any program", truths[slower], &any[slower]);
    }
}

/* ---- Recorded pairs -------------------------------------------------------------------------- */

static struct comparison judge(struct arena *arena, const struct comparison_input *input)
{
    struct comparison comparison;
    struct error err;
    if (!comparison_make(arena, input, &comparison, &err))
        abort();
    return comparison;
}

static void shuffle_pairs(struct random *random, struct run *base, struct run *head, size_t pairs)
{
    for (size_t i = pairs - 1; i > 0; i--) {
        size_t other = random_below(random, i + 1);
        struct run of_base = base[i], of_head = head[i];
        base[i] = base[other];
        head[i] = head[other];
        base[other] = of_base;
        head[other] = of_head;
    }
}

/* The last six pairs teach. No solo runs were saved, so the pair before those stands in for them.
 * Pairs are judged from the first on. The looks at two and four meet none of those seven; later
 * looks, which do without them, use all there are. */
static void judge_recorded(struct run *base, struct run *head, size_t pairs, struct row *row)
{
    struct arena arena = { 0 };
    size_t taught = compare_next_look(0), solo = pairs - taught - 1;
    struct comparison_input input = {
        .base = { base + solo + 1, .run_count = taught },
        .head = { head + solo + 1, .run_count = taught },
        .schedule = SCHEDULE_LOCKSTEP,
        .policy = policy_default(),
        .sequential = true,
        .base_alone = base + solo,
        .head_alone = head + solo,
        .alone_count = 1,
    };
    struct noise noise = { 0 };
    struct comparison comparison = judge(&arena, &input);
    if (noise_can_learn(&comparison))
        noise_learn(&arena, &noise, &input, &comparison, false, 0);

    row->trials++;
    input.base.runs = base;
    input.head.runs = head;
    for (enum way way = 0; way < WAY_COUNT; way++) {
        input.noise = way == WAY_AFRESH ? NULL : &noise;
        input.min_pairs = min_pairs_of(way);
        for (size_t made = 1; made <= pairs; made++) {
            input.base.run_count = input.head.run_count = made;
            if (made < pairs && !compare_look_is_due(&input))
                continue;
            comparison = judge(&arena, &input);
            if (!comparison.decision.wants_more_runs)
                break;
        }
        count(&row->ways[way], &comparison, trial_runs(&input));
    }
    arena_free(&arena);
}

static bool print_recorded(struct arena *arena, const char *folder, struct error *err)
{
    struct run_set base, head;
    const struct import_options options = { 0 };
    if (!load_runs(arena, arena_printf(arena, "%s/base", folder), &options, &base, err) ||
        !load_runs(arena, arena_printf(arena, "%s/head", folder), &options, &head, err))
        return false;
    size_t pairs = MIN(base.count, head.count);
    const char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    if (pairs < 2 * compare_next_look(0)) {
        printf("%-21s skipped: %zu pairs are too few\n", name, pairs);
        return true;
    }
    struct row row = { 0 };
    struct random random = { 1 };
    for (size_t i = 0; i < RECORDED_TRIALS; i++) {
        shuffle_pairs(&random, base.runs, head.runs, pairs);
        judge_recorded(base.runs, head.runs, pairs, &row);
    }
    print_row(name, "recorded", &row);
    return true;
}

int main(int argc, char **argv)
{
    int64_t first, seeds;
    if (argc < 3 || !text_to_integer(argv[1], &first) || !text_to_integer(argv[2], &seeds) ||
        seeds < 0) {
        fputs("usage: bench-fewer FIRST_SEED COUNT [FOLDER...]\n", stderr);
        return 2;
    }
    printf("%38s | %-25s | %-25s | %s\n%38s", "", "afresh", "remembered", "with --min-pairs 2",
           "trials");
    for (enum way way = 0; way < WAY_COUNT; way++)
        printf(" | fail pass name  runs in %d", TARGET_RUNS);
    putchar('\n');
    print_generated((uint64_t)first, (size_t)seeds);

    struct arena arena = { 0 };
    struct error err;
    bool ok = true;
    for (int i = 3; ok && i < argc; i++)
        ok = print_recorded(&arena, argv[i], &err);
    if (!ok)
        fprintf(stderr, "bench-fewer: %s\n", err.message);
    arena_free(&arena);
    return ok ? 0 : 2;
}
