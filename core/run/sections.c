#include "core/run/sections.h"

#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/regroup.h"

#include <string.h>

#define MAX_NAME_LENGTH 200

bool role_is_of_sections(const char *role)
{
    return text_equal(role, SECTION_ROLE) || text_equal(role, LOADING_ROLE);
}

bool section_marks_add(struct arena *arena, struct section_marks *marks, struct section_mark mark,
                       struct error *err)
{
    struct arena scratch = { 0 };
    const char *name =
        *mark.name ? text_clean(&scratch, mark.name, strlen(mark.name)) : "(unnamed)";
    name = text_head(&scratch, name, MAX_NAME_LENGTH);
    const struct section_mark *last = marks->count ? &marks->items[marks->count - 1] : NULL;
    bool repeats = last && last->is_loading == mark.is_loading && text_equal(last->name, name);
    bool ok = repeats || marks->count < RUN_MAX_SECTIONS ||
              fail(err, ERR_LIMIT,
                   "\"%s\" is past the limit of %d sections and loadings a run; mark places, and "
                   "not single events",
                   text_printable(&scratch, name), RUN_MAX_SECTIONS);
    if (ok && !repeats) {
        mark.name = arena_text(arena, name);
        *arena_push(arena, marks->items, marks->count) = mark;
    }
    arena_free(&scratch);
    return ok;
}

bool section_name_matches(const char *pattern, const char *name)
{
    struct arena scratch = { 0 };
    bool matches =
        text_matches(pattern, name) || text_matches(arena_printf(&scratch, "%s #*", pattern), name);
    arena_free(&scratch);
    return matches;
}

const struct run_section *run_find_section(const struct run *run, const char *name, bool is_loading)
{
    for (size_t i = 0; i < run->section_count; i++)
        if (run->sections[i].is_loading == is_loading && text_equal(run->sections[i].name, name))
            return &run->sections[i];
    return NULL;
}

size_t run_section_end(const struct run *run, const struct run_section *section)
{
    return section + 1 < run->sections + run->section_count ? section[1].first_frame
                                                            : run->frame_count;
}

double run_played_ns(const struct run *run, size_t end)
{
    double ns = 0;
    for (size_t frame = 1; frame < end; frame++)
        ns += (double)run->frame_ns[frame];
    return ns;
}

bool run_frame_loads(const struct run *run, size_t frame)
{
    for (size_t i = 0; i < run->section_count; i++)
        if (run->sections[i].is_loading && run->sections[i].first_frame == frame)
            return true;
    return false;
}

static void add_section(struct arena *arena, struct run *run, struct run_section section)
{
    const char *name = section.name;
    for (size_t number = 2; run_find_section(run, section.name, section.is_loading); number++)
        section.name = arena_printf(arena, "%s #%zu", name, number);
    *arena_push(arena, run->sections, run->section_count) = section;
}

/* The frame that each one becomes. Those of a loading that never ends come after the last. */
static size_t *join_loadings(struct arena *arena, const struct run *run, struct section_marks marks)
{
    size_t *joined = arena_array(arena, size_t, run->frame_count + 1), next = 0;
    for (size_t frame = 0; frame < run->frame_count; frame++) {
        while (next < marks.count && marks.items[next].frame <= frame)
            next++;
        joined[frame + 1] = joined[frame] + !(next && marks.items[next - 1].is_loading);
    }
    return joined;
}

/* The loadings of one frame share all of its time, or work beside them would be in no figure. */
static void time_loadings(struct run *run, const int64_t *ends_ns)
{
    int64_t from_ns = 0;
    for (size_t i = 0; i < run->section_count; i++) {
        struct run_section *section = &run->sections[i];
        const struct run_section *next = i + 1 < run->section_count ? section + 1 : NULL;
        if (!section->is_loading)
            continue;
        int64_t end_ns = ends_ns[section->first_frame + 1];
        from_ns = MAX(from_ns, ends_ns[section->first_frame]);
        int64_t to_ns = next && next->is_loading ? MIN(MAX(next->ns, from_ns), end_ns) : end_ns;
        section->ns = MIN(to_ns - from_ns, RUN_MAX_TIME_NS);
        from_ns = to_ns;
    }
}

bool run_set_sections(struct arena *arena, struct run *run, struct section_marks marks,
                      struct error *err)
{
    if (marks.count == 0)
        return true;
    struct arena scratch = { 0 };
    const size_t *joined = join_loadings(&scratch, run, marks);
    size_t frames = joined[run->frame_count];
    int64_t *ends_ns = arena_array(&scratch, int64_t, frames + 2);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        ends_ns[joined[frame] + 1] =
            MIN(ends_ns[joined[frame] + 1] + run->frame_ns[frame], RUN_MAX_TIME_NS);
    for (size_t frame = 1; frame <= frames + 1; frame++)
        ends_ns[frame] = MIN(ends_ns[frame] + ends_ns[frame - 1], 2 * RUN_MAX_TIME_NS);

