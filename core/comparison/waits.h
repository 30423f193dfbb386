/* Which of the frame's time is waiting. A recording seldom says so exactly, so there are several
 * ways to read it, and each is judged. Private to core/comparison. */
#ifndef CORE_COMPARISON_WAITS_H
#define CORE_COMPARISON_WAITS_H

#include "core/comparison/resources.h"

/* The work of the frame's thread is its ordinary blocks and what these flags add, less `block`. */
struct waits {
    bool outside_is_work; /* the time outside any block */
    bool marked_is_work;  /* wait blocks, which may be for work that the frame needs */
    bool sleep_is_wait;   /* so the work is no more than the CPU time */
    const struct block_pair *block;

    const double *work; /* its values */
    const char *doubt;  /* why a rise in it may be none, as a clause; NULL if it can fail */

    /* Base's frames are seen to grow with that work; or not to, as under a cap. */
    bool is_free, is_paced;
};

struct ways_to_wait {
    struct waits *items; /* the first goes by all that marks and clocks tell, and guesses nothing */
    size_t count;
    double display_hz; /* the display's rate that base keeps to; 0 if none */
};

struct ways_to_wait waits_find(const struct resources *of);

/* The work in each frame of one run, without the delays that are discounted. */
double *waits_work_frames(const struct resources *resources, struct arena *arena,
                          const struct waits *waits, size_t index);

#endif
