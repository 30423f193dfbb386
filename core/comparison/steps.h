/* The steps of comparison_make after the selection. Each of the first fills some members of the
 * comparison, and knows nothing of the verdict. Private to core/comparison. */
#ifndef CORE_COMPARISON_STEPS_H
#define CORE_COMPARISON_STEPS_H

#include "core/base/text.h"
#include "core/comparison/metric.h"

static inline bool both_known_and_differ(const char *base, const char *head)
{
    return base && head && !text_equal(base, head);
}

static inline const char *or_none(const char *text)
{
    return text ? text : "none";
}

/* Why the sides cannot be compared, and what to do about it; both NULL if they can. */
struct mismatch {
    const char *reason, *remedy;
};
struct mismatch sides_mismatch(const struct selection *selection);

/* The part of that which can hold for one section alone. */
struct mismatch gates_mismatch(const struct selection *selection);

/* For a head that looks slower: whether another GPU or driver may be the cause, or the start of
 * observing them. */
struct mismatch gpus_mismatch(const struct selection *selection);

/* ---- What is judged -------------------------------------------------------------------------- */

/* For aligned pairs: a copy in which the frames that something disturbed do not count. */
struct selection figures_filter(const struct selection *selection);

/* The metrics of the frame's time. `filtered` is NULL where there are none. */
void figures_of_frames(const struct selection *selection, const struct selection *filtered,
                       struct metric metrics[METRIC_COUNT]);

/* The mean time of the side's median run. */
double figures_mean_ms(const struct selection *selection, const struct selected_side *side);

/* The change in one of the frame's figures. Not measured unless every run has it. */
struct metric figures_change(const struct selection *selection, size_t figure, double threshold_pct,
                             double fail_risk);

/* The values of a loading's time; NULL unless every run has it. */
double *figures_of_loading(const struct selection *selection, const char *name);
struct loading_changes loading_changes_of(const struct selection *selection, bool compared);

/* `times_ms` has every frame of base's runs and then of head's. A stall loses `least_ms` or more.
 * The search gets that `share` of the risk for stalls. */
struct metric stalls_of(const struct selection *selection, double *const *times_ms, double least_ms,
                        double share, struct stall_changes *stalls);

/* Sets the metrics of work, and the stalls too if the work has worse ones than the frame. */
void work_of(const struct selection *selection, struct comparison *comparison);

/* Where the sides were not `compared`, only limits on head's own values apply. */
struct rule_results rule_results_of(const struct selection *selection, bool compared);

/* ---- What explains it ------------------------------------------------------------------------ */

struct warmup_change warmup_change_of(const struct selection *selection, struct metric metric);
void block_changes_of(const struct selection *selection, struct block_changes *blocks);
void stalls_find_blocks(const struct selection *selection, struct stall_changes *stalls,
                        struct block_changes *blocks);
struct largest_blocks largest_blocks_of(const struct selection *selection);
struct counter_changes counter_changes_of(const struct selection *selection);

/* The runs' own notes. */
void caveats_of_notes(const struct selection *selection);

/* Builds that differ, or that are unfit for measuring. True if a PGO profile may be too old for the
 * verdict to fail a pull request. */
bool caveats_of_builds(const struct selection *selection);

/* Where the evidence is thin; and how the sides differ besides the change under test. */
void caveats_of_evidence(const struct selection *selection);
void caveats_of_runs(const struct selection *selection);
void caveats_of_inferred_frames(const struct selection *selection,
                                const struct counter_changes *counters);

/* For a rise of `change_pct`: says so if code layout alone could do that. */
void caveats_of_layout(const struct selection *selection, double change_pct);

/* ---- The decision ---------------------------------------------------------------------------- */

/* What each metric of a time may do, the mean first and then in the order that they are asked. One
 * that is not bounded holds a pass back only while it is suspected. */
#define ROLE_COUNT 7
extern const struct metric_role {
    enum metric_name name;
    bool fails, is_bounded;
    const char *label; /* with %s for what is judged */
} metric_roles[ROLE_COUNT];

/* Says what each metric's movement is to count as, and adds the caveats that follow from them. */
void decide_metrics(const struct selection *selection, struct metric metrics[METRIC_COUNT]);

/* The only place that chooses a verdict, a headline or a culprit. Sets the comparison's decision,
 * and moves the culprit to the front of its blocks. */
void decide(const struct selection *selection, struct comparison *comparison,
            struct mismatch mismatch);

/* Once the whole and each of its sections have been through that: gives the whole the worst of
 * their decisions, and their caveats, rules and stalls. */
void decide_sections(struct arena *arena, struct comparison *whole);

/* After those, where a profile is stale: an edited function loses its part of it, which is no
 * regression. */
void decide_stale_profile(struct arena *arena, struct decision *decision);

/* Part of decide: the row that clearly holds most of a rise of `rise_ms` a frame; NULL if none
 * does. */
struct block_change *decide_culprit(struct arena *arena, const struct comparison *comparison,
                                    double rise_ms);

/* Likewise: the block of that role which clearly added the most; NULL if none did. */
const struct block_change *decide_riser(const struct comparison *comparison, const char *thread);

#endif
