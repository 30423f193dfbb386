/* Every series is searched at the risk that suits one series, which among hundreds would find
 * something all the time. So only a change that holds at its share of the risk, and is large enough
 * to matter, can start a finding. The others can join one, and so explain it. */
#include "collector/model/finding.h"

#include "core/base/table.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

#define SHARP_CLARITY 6         /* from here on, noise does not misplace a step */
#define BLURRED_SLACK 2         /* points */
#define BLURRED_STEP_POINTS 32  /* drift this short may be a step that is seen through noise */
#define MOVED_TIME_BALANCE 0.25 /* the most net change, of the gross, for time that only moved */
#define LEVEL_POINTS 16

const char *const direction_names[DIRECTION_COUNT] = { "slower", "faster", "changed" };

static bool is_block(const struct subject *subject)
{
    return subject->kind == SUBJECT_BLOCK || subject->kind == SUBJECT_WAIT_BLOCK;
}

static double size_of(const struct shift *shift)
{
    return shift->change.after - shift->change.before;
}

/* A step's level spans many points, and so takes in a second step that comes too soon after it to
 * be found. If the point next to the step is clearly off that level, it is the better figure,
 * unless it looks like an outlier: beyond the level, with the next point not agreeing. */
static double level_beside(double level, double other_level, double least, double nearest,
                           double next)
{
    bool between = (nearest - level) * (nearest - other_level) < 0;
    bool agreed = fabs(next - level) > least && fabs(next - nearest) <= least;
    return fabs(nearest - level) > least && (between || agreed) ? nearest : level;
}

static void keep_to_own_step(const double *values, size_t count, struct change_point *step)
{
    double before = step->before, after = step->after;
    double least = SHARP_CLARITY * fabs(after - before) / step->clarity;
    step->before = level_beside(before, after, least, values[step->from],
                                step->from > 0 ? values[step->from - 1] : NAN);
    step->after = level_beside(after, before, least, values[step->to],
                               step->to + 1 < count ? values[step->to + 1] : NAN);
}

static void find_in_stretch(struct arena *arena, const struct subject *subject,
                            const double *values, size_t start, size_t end, struct shifts *shifts)
{
    struct change_points changes = changes_find(arena, values + start, end - start, CHANGE_RISK);
    for (size_t i = 0; i < changes.count; i++) {
        struct shift shift = { subject, changes.items[i], false };
        struct change_point *change = &shift.change;
        if (change->kind == CHANGE_STEP)
            keep_to_own_step(values + start, end - start, change);
        change->from += start;
        change->to += start;
        change->earliest += start;
        change->latest += start;
        if (is_block(subject) && change->kind == CHANGE_STEP) {
            change->before = values[change->from] == 0 ? 0 : change->before;
            change->after = values[change->to] == 0 ? 0 : change->after;
            shift.comes_or_goes = change->before == 0 || change->after == 0;
        }
        *arena_push(arena, shifts->items, shifts->count) = shift;
    }
}

static bool is_cut(struct window window, size_t place)
{
    return place == window.count || (window.cuts && window.cuts[place]);
}

void shifts_find(struct arena *arena, const struct subject *subject, double *values,
                 struct window window, struct shifts *shifts)
{
    /* An absent block took none of the frame, and a new one may well be the culprit. */
    size_t present = 0;
    for (size_t i = 0; i < window.count; i++) {
        present += !isnan(values[i]);
        if (isnan(values[i]) && is_block(subject) && !(window.skipped && window.skipped[i]))
            values[i] = 0;
    }
    if (present < CHANGE_MIN_POINTS)
        return;

    shifts->series_count++;
    for (size_t start = 0, end = 1; end <= window.count; end++) {
        if (is_cut(window, end)) {
            find_in_stretch(arena, subject, values, start, end, shifts);
            start = end;
        }
    }
}

/* Gathering */

/* The mean frame time has half of the risk to itself. */
static bool can_lead(const struct shift *shift, size_t series_count, const double *frame_ms)
{
    double share = shift->subject->kind == SUBJECT_FRAME_TIME ? 0.5 : 0.5 / (double)series_count;
    double least = CHANGE_LEAST * fabs(shift->change.before);
    if (is_block(shift->subject))
        least = fmax(least, CHANGE_LEAST_OF_FRAME * frame_ms[shift->change.from]);
    return shift->change.chance <= share * CHANGE_RISK && fabs(size_of(shift)) >= least &&
           !shift->comes_or_goes;
}