    if (joined[MIN(marks.items->frame, run->frame_count)] > 0)
        add_section(arena, run, (struct run_section){ .name = OPENING_SECTION });
    for (const struct section_mark *mark = marks.items, *end = mark + marks.count; mark < end;
         mark++) {
        size_t first = joined[MIN(mark->frame, run->frame_count)];
        size_t next = mark + 1 < end ? joined[MIN(mark[1].frame, run->frame_count)] : frames;
        if (mark->is_loading || first < next)
            add_section(arena, run,
                        (struct run_section){ arena_text(arena, mark->name), mark->is_loading,
                                              first, mark->is_loading ? mark->time_ns : 0 });
    }
    time_loadings(run, ends_ns);
    if (frames > 0 && frames < run->frame_count)
        run_join_frames(arena, run, joined);
    arena_free(&scratch);
    return frames > 0 || (run_check_loading_ends(arena, marks, err) &&
                          fail(err, ERR_INPUT, "no frame follows the loading"));
}

bool run_check_last_loading(struct arena *arena, const struct run *run, struct error *err)
{
    const struct run_section *last =
        run->section_count ? &run->sections[run->section_count - 1] : NULL;
    if (!last || !last->is_loading)
        return true;
    double played_ns = 0;
    for (size_t frame = 0; frame < run->frame_count; frame++)
        played_ns += run_frame_loads(run, frame) ? 0 : (double)run->frame_ns[frame];
    return (double)last->ns <= played_ns ||
           fail(err, ERR_INPUT,
                "the loading \"%s\" never ends, and outlasts all the frames; mark the section that "
                "follows it, or if none does, remove its mark",
                text_printable(arena, last->name));
}

bool run_check_loading_ends(struct arena *arena, struct section_marks marks, struct error *err)
{
    const struct section_mark *last = marks.count ? &marks.items[marks.count - 1] : NULL;
    return !last || !last->is_loading ||
           fail(err, ERR_INPUT, "the loading \"%s\" never ends; mark the section that follows it",
                text_printable(arena, last->name));
}

bool run_check_sections(const struct run *run, struct error *err)
{
    size_t frame = 0; /* at which the next one has to begin, or may at the earliest */
    for (size_t i = 0; i < run->section_count; i++) {
        const struct run_section *section = &run->sections[i];
        bool may_begin_later = i > 0 && !section[-1].is_loading;
        if (!name_check("section", section->name, err))
            return false;
        if (section->first_frame < frame || (section->first_frame > frame && !may_begin_later) ||
            section->first_frame + !section->is_loading > run->frame_count ||
            run_find_section(run, section->name, section->is_loading) != section)
            return fail(err, ERR_INPUT, "section %zu is repeated or out of order", i + 1);
        frame = section->first_frame + !section->is_loading;
    }
    const struct run_section *last =
        run->section_count ? &run->sections[run->section_count - 1] : NULL;
    return !last || !last->is_loading || last->first_frame == run->frame_count ||
           fail(err, ERR_INPUT, "the frames after the last loading are in no section");
}

static bool has_frames_in(const struct run *run, const char *name)
{
    const struct run_section *section = run_find_section(run, name, false);
    size_t first = section ? section->first_frame : 0;
    return section &&
           run_section_end(run, section) > first + (first == 0 || run_frame_loads(run, first));
}

struct words runs_shared_sections(struct arena *arena, const struct run *runs, size_t count)
{
    struct words names = { 0 };
    for (size_t i = 0; count && i < runs->section_count; i++) {
        bool is_shared = !runs->sections[i].is_loading;
        for (size_t run = 0; is_shared && run < count; run++)
            is_shared = has_frames_in(&runs[run], runs->sections[i].name);
        if (is_shared)
            words_add(arena, &names, runs->sections[i].name);
    }
    return names;
}

static struct run frames_of_section(struct arena *arena, const struct run *run, const char *name)
{
    const struct run_section *section = run_find_section(run, name, false);
    struct run part = run_frames_between(run, section->first_frame, run_section_end(run, section));
    for (const struct run_section *one = run->sections; one <= section; one++)
        if (one->first_frame == section->first_frame)
            *arena_push(arena, part.sections, part.section_count) =
                (struct run_section){ one->name, one->is_loading, 0, one->ns };
    return part;
}

struct run **runs_split(struct arena *arena, const struct run *runs, size_t count,
                        struct words sections)
{
    struct run **parts = arena_array(arena, struct run *, sections.count);
    struct run *of_run = arena_array(arena, struct run, sections.count);
    for (size_t i = 0; i < sections.count; i++)
        parts[i] = arena_array(arena, struct run, count);
    for (size_t run = 0; run < count; run++) {
        for (size_t i = 0; i < sections.count; i++)
            of_run[i] = frames_of_section(arena, &runs[run], sections.items[i]);
        run_share_series(arena, &runs[run], of_run, sections.count);
        for (size_t i = 0; i < sections.count; i++)
            parts[i][run] = of_run[i];
    }
    return parts;
}
