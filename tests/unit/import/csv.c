#include "tests/unit/import/importing.h"

#include "core/base/random.h"
#include "core/run/file.h"
#include "runner/import/text/number.h"

#include <string.h>

static void check_same_run(struct arena *arena, struct bytes contents, const char *reference)
{
    struct error err;
    struct run run, expected = imported(arena, reference, NULL);
    if (!import_bytes(arena, contents, NULL, &run, &err))
        test_fail(__FILE__, __LINE__, "refused (%s):\n%s", err.message, contents.data);

    struct buffer a = { 0 }, b = { 0 };
    CHECK(run_encode(&run, &a, &err) && run_encode(&expected, &b, &err));
    bool same = a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
    buffer_free(&a);
    buffer_free(&b);
    if (!same)
        test_fail(__FILE__, __LINE__, "read differently:\n%s", contents.data);
}

TEST(a_table_reads_the_same_however_it_was_saved)
{
    static const char clean[] = "frame_ms,update_ms,draws\n16.5,8.25,1400\n1017.125,9,1410\n";
    static const char *const saved[] = {
        "\357\273\277frame_ms,update_ms,draws\r\n16.5,8.25,1400\r\n1017.125,9,1410\r\n",
        "frame_ms,update_ms,draws\r16.5,8.25,1400\r1017.125,9,1410",
        "frame_ms;update_ms;draws\n16,5;8,25;1400\n1017,125;9;1410\n",
        "frame_ms;update_ms;draws\n16,5;8,25;1.400\n1.017,125;9;1\302\240410\n",
        "frame_ms,update_ms,draws\n\"16,5\",\"8,25\",1400\n\"1017,125\",9,1410\n",
        "frame_ms,update_ms,draws\n16.5,8.25,\"1,400\"\n\"1,017.125\",9,\"1,410\"\n",
        "frame_ms\tupdate_ms\tdraws\n16.5\t8.25\t1400\n1017.125\t9\t1410\n",
        "\"frame_ms\", \"update_ms\" ,draws \n 16.5 ,\t8.25,\"1400\"\n1.017125e3,9.0,1410\n",
        "sep=,\nNightly\n\nframe_ms,update_ms,draws,\n16.5,8.25,1400,\n \n1017.125,9,1410\n,,\n",
        "draws,update (ms),FRAME_MS,scene\n1400,8.25,16.5,\"a,\n\"\"b\"\"\"\n1410,9,1017.125,c\n",
        "# frame_ms,update_ms,draws\n16.5,8.25,1400\n# level two\n1017.125,9,1410\n",
    };
    for (size_t i = 0; i < COUNT(saved); i++)
        check_same_run(arena, bytes_of(saved[i]), clean);
}

static struct bytes as_utf16(struct arena *arena, const uint16_t *text, bool big_endian)
{
    size_t count = 0;
    while (text[count])
        count++;
    uint8_t *data = arena_array(arena, uint8_t, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        data[2 * i + big_endian] = text[i] & 0xff;
        data[2 * i + !big_endian] = text[i] >> 8;
    }
    return (struct bytes){ data, 2 * count };
}

TEST(utf16_reads_like_utf8_in_either_order_but_needs_its_mark)
{
    static const uint16_t marked[] = u"\ufeffframe_ms\té水🎮_ms\r\n16.5\t2\r\n";
    struct run run;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        check_same_run(arena, as_utf16(arena, marked, big_endian), "frame_ms,é水🎮_ms\n16.5,2\n");
        CHECK(!import_bytes(arena, as_utf16(arena, marked + 1, big_endian), NULL, &run, err));
        CHECK_CONTAINS(err->message, "UTF-16 without a byte-order mark");
    }
}

TEST(a_windows_code_page_is_refused_with_its_line)
{
    CHECK_TEXT(refusal(arena, "frame_ms,scene\n1,a\n2,d\351cor\n", NULL),
               "line 3: the byte 0xe9 is not UTF-8; save the file as UTF-8");
}

