/* Keeping users' text as text in each language that a report is written in. */
#ifndef CORE_REPORT_MARKUP_H
#define CORE_REPORT_MARKUP_H

#include "core/base/buffer.h"

/* These take printable text (text_printable), for the middle of a line of Markdown. markup_code
 * makes one code span of it. markup_prose does so to each word that could be read as markup, a
 * link, a mention or a reference. */
const char *markup_code(struct arena *arena, const char *text);
const char *markup_prose(struct arena *arena, const char *text);

/* The one way to mention somebody: @name or @group/team stays as it is, and all else is code. */
const char *markup_mention(struct arena *arena, const char *text);

/* What those gave, for a table's cell. */
const char *markup_cell(struct arena *arena, const char *markdown);

/* Lines of printable text, for an XML element or attribute. */
const char *markup_xml(struct arena *arena, const char *text);

/* For the message and for a property of a GitHub workflow command. */
const char *markup_workflow_message(struct arena *arena, const char *text);
const char *markup_workflow_property(struct arena *arena, const char *text);

/* For a quoted value in a TeamCity service message. */
const char *markup_teamcity(struct arena *arena, const char *text);

/* Appends whole lines of output so that no CI system finds a command in them: `::` at the start of
 * a line, or `##[`, `##vso[` and `##teamcity[` anywhere. JSON keeps its value. */
void markup_log(struct buffer *out, const char *lines, bool is_json);

#endif
