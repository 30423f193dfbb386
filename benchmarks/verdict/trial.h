/* One generated change, with its truth, judged as `framegate ab` would with its defaults. */
#ifndef BENCHMARKS_VERDICT_TRIAL_H
#define BENCHMARKS_VERDICT_TRIAL_H

#include "benchmarks/verdict/play.h"
#include "core/comparison/noise.h"

enum truth {
    TRUTH_NOT_SLOWER, /* by less than half the threshold, and no new stall */
    TRUTH_NEAR,       /* the threshold, where either verdict will do */
    TRUTH_SLOWER,     /* by twice the threshold, in all or in a section; or by a stall */
    TRUTH_COUNT,
};

struct trial {
    enum change change;
    struct program base, head;
    struct host host;
    struct random random;
    double true_pct;
    enum truth truth;
    const struct noise *noise; /* what is remembered; may be NULL */
    size_t min_pairs;
};

struct trial trial_draw(uint64_t seed, const struct noise_sets *noise);

/* Gives both sides the same sections. Head's loadings are shorter or longer, which is no slowdown.
 */
void trial_divide(struct trial *trial);

/* Works out the truth, for programs that have been edited too. */
void trial_find_truth(struct trial *trial);

/* Makes pairs until the verdict is settled or the time is up. `input` gets the last look's runs. */
struct comparison trial_judge(struct arena *arena, struct trial trial,
                              struct comparison_input *input);

/* Whether such runs can show that a slower head is slower. They cannot if the cause is in nothing
 * that they record, or if it is small beside how much their means vary. */
bool trial_can_show(const struct trial *trial, const struct comparison_input *input);

#endif
