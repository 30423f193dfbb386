/* Reasons why two sides cannot be compared at all. */
#include "core/comparison/steps.h"

#include "core/base/text.h"
#include "core/run/gpu.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <math.h>

/* The GPU's times of a run's last frames may never arrive. */
#define MAX_FRAMES_IN_FLIGHT 8
#define MAX_UNTIMED_DIFFERENCE 0.05

#define SCENE_PARTS 4

static const char *machine_of(const struct selected_side *side)
{
    return side->given->machine ? side->given->machine : side->runs->machine.name;
}

/* ---- The gated block ------------------------------------------------------------------------- */

/* A run that lacks a CPU's block took no time in it, but a GPU's may have gone untimed. */
static bool lost_gpu_gate(const struct selection *selection, const struct selected_side *side)
{
    bool is_gpu = false, is_lacking = false;
    for (size_t run = 0; run < side->count; run++) {
        const char *role = gate_role(side->given, run, selection->policy);
        is_lacking |= !role;
        is_gpu |= role && role_is_gpu(role);
    }
    return is_gpu && is_lacking;
}

/* How much of the side's time passed in frames for which the gated block's queue has no time. */
static double untimed_share(const struct selection *selection, const struct selected_side *side)
{
    double untimed_ns = 0, all_ns = 0;
    for (size_t i = 0; i < side->count; i++) {
        struct arena scratch = { 0 };
        const struct run *run = &side->runs[i];
        const char *role = run->block_count ? gate_role(side->given, i, selection->policy) : NULL;
        const bool *timed = role ? run_timed_frames(&scratch, run, role) : NULL;
        for (size_t frame = 0; timed && frame + MAX_FRAMES_IN_FLIGHT < run->frame_count; frame++) {
            double ns = isnan(side->counted_ms[i][frame]) ? 0 : (double)run->frame_ns[frame];
            untimed_ns += timed[frame] ? 0 : ns;
            all_ns += ns;
        }
        arena_free(&scratch);
    }
    return untimed_ns / all_ns;
}

static bool takes_time(const struct selected_side *side)
{
    for (size_t run = 0; run < side->count; run++)
        if (sample_mean_present(side->counted_ms[run], side->runs[run].frame_count) != 0)
            return true;
    return false;
}

struct mismatch gates_mismatch(const struct selection *selection)
{
    struct arena *arena = selection->arena;
    const struct selected_side *base = &selection->base, *head = &selection->head;
    const char *gate = selection->policy->gate;
    const char *see_losses = "See the runs' notes, and the counter gpu_blocks_dropped.";
    if (!gate || !base->count)
        return (struct mismatch){ 0 };
    if (!side_has_gate(base->given, selection->policy) ||
        !side_has_gate(head->given, selection->policy))
        return (struct mismatch){
            arena_printf(arena, "Only one side has the gated block %s.", gate),
            "If it was renamed, say so under \"renames\" in framegate.yml, for `framegate ci`."
        };
    if (lost_gpu_gate(selection, base) || lost_gpu_gate(selection, head))
        return (struct mismatch){
            arena_printf(arena, "Some runs have no time for the gated block %s.", gate), see_losses
        };

    /* Untimed frames borrow their neighbours' times, and it is mostly the heavy ones that are lost.
     */
    double base_share = untimed_share(selection, base), head_share = untimed_share(selection, head);
    if (fabs(head_share - base_share) > MAX_UNTIMED_DIFFERENCE)
        return (struct mismatch){
            arena_printf(arena,
                         "The gated block %s went untimed for %.0f%% of base's time, and for "
                         "%.0f%% of head's.",
                         gate, 100 * base_share, 100 * head_share),
            see_losses
        };
    if (!selection->section && !takes_time(head))
        return (struct mismatch){
            arena_printf(arena, "In head, the gated block %s takes no time after the warmup.",
                         gate),
            "Gate a block that runs in the measured frames; `framegate show` lists them."
        };
    return (struct mismatch){ 0 };
}

/* ---- Runs that begin at different places in a scene ------------------------------------------ */

static bool loaded_by_clock(const struct selected_side *side)
{
    for (const struct run *run = side->runs; run < side->runs + side->count; run++)
        for (size_t i = 0; i < run->note_count; i++)
            if (text_equal(run->notes[i].code, NOTE_LOADED_BY_CLOCK) && run->section_count)
                return true;
    return false;
}

/* What each part of a run could add to its mean frame, as a share of that mean. */
struct scene_parts {
    double share[SCENE_PARTS];
};

/* A run may begin as much further into the scene as its loading lasted. If that is only a share of
 * its length, then only that share of a difference between parts can reach the mean. */
