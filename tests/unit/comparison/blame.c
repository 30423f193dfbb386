/* What a result says happened. */
#include "core/report/markdown.h"
#include "core/report/terminal.h"
#include "tests/unit/comparison/game.h"

#include <string.h>

static const char *printed(struct arena *arena, const json_t *result)
{
    struct buffer out = { 0 };
    struct job_entry entry = { .comparison = comparison_from_json(arena, result) };
    report_terminal(&(struct page){ arena, &out, PAGE_PLAIN }, entry.comparison, NULL, NULL);
    report_markdown(&out, &(struct job){ .entries = &entry, .entry_count = 1 },
                    MARKDOWN_FILE_BYTES);
    return buffer_finish(&out, arena);
}

TEST(time_outside_any_block_has_its_own_row)
{
    struct game *head = game_new(arena);
    game_add(head, EXTRA, 0, GAME_MAX_FRAMES, 1);
    for (enum schedule schedule = 0; schedule < SCHEDULE_STORED; schedule++) {
        const json_t *result = judged(game_input(arena, game_new(arena), head, schedule));
        CHECK(json_is_true(value_at(result, "blocks.0.outside")));
        CHECK_TEXT(text_at(result, "blocks.1.status"), "unclear");
        CHECK_CONTAINS(printed(arena, result), "1.00 ms a frame was added outside any block.");
    }
}

TEST(no_block_is_blamed_unless_it_holds_half_of_the_rise)
{
    struct game *head = game_new(arena);
    for (size_t block = PHYSICS; block <= EXTRA; block++)
        game_add(head, block, 0, GAME_MAX_FRAMES, 0.3);
    const json_t *result = game_judged(arena, game_new(arena), head, "{}");
    CHECK_VERDICT(result, "regression");
    CHECK(json_is_null(value_at(result, "culprit")));
}

TEST(a_new_name_for_old_work_is_not_blamed)
{
    struct game *head = game_new(arena);
    head->blocks[RENDER].path = "paint";
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, 0.5);
    const json_t *result = game_judged(arena, game_new(arena), head, "{}");
    CHECK_TEXT(text_at(result, "culprit.path"), "physics");
    CHECK_TEXT(text_at(result, "blocks.0.path"), "physics");
}

TEST(a_wait_is_blamed_unless_work_explains_it)
{
    struct game *base = game_new(arena);
    base->blocks[EXTRA] = (struct game_block){ MAIN_THREAD, "fence", .wait = true };
    game_add(base, EXTRA, 0, GAME_MAX_FRAMES, 2);
    game_add(base, GPU, 0, GAME_MAX_FRAMES, 9);
    struct game *head = game_copy(arena, base);
    game_add(head, EXTRA, 0, GAME_MAX_FRAMES, 1);
    CHECK_TEXT(text_at(game_judged(arena, base, head, "{}"), "culprit.path"), "fence");
    game_add(head, GPU, 0, GAME_MAX_FRAMES, 1);
    CHECK_TEXT(text_at(game_judged(arena, base, head, "{}"), "culprit.thread"), "gpu");
}

TEST(the_headline_is_the_figure_that_decided)
{
    struct game *base = game_new(arena);
    base->cap_ms = 16.68;
    struct game *head = game_copy(arena, base);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, 0.35);
    CHECK_CONTAINS(printed(arena, game_judged(arena, base, head, "{}")),
                   "regression | 16.7 ms | 16.7 ms | Frame time without waits +5.0%");
}

TEST(a_culprit_never_costs_more_than_the_frame_rose)
{
    struct game *head = game_new(arena);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, 2);
    game_add(head, RENDER, 0, GAME_MAX_FRAMES, -1.5);
    const json_t *result = game_judged(arena, game_new(arena), head, "{}");
    CHECK_NEAR(figure_at(result, "culprit.change_ms"), 0.5, 0.01);
    CHECK_NEAR(figure_at(result, "blocks.0.change_ms"), 2, 0.01);
}

TEST(a_stall_outside_any_block_is_not_blamed_on_one)
{
    struct game *head = game_new(arena);
    game_add(head, EXTRA, 300, 301, 40);
    game_add(head, RENDER, 300, 301, 0.5);
    const json_t *result = game_judged(arena, game_new(arena), head, "{}");
    CHECK_TEXT(text_at(result, "hitches.0.path"), OUTSIDE_ANY_BLOCK);
    CHECK_CONTAINS(text_at(result, "reason"), "in place of 7.0, outside any block.");
}

TEST(percentiles_are_shown_only_where_they_clearly_changed)
{
    struct fixture *fixture = fixture_new(arena, 10, busy_machine);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.1);
    CHECK(!strstr(printed(arena, judged(fixture_input(fixture, SCHEDULE_LOCKSTEP))), "slowest 1%"));

    struct game *head = game_new(arena);
    game_add(head, RENDER, 300, 320, 3.5);
    CHECK_CONTAINS(printed(arena, game_judged(arena, game_new(arena), head, "{}")),
                   "p99            7.03 ms → 10.5 ms    +49%  [");
}

TEST(a_list_of_stalls_that_is_cut_says_so)
{
    struct game *head = game_new(arena);
    for (size_t hitch = 1; hitch <= 12; hitch++)
        game_add(head, RENDER, 40 * hitch, 40 * hitch + 1, 10 + (double)hitch);
    const json_t *result = game_judged(arena, game_new(arena), head, "{}");
    CHECK_CONTAINS(text_at(result, "reason"),
                   "Frame 480 takes 29.0 ms in place of 7.0, in render.");
    CHECK_NEAR(figure_at(result, "hitch_frames"), 12, 0);
    CHECK_CONTAINS(printed(arena, result), "and 7 more frames");
    CHECK_CONTAINS(printed(arena, result), "| New stalls 12 |");
}

TEST(an_undecided_result_names_what_is_missing_and_the_next_step)
{
    struct comparison_input *input =
        game_input(arena, game_new(arena), game_new(arena), SCHEDULE_STORED);
    input->base = (struct side){ .commit = "4f2a91c" };
    const char *text = printed(arena, judged(input));
    CHECK_CONTAINS(text, "Neither the base, 4f2a91c, nor any of its ancestors has been measured. "
                         "This is not a pass.");
    CHECK_CONTAINS(text, "`framegate ci --history`");
}

TEST(a_result_reads_back_as_it_was_written)
{
    struct game *base = game_new(arena);
    base->cap_ms = 16.68;
    base->peak_memory_mib = 6;
    game_count(base, "n", 100, 1);
    struct game *head = game_copy(arena, base);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, 1);
    game_add(head, RENDER, 300, 301, 50);
    const json_t *result =
        game_judged(arena, base, head, "{'warmup': 5, 'rules': [{'counter': 'n', 'min': 2}]}");

    struct buffer first = { 0 }, second = { 0 };
    json_t *again = comparison_to_json(comparison_from_json(arena, result));
    json_write(&first, result, false);
    json_write(&second, again, false);
    json_decref(again);
    CHECK_TEXT(buffer_finish(&second, arena), buffer_finish(&first, arena));
}
