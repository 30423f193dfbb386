#include "core/report/shards.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "tests/unit/harness/test.h"

#include <math.h>

enum {
    TASKS = 5,
    SHARDS = 3
};

static const char *split(struct arena *arena, const double *lengths, size_t count, size_t shards)
{
    struct job_plan plan = { 1, shards, arena_array(arena, struct job_task, count), count };
    shards_assign(arena, &plan, lengths);
    char *digits = arena_array(arena, char, count + 1);
    for (size_t i = 0; i < count; i++)
        digits[i] = (char)('0' + plan.tasks[i].shard);
    return digits;
}

TEST(shards_are_balanced_by_the_lengths_that_are_known)
{
    CHECK_TEXT(split(arena, (double[]){ NAN, NAN, NAN, NAN, NAN }, 5, 3), "12312");
    CHECK_TEXT(split(arena, (double[]){ 10, 10, 40, 10, 10 }, 5, 2), "22122");
    CHECK_TEXT(split(arena, (double[]){ 60, NAN, 20, 0 }, 4, 2), "1221");
    CHECK_TEXT(split(arena, (double[]){ 0, NAN, 0, NAN }, 4, 3), "3132");
}

/* Each goes through its JSON, as it would between machines. */
static struct shard_report *passing_shards(struct arena *arena)
{
    struct job_task tasks[TASKS];
    for (size_t i = 0; i < TASKS; i++)
        tasks[i] = (struct job_task){ arena_printf(arena, "b%zu", i), "o2", false, i % SHARDS + 1 };

    struct shard_report *reports = arena_array(arena, struct shard_report, SHARDS + 1);
    for (size_t shard = 1; shard <= SHARDS; shard++) {
        struct job job = { .commit = "c",
                           .base_commit = "b",
                           .plan = { shard, SHARDS, tasks, TASKS } };
        caveats_add(arena, &job.caveats, CAVEAT_CONFIG_CHANGED, "Every shard says this.");
        for (size_t i = shard - 1; i < TASKS; i += SHARDS)
            job_add(arena, &job,
                    &(struct job_entry){ tasks[i].benchmark, "o2", .measured_runs = 1 }, NULL);
        struct buffer text = { 0 };
        json_t *document = job_to_json(&job);
        json_write(&text, document, false);
        json_decref(document);
        reports[shard - 1].place = arena_printf(arena, "s%zu", shard);
        CHECK(job_parse(arena, text_bytes(buffer_finish(&text, arena)), &reports[shard - 1].job,
                        &(struct error){ 0 }));
    }
    return reports;
}

static const char *first_fault(struct arena *arena, const struct shard_report *reports,
                               size_t count)
{
    struct job job = shards_merge(arena, reports, count);
    CHECK_EQUAL(job_state(&job), JOB_BROKEN);
    return job_ranked(arena, &job)[0]->error.message;
}

TEST(shards_pass_only_if_each_is_there_once)
{
    const struct shard_report *all = passing_shards(arena);
    for (size_t choice = 0; choice < (size_t)3 * 3 * 3; choice++) {
        struct shard_report given[2 * SHARDS];
        size_t count = 0;
        bool once_each = true;
        for (size_t shard = 0, rest = choice; shard < SHARDS; shard++, rest /= 3) {
            once_each &= rest % 3 == 1;
            for (size_t copy = 0; copy < rest % 3; copy++)
                given[count++] = all[shard];
        }
        struct job job = shards_merge(arena, given, count);
        CHECK_EQUAL(job_state(&job), once_each ? JOB_PASSED : JOB_BROKEN);
        CHECK(!once_each ||
              (job.entry_count == TASKS && job.caveats.count == 1 && !job.plan.shard));
    }
    CHECK_CONTAINS(first_fault(arena, all, 2), "missing; see that job's log. It had to measure b2");
}

TEST(a_merge_names_what_does_not_belong)
{
    struct shard_report *all = passing_shards(arena);
    all[SHARDS] = all[0];
    CHECK_TEXT(first_fault(arena, all, SHARDS + 1), "shard 1 came twice, as s1 and as s1");
    all[1].job.plan.tasks[0].shard = 2;
    CHECK_CONTAINS(first_fault(arena, all, SHARDS), "s2 and s1 split the job differently");
    all[1].job.base_commit = "older";
    CHECK_TEXT(first_fault(arena, all, SHARDS), "s2 has the base older, but s1 has b");
    all[1].job.commit = NULL;
    CHECK_TEXT(first_fault(arena, all, SHARDS), "s2 has the commit none, but s1 has c");
    all[1].job.plan.shard = SHARDS + 1;
    CHECK_CONTAINS(first_fault(arena, all, SHARDS), "s2 is not the report of a");
}

TEST(a_merge_counts_results_and_does_not_take_a_shards_word)
{
    struct shard_report *all = passing_shards(arena);
    all[0].job.entry_count--;
    CHECK_CONTAINS(first_fault(arena, all, SHARDS), "have 0 results for it");

    all = passing_shards(arena);
    job_add(arena, &all[2].job, &all[0].job.entries[0], NULL);
    CHECK_CONTAINS(first_fault(arena, all, SHARDS), "have 2 results for it");

    all = passing_shards(arena);
    for (size_t i = 0; i < SHARDS; i++)
        all[i].job.plan.tasks[0].pinned = true;
    CHECK_CONTAINS(first_fault(arena, all, SHARDS), "0 results for it against its pin");
}
