/* Usage: unit-tests [WORD [HALF]]
 * Runs the tests whose file or name holds WORD. HALF, 0 or 1, keeps every other one. */
#include "tests/unit/harness/test.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static struct test *first_test;
static struct test **last_link = &first_test;
static jmp_buf failure;
static struct arena test_arena;
static struct error test_error;

void test_register(struct test *test)
{
    *last_link = test;
    last_link = &test->next;
}

void test_fail(const char *file, int line, const char *format, ...)
{
    printf("%s:%d: ", file, line);
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    if (test_error.kind != ERR_NONE)
        printf("  last error: %s\n", test_error.message);
    longjmp(failure, 1);
}

void test_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected)
{
    if (actual != expected)
        test_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

void test_near(const char *file, int line, const char *what, double actual, double expected,
               double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        test_fail(file, line, "%s is %.12g, not %.12g ± %g", what, actual, expected, tolerance);
}

void test_text(const char *file, int line, const char *actual, const char *expected)
{
    if (!actual || strcmp(actual, expected) != 0)
        test_fail(file, line, "got\n%s\nexpected\n%s", actual ? actual : "NULL", expected);
}

void test_contains(const char *file, int line, const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        test_fail(file, line, "\"%s\" is not in\n%s", part, text ? text : "NULL");
}

static bool passes(const struct test *test)
{
    test_error = (struct error){ 0 };
    if (setjmp(failure))
        return false;
    test->body(&test_arena, &test_error);
    return true;
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    int number = 0;
    int passed = 0;
    int failed = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (const struct test *test = first_test; test; test = test->next) {
        if (!strstr(test->file, word) && !strstr(test->name, word))
            continue;
        if (argc > 2 && number++ % 2 != (argv[2][0] == '1'))
            continue;
        if (passes(test)) {
            passed++;
        } else {
            failed++;
            printf("FAILED %s\n\n", test->name);
        }
        arena_free(&test_arena);
    }
    printf("# pass %d\n# fail %d\n", passed, failed);
    return failed > 0;
}
