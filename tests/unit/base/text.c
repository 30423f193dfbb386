#include "core/base/text.h"
#include "core/base/random.h"
#include "tests/unit/harness/test.h"

#include <string.h>

TEST(latin1_names_stay_distinct_when_repaired)
{
    CHECK_TEXT(text_clean(arena, "caf\xe9", 4), "café");
    CHECK_TEXT(text_clean(arena, "caf\xe8", 4), "cafè");
    CHECK_TEXT(text_clean(arena, "物理", 6), "物理");
    CHECK_TEXT(text_clean(arena, "a\0b", 3), "a\uFFFDb");
}

TEST(overlong_forms_and_surrogates_are_not_utf8)
{
    CHECK(text_is_utf8("\xf0\x9f\x8e\xae", 4));
    CHECK(!text_is_utf8("\xc0\xaf", 2));
    CHECK(!text_is_utf8("\xed\xa0\x80", 3));
    CHECK(!text_is_utf8("\xf4\x90\x80\x80", 4));
    CHECK(!text_is_utf8("\xe2\x82", 2));
}

TEST(any_bytes_clean_to_utf8_and_print_without_controls)
{
    struct random random = { 1 };
    for (int round = 0; round < 2000; round++) {
        char bytes[12];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)random_next(&random);

        const char *clean = text_clean(arena, bytes, sizeof bytes);
        CHECK(text_is_utf8(clean, strlen(clean)));
        CHECK_TEXT(text_clean(arena, clean, strlen(clean)), clean);
        for (const char *at = text_printable(arena, clean); *at; at++)
            CHECK((unsigned char)*at >= ' ' && *at != 0x7f);
    }
}

TEST(printable_text_spells_out_what_would_steer_a_terminal)
{
    CHECK_TEXT(text_printable(arena, "a\x1b[2J\n\xc2\x9b"), "a\\x1b[2J\\x0a\\x9b");
    CHECK_TEXT(text_printable(arena, "\xe2\x80\xa8é"), "\\u2028é");
}

TEST(a_tail_keeps_whole_characters)
{
    CHECK_TEXT(text_tail(arena, "update/物理", 3), "…物理");
    CHECK_TEXT(text_tail(arena, "物理", 2), "物理");
}

TEST(numbers_are_decimal_finite_and_whole_words)
{
    double number;
    int64_t integer;
    CHECK(text_to_number("-1.5e2", &number) && number == -150);
    CHECK(text_to_integer("42", &integer) && integer == 42);

    const char *wrong[] = { "", " 1", "1x", "nan", "inf", "0x10", "1e999", "-" };
    for (size_t i = 0; i < COUNT(wrong); i++)
        CHECK(!text_to_number(wrong[i], &number) && !text_to_integer(wrong[i], &integer));
    CHECK(!text_to_integer("9223372036854775808", &integer));
}
