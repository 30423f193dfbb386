#include "runner/source/listing.h"

#include "core/base/text.h"
#include "runner/import/text/decode.h"
#include "runner/os/files.h"
#include "runner/os/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TIMEOUT_S 600
#define MAX_BYTES ((size_t)64 << 20)
#define MAX_DETAIL_LENGTH (COMMIT_DETAILS_MAX_BYTES / 4 - 1) /* in characters */

static const char *take_field(struct arena *arena, const char **line, const char *separators)
{
    const char *start = *line + strspn(*line, " \t");
    size_t size = strcspn(start, separators);
    *line = start + size;
    return arena_copy(arena, start, size);
}

static const char *detail_of(struct arena *arena, const char *text)
{
    return *text ? text_head(arena, text_clean(arena, text, strlen(text)), MAX_DETAIL_LENGTH)
                 : NULL;
}

/* Where a tab follows the number, tabs alone separate, and an author may have spaces. */
static bool read_line(struct arena *arena, const char *line, struct listed_revision *revision)
{
    *revision = (struct listed_revision){ 0 };
    if (!text_to_integer(take_field(arena, &line, " \t"), &revision->number) ||
        revision->number < 0)
        return false;
    const char *separators = *line == '\t' ? "\t" : " \t";
    revision->details.author = detail_of(arena, take_field(arena, &line, separators));
    if (!revision->details.author)
        return true;

    int64_t date_s;
    if (!text_to_integer(take_field(arena, &line, separators), &date_s) || date_s < 0 ||
        date_s > COMMIT_LAST_DATE_S)
        return false;
    revision->details.date_s = (size_t)date_s;
    revision->details.subject = detail_of(arena, take_field(arena, &line, ""));
    return true;
}

static int by_number(const void *a, const void *b)
{
    const struct listed_revision *first = a, *second = b;
    return (first->number > second->number) - (first->number < second->number);
}

bool listing_parse(struct arena *arena, const char *text, struct listing *listing,
                   struct error *err)
{
    struct words lines = text_split(arena, text, "\r\n");
    *listing = (struct listing){ 0 };
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        struct listed_revision revision;
        bool has_descriptions = listing->count > 0 && listing->items->details.author;
        bool is_revision = read_line(arena, *line, &revision);
        if (is_revision && (revision.details.author || !has_descriptions))
            *arena_push(arena, listing->items, listing->count) = revision;
        else if (!has_descriptions && (*line)[strspn(*line, " \t")])
            return fail(err, ERR_INPUT,
                        "expected a revision's number, alone or with its author, its date in "
                        "seconds since 1970 and its description; found \"%s\"",
                        text_printable(arena, detail_of(arena, *line)));
    }
    if (listing->count)
        qsort(listing->items, listing->count, sizeof *listing->items, by_number);
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++)
        if (kept == 0 || listing->items[i].number != listing->items[kept - 1].number)
            listing->items[kept++] = listing->items[i];
    listing->count = kept;
    return true;
}

static bool parse_output(struct arena *arena, struct bytes output, struct listing *listing,
                         struct error *err)
{
    *listing = (struct listing){ 0 };
    if (output.size == 0)
        return true;
    FILE *file = file_open_memory(output, err);
    const char *text = file ? decode_text(arena, file, MAX_BYTES, err) : NULL;
    if (file)
        fclose(file);
    return text && listing_parse(arena, text, listing, err);
}

bool listing_get(struct arena *arena, const char *command, const char *folder, int64_t first,
                 int64_t last, struct listing *listing, struct error *err)
{
    const char *const environment[] = {
        arena_printf(arena, "FRAMEGATE_FIRST=%" PRId64, first),
        arena_printf(arena, "FRAMEGATE_LAST=%" PRId64, last),
        NULL,
    };
    const struct launch launch = {
        .shell = command,
        .folder = folder,
        .environment = environment,
        .capture_bytes = MAX_BYTES,
    };
    struct outcome outcome;
    if (!process_run(arena, &launch, TIMEOUT_S, &outcome, err))
        return false;
    if (outcome.ending != ENDED_BY_EXIT || outcome.code != 0)
        return fail(err, ERR_UNAVAILABLE, "\"revisions\" %s%s%s",
                    outcome.ending == ENDED_BY_US ? "ran for too long"
                                                  : outcome_text(arena, &outcome),
                    *outcome.tail ? "\n  Its output ended with:\n" : "", outcome.tail);
    if (outcome.output_cut)
        return fail(err, ERR_LIMIT, "\"revisions\" printed more than %zu MiB", MAX_BYTES >> 20);
    if (!parse_output(arena, outcome.output, listing, err))
        return fail_within(err, "\"revisions\"");

    while (listing->count > 0 && listing->items[listing->count - 1].number > last)
        listing->count--;
    for (; listing->count > 0 && listing->items->number < first; listing->count--)
        listing->items++;
    return true;
}
