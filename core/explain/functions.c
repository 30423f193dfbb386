/* Each function's change, and whether it is clear.
 *
 * A pair gives one difference for each function. A few pairs say little about how such differences
 * scatter, but there is more to go on: counting n samples has a variance of about n, and all the
 * functions together show by what factor the real scatter exceeds that. So a function's variance is
 * a weighted mean of its own and of that expectation, as in a moderated t test. */
#include "core/explain/tally.h"

#include "core/base/text.h"
#include "core/run/path.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RISK 0.05          /* that any interval misses */
#define EXPECTED_FREEDOM 6 /* the expectation counts as much as this many more pairs */
#define MAX_CLEAR 30       /* functions that are listed, in each direction */
#define MAX_UNCLEAR 5

struct difference {
    double base_ms, head_ms, samples;
    double variance, counting_variance; /* of one pair's */
};

static struct difference difference_of(const struct tally *tally,
                                       const struct tallied_function *function)
{
    double pairs = (double)tally->input->pairs;
    double *changes = arena_array(tally->arena, double, tally->input->pairs);
    struct difference found = { 0 };
    for (size_t i = 0; i < function->charge_count; i++) {
        const struct charge *charge = &function->charges[i];
        double ms = charge->stack->ms, samples = (double)MAX(charge->stack->samples, 1);
        *(charge->side == SIDE_HEAD ? &found.head_ms : &found.base_ms) += ms / pairs;
        changes[charge->pair] += pairs * charge_change_ms(tally, charge);
        found.samples += samples;
        found.counting_variance += ms * ms / samples / pairs;
    }
    for (size_t pair = 0; pair < tally->input->pairs; pair++)
        found.variance += pow(changes[pair] - (found.head_ms - found.base_ms), 2) / (pairs - 1);
    return found;
}

/* Never less than 1. `judged` gets the number of functions with enough samples. */
static double excess_scatter(const struct tally *tally, const struct difference *differences,
                             size_t *judged)
{
    double *ratios = arena_array(tally->arena, double, tally->count);
    *judged = 0;
    for (size_t i = 0; i < tally->count; i++)
        if (differences[i].samples >= FEWEST_SAMPLES && differences[i].counting_variance > 0)
            ratios[(*judged)++] = differences[i].variance / differences[i].counting_variance;
    return *judged ? fmax(sample_median(ratios, *judged), 1) : 1;
}

static struct function_change judge(const struct explain_input *input, struct difference found,
                                    double excess, double critical_t)
{
    double freedom = (double)input->pairs - 1;
    double variance =
        (freedom * found.variance + EXPECTED_FREEDOM * excess * found.counting_variance) /
        (freedom + EXPECTED_FREEDOM);
    double margin = critical_t * sqrt(variance / (double)input->pairs);
    double change = found.head_ms - found.base_ms;
    bool is_clear = found.samples >= FEWEST_SAMPLES && fabs(change) > fmax(margin, input->least_ms);
    return (struct function_change){
        .status = !is_clear    ? FUNCTION_UNCLEAR
                  : change > 0 ? FUNCTION_SLOWER
                               : FUNCTION_FASTER,
        .base_ms = found.base_ms,
        .head_ms = found.head_ms,
        .change_ms = change,
        .low_ms = change - margin,
        .high_ms = change + margin,
    };
}

/* Of head's blocks, unless it has no time there. */
static void find_block(const struct tally *tally, const struct tallied_function *function,
                       struct function_change *change)
{
    struct table numbers = { 0 };
    double *sums = arena_array(tally->arena, double, function->charge_count);
    size_t *number_of = arena_array(tally->arena, size_t, function->charge_count), best = 0;
    for (size_t i = 0; i < function->charge_count; i++) {
        const struct profile_stack *stack = function->charges[i].stack;
        struct bytes key =
            block_identity(tally->arena, stack->thread, stack->block ? stack->block : "");
        number_of[i] = table_intern(tally->arena, &numbers, key.data, key.size);
        sums[number_of[i]] += charge_change_ms(tally, &function->charges[i]) * change->change_ms;
    }
    for (size_t i = 0; i < function->charge_count; i++)
        if (sums[number_of[i]] > sums[number_of[best]])
            best = i;

    change->thread = function->charges[best].stack->thread;
    change->block = function->charges[best].stack->block;
    const struct block *block =
        change->block ? run_find_block(tally->input->head, change->thread, change->block) : NULL;
    change->wait = block && block->wait;
}

