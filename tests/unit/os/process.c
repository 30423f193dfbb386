#include "tests/unit/harness/test.h"

#include "runner/os/process.h"
#include "runner/os/system.h"

#include <math.h>
#include <unistd.h>

TEST(captured_output_is_kept_apart_from_the_tail)
{
    const char *const environment[] = { "COLOUR=red", "COLOUR=blue", "HOME", NULL };
    const struct launch launch = {
        .shell = "echo \"$COLOUR $(pwd) ${HOME-none}\"; echo trouble >&2; exit 4",
        .folder = "/",
        .environment = environment,
        .capture_bytes = 100,
    };
    struct outcome outcome;
    CHECK(process_run(arena, &launch, INFINITY, &outcome, err));
    CHECK_TEXT((const char *)outcome.output.data, "blue / none\n");
    CHECK(!outcome.output_cut);
    CHECK_TEXT(outcome.tail, "  | trouble");
    CHECK_TEXT(outcome_text(arena, &outcome), "exited with code 4");
}

TEST(output_past_the_capture_keeps_its_end)
{
    struct outcome outcome;
    const struct launch launch = { .shell = "printf 0123456789", .capture_bytes = 4 };
    CHECK(process_run(arena, &launch, INFINITY, &outcome, err));
    CHECK_TEXT((const char *)outcome.output.data, "6789");
    CHECK(outcome.output_cut);
}

/* The pipe ends only if neither the bystander nor a keeper holds a copy of it. */
TEST(a_descriptor_reaches_only_the_child_it_was_given_to)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    struct process *bystander = process_start(&(struct launch){ .shell = "sleep 60" }, err);
    const struct launch launch = {
        .shell = arena_printf(arena, "printf x >/dev/fd/%d", ends[1]),
        .descriptors = &ends[1],
        .descriptor_count = 1,
    };
    struct process *writer = process_start(&launch, err);
    CHECK(bystander && writer);
    close(ends[1]);

    char byte;
    CHECK(read(ends[0], &byte, 1) == 1 && byte == 'x');
    CHECK(read(ends[0], &byte, 1) == 0);
    CHECK(!process_wait(bystander, 0));
    close(ends[0]);
    process_free(writer);
    process_free(bystander);
}

TEST(a_frozen_child_goes_on_only_when_thawed)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    const struct launch launch = {
        .shell = arena_printf(arena, "read line </dev/fd/%d", ends[0]),
        .descriptors = &ends[0],
        .descriptor_count = 1,
    };
    struct process *child = process_start(&launch, err);
    CHECK(child);

    process_freeze(child, true);
    CHECK(write(ends[1], "\n", 1) == 1);
    CHECK(!process_wait(child, clock_seconds() + 0.1));
    process_freeze(child, false);
    CHECK(process_wait(child, clock_seconds() + 60));
    CHECK_TEXT(outcome_text(arena, (struct outcome[]){ process_outcome(arena, child) }),
               "exited with code 0");
    process_free(child);
    close(ends[0]);
    close(ends[1]);
}
