#include "core/comparison/steps.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "probe/source/wire.h"

#include <math.h>
#include <string.h>

#define FEW_RUNS 5
#define MAX_NOTES_PER_CODE 5

/* Runs repeat each other's notes, often with other figures in them. */
static void pass_on_notes(const struct selection *selection, const struct selected_side *side,
                          const char *name)
{
    struct table messages = { 0 };
    struct table codes = { 0 };
    size_t *counts = NULL;
    size_t code_count = 0;

    for (const struct run *run = side->runs; run < side->runs + side->count; run++) {
        for (size_t i = 0; i < run->note_count; i++) {
            const struct note *note = &run->notes[i];
            size_t known = messages.count;
            if (table_intern(selection->arena, &messages, note->message, strlen(note->message)) <
                known)
                continue;
            size_t code = table_intern(selection->arena, &codes, note->code, strlen(note->code));
            if (code == code_count)
                *arena_push(selection->arena, counts, code_count) = 0;
            if (code < code_count && counts[code]++ <= MAX_NOTES_PER_CODE)
                caveats_append(
                    selection->arena, selection->caveats,
                    &(struct note){ note->code,
                                    arena_printf(selection->arena, "In %s: %s", name,
                                                 counts[code] > MAX_NOTES_PER_CODE
                                                     ? "more notes of that kind are left out."
                                                     : note->message) },
                    1);
        }
    }
}

void caveats_of_notes(const struct selection *selection)
{
    if (selection->base.count)
        pass_on_notes(selection, &selection->base, "base");
    pass_on_notes(selection, &selection->head, "head");
    if (selection->base.summary.is_partial || selection->head.summary.is_partial)
        caveats_add(selection->arena, selection->caveats, CAVEAT_TOO_MANY_NAMES,
                    "A side's runs together have more than %d blocks or %d counters, so those "
                    "that only later runs have are left out.",
                    RUN_MAX_BLOCKS, RUN_MAX_COUNTERS);
}

void caveats_of_evidence(const struct selection *selection)
{
    const struct comparison_input *input = selection->input;
    size_t runs = MIN(selection->base.count, selection->head.count);
    bool stored = selection->schedule == SCHEDULE_STORED;

    if (!stored && MAX(selection->base.count, selection->head.count) == 1)
        caveats_add(selection->arena, selection->caveats, CAVEAT_FEW_RUNS,
                    "One run a side cannot show how much runs vary, so only a tripled frame time "
                    "fails. Measure each side %d times or more.",
                    FEW_RUNS);
    else if (!stored && runs < FEW_RUNS && !input->early)
        caveats_add(selection->arena, selection->caveats, CAVEAT_FEW_RUNS,
                    "With %zu run%s a side, only large changes show.", runs, text_plural(runs));

    if (selection->schedule == SCHEDULE_UNPAIRED)
        caveats_add(selection->arena, selection->caveats, CAVEAT_UNKNOWN_DRIFT,
                    "The sides were measured at different times, and how the machine drifted "
                    "between them is unknown.");
    size_t jobs = 0;
    for (size_t job = 0; job < input->history_count; job++)
        jobs += !selection->history_ms || !isnan(selection->history_ms[job]);
    if (stored && jobs < MIN_HISTORY)
        caveats_add(selection->arena, selection->caveats, CAVEAT_SHORT_HISTORY,
                    "The series has %zu job%s of history, and %d are needed to learn how much "
                    "jobs vary. Until then only a tripled frame time fails.",
                    jobs, text_plural(jobs), MIN_HISTORY);
    if (input->baseline_distance)
        caveats_add(selection->arena, selection->caveats, CAVEAT_DISTANT_BASELINE,
                    "The base commit was not measured. The baseline is %zu commit%s before it, so "
                    "a change may come from those.",
                    input->baseline_distance, text_plural(input->baseline_distance));
}

static void check_text(const struct selection *selection, enum caveat caveat, const char *what,
                       const char *base, const char *head)
{
    if (both_known_and_differ(base, head))
        caveats_add(selection->arena, selection->caveats, caveat,
                    "%s changed from \"%.300s\" to \"%.300s\".", what, base, head);
}

/* Where the command names the program that ran, or NULL. A launcher may come before it. */
static const char *program_in_command(const struct run *run)
{
    const char *name = run->build.file_name, *command = run->command;
    for (const char *at = command; name && *name && at && (at = strstr(at, name)); at++)
        if ((at == command || strchr("/\\ ", at[-1])) && strchr(" '\"", at[strlen(name)]))
            return at;
    return NULL;
}

/* The programs' paths differ by design. */
static const char *arguments_of(const struct run *run)
{
    if (!run->command)
        return NULL;
    const char *program = program_in_command(run);
    const char *space =
        strchr(program ? program + strlen(run->build.file_name) : run->command, ' ');
    return space ? space + 1 : "";
}