/* Of the functions whose time it was charged with; NULL if there are none. */
static const char *costliest_part(const struct tally *tally,
                                  const struct tallied_function *function)
{
    struct table numbers = { 0 };
    double *sums = arena_array(tally->arena, double, function->charge_count), most = 0;
    const char *costliest = NULL;
    for (size_t i = 0; i < function->charge_count; i++) {
        const struct charge *charge = &function->charges[i];
        const char *name = charge_place(charge, charge->own_depth)->function;
        if (charge->own_depth == charge->depth)
            continue;
        double *sum = &sums[table_intern(tally->arena, &numbers, name, strlen(name))];
        *sum += charge->stack->ms;
        costliest = *sum > most ? name : costliest;
        most = fmax(most, *sum);
    }
    return costliest;
}

struct ranked {
    struct function_change change;
    const struct tallied_function *function;
};

static int largest_rise_first(const void *a, const void *b)
{
    const struct function_change *first = a, *second = b;
    int order = (first->change_ms < second->change_ms) - (first->change_ms > second->change_ms);
    return order ? order : strcmp(first->name, second->name);
}

/* Those that are clear, and the largest rises among the rest, to show how near they came. */
static void list_functions(const struct tally *tally, struct ranked *all,
                           struct explanation *explanation)
{
    size_t seen[FUNCTION_STATUS_COUNT] = { 0 }, faster = 0;
    qsort(all, tally->count, sizeof *all, largest_rise_first);
    for (size_t i = 0; i < tally->count; i++)
        faster += all[i].change.status == FUNCTION_FASTER;

    for (size_t i = 0; i < tally->count; i++) {
        struct function_change *change = &all[i].change;
        size_t earlier = seen[change->status]++;
        if (change->status == FUNCTION_FASTER   ? faster - earlier > MAX_CLEAR
            : change->status == FUNCTION_SLOWER ? earlier >= MAX_CLEAR
                                                : earlier >= MAX_UNCLEAR || change->change_ms <= 0)
            continue;
        find_block(tally, all[i].function, change);
        change->includes = costliest_part(tally, all[i].function);
        explain_lines(tally, all[i].function, change);
        *arena_push(tally->arena, explanation->functions, explanation->function_count) = *change;
    }
}

struct explanation explanation_make(struct arena *arena, const struct explain_input *input)
{
    struct tally tally = tally_make(arena, input);
    struct explanation explanation = { input->head->profile->clock, .pairs = input->pairs };

    struct difference *differences = arena_array(arena, struct difference, tally.count);
    for (size_t i = 0; i < tally.count; i++) {
        differences[i] = difference_of(&tally, &tally.functions[i]);
        explanation.samples += (size_t)differences[i].samples;
    }
    size_t judged;
    double excess = excess_scatter(&tally, differences, &judged);
    double critical_t = student_critical(RISK / 2 / (double)MAX(judged, 1),
                                         (double)input->pairs - 1 + EXPECTED_FREEDOM);

    struct ranked *all = arena_array(arena, struct ranked, tally.count);
    for (size_t i = 0; i < tally.count; i++) {
        struct tallied_function *function = &tally.functions[i];
        all[i] = (struct ranked){ judge(input, differences[i], excess, critical_t), function };
        all[i].change.name = function->name;
        all[i].change.file = function->place->file;
        function->status = all[i].change.status;
    }
    list_functions(&tally, all, &explanation);
    explain_calls(&tally, &explanation);
    return explanation;
}

/* A thread that spins while it waits for the slower one gains as much time. So a wait is never the
 * suspect, and an edit counts before a rise of up to twice the size. */
const struct function_change *explanation_suspect(const struct explanation *explanation)
{
    const struct function_change *largest = NULL;
    for (size_t i = 0; i < explanation->function_count; i++) {
        const struct function_change *function = &explanation->functions[i];
        if (function->status != FUNCTION_SLOWER || function->wait)
            continue;
        largest = largest ? largest : function;
        if (function->edit.line && function->change_ms >= largest->change_ms / 2)
            return function;
    }
    return largest;
}

bool function_has_name(const struct function_change *function)
{
    return !text_starts_with(function->name, "(") || !text_ends_with(function->name, ")");
}

struct source_line function_suspect_line(const struct function_change *function)
{
    if (function->edit.line)
        return function->edit;
    return (struct source_line){ function->name, function->file,
                                 function->line_count ? function->lines->line : 0 };
}
