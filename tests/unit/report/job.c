#include "core/report/job.h"

#include "core/report/junit.h"
#include "core/report/markdown.h"
#include "core/report/terminal.h"
#include "runner/forge/systems.h"
#include "tests/unit/harness/fuzz.h"

#include <string.h>

static const char sample[] =
    "{\"job_format\":1,\"name\":\"linux\",\"branch\":\"fog\",\"strict\":true,"
    "\"caveats\":[{\"message\":\"Head changes the rules.\"}],\"benchmarks\":["
    "{\"benchmark\":\"menu\",\"measured\":{\"runs\":3,\"frame\":{\"mean_ms\":4}}},"
    "{\"benchmark\":\"cave\",\"error\":{\"message\":\"it crashed\\n  last words\"}},"
    "{\"benchmark\":\"city\",\"against\":\"pin\",\"reference\":\"v1\",\"reproduce\":\"framegate "
    "ci\","
    "\"link\":\"https://example.com/"
    "1\",\"result\":{\"verdict\":\"regression\",\"reason\":\"Slow.\","
    "\"culprit\":{\"path\":\"step/solve contacts\",\"change_ms\":1},"
    "\"frame\":{\"base_ms\":8,\"head_ms\":9,\"change_pct\":12.5,\"low_pct\":11,\"high_pct\":14},"
    "\"blocks\":[{\"path\":\"update\",\"status\":\"slower\",\"change_ms\":1}]}}]}";

static struct bytes sample_bytes(void)
{
    return (struct bytes){ (const uint8_t *)sample, sizeof sample - 1 };
}

static bool report_every_way(struct arena *arena, struct bytes input, struct error *err)
{
    struct job *job = arena_new(arena, struct job);
    if (!job_parse(arena, input, job, err))
        return false;
    struct buffer out = { 0 };
    report_markdown(&out, job, MARKDOWN_MIN_BYTES);
    CHECK(out.size <= MARKDOWN_MIN_BYTES);
    report_junit(&out, job);
    report_terminal_job(&(struct page){ arena, &out, PAGE_PLAIN }, job);
    github_annotations(&out, job);
    teamcity_messages(&out, job);
    CHECK(!strchr(buffer_finish(&out, arena), '\033'));
    return true;
}

TEST(any_job_that_parses_can_be_reported)
{
    CHECK(fuzz(report_every_way, sample_bytes(), 2000) > 0);
}

TEST(markdown_keeps_to_every_limit_and_leads_with_the_worst)
{
    struct job parsed, *job = arena_new(arena, struct job);
    CHECK(job_parse(arena, sample_bytes(), &parsed, err));
    for (size_t i = 0; i < 203; i++)
        job_add(arena, job, &parsed.entries[i % parsed.entry_count], NULL);
    for (size_t i = 0; i < 200; i++)
        caveats_add(arena, &job->caveats, CAVEAT_CONFIG_CHANGED, "Note %0*zu.", (int)i * 5, i);
    for (size_t limit = MARKDOWN_MIN_BYTES; limit < 20000; limit += 397) {
        struct buffer out = { 0 };
        report_markdown(&out, job, limit);
        const char *text = buffer_finish(&out, arena);
        CHECK(strlen(text) <= limit);
        CHECK_CONTAINS(text, "67 regressed, 68 could not be measured, 68 measured");
        CHECK(strstr(text, "### ") == strstr(text, "### ❌ `city against v1`"));
        CHECK_CONTAINS(text, "`step/solve contacts` added 1.00 ms a frame");
        CHECK_CONTAINS(text, "more did not fit");
    }
}

TEST(a_job_with_nothing_in_it_is_not_a_pass)
{
    CHECK_EQUAL(job_state(&(struct job){ 0 }), JOB_UNDECIDED);
}
