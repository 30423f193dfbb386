/* Which code of base a function of head is compared with. */
#include "core/base/text.h"
#include "core/explain/explanation.h"
#include "tests/unit/harness/test.h"

#include <stdlib.h>
#include <string.h>

#define PAIRS 4

/* "1.0 main update +mix; 2 main @7" has two stacks: the time, and then the functions from the
 * outermost. A plus marks one that is inlined, and @7 is the lambda that begins at line 7. */
static struct run run_of(struct arena *arena, const char *text)
{
    struct profile *profile = arena_new(arena, struct profile);
    struct words stacks = text_split(arena, text, ";");
    for (size_t i = 0; i < stacks.count; i++) {
        struct words words = text_split(arena, stacks.items[i], " ");
        size_t *places = arena_array(arena, size_t, words.count);
        for (size_t depth = 1; depth < words.count; depth++) {
            const char *word = words.items[depth];
            size_t line = *word == '@' ? strtoul(word + 1, NULL, 10) : 1;
            const char *name = *word == '@' ? arena_printf(arena, "lambda at line %zu", line)
                                            : word + (*word == '+');
            places[depth - 1] = profile->place_count;
            *arena_push(arena, profile->places, profile->place_count) = (struct code_place){
                name, "a.cpp", line, true, .first_line = line, .is_inlined = *word == '+',
            };
        }
        double ms = strtod(words.items[0], NULL);
        *arena_push(arena, profile->stacks, profile->stack_count) = (struct profile_stack){
            "main", NULL, places, words.count - 1, ms, (size_t)(ms * 1000),
        };
    }
    return (struct run){ .profile = profile };
}

/* The clear changes, as "update -1.0 (mix)". Without edits, the builds differ. */
static const char *changes(struct arena *arena, const char *base, const char *head,
                           const struct file_edits *edits)
{
    struct run bases[PAIRS], heads[PAIRS];
    for (size_t pair = 0; pair < PAIRS; pair++) {
        bases[pair] = run_of(arena, base);
        heads[pair] = run_of(arena, head);
    }
    struct explanation found = explanation_make(
        arena, &(struct explain_input){ bases, heads, PAIRS, edits, edits != NULL, 0, !edits });
    struct words clear = { 0 };
    for (size_t i = 0; i < found.function_count; i++) {
        const struct function_change *function = &found.functions[i];
        const char *part =
            function->includes ? arena_printf(arena, " (%s)", function->includes) : "";
        if (function->status != FUNCTION_UNCLEAR)
            words_add(arena, &clear,
                      arena_printf(arena, "%s %+.1f%s", function->name, function->change_ms, part));
    }
    return text_join(arena, clear, ", ");
}

TEST(time_that_inlining_moves_between_functions_is_no_change)
{
    const char *base = "1 main step; 2 main step mix; 1 main draw";
    CHECK_TEXT(changes(arena, base, "2 main step; 1 main step +mix; 1 main draw", NULL), "");
    CHECK_TEXT(changes(arena, base, "3 main step; 1 main draw", NULL), "");
    CHECK_TEXT(changes(arena, base, "1 main step; 1 main step +mix; 2 main draw", NULL),
               "draw +1.0, step -1.0 (mix)");
}

TEST(a_function_that_ended_in_a_call_does_not_gain_that_call_when_it_is_inlined)
{
    CHECK_TEXT(changes(arena, "1 main step; 2 main mix", "1 main step; 2 main step +mix", NULL),
               "");
}

TEST(under_the_same_flags_an_inlined_function_is_compared_by_itself)
{
    CHECK_TEXT(changes(arena, "1 main step; 1 main step +mix", "1 main step; 2 main step mix",
                       &(struct file_edits){ .file = "a.cpp" }),
               "mix +1.0");
}

TEST(lambdas_are_matched_across_inserted_lines)
{
    const struct file_edits edits = { "a.cpp", &(struct hunk){ 2, 0, 3, 4 }, 1, NULL, 0 };
    const char *base = "1 main @5; 3 main @9";
    CHECK_TEXT(changes(arena, base, "1 main @9; 3 main @13", &edits), "");
    CHECK_TEXT(changes(arena, base, "2 main @9; 2 main @13", &edits),
               "lambda at line 9 +1.0, lambda at line 13 -1.0");
    CHECK_TEXT(changes(arena, base, "2 main @3; 1 main @9; 3 main @13", &edits),
               "lambda at line 3 +2.0");
    CHECK_TEXT(changes(arena, base, "1 main @9; 3 main @13", NULL), "");
}
