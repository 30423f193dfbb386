#include "collector/history/adjusted.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

/* A profile is part of the build, and a ratio sees it change. */
#define UNSEEN_MARKS (((1U << MARK_SAME_BINARY) - 1) & ~(1U << MARK_PROFILE))

struct reference {
    size_t point;
    bool withdrawn; /* then `point` was measured against it */
};

struct loading {
    struct store *store;
    int64_t track;
    struct adjusted_line *adjusted;
    struct table submissions, revisions;
    struct reference *references; /* by revision */
};

static double ratio_of(double percent)
{
    return 1 + percent / 100;
}

static bool add_points(struct loading *loading, struct line line, struct error *err)
{
    struct arena *arena = loading->store->arena;
    struct adjusted_line *adjusted = loading->adjusted;
    struct stored_adjustment *stored = NULL;
    if (!store_line_adjustments(loading->store, line, &stored, err))
        return false;
    for (size_t i = 0; i < line.count; i++) {
        size_t count = adjusted->all.count;
        table_intern(arena, &loading->submissions, &line.points[i]->submission, sizeof(int64_t));
        *arena_push(arena, adjusted->all.points, adjusted->all.count) = line.points[i];
        *arena_push(arena, adjusted->points, count) =
            (struct adjusted_point){ stored[i], NO_POINT, .root = NO_POINT };
    }
    return true;
}

static size_t remember(struct loading *loading, const char *revision, struct reference reference)
{
    size_t count = loading->revisions.count;
    *arena_push(loading->store->arena, loading->references, count) = reference;
    return table_intern(loading->store->arena, &loading->revisions, revision, strlen(revision));
}

static bool find_reference(struct loading *loading, const char *revision,
                           struct reference *reference, struct error *err)
{
    size_t number;
    if (loading->references &&
        table_find(&loading->revisions, revision, strlen(revision), &number)) {
        *reference = loading->references[number];
        return true;
    }
    struct measurement *found = arena_new(loading->store->arena, struct measurement);
    const struct measurement *points[] = { found };
    if (!store_reference_find(loading->store, loading->track, revision, found,
                              &reference->withdrawn, err))
        return false;
    if (!table_find(&loading->submissions, &found->submission, sizeof(int64_t),
                    &reference->point)) {
        reference->point = loading->adjusted->all.count;
        if (!add_points(loading, (struct line){ points, .count = 1 }, err))
            return false;
    }
    remember(loading, revision, *reference);
    return true;
}

/* A withdrawn reference gets the level that makes the first commit measured against it come out at
 * its solo time. */
static bool link_point(struct loading *loading, size_t index, struct error *err)
{
    const char *revision = loading->adjusted->points[index].stored.reference;
    struct reference reference;
    if (!revision)
        return true;
    if (!find_reference(loading, revision, &reference, err))
        return false;
    struct adjusted_point *point = &loading->adjusted->points[index];
    const struct stored_adjustment *other = &loading->adjusted->points[reference.point].stored;
    if (reference.withdrawn) {
        point->root = reference.point;
        point->reference_ms = other->solo_ms / ratio_of(other->percent.change);
    } else {
        point->reference = reference.point;
    }
    return true;
}

/* Its reference has its level, unless references go round in a circle. */
static void set_level(struct arena *arena, struct adjusted_line *adjusted, size_t index)
{
    struct adjusted_point *point = &adjusted->points[index];
    if (point->reference != NO_POINT && adjusted->points[point->reference].root == NO_POINT)
        point->reference = NO_POINT;
    if (point->reference != NO_POINT) {
        point->root = adjusted->points[point->reference].root;
        point->reference_ms = adjusted->points[point->reference].ms;
    } else if (point->root == NO_POINT) {
        point->root = index;
        point->reference_ms = NAN;
        *arena_push(arena, adjusted->anchors.points, adjusted->anchors.count) =
            adjusted->all.points[index];
    }
    point->ms = isnan(point->reference_ms)
                    ? point->stored.solo_ms
                    : point->reference_ms * ratio_of(point->stored.percent.change);
}

