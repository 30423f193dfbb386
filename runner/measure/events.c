#include "runner/measure/events.h"

#include "core/base/text.h"
#include "probe/source/wire.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define MAX_BYTES ((size_t)16 << 20)

static const char *path_beside(struct arena *arena, const char *stream)
{
    return arena_printf(arena, "%s.events", stream);
}

/* The file starts with a line, so that it has room for more when the disk is full. */
bool events_prepare(struct arena *arena, const char *stream, struct error *err)
{
    return file_append(path_beside(arena, stream), text_bytes("\n"), err);
}

bool events_read(struct arena *arena, const char *stream, struct words *events, struct error *err)
{
    struct bytes text;
    if (!file_read(arena, path_beside(arena, stream), MAX_BYTES, &text, err))
        return false;
    *events = text_split(arena, text_clean(arena, (const char *)text.data, text.size), "\n");
    return true;
}

/* The text of the first event of that kind which is not `except`; NULL if there is none. */
static const char *find(struct arena *arena, struct words events, const char *kind,
                        const char *except)
{
    for (size_t i = 0; i < events.count; i++)
        if (text_starts_with(events.items[i], kind) &&
            !text_equal(events.items[i] + strlen(kind), except))
            return text_printable(arena, events.items[i] + strlen(kind));
    return NULL;
}

/* The probe may have run on another system, or in a container. */
static bool have_one_name(struct arena *arena, const char *reported, const char *path)
{
    const char *name = reported + strlen(reported);
    while (name > reported && !strchr("/\\", name[-1]))
        name--;
    return text_equal(text_lowercase(arena, name), text_lowercase(arena, file_name(path)));
}

static bool ran_program(struct arena *arena, struct program_file ran, const char *program)
{
    for (size_t i = 0; program && i < ran.modules.count; i++)
        if (have_one_name(arena, ran.modules.items[i], program))
            return true;
    return program && have_one_name(arena, ran.path, program);
}

static bool fail_for_program(const struct workload *workload, const char *ran, struct error *err)
{
    return fail(err, ERR_MEASUREMENT, "ran %s in place of the binary that was named, %s", ran,
                workload->program);
}

static bool check_recorder(struct arena *arena, struct words events,
                           const struct workload *workload, struct program_file ran,
                           struct error *err)
{
    bool is_game = ran_program(arena, ran, workload->program);
    if (workload_only_binary_records(workload) && !is_game)
        return fail_for_program(workload, text_printable(arena, ran.path), err);

    const char *other = find(arena, events, "second ", ran.path);
    if (other && !is_game)
        return fail(err, ERR_MEASUREMENT,
                    "ran two programs with the probe, and %s took the recording from %s; name the "
                    "game with --binary or \"binary\", or start the other without FRAMEGATE_STREAM",
                    text_printable(arena, ran.path), other);
    if (words_have(events, arena_printf(arena, "second %s", ran.path)))
        return fail(err, ERR_MEASUREMENT,
                    "ran %s more than once, and only one process can be measured; start the "
                    "others without FRAMEGATE_STREAM",
                    text_printable(arena, ran.path));
    return true;
}

bool events_check_launcher(struct arena *arena, struct words events,
                           const struct workload *workload, bool *again, struct error *err)
{
    const char *second = find(arena, events, ALSO_DRAWS_EVENT " ", NULL);
    if (!second)
        return true;
    if (workload_only_binary_records(workload))
        return fail(err, ERR_MEASUREMENT,
                    "ran %s more than once, and only one process can be measured", second);
    if (workload->program_is_stated)
        *again = workload->learnt->launcher_draws = true;
    return fail(err, ERR_MEASUREMENT,
                "drew frames in another process before it did in %s; name the game with --binary "
                "or \"binary\"",
                second);
}

bool events_check(struct arena *arena, struct words events, const char *stream,
                  const struct workload *workload, const struct run *run, struct error *err)
{
    const char *failure = find(arena, events, "failed ", NULL);
    if (failure)
        return fail(err, ERR_MEASUREMENT, "could not write all of its recording to %s: %s", stream,
                    failure);
    const char *unwanted = find(arena, events, "unwanted ", NULL);
    if (!run)
        return !unwanted || fail_for_program(workload, unwanted, err);
    bool ran_here = run->program.path && !run->machine.os;
    return !ran_here || check_recorder(arena, events, workload, run->program, err);
}

/* The number in the last event of that kind. */
static bool find_number(struct words events, const char *kind, int64_t *number)
{
    for (size_t i = events.count; i-- > 0;)
        if (text_starts_with(events.items[i], kind))
            return text_to_integer(events.items[i] + strlen(kind), number);
    return false;
}

void events_time_run(struct words events, double launched_at, struct run *run)
{
    /* A container may have its clock set apart from ours, and then the time is out of range. */
    int64_t ns;
    if (find_number(events, "started " CLOCK_NAME " ", &ns)) {
        double started_at = (double)ns / 1e9;
        if (started_at > launched_at && started_at < clock_seconds())
            run->startup_ns = MIN((int64_t)((started_at - launched_at) * 1e9) + run->frame_ns[0],
                                  RUN_MAX_TIME_NS);
    }

    /* A loading that follows the last frame takes the shut-down's place. */
    struct run_section *last = run->section_count ? &run->sections[run->section_count - 1] : NULL;
    if (find_number(events, "shutdown ", &ns) && ns >= 0 && ns <= RUN_MAX_TIME_NS)
        *(last && last->is_loading ? &last->ns : &run->shutdown_ns) = MAX(ns, 1);
}
