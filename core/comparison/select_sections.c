/* Each section is selected as if it were a benchmark of its own, so later steps need not know of
 * sections. The whole then counts the frames that they do. */
#include "core/comparison/selection.h"

#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/sections.h"

#include <math.h>

static const struct run *run_of(const struct comparison_input *input, size_t index)
{
    size_t base = input->base.run_count;
    return index < base ? &input->base.runs[index] : &input->head.runs[index - base];
}

static const char *mark_text(struct arena *arena, const struct run_section *section)
{
    return arena_printf(arena, "the %s \"%s\"", section->is_loading ? "loading" : "section",
                        section->name);
}

/* As a clause about `run`; NULL if it has base's marks, wherever they fall. */
static const char *other_marks(struct arena *arena, const struct run *base, const struct run *run)
{
    for (const struct run_section *one = base->sections; one < base->sections + base->section_count;
         one++)
        if (!run_find_section(run, one->name, one->is_loading))
            return arena_printf(arena, "lacks %s", mark_text(arena, one));
    for (size_t i = run->section_count; i-- > 0;)
        if (!run_find_section(base, run->sections[i].name, run->sections[i].is_loading))
            return arena_printf(arena, "adds %s", mark_text(arena, &run->sections[i]));
    for (size_t i = 0; i < run->section_count; i++)
        if (run_find_section(run, base->sections[i].name, base->sections[i].is_loading) !=
            &run->sections[i])
            return arena_printf(arena, "has %s in another place",
                                mark_text(arena, &base->sections[i]));
    return NULL;
}

/* For runs with the same marks; NULL if they fall on the same frames. */
static const struct run_section *moved_mark(const struct run *base, const struct run *run)
{
    for (size_t i = 0; i < run->section_count; i++)
        if (run->sections[i].first_frame != base->sections[i].first_frame)
            return &run->sections[i];
    return NULL;
}

static bool loads_at_same_frames(const struct run *a, const struct run *b)
{
    for (size_t i = 0; i < a->section_count; i++)
        if (a->sections[i].is_loading && !run_frame_loads(b, a->sections[i].first_frame))
            return false;
    return true;
}

/* Whether all runs play the same frames, so that head can differ only in what it calls them. */
static bool play_same_frames(struct arena *arena, const struct comparison_input *input)
{
    const struct run *base = input->base.runs;
    for (size_t i = 0; i < input->base.run_count + input->head.run_count; i++) {
        const struct run *run = run_of(input, i);
        if (run->frame_count != base->frame_count || !loads_at_same_frames(base, run) ||
            !loads_at_same_frames(run, base) ||
            (i < input->base.run_count && (other_marks(arena, base, run) || moved_mark(base, run))))
            return false;
    }
    return true;
}

static struct run with_marks_of(struct arena *arena, struct run run, const struct run *base)
{
    const struct run own = run;
    run.section_count = base->section_count;
    run.sections = arena_array(arena, struct run_section, base->section_count);
    for (size_t i = 0; i < base->section_count; i++) {
        const struct run_section *loading = run_find_section(&own, base->sections[i].name, true);
        run.sections[i] = base->sections[i];
        run.sections[i].ns = run.sections[i].is_loading && loading ? loading->ns : 0;
    }
    return run;
}

const struct comparison_input *
select_marks(struct arena *arena, const struct comparison_input *input, struct caveats *caveats)
{
    const struct run *base = input->base.runs;
    size_t base_count = input->base.run_count;
    bool same_frames = base_count && play_same_frames(arena, input);
    const char *clause = NULL;
    size_t index = 0;
    while (base_count && !clause && ++index < base_count + input->head.run_count) {
        const struct run *run = run_of(input, index);
        clause = other_marks(arena, base, run);
        const struct run_section *moved = !clause && same_frames ? moved_mark(base, run) : NULL;
        if (moved)
            clause = arena_printf(arena, "begins %s at frame %zu, in place of %zu",
                                  mark_text(arena, moved), moved->first_frame,
                                  base->sections[moved - run->sections].first_frame);
    }
    if (!clause)
        return input;
    caveats_add(arena, caveats, CAVEAT_SECTIONS_DIFFER, "%s %s, so %s.",
                index < base_count ? "A run of base" : "Head", clause,
                same_frames ? "its frames were divided as base's are"
                            : "only the sections that all runs have were compared");
    if (!same_frames)
        return input;

    struct comparison_input *marked = arena_copy(arena, input, sizeof *input);
    struct run *head = arena_array(arena, struct run, input->head.run_count);
    for (size_t i = 0; i < input->head.run_count; i++)
        head[i] = with_marks_of(arena, input->head.runs[i], base);
    marked->head.runs = head;
    return marked;
}

static struct words shared_by_sides(struct arena *arena, const struct comparison_input *input)
{
    struct words of_head = runs_shared_sections(arena, input->head.runs, input->head.run_count);
    if (input->base.run_count == 0)
        return of_head;
    struct words of_base = runs_shared_sections(arena, input->base.runs, input->base.run_count);
    struct words shared = { 0 };
    for (size_t i = 0; i < of_base.count; i++)
        if (words_have(of_head, of_base.items[i]))
            words_add(arena, &shared, of_base.items[i]);
    return shared;
}

