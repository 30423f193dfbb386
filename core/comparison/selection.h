/* The first step of a comparison: which frames count, and what their times are. No later step
 * changes it. Private to core/comparison. */
#ifndef CORE_COMPARISON_SELECTION_H
#define CORE_COMPARISON_SELECTION_H

#include "core/comparison/compare.h"

/* Of a frame's time. Below it, waiting and other threads' work count as none. */
#define NEGLIGIBLE_SHARE 0.01

struct selected_side {
    const struct side *given;
    const struct run *runs;
    size_t count;
    struct summary whole;                     /* of all its frames after warmup */
    struct summary summary;                   /* of the frames that count */
    const struct frame_figures *block_frames; /* each run's, over the frames of those blocks */

    /* Copies of the runs with the gated block's time, if there is one, as the frame time. */
    const struct run *gated;

    /* That time in each frame of each run, less the machine's delays if those are discounted; and
     * the same with NaN for the frames that do not count. */
    double **ms, **counted_ms;

    /* For each run, the mean of all the side's frames over that of those that count in this run. It
     * is far from 1 where a long frame falls on the end of a turn. */
    double *turns_factor;

    /* The roles of the GPU, with the frames of each run in which they were timed. */
    struct timed_role {
        const char *role;
        const bool **frames;
    } * gpus;
    size_t gpu_count;

    /* If delays are discounted; block_times.c has their meaning. */
    struct removal **removals;
    double *least_ns;
};

struct selection {
    struct arena *arena;
    const struct comparison_input *input;
    const struct policy *policy;
    struct caveats *caveats; /* of the comparison */

    struct selected_side base, head;
    enum schedule schedule;
    struct frame_range range;
    bool aligned;         /* frame N is the same work in every run, and all are compared as far */
    bool length_in_doubt; /* head's runs look shorter than base's, but that may be chance */
    bool discounts_delays;
    bool is_filtered; /* only in a copy that figures_filter made */

    double threshold_pct;     /* on times: the policy's, or what was accepted */
    const double *history_ms; /* of the gated block or the section in each stored job; or NULL */
    size_t startup_frames;    /* the first, if it holds the start-up or a loading; or none */

    /* The sections are judged beside the whole, and have half of its risk of a false failure. */
    const char *section; /* NULL for the whole */
    struct selection *sections;
    size_t section_count;
    double risk_parts; /* this selection has one of so many */
    bool shares_no_section;
};

/* A base without runs is left empty. */
MUST_USE bool selection_make(struct selection *selection, struct arena *arena,
                             const struct comparison_input *input, struct caveats *caveats,
                             struct error *err);

/* Parts of that. Between the first two, select_sections may give the range its sections. */
struct selection selection_begin(struct arena *arena, const struct comparison_input *input,
                                 struct caveats *caveats);
MUST_USE bool selection_finish(struct selection *selection, struct error *err);
MUST_USE bool select_sections(struct selection *whole, struct error *err);

/* Notes marks that differ from base's. Where the frames are the same, gives head base's marks. */
const struct comparison_input *
select_marks(struct arena *arena, const struct comparison_input *input, struct caveats *caveats);

/* Sets the end of the range and what follows from it. */
void select_lengths(struct selection *selection);
bool select_delays(const struct selection *selection);

/* Whether the side has the gated block, if there is one. */
bool side_has_gate(const struct side *side, const struct policy *policy);

/* Of the gated block in one of the side's runs; NULL if that has none. There must be a gate. */
const char *gate_role(const struct side *side, size_t run, const struct policy *policy);

/* Under that name or the one it was renamed to; NULL if the input has none. */
const struct block_history *selection_block_history(const struct selection *selection,
                                                    struct block_name name);

/* The checksum that all the side's runs have; NULL if they differ or have none. */
const char *side_checksum(const struct selected_side *side);

#endif
