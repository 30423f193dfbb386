#include "core/verdict/caveats.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/stats/sample.h"
#include "core/verdict/metric.h"

#include <math.h>
#include <string.h>

#define FEW_RUNS 5
#define MAX_NOTES_PER_CODE 5

/* Frames held to a rate keep this close to it, and to each other. A limiter oversleeps a little. */
#define CAP_TOLERANCE 0.02

static bool both_known_and_differ(const char *base, const char *head)
{
    return base && head && strcmp(base, head) != 0;
}

static const char *or_none(const char *text)
{
    return text ? text : "none";
}

static const char *machine_of(const struct party *party)
{
    return party->side->machine ? party->side->machine : party->runs->machine.name;
}

const char *caveats_incomparable(const struct trial *trial)
{
    struct arena *arena = trial->arena;
    const struct run *base = trial->base.runs;
    const struct run *head = trial->head.runs;
    const char *base_version = trial->base.side->benchmark_version;
    const char *head_version = trial->head.side->benchmark_version;

    if (both_known_and_differ(machine_of(&trial->base), machine_of(&trial->head)))
        return arena_printf(arena, "Base ran on machine \"%s\" and head on \"%s\".",
                            machine_of(&trial->base), machine_of(&trial->head));
    if (!text_equal(base_version, head_version))
        return arena_printf(arena, "The benchmark's version changed from %s to %s.",
                            or_none(base_version), or_none(head_version));
    if (both_known_and_differ(base->source.frame_time, head->source.frame_time))
        return arena_printf(arena, "Frame time means \"%s\" in base and \"%s\" in head.",
                            base->source.frame_time, head->source.frame_time);
    if ((base->schedule == SCHEDULE_LOCKSTEP) != (head->schedule == SCHEDULE_LOCKSTEP))
        return "Only one side ran in lockstep, which makes frames longer than they are alone.";
    if (!trial_has_gated_time(trial))
        return arena_printf(arena, "Only one side has the gated block %s.", trial->policy->gate);
    return NULL;
}

/* Runs repeat each other's notes, often with other figures in them. */
static void pass_on_notes(struct trial *trial, const struct party *party, const char *side)
{
    struct table messages = { 0 };
    struct table codes = { 0 };
    size_t *counts = NULL;
    size_t code_count = 0;

    for (const struct run *run = party->runs; run < party->runs + party->count; run++) {
        for (size_t i = 0; i < run->note_count; i++) {
            const struct note *note = &run->notes[i];
            size_t known = messages.count;
            if (table_intern(trial->arena, &messages, note->message, strlen(note->message)) < known)
                continue;
            size_t code = table_intern(trial->arena, &codes, note->code, strlen(note->code));
            if (code == code_count)
                *arena_push(trial->arena, counts, code_count) = 0;
            if (code < code_count && counts[code]++ < MAX_NOTES_PER_CODE)
                trial_caveat(trial, note->code, "In %s: %s", side, note->message);
        }
    }
}

void caveats_pass_on(struct trial *trial)
{
    for (size_t i = 0; i < trial->input->caveat_count; i++) {
        const struct note *caveat = &trial->input->caveats[i];
        trial_caveat(trial, caveat->code, "%s", caveat->message);
    }
    if (trial->base.count)
        pass_on_notes(trial, &trial->base, "base");
    pass_on_notes(trial, &trial->head, "head");
    caveats_of_builds(trial);
}

static void check_evidence(struct trial *trial)
{
    const struct comparison_input *input = trial->input;
    size_t runs = MIN(trial->base.count, trial->head.count);
    bool stored = trial->schedule == SCHEDULE_STORED;

    if (!stored && MAX(trial->base.count, trial->head.count) == 1)
        trial_caveat(trial, "few_runs",
                     "One run a side cannot show how much runs vary, so only a tripled frame time "
                     "fails. Measure each side %d times or more.",
                     FEW_RUNS);
    else if (!stored && runs < FEW_RUNS)
        trial_caveat(trial, "few_runs", "With %zu run%s a side, only large changes show.", runs,
                     text_plural(runs));

    if (trial->schedule == SCHEDULE_UNPAIRED)
        trial_caveat(trial, "unknown_drift",
                     "The sides were measured at different times, and how the machine drifted "
                     "between them is unknown. `framegate ab` measures them together.");
    if (stored && input->history_count < MIN_HISTORY)
        trial_caveat(trial, "short_history",
                     "The series has %zu job%s of history, and %d are needed to learn how much "
                     "jobs vary. Until then only a tripled frame time fails.",
                     input->history_count, text_plural(input->history_count), MIN_HISTORY);
    if (input->baseline_distance)
        trial_caveat(trial, "distant_baseline",
                     "The base commit was not measured. The baseline is %zu commit%s before it, so "
                     "a change may come from those.",
                     input->baseline_distance, text_plural(input->baseline_distance));
}