static int clearest_first(const void *left, const void *right)
{
    const struct change_point *a = &((const struct shift *)left)->change;
    const struct change_point *b = &((const struct shift *)right)->change;
    if (a->kind != b->kind)
        return a->kind == CHANGE_STEP ? -1 : 1;
    if (a->clarity != b->clarity)
        return a->clarity > b->clarity ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

static bool belongs(const struct change_point *change, const struct change_point *lead)
{
    if (change->kind == CHANGE_STEP && lead->kind == CHANGE_DRIFT)
        return false;
    if (change->kind != lead->kind && change->to - change->from > BLURRED_STEP_POINTS)
        return false;
    size_t slack =
        change->kind == CHANGE_STEP && change->clarity < SHARP_CLARITY ? BLURRED_SLACK : 0;
    return change->earliest < lead->latest + slack && lead->earliest < change->latest + slack;
}

static size_t distance(const struct change_point *a, const struct change_point *b)
{
    return MAX(a->to, b->to) - MIN(a->to, b->to);
}

static struct finding *nearest_finding(struct findings findings, const struct change_point *change)
{
    struct finding *nearest = NULL;
    for (size_t i = 0; i < findings.count; i++) {
        const struct change_point *lead = &findings.items[i].lead;
        if (belongs(change, lead) &&
            (!nearest || distance(change, lead) < distance(change, &nearest->lead)))
            nearest = &findings.items[i];
    }
    return nearest;
}

int finding_compare(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return (a->lead.to > b->lead.to) - (a->lead.to < b->lead.to);
}

/* Steps that follow each other closely look like drift, whose size is then no one step's. */
static bool spans_several_steps(struct findings findings, const struct change_point *change)
{
    size_t steps = 0;
    for (size_t i = 0; i < findings.count && change->kind == CHANGE_DRIFT; i++)
        steps +=
            findings.items[i].lead.kind == CHANGE_STEP && belongs(change, &findings.items[i].lead);
    return steps > 1;
}

static struct findings gather(struct arena *arena, struct shifts shifts, const double *frame_ms)
{
    struct findings findings = { arena_array(arena, struct finding, shifts.count), 0 };
    qsort(shifts.items, shifts.count, sizeof *shifts.items, clearest_first);
    for (const struct shift *shift = shifts.items; shift < shifts.items + shifts.count; shift++)
        if (can_lead(shift, shifts.series_count, frame_ms) &&
            !nearest_finding(findings, &shift->change))
            findings.items[findings.count++].lead = shift->change;
    qsort(findings.items, findings.count, sizeof *findings.items, finding_compare);

    struct table members = { 0 }; /* a series is in a finding once */
    for (const struct shift *shift = shifts.items; shift < shifts.items + shifts.count; shift++) {
        struct finding *finding = nearest_finding(findings, &shift->change);
        const void *member[] = { finding, shift->subject };
        size_t member_count = members.count;
        if (finding && !spans_several_steps(findings, &shift->change) &&
            table_intern(arena, &members, member, sizeof member) == member_count)
            *arena_push(arena, finding->shifts, finding->shift_count) = *shift;
    }
    return findings;
}

/* Explaining */

/* The shifts of one finding, summed up. */
struct totals {
    const struct shift *frame_time, *figure;
    double work_ms, wait_ms, gross_ms;
    bool blocks_come_or_go;
};

static struct totals add_up(const struct finding *finding)
{
    struct totals totals = { 0 };
    for (size_t i = 0; i < finding->shift_count; i++) {
        const struct shift *shift = &finding->shifts[i];
        enum subject_kind kind = shift->subject->kind;
        if (kind == SUBJECT_FRAME_TIME)
            totals.frame_time = shift;
        if ((kind == SUBJECT_SECTION || kind == SUBJECT_FRAME_FIGURE) && !totals.figure)
            totals.figure = shift;
        totals.work_ms += kind == SUBJECT_BLOCK ? size_of(shift) : 0;
        totals.wait_ms += kind == SUBJECT_WAIT_BLOCK ? size_of(shift) : 0;
        totals.gross_ms += kind == SUBJECT_BLOCK ? fabs(size_of(shift)) : 0;
        totals.blocks_come_or_go |= shift->comes_or_goes;
    }
    return totals;
}

/* A new block takes its time from its parent, and that is no change in speed. */
static bool is_new_instrumentation(struct totals totals)
{
    return !totals.frame_time && !totals.figure && totals.blocks_come_or_go &&
           fabs(totals.work_ms) <= MOVED_TIME_BALANCE * totals.gross_ms;
}

static enum direction direction_of(struct totals totals)
{
    const double evidence[] = {
        totals.frame_time ? size_of(totals.frame_time) : 0,
        totals.work_ms,
        totals.figure ? size_of(totals.figure) : 0,
        totals.wait_ms,
    };
    for (size_t i = 0; i < COUNT(evidence); i++)
        if (evidence[i] != 0)
            return evidence[i] > 0 ? DIRECTION_SLOWER : DIRECTION_FASTER;
    return totals.gross_ms > 0 ? DIRECTION_SLOWER : DIRECTION_CHANGED;
}

static double weight_of(const struct shift *shift, enum direction direction)
{
    if (!is_block(shift->subject))
        return fabs(size_of(shift)) / fmax(fabs(shift->change.before), fabs(shift->change.after));
    return direction == DIRECTION_FASTER ? -size_of(shift) : size_of(shift);
}

static int weightiest_first(const void *left, const void *right, void *direction)
{
    const struct shift *a = left, *b = right;
    if (a->subject->kind != b->subject->kind)
        return a->subject->kind < b->subject->kind ? -1 : 1;
    double first = weight_of(a, *(enum direction *)direction);
    double second = weight_of(b, *(enum direction *)direction);
    return (first < second) - (first > second);
}

bool block_time_only_moved(double block_ms, double frame_change_ms)
{
    return fabs(frame_change_ms) < (1 - MOVED_TIME_BALANCE) * fabs(block_ms);
}

static void rank_shifts(struct finding *finding)
{
    qsort_r(finding->shifts, finding->shift_count, sizeof *finding->shifts, weightiest_first,
            &finding->direction);
    for (size_t i = 0; i < finding->shift_count && !finding->culprit; i++) {
        const struct shift *shift = &finding->shifts[i];
        if (is_block(shift->subject) && weight_of(shift, finding->direction) > 0 &&
            !(shift->comes_or_goes &&
              block_time_only_moved(size_of(shift), finding->after_ms - finding->before_ms)))
            finding->culprit = shift;
    }
}

/* For a finding that the frame time does not show clearly. Stops short of the other steps. */
static void measure_frame(struct finding *finding, struct findings all, const double *frame_ms,
                          struct window window)
{
    size_t from = finding->lead.from, to = finding->lead.to, start = from, end = to + 1;
    while (start > 0 && from + 1 - start < LEVEL_POINTS && !is_cut(window, start))
        start--;
    while (end - to < LEVEL_POINTS && !is_cut(window, end))
        end++;
    for (size_t i = 0; i < all.count; i++) {
        size_t other = all.items[i].lead.to;
        if (all.items[i].lead.kind == CHANGE_STEP) {
            start = other <= from ? MAX(start, other) : start;
            end = other > to ? MIN(end, other) : end;
        }
    }
    finding->before_ms = sample_median(frame_ms + start, from + 1 - start);
    finding->after_ms = sample_median(frame_ms + to, end - to);
}

struct findings findings_group(struct arena *arena, struct shifts shifts, const double *frame_ms,
                               struct window window)
{
    struct findings kept = { 0 };
    if (shifts.count == 0)
        return kept;

    struct findings all = gather(arena, shifts, frame_ms);
    for (size_t i = 0; i < all.count; i++) {
        struct finding finding = all.items[i];
        struct totals totals = add_up(&finding);
        if (finding.shift_count == 0 || is_new_instrumentation(totals))
            continue;
        if (totals.frame_time) {
            finding.before_ms = totals.frame_time->change.before;
            finding.after_ms = totals.frame_time->change.after;
        } else {
            measure_frame(&finding, all, frame_ms, window);
        }
        finding.direction = direction_of(totals);
        rank_shifts(&finding);
        *arena_push(arena, kept.items, kept.count) = finding;
    }
    return kept;
}

struct finding finding_of_shifts(struct shifts shifts)
{
    const struct change_point frame = shifts.items->change;
    struct finding finding = { frame, shifts.items, shifts.count, .before_ms = frame.before,
                               .after_ms = frame.after };
    finding.direction = direction_of(add_up(&finding));
    rank_shifts(&finding);
    return finding;
}