/* A script, and an installed engine or interpreter, stay the same when the game changes. */
static bool should_be_rebuilt(const struct run *run)
{
    if (!run->build.file_name || !run->command)
        return true;
    const char *program = program_in_command(run);
    bool has_folder = program && program > run->command && program[-1] != ' ';
    return run->build.code_bytes > 0 && (has_folder || strstr(run->command, "FRAMEGATE_BINARY"));
}

static void check_identity(const struct selection *selection)
{
    const struct run *base = selection->base.runs;
    const struct run *head = selection->head.runs;
    check_text(selection, CAVEAT_ARGUMENTS_CHANGED, "The arguments", arguments_of(base),
               arguments_of(head));
    check_text(selection, CAVEAT_HOST_CHANGED, "The host", base->machine.host, head->machine.host);
    check_text(selection, CAVEAT_HOST_CHANGED, "The CPU", base->machine.cpu, head->machine.cpu);
    check_text(selection, CAVEAT_HOST_CHANGED, "The GPU", base->machine.gpu, head->machine.gpu);
    check_text(selection, CAVEAT_DRIVER_CHANGED, "The driver", base->machine.driver,
               head->machine.driver);

    if (base->build.sha256 && builds_have_same_code(&base->build, &head->build) &&
        should_be_rebuilt(head) && text_equal(arguments_of(base), arguments_of(head)))
        caveats_add(selection->arena, selection->caveats, CAVEAT_IDENTICAL_BINARIES,
                    "Both sides ran the same binary with the same arguments.");
}

static bool output_is_steady(const struct selected_side *side)
{
    return side_checksum(side) || !side->runs->checksum;
}

/* As a clause: the first frame at which any of the runs differs from `first`, if that is known. */
static const char *divergence(struct arena *arena, const struct run *first, const struct run *runs,
                              size_t count)
{
    size_t earliest = SIZE_MAX;
    for (const struct run *run = runs; first->checksums && run < runs + count; run++) {
        size_t end = run->checksums ? MIN(earliest, MIN(run->frame_count, first->frame_count)) : 0;
        for (size_t frame = 0; frame < MIN(end, earliest); frame++)
            if (run->checksums[frame] != first->checksums[frame])
                earliest = frame;
    }
    return earliest == SIZE_MAX ? "" : arena_printf(arena, " from frame %zu", earliest);
}

static void check_output(const struct selection *selection)
{
    const struct selected_side *side =
        output_is_steady(&selection->base) ? &selection->head : &selection->base;
    if (!output_is_steady(side))
        caveats_add(selection->arena, selection->caveats, CAVEAT_CHECKSUM_UNSTABLE,
                    "The output differs between runs of one side%s, so the workload is not "
                    "deterministic.",
                    divergence(selection->arena, side->runs, side->runs, side->count));
    else if (both_known_and_differ(selection->base.runs->checksum, selection->head.runs->checksum))
        caveats_add(selection->arena, selection->caveats, CAVEAT_CHECKSUM_DIFFERS,
                    "The sides' output checksums differ%s, so they may not do the same work.",
                    divergence(selection->arena, selection->base.runs, selection->head.runs, 1));
}

void caveats_of_runs(const struct selection *selection)
{
    check_identity(selection);
    check_output(selection);
}

/* One more wait or present would split each of the hook's frames in two, and make head look faster.
 */
void caveats_of_inferred_frames(const struct selection *selection,
                                const struct counter_changes *counters)
{
    for (const struct counter_change *it = counters->items; it < counters->items + counters->count;
         it++) {
        if (!it->changed || !text_starts_with(it->name, INFERRED_COUNTERS))
            continue;
        caveats_add(
            selection->arena, selection->caveats, CAVEAT_FRAMES_MADE_DIFFERENTLY,
            "The program marks no frames, so they are found from its presents or waits. The "
            "sides' frames are made of different calls, as the counter \"%.200s\" shows.",
            it->name);
        return;
    }
}

static bool is_aligned(const struct build *build)
{
    return build->flags && strstr(build->flags, "-falign-functions=64");
}

void caveats_of_layout(const struct selection *selection, double change_pct)
{
    const struct build *base = &selection->base.runs->build;
    const struct build *head = &selection->head.runs->build;
    bool same_binary = base->sha256 && builds_have_same_code(base, head);
    if (change_pct > LAYOUT_REACH_PCT || same_binary || metric_layout_count(selection) > 1 ||
        (is_aligned(base) && is_aligned(head)))
        return;
    caveats_add(selection->arena, selection->caveats, CAVEAT_CODE_LAYOUT,
                "A change this small can come from code layout alone, unless both sides are built "
                "with -falign-functions=64 -falign-loops=64 or measured as several differently "
                "linked binaries.");
}