static void check_text(struct trial *trial, const char *code, const char *what, const char *base,
                       const char *head)
{
    if (both_known_and_differ(base, head))
        trial_caveat(trial, code, "%s changed from \"%.300s\" to \"%.300s\".", what, base, head);
}

/* The programs' paths differ by design. */
static const char *arguments_of(const struct run *run)
{
    if (!run->command)
        return NULL;
    const char *space = strchr(run->command, ' ');
    return space ? space + 1 : "";
}

static void check_identity(struct trial *trial)
{
    const struct run *base = trial->base.runs;
    const struct run *head = trial->head.runs;
    check_text(trial, "arguments_changed", "The arguments", arguments_of(base), arguments_of(head));
    check_text(trial, "host_changed", "The host", base->machine.host, head->machine.host);
    check_text(trial, "host_changed", "The CPU", base->machine.cpu, head->machine.cpu);
    check_text(trial, "driver_changed", "The driver", base->machine.driver, head->machine.driver);

    if (base->build.sha256 && text_equal(base->build.sha256, head->build.sha256) &&
        text_equal(arguments_of(base), arguments_of(head)))
        trial_caveat(trial, "identical_binaries",
                     "Both sides ran the same binary with the same arguments. If the change is in "
                     "that binary's code, it was not rebuilt.");
}

static bool output_is_steady(const struct party *party)
{
    return party_checksum(party) || !party->runs->checksum;
}

static void check_output(struct trial *trial)
{
    if (!output_is_steady(&trial->base) || !output_is_steady(&trial->head))
        trial_caveat(trial, "checksum_unstable",
                     "The output differs between runs of one side, so the workload is not "
                     "deterministic.");
    else if (both_known_and_differ(trial->base.runs->checksum, trial->head.runs->checksum))
        trial_caveat(trial, "checksum_differs",
                     "The sides' output checksums differ, so they may not do the same work.");
}

/* The display or limiter rate that the side's frames are held to, or 0. */
static int capped_rate_hz(const struct party *party)
{
    static const int rates[] = { 30, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240, 360 };
    const struct timeline *timeline = party->timelines;
    double median_ms = party->gated.frame.median_ms;
    if (sample_spread(timeline->ms, timeline->count) > CAP_TOLERANCE * median_ms)
        return 0;
    for (size_t i = 0; i < COUNT(rates); i++)
        if (fabs(median_ms * rates[i] / 1000 - 1) < CAP_TOLERANCE)
            return rates[i];
    return 0;
}

static void check_frame_cap(struct trial *trial)
{
    int rate_hz = trial->policy->gate ? 0 : capped_rate_hz(&trial->base);
    if (rate_hz && rate_hz == capped_rate_hz(&trial->head))
        trial_caveat(trial, "frame_rate_capped",
                     "Frames look held to %d Hz by vsync or a limiter, which hides any change that "
                     "fits in the frame. Lift the cap, or judge a block with --gate.",
                     rate_hz);
}

void caveats_find(struct trial *trial)
{
    check_evidence(trial);
    check_identity(trial);
    check_output(trial);
    check_frame_cap(trial);
}

static bool is_aligned(const struct build *build)
{
    return build->flags && strstr(build->flags, "-falign-functions=64");
}

void caveats_consider_layout(struct trial *trial, double change_pct)
{
    const struct build *base = &trial->base.runs->build;
    const struct build *head = &trial->head.runs->build;
    bool same_binary = base->sha256 && text_equal(base->sha256, head->sha256);
    if (change_pct > LAYOUT_REACH_PCT || same_binary || metric_layout_count(trial) > 1 ||
        (is_aligned(base) && is_aligned(head)))
        return;
    trial_caveat(trial, "code_layout",
                 "A change this small can come from code layout alone, unless both sides are built "
                 "with -falign-functions=64 -falign-loops=64 or measured as several differently "
                 "linked binaries.");
}