static struct scene_parts scene_parts_of(const struct selection *selection, size_t index)
{
    const struct selected_side *side = values_side(selection, &index);
    const struct run *run = &side->runs[index];
    const double *ms = side->counted_ms[index];
    size_t length = run->frame_count / SCENE_PARTS;
    double reach = fmin(1, (double)run->frame_ns[0] / run_played_ns(run, run->frame_count));
    double mean_ms = sample_mean_present(ms, run->frame_count);
    struct scene_parts parts;
    for (size_t part = 0; part < SCENE_PARTS; part++)
        parts.share[part] = reach * sample_mean_present(ms + part * length, length) / mean_ms;
    return parts;
}

/* That does no harm in a steady scene. Noise makes parts of a run differ too, but not the same
 * parts in three runs out of four. */
static struct mismatch starts_mismatch(const struct selection *selection)
{
    const struct selected_side *base = &selection->base, *head = &selection->head;
    size_t count = base->count + head->count;
    if (count < 4 || !(loaded_by_clock(base) || loaded_by_clock(head)))
        return (struct mismatch){ 0 };
    struct scene_parts *parts = arena_array(selection->arena, struct scene_parts, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = scene_parts_of(selection, i);
    double *effects = arena_array(selection->arena, double, count), most = 0;
    for (size_t dear = 0; dear < SCENE_PARTS; dear++) {
        for (size_t cheap = 0; cheap < SCENE_PARTS; cheap++) {
            for (size_t i = 0; i < count; i++)
                effects[i] = parts[i].share[dear] - parts[i].share[cheap];
            most = fmax(most, sample_quantile(effects, count, 0.25));
        }
    }
    if (100 * most <= selection->threshold_pct)
        return (struct mismatch){ 0 };
    return (struct mismatch){
        arena_printf(selection->arena,
                     "The loading was ended by the clock, so the sides may begin at different "
                     "places in the scene. Its frames vary enough for that to change their mean by "
                     "%.0f%%.",
                     100 * most),
        "Use --loading-under in place of --loading-time."
    };
}

/* ---- All of them ----------------------------------------------------------------------------- */

struct mismatch sides_mismatch(const struct selection *selection)
{
    if (!selection->base.count)
        return (struct mismatch){ 0 };
    struct arena *arena = selection->arena;
    const struct run *base = selection->base.runs;
    const struct run *head = selection->head.runs;
    const char *base_version = selection->base.given->benchmark_version;
    const char *head_version = selection->head.given->benchmark_version;

    if (both_known_and_differ(machine_of(&selection->base), machine_of(&selection->head)))
        return (struct mismatch){
            arena_printf(arena, "Base ran on machine \"%s\" and head on \"%s\".",
                         machine_of(&selection->base), machine_of(&selection->head)),
            "Measure both on one machine, or give machines that are alike one name, as with "
            "`framegate run --machine NAME`."
        };
    if (!text_equal(base_version, head_version))
        return (struct mismatch){ arena_printf(arena,
                                               "The benchmark's version changed from %s to %s.",
                                               or_none(base_version), or_none(head_version)),
                                  "Measure the base with head's version of the benchmark." };
    if (both_known_and_differ(base->source.frame_time, head->source.frame_time))
        return (struct mismatch){ arena_printf(
                                      arena, "Frame time means \"%s\" in base and \"%s\" in head.",
                                      base->source.frame_time, head->source.frame_time),
                                  "Record both sides with the same tool." };
    if ((base->schedule == SCHEDULE_LOCKSTEP) != (head->schedule == SCHEDULE_LOCKSTEP))
        return (struct mismatch){
            "Only one side ran in lockstep, which makes frames longer than they are alone.",
            "Compare solo runs, or the two sides of one `framegate ab`."
        };
    if (selection->shares_no_section)
        return (struct mismatch){ "The sides have no section in common.",
                                  "Give both sides the same marks." };
    struct mismatch mismatch = gates_mismatch(selection);
    return mismatch.reason ? mismatch : starts_mismatch(selection);
}

static bool has_gpu_blocks(const struct selected_side *side)
{
    for (size_t i = 0; i < side->summary.block_count; i++)
        if (role_is_gpu(side->summary.blocks[i].thread))
            return true;
    return false;
}

struct mismatch gpus_mismatch(const struct selection *selection)
{
    const struct machine *base = &selection->base.runs->machine;
    const struct machine *head = &selection->head.runs->machine;
    if (schedule_is_paired(selection->schedule) || !has_gpu_blocks(&selection->head) ||
        !head->gpu || (text_equal(base->gpu, head->gpu) && text_equal(base->driver, head->driver)))
        return (struct mismatch){ 0 };
    return (struct mismatch){
        arena_printf(selection->arena,
                     "Head is slower, but its GPU is \"%.200s\" with the driver \"%.300s\", and "
                     "base's was \"%.200s\" with \"%.300s\".",
                     head->gpu, or_none(head->driver), or_none(base->gpu), or_none(base->driver)),
        "Measure the base again, or run the two against each other."
    };
}
