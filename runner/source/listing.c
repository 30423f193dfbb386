#include "runner/source/listing.h"

#include "core/base/text.h"
#include "runner/import/text/decode.h"
#include "runner/os/files.h"
#include "runner/os/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DATE_LEAST_DIGITS 9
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

/* An author may have spaces, or be left out, so the date is found first. */
static bool read_details(struct arena *arena, const char *line, struct commit_details *details)
{
    struct words author = { 0 };
    for (const char *word; *(word = take_field(arena, &line, " \t"));) {
        int64_t date_s;
        if (strlen(word) >= DATE_LEAST_DIGITS && text_to_integer(word, &date_s) && date_s > 0 &&
            date_s <= COMMIT_LAST_DATE_S) {
            *details = (struct commit_details){ detail_of(arena, take_field(arena, &line, "")),
                                                detail_of(arena, text_join(arena, author, " ")),
                                                (size_t)date_s };
            return true;
        }
        words_add(arena, &author, word);
    }
    return author.count == 0;
}

/* Of two lines for one number, that with details comes first. */
static int by_number(const void *a, const void *b)
{
    const struct listed_revision *first = a, *second = b;
    if (first->number == second->number)
        return (second->details.date_s > 0) - (first->details.date_s > 0);
    return (first->number > second->number) - (first->number < second->number);
}

bool listing_parse(struct arena *arena, const char *text, struct listing *listing,
                   struct error *err)
{
    struct words lines = text_split(arena, text, "\r\n");
    bool has_descriptions = false;
    *listing = (struct listing){ 0 };
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        struct listed_revision revision = { 0 };
        const char *rest = *line, *first = take_field(arena, &rest, " \t");
        bool has_number = text_to_integer(first, &revision.number) && revision.number >= 0;
        if (has_number && (read_details(arena, rest, &revision.details) || has_descriptions))
            *arena_push(arena, listing->items, listing->count) = revision;
        else if (*first && !has_descriptions)
            return fail(err, ERR_INPUT,
                        "expected a revision's number, alone or with its author, its date in "
                        "seconds since 1970 and its description; found \"%s\"",
                        text_printable(arena, detail_of(arena, *line)));
        has_descriptions |= revision.details.date_s > 0;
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
    if (!process_run(arena, &launch, TIMEOUT_S, &outcome, err) ||
        !outcome_check(arena, &outcome, ERR_UNAVAILABLE, "\"revisions\"", TIMEOUT_S, err))
        return false;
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
