/* The steps of comparison_make. Each of the first fills one member of the comparison from the two
 * sides, and knows nothing of the verdict. Private to core/comparison. */
#ifndef CORE_COMPARISON_MEMBERS_H
#define CORE_COMPARISON_MEMBERS_H

#include "core/comparison/analysis.h"

/* Why the sides cannot be compared, and what to do about it; both NULL if they can. */
struct mismatch {
    const char *reason, *remedy;
};
struct mismatch sides_mismatch(const struct analysis *analysis);

/* Comes first: it leaves lockstep's weights and undisturbed frames in the analysis. */
struct frame_change frame_change_of(struct analysis *analysis);

/* Measures `cpu` too, if frames look capped and it was not measured yet. */
struct cap_change cap_change_of(const struct analysis *analysis, struct metric *cpu);

struct memory_change memory_change_of(const struct analysis *analysis);
struct hitch_changes hitch_changes_of(const struct analysis *analysis);
struct warmup_change warmup_change_of(const struct analysis *analysis);
struct block_changes block_changes_of(const struct analysis *analysis);
struct largest_blocks largest_blocks_of(const struct analysis *analysis);
struct counter_changes counter_changes_of(const struct analysis *analysis);

/* The role whose threads are busiest in head; NULL without blocks. */
const char *limiting_thread_of(const struct analysis *analysis);

/* Where the sides were not `compared`, only limits on head's own values apply. */
struct rule_results rule_results_of(const struct analysis *analysis, bool compared);

/* The runs' own notes. */
void caveats_of_notes(const struct analysis *analysis);

/* Builds that differ, or that are unfit for measuring. True if a PGO profile may be too old for the
 * verdict to fail a pull request. */
bool caveats_of_builds(const struct analysis *analysis);

/* How the sides differ besides the change under test, and where the evidence is thin. */
void caveats_of_runs(const struct analysis *analysis);
void caveats_of_delays(const struct analysis *analysis);

/* For a rise of `change_pct`: says so if code layout alone could do that. */
void caveats_of_layout(const struct analysis *analysis, double change_pct);

/* The only place that chooses a verdict, a headline or a culprit. Sets the comparison's decision,
 * and moves the culprit to the front of its blocks. */
void decide(struct arena *arena, struct comparison *comparison,
            const struct comparison_input *input, struct mismatch mismatch);

/* Part of decide: the row that clearly holds most of a rise of `rise_ms` a frame; NULL if none
 * does. */
struct block_change *decide_culprit(struct arena *arena, const struct comparison *comparison,
                                    double rise_ms);

#endif
