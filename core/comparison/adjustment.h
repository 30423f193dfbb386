/* What lockstep adds to a commit of history, as docs/history.md describes it. */
#ifndef CORE_COMPARISON_ADJUSTMENT_H
#define CORE_COMPARISON_ADJUSTMENT_H

#include "core/comparison/comparison.h"

#define RATIOS_MAX_BLOCKS 2000 /* the longest are kept */

/* Times as shares of the base's frame. Base's are NaN if it lacks the block. */
struct block_ratio {
    struct block_name name;
    double base_total, head_total, base_self, head_self;
};

/* A commit against an earlier one. */
struct ratios {
    const char *base;        /* that commit; NULL for none */
    struct interval percent; /* of the mean frame time */
    struct block_ratio *blocks;
    size_t block_count;
};

struct adjustment {
    struct ratios reference;      /* without a base if the commit is its own reference */
    const char *reference_output; /* its checksum, if it has a steady one */
    const char *overlay; /* stands for the files that both got from the working tree, if any */
    bool is_reference;   /* later commits are to be measured against this one */
    struct ratios step;  /* without blocks; and without a base unless it was confirmed */
    const char *no_step; /* the commit before, if new runs showed no step from it */
};

/* An overlay changes both sides, so a ratio cannot connect commits that had different ones. */
bool adjustment_fits_overlay(const char *before, const char *now);

/* Whether a change of that size, which is surely `least_pct`, is a finding at once. */
bool adjustment_shows_step(double size_pct, double least_pct, double threshold_pct);

/* The comparison's sides were compared, and it ignores no block. Text is borrowed from it. */
struct ratios ratios_of(struct arena *arena, const struct comparison *comparison);

void ratios_fields(struct codec codec, struct ratios *ratios);

/* NULL gives NULL, both ways. */
json_t *adjustment_to_json(const struct adjustment *adjustment);
MUST_USE bool adjustment_from_json(struct arena *arena, const json_t *object,
                                   struct adjustment **adjustment, struct error *err);

#endif
