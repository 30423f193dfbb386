/* Unit tests. A failed check ends its test; the others still run.
 *
 *     TEST(an_empty_run_is_refused)
 *     {
 *         CHECK(!run_decode(arena, nothing, &run, err));
 *         CHECK_CONTAINS(err->message, "not a .fgrun file");
 *     }
 *
 * Each test is given a fresh `arena` and `err`.
 */
#ifndef TESTS_UNIT_HARNESS_TEST_H
#define TESTS_UNIT_HARNESS_TEST_H

#include "core/base/arena.h"
#include "core/base/error.h"

struct test {
    const char *file, *name;
    void (*body)(struct arena *arena, struct error *err);
    struct test *next;
};

#define TEST(title)                                                                                \
    static void title(struct arena *arena, struct error *err);                                     \
    __attribute__((constructor)) static void register_##title(void)                                \
    {                                                                                              \
        static struct test test = { __FILE__, #title, title, NULL };                               \
        test_register(&test);                                                                      \
    }                                                                                              \
    static void title(__attribute__((unused)) struct arena *arena,                                 \
                      __attribute__((unused)) struct error *err)

#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQUAL(actual, expected)                                                              \
    test_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    test_near(__FILE__, __LINE__, #actual, (actual), (expected), (tolerance))
#define CHECK_TEXT(actual, expected) test_text(__FILE__, __LINE__, (actual), (expected))
#define CHECK_CONTAINS(text, part) test_contains(__FILE__, __LINE__, (text), (part))

void test_register(struct test *test);
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void test_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected);
void test_near(const char *file, int line, const char *what, double actual, double expected,
               double tolerance);
void test_text(const char *file, int line, const char *actual, const char *expected);
void test_contains(const char *file, int line, const char *text, const char *part);

#endif