/* One that head has cut down to its loading keeps its mark, and has no frames to compare. */
static void note_emptied(const struct selection *whole, struct words shared)
{
    const struct side *base = &whole->input->base;
    struct words of_base = runs_shared_sections(whole->arena, base->runs, base->run_count);
    for (size_t i = 0; i < of_base.count; i++)
        if (!words_have(shared, of_base.items[i]) &&
            run_find_section(whole->head.runs, of_base.items[i], false))
            caveats_add(whole->arena, whole->caveats, CAVEAT_SECTIONS_DIFFER,
                        "A run of head has no frames to compare in the section \"%s\".",
                        of_base.items[i]);
}

static bool solo_runs_have(const struct selection *whole, struct words names)
{
    const struct comparison_input *input = whole->input;
    struct words own = runs_shared_sections(whole->arena, input->solo, input->solo_count);
    for (size_t i = 0; i < names.count; i++)
        if (!words_have(own, names.items[i]))
            return false;
    return true;
}

static const double *history_of_section(const struct selection *section)
{
    const struct block_history *stored = selection_block_history(
        section,
        (struct block_name){ SECTION_ROLE, path_join(section->arena, NULL, section->section) });
    double *ms = arena_array(section->arena, double, section->input->history_count);
    for (size_t job = 0; job < section->input->history_count; job++)
        ms[job] = stored ? stored->self_ms[job] : NAN;
    return ms;
}

static bool begin_at_same_frame(const struct selection *section)
{
    for (size_t i = 0; i < section->base.count + section->head.count; i++)
        if (run_of(section->input, i)->first_frame != section->head.runs->first_frame)
            return false;
    return true;
}

/* Base alone chooses, or head could change its warmup by the length of its section. */
static void fit_warmup(const struct selection *whole, const char *name,
                       struct comparison_input *input)
{
    const struct side *side = input->base.run_count ? &input->base : &input->head;
    struct policy *policy = &input->policy;
    if (!section_is_within_warmup(side->runs, side->run_count, policy->warmup, policy->cooldown))
        return;
    caveats_add(
        whole->arena, whole->caveats, CAVEAT_SHORT_SECTION,
        "A warmup of %zu would leave no frames of the section \"%s\", so its own was found.",
        policy->warmup, name);
    policy->warmup = WARMUP_AUTO;
}

/* A section in which the gated block never runs has frames that count, and nothing to judge. */
static bool select_section(struct selection *whole, const char *name,
                           struct comparison_input *input, size_t count, struct error *err)
{
    struct arena *arena = whole->arena;
    bool is_judged =
        side_has_gate(&input->base, &input->policy) || side_has_gate(&input->head, &input->policy);
    input->policy.gate = is_judged ? input->policy.gate : NULL;
    struct selection section = selection_begin(
        arena, input, is_judged ? arena_new(arena, struct caveats) : whole->caveats);
    section.section = name;
    section.risk_parts = 2 * (double)count;
    if (!selection_finish(&section, err))
        return fail_within(err, "section \"%s\"", text_printable(arena, name));
    if (!section.history_ms)
        section.history_ms = history_of_section(&section);

    struct frame_range *range = &whole->range;
    *arena_push(arena, range->sections, range->section_count) =
        (struct section_range){ name, section.range.warmup, section.range.end };
    whole->aligned = whole->aligned && section.aligned && begin_at_same_frame(&section);
    if (is_judged)
        *arena_push(arena, whole->sections, whole->section_count) = section;
    return true;
}

bool select_sections(struct selection *whole, struct error *err)
{
    struct arena *arena = whole->arena;
    const struct comparison_input *input = whole->input;
    struct words names = shared_by_sides(arena, input);
    whole->shares_no_section = names.count == 0 && whole->base.count &&
                               (whole->base.runs->section_count || whole->head.runs->section_count);
    if (names.count == 0)
        return true;
    note_emptied(whole, names);

    size_t solo_count = solo_runs_have(whole, names) ? input->solo_count : 0;
    struct run **base = runs_split(arena, input->base.runs, input->base.run_count, names);
    struct run **head = runs_split(arena, input->head.runs, input->head.run_count, names);
    struct run **solo = runs_split(arena, input->solo, solo_count, names);
    whole->aligned = true;
    for (size_t i = 0; i < names.count; i++) {
        struct comparison_input *own = arena_copy(arena, input, sizeof *input);
        own->base.runs = base[i];
        own->head.runs = head[i];
        own->base.summary = own->head.summary = NULL;
        own->solo = solo[i];
        own->solo_count = solo_count;
        fit_warmup(whole, names.items[i], own);
        if (!select_section(whole, names.items[i], own, names.count, err))
            return false;
    }
    whole->risk_parts = whole->section_count ? 2 : 1;
    return true;
}