TEST(characters_may_lie_across_the_pieces_that_are_decoded)
{
    struct buffer text = { 0 };
    buffer_puts(&text, "frame_ms,scene\n");
    for (int i = 0; i < 9000; i++)
        buffer_puts(&text, "1,水🎮\n1,é\n");
    CHECK_EQUAL(imported(arena, buffer_finish(&text, arena), NULL).frame_count, 18000);
}

TEST(a_cut_last_line_is_left_out_and_noted)
{
    struct run run = imported(arena, "frame_ms,gpu_ms\n16.6,9.1\n1", NULL);
    CHECK_EQUAL(run.frame_count, 1);
    CHECK_EQUAL(run.note_count, 1);
    CHECK_CONTAINS(run.notes[0].message, "line 3");
}

TEST(damage_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        { "frame_ms,a_ms\n1,2\n3\n4,5\n", "line 3: expected 2 columns, found 1" },
        { "frame_ms,a_ms\r\n\r\n1,5,2,5\r\n", "line 3: expected 2 columns, found 4" },
        { "frame_ms,a_ms\n1,\"2\n3,4\n5,6\n", "line 2: a quote is opened and never closed" },
        { "frame_ms\n1\nslow\n", "line 3: frame_ms is \"slow\", which is not a number" },
        { "frame_ms\n1\ninf\n", "line 3: frame_ms is \"inf\"" },
        { "frame_ms\n-1\n", "cannot be negative" },
        { "frame_ms\n1e300\n", "over eleven days" },
        { "frame_ms,a_ms\n,1\n", "line 2: frame_ms has no value" },
        { "frame_us,a_us\n\"16,667\",1\n", "for decimals or for thousands" },
        { "frame_us;a_us\n16.667;1\n", "for decimals or for thousands" },
        { "frame_ms;a_ms\n1,5;1,5\n2.5;1\n", "line 3: frame_ms is \"2.5\", but other cells" },
        { "scene,frame_ms\na,1\nb,2\nTotal,3\n", "line 4: the row \"Total\" is not a frame" },
        { "frame_ms\n", "no frames below the header" },
        { "\n \n", "the file is empty" },
        { "Dear all,\nhere it is\n", "The file begins: Dear all," },
        { "\x1f\x8b\x08", "gzip" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_CONTAINS(refusal(arena, cases[i][0], NULL), cases[i][1]);
}

TEST(groups_of_digits_must_be_whole)
{
    static const char *const wrong[] = { "1,23", "1,2345", "0,123", "1234,567", "1 2", ",123", "" };
    double number;
    for (size_t i = 0; i < COUNT(wrong); i++)
        CHECK(!number_read(wrong[i], '.', &number));
    CHECK(number_read("-1'234'567.5", '.', &number));
    CHECK_NEAR(number, -1234567.5, 0);
}

/* Long enough that line ends and cells fall across the reader's pieces. */
TEST(random_frame_times_come_back_exactly)
{
    enum {
        FRAMES = 6000
    };
    struct random random = { 7 };
    int64_t *expected_us = arena_array(arena, int64_t, FRAMES);
    struct buffer text = { 0 };
    buffer_puts(&text, "index;frame_ms\r\n");
    for (int i = 0; i < FRAMES; i++) {
        int us = 1000 + (int)random_below(&random, 99000);
        expected_us[i] = us;
        buffer_printf(&text, "%d;%d,%03d\r\n", i, us / 1000, us % 1000);
    }
    const char *whole = buffer_finish(&text, arena);

    struct run run = imported(arena, whole, NULL);
    CHECK_EQUAL(run.frame_count, FRAMES);
    for (size_t i = 0; i < FRAMES; i++)
        CHECK_EQUAL(run.frame_ns[i], expected_us[i] * 1000);
    CHECK_CONTAINS(refusal(arena, arena_printf(arena, "%s0;x\r\n", whole), NULL), "line 6002:");
}
