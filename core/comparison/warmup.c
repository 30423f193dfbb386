#include "core/comparison/steps.h"

#include "core/comparison/match.h"

/* A stored summary was cut where its own job's warmup ended. */
static bool blocks_share_the_cut(const struct selection *selection,
                                 const struct selected_side *side)
{
    return !side->given->summary || side->runs[0].block_count > 0 ||
           side->given->summary->warmup_frames == selection->range.warmup;
}

static const struct block_summary *find_culprit(const struct selection *selection, double rise_ms)
{
    if (!blocks_share_the_cut(selection, &selection->base) ||
        !blocks_share_the_cut(selection, &selection->head))
        return NULL;

    size_t count;
    const struct block_pair *pairs = match_blocks(selection, &count);
    const struct block_summary *culprit = NULL;
    double most_ms = rise_ms / 2;
    for (const struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        double added_ms =
            values_change(selection, block_values(selection, *pair, BLOCK_WARMUP_SELF_MS)).value;
        if (pair->head && !pair->ignored && !pair->head->wait && added_ms > most_ms) {
            most_ms = added_ms;
            culprit = pair->head;
        }
    }
    return culprit;
}

struct warmup_change warmup_change_of(const struct selection *selection, struct metric metric)
{
    if (selection->base.summary.frame.warmup_ms == 0)
        return (struct warmup_change){ 0 };
    double base_ms = selection->base.summary.frame.warmup_ms;
    struct warmup_change warmup = {
        .measured = true,
        .base_ms = base_ms,
        .head_ms = base_ms * (1 + metric.percent.change / 100),
        .percent = metric.percent,
        .status = metric.movement == MOVEMENT_FELL ? STATUS_FASTER : STATUS_UNCLEAR,
    };
    if (metric.movement == MOVEMENT_ROSE) {
        const struct block_summary *culprit = find_culprit(selection, warmup.head_ms - base_ms);
        warmup.status = STATUS_SLOWER;
        if (culprit)
            warmup.block = (struct block_name){ culprit->thread, culprit->path };
    }
    return warmup;
}
