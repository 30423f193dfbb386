#include "runner/source/listing.h"
#include "tests/unit/harness/test.h"

#include "core/base/random.h"

TEST(a_listing_is_sorted_and_keeps_each_revision_once)
{
    struct listing listing;
    CHECK(listing_parse(arena, "30\r\n 10 \r\n\r\n20\r\n30", &listing, err));
    CHECK(listing.count == 3 && listing.items[0].number == 10 && listing.items[2].number == 30);
}

TEST(a_listing_has_details_and_skips_the_rest_of_a_description)
{
    struct listing listing;
    CHECK(listing_parse(
        arena,
        "48611 physics 1700000000 Solve more contacts\nof which 3 are new\n48611 is all\n"
        "48493\tThe art team\t1600000000\tFog\tand rain\n",
        &listing, err));
    CHECK(listing.count == 2 && listing.items[1].details.date_s == 1700000000);
    CHECK_TEXT(listing.items[0].details.author, "The art team");
    CHECK_TEXT(listing.items[0].details.subject, "Fog\tand rain");
    CHECK_TEXT(listing.items[1].details.subject, "Solve more contacts");
}

TEST(no_line_with_a_number_is_left_out)
{
    struct listing listing;
    CHECK(listing_parse(
        arena, "1 art 1700000000 Fog\n2 The art team 1700000001 Rain\n3\n4\t\t1700000002\n5 ?",
        &listing, err));
    CHECK_EQUAL(listing.count, 5);
    CHECK_TEXT(listing.items[1].details.author, "The art team");
    CHECK(!listing.items[3].details.author && listing.items[3].details.date_s == 1700000002);
}

TEST(a_listing_of_another_form_is_refused_with_its_line)
{
    static const char *const texts[] = { "1\n2.zip", "Change 2 on 2024/01/02",
                                         "2 art 2024/01/02 Fog" };
    for (size_t i = 0; i < COUNT(texts); i++) {
        CHECK(!listing_parse(arena, texts[i], &(struct listing){ 0 }, err));
        CHECK_CONTAINS(err->message, "seconds since 1970");
    }
}

TEST(any_text_gives_a_rising_listing_or_an_error)
{
    static const char alphabet[] = "0123456789 \t\n\n\r-a\xff";
    struct random random = { 1 };
    for (int round = 0; round < 2000; round++) {
        char text[24] = { 0 };
        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = alphabet[random_next(&random) % (sizeof alphabet - 1)];
        struct listing listing;
        bool ok = listing_parse(arena, text, &listing, err);
        for (size_t i = 1; ok && i < listing.count; i++)
            CHECK(listing.items[i - 1].number < listing.items[i].number);
    }
}
