/* Whether this machine's times can be believed: its clocks, and a quota that pauses programs. */
#include "runner/doctor/checks.h"

#include "core/base/text.h"
#include "core/stats/sample.h"
#include "runner/os/system.h"

#include <math.h>

/* A good clock advances every 0.1 µs or sooner. This leaves room for a system call. */
#define MAX_STEP_US 5
#define STEP_TRIES 20
#define MAX_RATE_ERROR_PCT 1

/* About half a second of work, which is several of a quota's periods. */
#define QUOTA_STEPS "2500000"

/* The least difference between two readings, whether its resolution or its cost sets that. */
static double clock_step_us(void)
{
    double least_s = INFINITY;
    for (int i = 0; i < STEP_TRIES; i++) {
        double before = clock_seconds(), step_s = 0;
        while (step_s == 0)
            step_s = clock_seconds() - before;
        least_s = fmin(least_s, step_s);
    }
    return least_s * 1e6;
}

/* The median leaves out the frames that were preempted between the two clocks' readings. */
static double rate_error_pct(struct arena *arena, const struct run *run)
{
    if (run->block_count != 1 || run->counter_count != 1)
        return NAN;
    size_t cell_count, count;
    const struct cell *cells = block_cells(arena, run->blocks, &cell_count);
    const struct reading *readings = counter_readings(arena, run->counters, &count);
    count = MIN(count, cell_count);
    double *ratios = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++)
        ratios[i] = (double)cells[i].total_ns / readings[i].value;
    return 100 * (sample_median(ratios, count) - 1);
}

struct diagnosis check_clock(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const char *choose_another =
        SYSTEM_IS_WINDOWS
            ? "Let Windows choose its timer, with `bcdedit /deletevalue useplatformclock`."
            : "Choose tsc or kvm-clock in "
              "/sys/devices/system/clocksource/clocksource0/current_clocksource.";
    double step_us = clock_step_us();
    if (step_us < 0)
        return diagnose(arena, CHECK_FAILS, choose_another, "The system's clock went back.");
    if (step_us > MAX_STEP_US)
        return diagnose(arena, CHECK_FAILS, choose_another,
                        "The system's clock advances in steps of %.0f µs, which is too coarse "
                        "for blocks.",
                        step_us);

    struct workload workload;
    struct run run;
    struct error err;
    if (!check_built_in(arena, "clock", NULL, &workload, &err) ||
        !measure_once(arena, &workload, &run, &err))
        return diagnose_error(arena, ADVICE_CANNOT_RUN, "The probe's clock was not read", &err);
    double error_pct = rate_error_pct(arena, &run);
    if (!(fabs(error_pct) <= MAX_RATE_ERROR_PCT))
        return diagnose(arena, CHECK_FAILS,
                        text_starts_with(run.source.detail, "tsc")
                            ? "Set FRAMEGATE_CLOCK=monotonic, and the probe uses the system's."
                            : choose_another,
                        "The probe's %s differs from the system's by %+.1f%%.", run.source.detail,
                        error_pct);
    return diagnose(arena, CHECK_WORKS, NULL,
                    "The system's clock has steps of %.0f ns, and the probe's %s agrees with it.",
                    step_us * 1e3, run.source.detail);
}

/* A busy neighbour also takes time from a thread, so only a quota that the system states can fail
 * this check. */
struct diagnosis check_quota(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    struct workload workload;
    struct run run;
    struct error err;
    if (!check_built_in(arena, "game", QUOTA_STEPS, &workload, &err) ||
        !measure_once(arena, &workload, &run, &err))
        return diagnose_error(arena, ADVICE_CANNOT_RUN, "A busy thread was not measured", &err);

    double quota = workload.machine.cpu_quota;
    size_t cores = workload.machine.cores;
    double ran_pct = check_ran_pct(&run, 1);
    const char *ran = arena_printf(arena, "A busy thread ran for %.0f%% of the time.", ran_pct);
    if (quota == 0)
        return diagnose(arena, CHECK_WORKS,
                        ran_pct < QUIET_RAN_PCT
                            ? "Something else takes the rest, so verdicts need more runs."
                            : NULL,
                        "No CPU quota limits the %zu core%s. %s", cores, text_plural(cores), ran);

    const char *advice = "Give the job whole cores in place of a quota, as `docker run "
                         "--cpuset-cpus` does in place of --cpus.";
    if (quota < 1)
        return diagnose(arena, CHECK_FAILS, advice,
                        "A CPU quota of %.3g cores pauses even a program with one thread. %s",
                        quota, ran);
    if (!run.delay_ns)
        return diagnose(arena, CHECK_FAILS, advice,
                        "A CPU quota allows %.3g of the %zu cores, and this system does not say "
                        "when it pauses a program, so a pause would count as a slow frame.",
                        quota, cores);
    return diagnose(arena, CHECK_WORKS,
                    arena_printf(arena, "Keep to %.0f busy thread%s. %s", floor(quota),
                                 text_plural((size_t)quota), advice),
                    "A CPU quota allows %.3g of the %zu cores, and its pauses are recorded as the "
                    "machine's delay. %s",
                    quota, cores, ran);
}
