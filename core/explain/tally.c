/* Which function each stack is charged to, so that a function is the same code on both sides. */
#include "core/explain/tally.h"

#include "core/base/text.h"
#include "core/run/path.h"

enum {
    BOTH_SIDES = 1 << SIDE_BASE | 1 << SIDE_HEAD,
};

/* Sets of sides, by a key. */
struct sides {
    struct table numbers;
    unsigned *items;
    size_t count;
};

struct gathering {
    struct tally *tally;
    struct charge *charges; /* head's, and then base's */
    size_t charge_count;
    struct table shared_names, numbers;
    struct sides lambdas;          /* that have one at a line of head */
    struct sides present, inlined; /* that have a function of a name, and that inline it */
};

static void sides_add(struct arena *arena, struct sides *sides, const char *key, unsigned set)
{
    size_t number = table_intern(arena, &sides->numbers, key, strlen(key));
    if (number == sides->count)
        *arena_push(arena, sides->items, sides->count) = 0;
    sides->items[number] |= set;
}

static unsigned sides_of(const struct sides *sides, const char *key)
{
    size_t number;
    bool found = sides->items && table_find(&sides->numbers, key, strlen(key), &number);
    return found ? sides->items[number] : 0;
}

/* ---- Names ---------------------------------------------------------------------------------- */

/* Where a lambda begins in head; NULL for another function, or if the sides cannot be lined up. */
static const char *lambda_key(struct arena *arena, const struct explain_input *input,
                              enum side_name side, const struct code_place *place)
{
    if (!text_equal(place_name(place), LAMBDA_NAME) || !place->first_line)
        return NULL;
    for (const struct file_edits *edits = input->files; edits < input->files + input->file_count;
         edits++)
        if (text_equal(path_file_name(edits->file), place_file_name(place)))
            return arena_printf(arena, "%s:%zu", place_file_name(place),
                                side == SIDE_HEAD ? place->first_line
                                                  : line_in_head(edits, place->first_line));
    return NULL;
}

/* Notes what one side has, and the names that it gives to functions in several files. */
static void survey(struct gathering *all, enum side_name side, const struct run *runs)
{
    struct arena *arena = all->tally->arena;
    struct table names = { 0 };
    const char **files = NULL;
    size_t count = 0;
    for (const struct run *run = runs; run < runs + all->tally->input->pairs; run++) {
        for (size_t i = 0; i < run->profile->place_count; i++) {
            const struct code_place *place = &run->profile->places[i];
            const char *name = place_name(place);
            size_t number = table_intern(arena, &names, name, strlen(name));
            if (number >= count)
                *arena_push(arena, files, count) = place_file_name(place);
            else if (!text_equal(files[number], place_file_name(place)))
                table_intern(arena, &all->shared_names, name, strlen(name));

            const char *lambda = lambda_key(arena, all->tally->input, side, place);
            if (lambda)
                sides_add(arena, &all->lambdas, lambda, 1U << side);
            sides_add(arena, &all->present, name, 1U << side);
            sides_add(arena, &all->inlined, name, (unsigned)place->is_inlined << side);
        }
    }
}

/* The file counts only where the name is not enough, so a function can move to another. Lambdas
 * that have no counterpart on the other side count as one. */
static struct tallied_function *function_of(struct gathering *all, const struct charge *charge)
{
    struct tally *tally = all->tally;
    struct arena scratch = { 0 };
    const struct code_place *place = charge_place(charge, charge->depth);
    const char *name = place_name(place),
               *where = lambda_key(&scratch, tally->input, charge->side, place);
    if (!where || sides_of(&all->lambdas, where) != BOTH_SIDES)
        where = table_find(&all->shared_names, name, strlen(name), &(size_t){ 0 })
                    ? place_file_name(place)
                    : "";
    struct bytes key = block_identity(&scratch, name, where);
    size_t number = table_intern(tally->arena, &all->numbers, key.data, key.size);
    arena_free(&scratch);
    if (number == tally->count)
        *arena_push(tally->arena, tally->functions, tally->count) =
            (struct tallied_function){ place->function, .place = place };

