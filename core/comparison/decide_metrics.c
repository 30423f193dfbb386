/* Part of the decision: what each metric's movement is to count as. */
#include "core/comparison/early.h"

#include <math.h>

const struct metric_role metric_roles[ROLE_COUNT] = {
    { METRIC_MEAN, true, true, "Mean %s" },
    { METRIC_FILTERED, true, false, "Mean undisturbed %s" },
    { METRIC_TYPICAL, true, false, "Typical %s" },
    { METRIC_WITH_DELAYS, true, false, "Mean %s with delays" },
    { METRIC_WORK, true, true, "Work" },
    { METRIC_WITH_WARMUP, false, false, "Mean %s with warmup" },
    { METRIC_WITH_SHUTDOWN, false, true, "Mean %s with the shut-down" },
};

static void withhold_for(const struct selection *selection, struct metric *metric,
                         enum caveat caveat, const char *cause)
{
    if (metric->movement != MOVEMENT_ROSE)
        return;
    metric->movement = MOVEMENT_HELD;
    caveats_add(selection->arena, selection->caveats, caveat,
                "%s takes longer in head, and with it the mean frame time rose by %s%%.", cause,
                percent_text(selection->arena, metric->percent.change, 0));
}

void decide_metrics(const struct selection *selection, struct metric metrics[METRIC_COUNT])
{
    const struct acceptance *accepted = &selection->policy->accepted;
    const struct metric *mean = &metrics[METRIC_MEAN];
    for (const struct metric_role *role = metric_roles; role < metric_roles + ROLE_COUNT; role++) {
        struct metric *metric = &metrics[role->name];
        bool is_filter = role->name == METRIC_FILTERED || role->name == METRIC_TYPICAL;
        bool mean_holds = mean->movement <= MOVEMENT_HELD;

        /* An estimate within what was accepted holds, however far its interval reaches. */
        bool is_accepted = accepted->reason && accepted->up_to_pct > 0 &&
                           metric->percent.change <= accepted->up_to_pct + 1e-9 &&
                           !isnan(metric->percent.high);

        /* What a filter leaves out may be what got faster, as when spikes are smoothed away. */
        double little_pct = fmax(mean->threshold_pct, metric->percent.change / 2);
        bool is_outweighed =
            is_filter && metric->against_mean > 0 && mean->percent.change < little_pct;
        bool is_cleared = !role->is_bounded && mean_holds && !metric->suspected &&
                          metric->movement == MOVEMENT_UNCLEAR;
        if (is_accepted || is_outweighed || is_cleared)
            metric->movement = MIN(metric->movement, MOVEMENT_HELD);
        else if (!role->fails && !mean_holds) /* it may only have risen with the mean */
            metric->movement = MIN(metric->movement, MOVEMENT_UNCLEAR);
    }
    early_check_metrics(selection, metrics);
    withhold_for(
        selection, &metrics[METRIC_WITH_WARMUP], CAVEAT_SLOWER_WARMUP,
        arena_printf(selection->arena, "The warmup of %zu frames", selection->range.warmup));
    withhold_for(selection, &metrics[METRIC_WITH_SHUTDOWN], CAVEAT_SLOWER_SHUTDOWN,
                 "The shut-down, where queued work ends up,");
}
