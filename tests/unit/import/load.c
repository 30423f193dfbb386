#include "tests/unit/import/importing.h"

#include "runner/import/load.h"
#include "runner/measure/save.h"
#include "runner/os/files.h"

TEST(a_folder_with_both_sides_gives_the_one_asked_for)
{
    const char *folder = folder_make_temporary(arena, err);
    CHECK(folder);
    struct run run = imported(arena, "frame_ms\n1\n", NULL);
    run.schedule = SCHEDULE_LOCKSTEP;
    for (size_t i = 0; i < 4; i++) {
        run.side = i % 2 ? SIDE_HEAD : SIDE_BASE;
        run.pair = 1 + i / 2;
        CHECK(save_run(arena, folder, &run, err));
    }

    struct run_set head, both;
    bool loaded =
        load_runs(arena, folder, &(struct import_options){ .side = SIDE_HEAD }, &head, err) &&
        load_runs(arena, folder, &(struct import_options){ 0 }, &both, err);
    folder_remove(folder);
    CHECK(loaded);
    CHECK_EQUAL(head.count, 2);
    CHECK_EQUAL(head.note_count, 0);
    CHECK_TEXT(file_name(head.paths[1]), "run-004.fgrun");
    CHECK_EQUAL(both.count, 4);
    CHECK_CONTAINS(both.notes[0].message, "differ in their side");
}

TEST(a_list_of_numbers_is_a_run_only_in_a_folder_without_others)
{
    const char *folder = folder_make_temporary(arena, err);
    CHECK(folder);
    const struct import_options none = { 0 };
    struct run_set alone, beside;
    bool loaded = file_create(file_join(arena, folder, "a.txt"), bytes_of("7\n3\n"), err) &&
                  load_runs(arena, folder, &none, &alone, err) &&
                  file_create(file_join(arena, folder, "b.csv"), bytes_of("ms\n1\n"), err) &&
                  load_runs(arena, folder, &none, &beside, err);
    folder_remove(folder);
    CHECK(loaded);
    CHECK(alone.count == 1 && alone.runs->frame_count == 2 && alone.note_count == 0);
    CHECK(beside.count == 1 && beside.runs->frame_count == 1);
    CHECK_CONTAINS(beside.notes[0].message, "a.txt");
}
