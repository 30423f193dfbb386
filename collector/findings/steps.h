/* Steps from one adjusted commit to the next that are findings at once, with the chart's figures.
 */
#ifndef COLLECTOR_FINDINGS_STEPS_H
#define COLLECTOR_FINDINGS_STEPS_H

#include "collector/history/adjusted.h"
#include "collector/model/finding.h"

struct steps {
    struct step {
        size_t from, to;
        struct frame_change frame;
        struct shifts shifts;
    } * items;
    size_t count;
};

MUST_USE bool steps_find(struct store *store, const struct adjusted_line *adjusted,
                         struct steps *steps, struct error *err);

/* Adds a block or a counter to each step where it moved. It keeps `subject`. */
void steps_explain(struct arena *arena, struct steps steps, const struct subject *subject,
                   const struct spread *values);

#endif