    struct tallied_function *function = &tally->functions[number];
    if (charge->side == SIDE_HEAD && !text_equal(function->name, place->function))
        function->name = name;
    return function;
}

/* ---- Builds that inline differently ------------------------------------------------------------
 *
 * An optimiser mixes the instructions of a function with those that it inlines, and the debug
 * information can only say roughly whose each one is. Where two builds inline differently, time
 * then seems to move between functions. So only those that neither side inlines are compared. */

static bool is_whole(const struct gathering *all, const struct code_place *place)
{
    return sides_of(&all->present, place_name(place)) == BOTH_SIDES &&
           !sides_of(&all->inlined, place_name(place));
}

/* The innermost own function that is whole, or else the outermost. */
static size_t whole_depth(const struct gathering *all, const struct charge *charge)
{
    size_t depth = charge->own_depth;
    for (size_t above = depth; !is_whole(all, charge_place(charge, depth)) && above-- > 0;)
        depth = charge_place(charge, above)->is_own ? above : depth;
    return depth;
}

static const char *holder_key(struct arena *arena, const struct charge *charge)
{
    return arena_printf(arena, "%s\n%s", place_name(charge_place(charge, charge->own_depth)),
                        place_name(charge_place(charge, charge->depth)));
}

/* A function that ends in a call leaves the stack, unless that call is inlined. It then holds the
 * callee's time on one side only, so it is not whole either. True if one is found. */
static bool find_tail_callers(struct gathering *all)
{
    struct arena scratch = { 0 };
    struct sides holders = { 0 };
    for (struct charge *charge = all->charges; charge < all->charges + all->charge_count; charge++)
        sides_add(&scratch, &holders, holder_key(&scratch, charge), 1U << charge->side);

    bool found = false;
    size_t *samples = arena_array(&scratch, size_t, holders.count);
    for (struct charge *charge = all->charges; charge < all->charges + all->charge_count;
         charge++) {
        const struct code_place *holder = charge_place(charge, charge->depth);
        const char *key = holder_key(&scratch, charge);
        size_t number = table_intern(&scratch, &holders.numbers, key, strlen(key));
        if (charge->depth == charge->own_depth || holders.items[number] == BOTH_SIDES ||
            !charge_place(charge, charge->depth + 1)->is_inlined || !is_whole(all, holder) ||
            sides_of(&all->present, place_name(charge_place(charge, charge->own_depth))) !=
                BOTH_SIDES)
            continue;
        samples[number] += charge->stack->samples;
        if (samples[number] >= FEWEST_SAMPLES) {
            sides_add(all->tally->arena, &all->inlined, place_name(holder), 1U << charge->side);
            found = true;
        }
    }
    arena_free(&scratch);
    return found;
}

static void charge_whole_functions(struct gathering *all)
{
    do {
        for (size_t i = 0; i < all->charge_count; i++)
            all->charges[i].depth = whole_depth(all, &all->charges[i]);
    } while (find_tail_callers(all));
}

static void add_side(struct gathering *all, enum side_name side, const struct run *runs)
{
    survey(all, side, runs);
    for (size_t pair = 0; pair < all->tally->input->pairs; pair++) {
        const struct profile *profile = runs[pair].profile;
        for (size_t i = 0; i < profile->stack_count; i++) {
            size_t depth = profile_charged_depth(profile, &profile->stacks[i]);
            *arena_push(all->tally->arena, all->charges, all->charge_count) =
                (struct charge){ side, pair, profile, &profile->stacks[i], depth, depth };
        }
    }
}

struct tally tally_make(struct arena *arena, const struct explain_input *input)
{
    struct tally tally = { arena, .input = input };
    struct gathering all = { .tally = &tally };
    add_side(&all, SIDE_HEAD, input->head);
    add_side(&all, SIDE_BASE, input->base);
    if (input->inlining_differs)
        charge_whole_functions(&all);
    for (size_t i = 0; i < all.charge_count; i++) {
        struct tallied_function *function = function_of(&all, &all.charges[i]);
        *arena_push(arena, function->charges, function->charge_count) = all.charges[i];
    }
    return tally;
}