static void set_levels(struct arena *arena, struct adjusted_line *adjusted)
{
    size_t *chain = arena_array(arena, size_t, adjusted->all.count), done = 0;
    bool *seen = arena_array(arena, bool, adjusted->all.count);
    adjusted->order = arena_array(arena, size_t, adjusted->all.count);
    for (size_t i = 0; i < adjusted->all.count; i++) {
        size_t length = 0;
        for (size_t at = i; at != NO_POINT && !seen[at]; at = adjusted->points[at].reference) {
            seen[at] = true;
            chain[length++] = at;
        }
        while (length-- > 0) {
            set_level(arena, adjusted, chain[length]);
            adjusted->order[done++] = chain[length];
        }
    }
}

bool adjusted_line_load(struct store *store, int64_t track, struct line line,
                        struct adjusted_line *adjusted, struct error *err)
{
    *adjusted = (struct adjusted_line){ .count = line.count };
    struct loading loading = { store, track, .adjusted = adjusted };
    if (!add_points(&loading, line, err))
        return false;
    for (size_t i = 0; i < adjusted->all.count; i++)
        if (adjusted->points[i].stored.adjusted)
            remember(&loading, line.points[i]->revision, (struct reference){ .point = i });
    for (size_t i = 0; i < adjusted->all.count; i++)
        if (!link_point(&loading, i, err))
            return false;
    set_levels(store->arena, adjusted);
    return true;
}

struct spread *adjusted_frames(struct arena *arena, const struct adjusted_line *adjusted)
{
    struct spread *frames = arena_array(arena, struct spread, adjusted->count);
    for (size_t i = 0; i < adjusted->count; i++) {
        const struct adjusted_point *point = &adjusted->points[i];
        frames[i] = (struct spread){ point->stored.adjusted ? point->ms : NAN,
                                     point->reference_ms * ratio_of(point->stored.percent.low),
                                     point->reference_ms * ratio_of(point->stored.percent.high) };
    }
    return frames;
}

/* What a block lost is taken as a part of its own level, and what it gained as a part of the
 * frame's. So one that shrinks stays above zero, and one that was tiny in the reference does not
 * multiply the error of its level there. */
static double block_level(double reference_block_ms, double reference_ms, struct spread share)
{
    double head = share.value, base = share.low;
    if (isnan(reference_block_ms) || !(base > 0))
        return head * reference_ms;
    return head < base ? reference_block_ms * head / base
                       : reference_block_ms + (head - base) * reference_ms;
}

void adjusted_block(const struct adjusted_line *adjusted, const struct spread *shares,
                    struct spread *times)
{
    for (size_t i = 0; i < adjusted->all.count; i++) {
        size_t index = adjusted->order[i];
        const struct adjusted_point *point = &adjusted->points[index];
        double ms = times[index].value;
        if (!isnan(point->reference_ms))
            ms = block_level(point->reference == NO_POINT ? NAN : times[point->reference].value,
                             point->reference_ms, shares[index]);
        times[index] = (struct spread){ ms, NAN, NAN };
    }
    for (size_t i = 0; i < adjusted->count; i++)
        if (!adjusted->points[i].stored.adjusted)
            times[i].value = NAN;
}

static bool content_changed(const struct stored_adjustment *before,
                            const struct stored_adjustment *after)
{
    return text_equal(before->reference, after->reference) && before->reference_output &&
           after->reference_output &&
           !text_equal(before->reference_output, after->reference_output);
}

struct adjusted_break *adjusted_breaks(struct arena *arena, const struct adjusted_line *adjusted)
{
    struct adjusted_break *breaks = arena_array(arena, struct adjusted_break, adjusted->count);
    const struct adjusted_point *before = NULL;
    unsigned marks = 0;
    for (size_t i = 0; i < adjusted->count; i++) {
        const struct adjusted_point *point = &adjusted->points[i];
        marks |= adjusted->all.points[i]->marks & UNSEEN_MARKS;
        if (!point->stored.adjusted)
            continue;
        if (before) {
            marks |= (unsigned)(before->root != point->root) << MARK_REFERENCE;
            marks |= (unsigned)content_changed(&before->stored, &point->stored) << MARK_CONTENT;
            breaks[i] = (struct adjusted_break){
                marks, 100 * (point->stored.solo_ms / before->stored.solo_ms - 1)
            };
        }
        before = point;
        marks = 0;
    }
    return breaks;
}
