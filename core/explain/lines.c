/* Which lines of a function rose, and which edit is behind that. An edit moves the lines after it,
 * so base's lines are first given the numbers that they have in head. */
#include "core/explain/tally.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>

#define MAX_LINES 3
#define LEAST_SHARE 0.1 /* of the function's rise, in a line that is listed */
#define MAX_SPAN 5000   /* of a function, in lines */
#define MAX_SHIFT 100   /* that is looked for where there is no diff */

/* A side's time in the lines of a function, from `first` on. */
struct line_times {
    size_t first, count;
    double *ms;
};

static struct line_times times_of(const struct tally *tally,
                                  const struct tallied_function *function, enum side_name side)
{
    size_t first = SIZE_MAX, last = 0;
    for (size_t i = 0; i < function->charge_count; i++) {
        const struct charge *charge = &function->charges[i];
        const struct code_place *place = charge_place(charge, charge->depth);
        if (charge->side != side || !place->line)
            continue;
        first = MIN(first, place->first_line ? MIN(place->first_line, place->line) : place->line);
        last = MAX(last, place->line);
    }
    struct line_times times = { first, .count = last ? MIN(last - first + 1, MAX_SPAN) : 0 };
    times.ms = arena_array(tally->arena, double, times.count);
    for (size_t i = 0; i < function->charge_count; i++) {
        const struct charge *charge = &function->charges[i];
        size_t at = charge_place(charge, charge->depth)->line - first;
        if (charge->side == side && at < times.count)
            times.ms[at] += fabs(charge_change_ms(tally, charge));
    }
    return times;
}

static const struct file_edits *edits_of(const struct explain_input *input, const char *file)
{
    for (size_t i = 0; i < input->file_count; i++)
        if (text_equal(input->files[i].file, file))
            return &input->files[i];
    return NULL;
}

size_t line_in_head(const struct file_edits *edits, size_t line)
{
    size_t moved = line;
    for (size_t i = 0; i < edits->hunk_count; i++) {
        const struct hunk *hunk = &edits->hunks[i];
        if (line >= hunk->base_start + MAX(hunk->base_count, 1))
            moved += hunk->head_count - hunk->base_count;
        else if (line >= hunk->base_start && hunk->base_count > 0)
            return hunk->head_start + MIN(line - hunk->base_start, MAX(hunk->head_count, 1) - 1);
    }
    return moved;
}

/* Base's time in a line that head does not have in the line `shift` further on. */
static double unmatched_ms(struct line_times base, struct line_times head, size_t at, long shift)
{
    size_t moved = at + (size_t)shift;
    return fmax(base.ms[at] - (moved < head.count ? head.ms[moved] : 0), 0);
}

/* Without a diff, the function is taken to have one edit, which moves the lines from `*split` on.
 * It is put where it leaves least of base's time unmatched. */
static long guess_shift(struct line_times base, struct line_times head, size_t *split)
{
    double unmoved = 0;
    for (size_t at = 0; at < base.count; at++)
        unmoved += unmatched_ms(base, head, at, 0);

    long best = 0;
    double least = unmoved / 2; /* a smaller gain may be chance */
    *split = 0;
    for (long shift = -MAX_SHIFT; shift <= MAX_SHIFT; shift++) {
        double sum = unmoved;
        for (size_t at = base.count; at-- > 0;) {
            sum += unmatched_ms(base, head, at, shift) - unmatched_ms(base, head, at, 0);
            if (sum < least) {
                least = sum;
                best = shift;
                *split = at;
            }
        }
    }
    return best;
}

/* Leaves the change of each line in `head`. */
static void subtract(struct line_times base, struct line_times head, const struct file_edits *edits)
{
    size_t split = 0;
    long shift = edits ? 0 : guess_shift(base, head, &split);
    for (size_t at = 0; at < base.count; at++) {
        size_t moved = edits ? line_in_head(edits, base.first + at) - head.first
                             : at + (size_t)(at >= split ? shift : 0);
        if (moved < head.count)
            head.ms[moved] -= base.ms[at];
    }
}

static void list_rises(struct arena *arena, struct line_times changes,
                       struct function_change *change)
{
    while (change->change_ms > 0 && changes.count > 0 && change->line_count < MAX_LINES) {
        size_t best = 0;
        for (size_t at = 1; at < changes.count; at++)
            if (changes.ms[at] > changes.ms[best])
                best = at;
        if (changes.ms[best] < LEAST_SHARE * change->change_ms)
            return;
        *arena_push(arena, change->lines, change->line_count) =
            (struct line_change){ changes.first + best, changes.ms[best] };
        changes.ms[best] = 0;
    }
}

/* The edited line from `first` to `last` that is nearest to `near`; 0 if there is none. */
static size_t edited_line(const struct file_edits *edits, size_t first, size_t last, size_t near)
{
    size_t best = 0;
    for (size_t i = 0; edits && i < edits->line_count; i++) {
        size_t line = edits->lines[i];
        if (line >= first && line <= last &&
            (!best || labs((long)(line - near)) < labs((long)(best - near))))
            best = line;
    }
    return best;
}

/* The innermost of the stack's callers whose call is on an edited line, or NULL. */
static const struct code_place *edited_call(const struct tally *tally, const struct charge *charge)
{
    for (size_t depth = charge->depth; charge->side == SIDE_HEAD && depth-- > 0;) {
        const struct code_place *call = charge_place(charge, depth);
        if (call->line &&
            edited_line(edits_of(tally->input, call->file), call->line, call->line, call->line))
            return call;
    }
    return NULL;
}

/* An edited call explains a rise if the function spends at least half as much under it. */
static struct source_line edit_in_callers(const struct tally *tally,
                                          const struct tallied_function *function, double rise_ms)
{
    struct table numbers = { 0 };
    double *sums = arena_array(tally->arena, double, function->charge_count), most = rise_ms / 2;
    struct source_line best = { 0 };
    for (size_t i = 0; i < function->charge_count; i++) {
        const struct code_place *call = edited_call(tally, &function->charges[i]);
        if (!call)
            continue;
        struct bytes key = text_bytes(arena_printf(tally->arena, "%zu %s", call->line, call->file));
        double *sum = &sums[table_intern(tally->arena, &numbers, key.data, key.size)];
        *sum += charge_change_ms(tally, &function->charges[i]);
        if (*sum > most) {
            most = *sum;
            best = (struct source_line){ call->function, call->file, call->line };
        }
    }
    return best;
}

static bool has_moved(const struct tallied_function *function)
{
    const struct charge *last = &function->charges[function->charge_count - 1];
    return !text_equal(place_file_name(charge_place(last, last->depth)),
                       place_file_name(function->place));
}

void explain_lines(const struct tally *tally, const struct tallied_function *function,
                   struct function_change *change)
{
    const struct file_edits *edits =
        has_moved(function) ? NULL : edits_of(tally->input, change->file);
    struct line_times head = times_of(tally, function, SIDE_HEAD);
    subtract(times_of(tally, function, SIDE_BASE), head, edits);
    list_rises(tally->arena, head, change);

    size_t near = change->line_count ? change->lines->line : head.first;
    size_t line =
        head.count ? edited_line(edits, head.first, head.first + head.count - 1, near) : 0;
    change->edited = !edits || !head.count ? KNOWN_NOT : line ? KNOWN_TRUE : KNOWN_FALSE;
    if (line)
        change->edit = (struct source_line){ change->name, change->file, line };
    else if (change->status == FUNCTION_SLOWER)
        change->edit = edit_in_callers(tally, function, change->change_ms);
}
