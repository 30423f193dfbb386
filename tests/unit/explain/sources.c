/* What counts as an edit, and where a lambda begins. */
#include "core/base/text.h"
#include "runner/sample/edits.h"
#include "runner/sample/source_text.h"
#include "tests/unit/harness/test.h"

static const char *numbers_text(struct arena *arena, const size_t *numbers, size_t count)
{
    struct words words = { 0 };
    for (size_t i = 0; i < count; i++)
        words_add(arena, &words, arena_printf(arena, "%zu", numbers[i]));
    return text_join(arena, words, " ");
}

static const char *edited_lines(struct arena *arena, const char *base, const char *head)
{
    struct file_edits edits = { 0 };
    if (!edits_compare(arena, source_without_comments(arena, base, false),
                       source_without_comments(arena, head, false), &edits))
        return "failed";
    return numbers_text(arena, edits.lines, edits.line_count);
}

TEST(only_lines_of_code_count_as_edited)
{
    const char *base = "a(); // teh\n/* b\nc */\nd();\ne();\n";
    CHECK_TEXT(edited_lines(arena, base, "a(); // the\n/* b\nand\nc */\n\nd();\ne();\n"), "");
    CHECK_TEXT(edited_lines(arena, base, "a();\n/* b\nc */\nd();\n// why\nf();\n\ne();\n"), "6");
    CHECK_TEXT(edited_lines(arena, base, "a();\n/* b\nc */\n// d();\ne();\n"), "1");
    CHECK_TEXT(edited_lines(arena, "", base), "1 4 5");
}

TEST(a_comment_does_not_begin_inside_a_literal)
{
    CHECK_TEXT(source_without_comments(arena, "f(\"\\\"//\", '\"', 1'000); //'", false),
               "f(\"\\\"//\", '\"', 1'000);    ");
    CHECK_TEXT(source_without_comments(arena, "R\"x(\n)\" /*)x\"/**/a /* b", false),
               "R\"x(\n)\" /*)x\"    a     ");
    CHECK_TEXT(source_without_comments(arena, "a('{', \"}\\", true), "a(   ,    ");
}

TEST(each_line_belongs_to_the_innermost_lambda)
{
    struct source_lines starts = source_lambdas(arena, "[[nodiscard]] int f() {\n"
                                                       "  for (auto &[k, v] : table[0](1)) {\n"
                                                       "    each([&](int a)\n"
                                                       "    {\n"
                                                       "      if (a) { return [] {\n"
                                                       "      }; }\n"
                                                       "      g();\n"
                                                       "    });\n"
                                                       "  }\n"
                                                       "}}");
    CHECK_TEXT(numbers_text(arena, starts.items + 1, starts.count - 1), "0 0 3 3 5 5 3 3 0 0");
}
