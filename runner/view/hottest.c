#include "runner/view/hottest.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/report/words.h"
#include "core/run/profile.h"

#include <stdlib.h>

#define MAX_ROWS 12
#define MAX_NAME_LENGTH 40

struct function_time {
    const struct code_place *place;
    double ms;
};

static int longest_first(const void *a, const void *b)
{
    const struct function_time *first = a, *second = b;
    return (first->ms < second->ms) - (first->ms > second->ms);
}

static struct function_time *sum_functions(struct arena *arena, const struct run *runs,
                                           size_t run_count, size_t *count)
{
    struct table numbers = { 0 };
    struct function_time *functions = NULL;
    *count = 0;
    for (const struct run *run = runs; run < runs + run_count; run++) {
        for (size_t i = 0; i < run->profile->stack_count; i++) {
            const struct profile_stack *stack = &run->profile->stacks[i];
            const struct code_place *place =
                &run->profile->places[stack->places[profile_charged_depth(run->profile, stack)]];
            struct bytes key = text_bytes(
                arena_printf(arena, "%s\n%s", place->function, place->file ? place->file : ""));
            size_t number = table_intern(arena, &numbers, key.data, key.size);
            if (number >= *count)
                *arena_push(arena, functions, *count) = (struct function_time){ place, 0 };
            functions[number].ms += stack->ms / (double)run_count;
        }
    }
    if (*count)
        qsort(functions, *count, sizeof *functions, longest_first);
    return functions;
}

void hottest_write(const struct page *page, const struct run *runs, size_t count)
{
    static const struct column columns[] = {
        { "function", .right = false },
        { "file", .right = false },
        { "CPU a frame", .right = true },
    };
    struct arena *arena = page->arena;
    struct grid grid = { columns, .column_count = COUNT(columns) };
    size_t function_count;
    const struct function_time *functions = sum_functions(arena, runs, count, &function_count);
    for (size_t i = 0; i < MIN(function_count, MAX_ROWS); i++) {
        const struct code_place *place = functions[i].place;
        grid_add(page, &grid,
                 text_head(arena, text_printable(arena, place->function), MAX_NAME_LENGTH),
                 TONE_PLAIN);
        grid_add(page, &grid, text_tail(arena, text_printable(arena, place->file), MAX_NAME_LENGTH),
                 TONE_PLAIN);
        grid_add(page, &grid, words_ms(arena, functions[i].ms), TONE_PLAIN);
    }
    buffer_putc(page->out, '\n');
    page_grid(page, &grid);
}
