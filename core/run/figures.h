/* What is measured of a run beside its frames' times. A row here makes a figure known to .fgrun
 * files, summaries, rules, reports, history and the dashboard, whose build reads this file too.
 *
 * A row has the figure's name, whose ending gives its unit; its label; and its meaning. A RECORDED
 * row begins with the member of struct run that holds it, in ns or bytes and 0 if unknown.
 * The database keeps figures as an array, so a new row goes at the end. */
#ifndef CORE_RUN_FIGURES_H
#define CORE_RUN_FIGURES_H

#define RUN_FIGURES(COMPUTED, RECORDED)                                                            \
    COMPUTED(cpu_ms, "process CPU", "of all threads together, per frame")                          \
    RECORDED(peak_memory_bytes, peak_memory_mib, "peak memory", "the most that was resident")      \
    RECORDED(startup_ns, startup_ms, "start-up", "from the launch to the end of the first frame")  \
    RECORDED(shutdown_ns, shutdown_ms, "shut-down", "from the end of the last frame to the exit")  \
    RECORDED(gpu_memory_bytes, gpu_memory_mib, "GPU memory", "the most that was allocated")

#define NO_FIGURE(...)

#endif
