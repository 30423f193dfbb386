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

/* The pipe ends only if neither the child nor its supervisor holds a copy of it. */
TEST(a_child_inherits_no_descriptor)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    struct process *child = process_start(&(struct launch){ .shell = "sleep 60" }, err);
    CHECK(child);
    close(ends[1]);

    char byte;
    CHECK(read(ends[0], &byte, 1) == 0);
    CHECK(!process_wait(child, 0));
    close(ends[0]);
    process_free(child);
}
