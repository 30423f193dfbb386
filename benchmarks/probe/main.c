/* What the probe costs, whether it loses calls, and whether it grows. Exits 1 on a missed target.
 *
 * Every measurement is a whole process, from start to exit, so writing the file is counted. With
 * one call a path, most of the cost beyond the clock is the kernel's, for the write at each mark.
 * A busy host slows other instructions more than a read of the clock, which raises the ratios. */
#include "benchmarks/probe/workloads.h"
#include "core/base/text.h"
#include "core/stats/sample.h"
#include "framegate.h"
#include "runner/import/raw_stream.h"
#include "runner/os/files.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define TARGET_RATIO 1.4
#define SINGLE_CALL_TARGET_RATIO 1.6

enum {
    ROUNDS = 15,
    TREES_A_PROCESS = 10000,
    BUSY_THREADS = 4,
    BUSY_TREES = 10000,
    LONG_RUN_FRAMES = 1000000,
    SETTLED_FRAME = 1000,
    FLAT_KIB = 64,
};

struct workload {
    const char *title;
    void (*tree)(void);
    int trees_a_frame;
    bool recorded;
};

static const char *stream_path;

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "bench-probe: %s\n", why);
    exit(2);
}

/* Returns the CPU time of the process, user and system. */
static double in_new_process(void (*body)(const void *), const void *argument, bool recorded)
{
    fflush(stdout);
    unlink(stream_path);
    pid_t child = fork();
    if (child == 0) {
        if (recorded && !fg_start(&(fg_options){ .output = stream_path }))
            exit(1);
        body(argument);
        exit(0);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        give_up("a measured process failed");
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
}

static struct run read_recording(struct arena *arena)
{
    struct run run;
    struct error err;
    FILE *file = file_open(stream_path, &err);
    if (!file || !raw_stream_read(arena, file, &run, &err))
        give_up(err.message);
    fclose(file);
    return run;
}

static void play(const void *argument)
{
    const struct workload *workload = argument;
    for (int trees = 1; trees <= TREES_A_PROCESS; trees++) {
        workload->tree();
        if (trees % workload->trees_a_frame == 0)
            FG_FRAME();
    }
}

static double ns_a_block(const struct workload *workload)
{
    return in_new_process(play, workload, workload->recorded) / TREES_A_PROCESS / TREE_BLOCKS;
}

/* Each round measures the two back to back, so that they meet the same noise. */
static double report_cost(const struct workload *workload, void (*bare_tree)(void))
{
    const struct workload bare = { .tree = bare_tree, .trees_a_frame = TREES_A_PROCESS };
    double probe_ns[ROUNDS], bare_ns[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        bare_ns[round] = ns_a_block(&bare);
        probe_ns[round] = ns_a_block(workload);
        ratios[round] = probe_ns[round] / bare_ns[round];
    }
    double ratio = sample_median(ratios, ROUNDS);
    printf("  %-42s %5.1f ns  %7.1f ns  %5.2fx\n", workload->title, sample_median(probe_ns, ROUNDS),
           sample_median(bare_ns, ROUNDS), ratio);
    return ratio;
}

static bool check_cost(struct arena *arena)
{
    static const struct workload workloads[] = {
        { "9,975 blocks a frame, 25 calls a path", tree_with_literal_names, 25, true },
        { "399 blocks a frame, 1 call a path", tree_with_literal_names, 1, true },
        { "9,975 blocks a frame, names in variables", tree_with_variable_names, 25, true },
        { "not recording", tree_with_literal_names, 25, false },
    };
    ns_a_block(&workloads[0]);
    const char *clock = read_recording(arena).source.detail;
    bool tsc = text_starts_with(clock, "tsc");
    void (*bare_tree)(void) = tsc ? tree_with_bare_tsc : tree_with_bare_monotonic;

    printf("Whole-process CPU per block, file writing included; %s\n", clock);
    printf("(empty blocks, %d paths three deep; medians of %d processes)\n\n", TREE_BLOCKS, ROUNDS);
    printf("  %-42s %8s  %10s  %6s\n", "", "probe", "two reads", "ratio");
    bool met = report_cost(&workloads[0], bare_tree) <= TARGET_RATIO;
    bool met_by_single_calls = report_cost(&workloads[1], bare_tree) <= SINGLE_CALL_TARGET_RATIO;
    for (size_t i = 2; i < COUNT(workloads); i++)
        report_cost(&workloads[i], bare_tree);
    printf("\nThe first row at most %.1fx: %s. The second at most %.1fx: %s\n", TARGET_RATIO,
           met ? "yes" : "NO", SINGLE_CALL_TARGET_RATIO, met_by_single_calls ? "yes" : "NO");
    return met && met_by_single_calls;
}

static atomic_int threads_done;

static void *work(void *unused)
{
    FG_THREAD("worker");
    for (int i = 0; i < BUSY_TREES; i++)
        tree_with_literal_names();
    threads_done++;
    return unused;
}

static void mark_frames_over_busy_threads(const void *unused)
{
    (void)unused;
    pthread_t threads[BUSY_THREADS];
    for (int i = 0; i < BUSY_THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            exit(1);
    while (threads_done < BUSY_THREADS) {
        usleep(200);
        FG_FRAME();
    }
    for (int i = 0; i < BUSY_THREADS; i++)
        pthread_join(threads[i], NULL);
    FG_FRAME();
}

static bool check_calls(struct arena *arena)
{
    in_new_process(mark_frames_over_busy_threads, NULL, true);
    struct run run = read_recording(arena);
    size_t recorded = 0, made = (size_t)BUSY_THREADS * BUSY_TREES * TREE_BLOCKS;
    for (size_t i = 0; i < run.block_count; i++) {
        size_t count;
        const struct cell *cells = block_cells(arena, &run.blocks[i], &count);
        while (count > 0)
            recorded += cells[--count].calls;
    }
    printf("No call lost on %d busy threads: %s (%zu made, %zu recorded, over %zu frames)\n",
           BUSY_THREADS, recorded == made ? "yes" : "NO", made, recorded, run.frame_count);
    return recorded == made;
}

/* Memory that the program has written, which leaves out code that is paged in late. */
static long written_kib(void)
{
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (text_starts_with(line, "RssAnon:"))
            kib = strtol(line + sizeof "RssAnon:", NULL, 10);
    if (status)
        fclose(status);
    return kib;
}

static _Noreturn void *sleep_for_ever(void *unused)
{
    (void)unused;
    FG_BEGIN_WAIT("asleep");
    for (;;)
        pause();
}

static long *shared_kib; /* early and late */

static void run_long(const void *unused)
{
    (void)unused;
    pthread_t sleeper;
    if (pthread_create(&sleeper, NULL, sleep_for_ever, NULL) != 0)
        exit(1);
    for (int frame = 1; frame <= LONG_RUN_FRAMES; frame++) {
        FG_SCOPE("update");
        FG_COUNTER("frame", frame);
        FG_FRAME();
        if (frame == SETTLED_FRAME)
            shared_kib[0] = written_kib();
    }
    shared_kib[1] = written_kib();
}

static bool check_memory(struct arena *arena)
{
    shared_kib = mmap(NULL, 2 * sizeof *shared_kib, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared_kib == MAP_FAILED)
        give_up("cannot share memory");
    double cpu_ns = in_new_process(run_long, NULL, true);
    size_t frames = read_recording(arena).frame_count;
    long growth_kib = shared_kib[1] - shared_kib[0];
    bool flat = shared_kib[0] > 0 && growth_kib <= FLAT_KIB && frames == LONG_RUN_FRAMES;
    printf("Memory flat over %zu frames: %s (%+ld KiB after frame %d; a frame mark took %.1f us)\n",
           frames, flat ? "yes" : "NO", growth_kib, SETTLED_FRAME, cpu_ns / LONG_RUN_FRAMES / 1e3);
    return flat;
}

int main(void)
{
    struct arena arena = { 0 };
    struct error err;
    const char *folder = folder_make_temporary(&arena, &err);
    if (!folder)
        give_up(err.message);
    stream_path = file_join(&arena, folder, "bench.fgraw");
    unsetenv("FRAMEGATE_STREAM");

    bool met = check_cost(&arena);
    met &= check_calls(&arena);
    met &= check_memory(&arena);

    folder_remove(folder);
    arena_free(&arena);
    return met ? 0 : 1;
}
