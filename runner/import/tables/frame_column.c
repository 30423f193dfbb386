#include "runner/import/tables/frame_column.h"

#include "core/base/text.h"
#include "runner/import/tables/title.h"
#include "runner/import/text/number.h"

#include <math.h>
#include <string.h>

#define MAX_LISTED 30
#define NO_HEADER "the frame's time"

/* Frame times rise from one row to the next about half of the time, and a clock nearly always. A
 * few rows can all rise by chance, unless they start at zero, which no frame takes. */
#define SAMPLE_ROWS 500
#define CLOCK_RISING_SHARE 0.9
#define CLOCK_LEAST_ROWS 10
#define COARSE_CLOCK_LEAST_RISES 2

/* How clearly a title with a unit means frame times. Higher is better. */
enum rank {
    RANK_NONE,
    RANK_TIME,   /* it may be a clock, or the time of something else */
    RANK_LENGTH, /* no clock, but it may be of something else */
    RANK_FRAME_TIME,
    RANK_FRAME,
};

static enum rank rank_of_name(const char *name)
{
    static const struct {
        const char *name;
        enum rank rank;
    } names[] = {
        { "frame", RANK_FRAME },
        { "frame time", RANK_FRAME_TIME },
        { "frame times", RANK_FRAME_TIME },
        { "frame duration", RANK_FRAME_TIME },
        { "time", RANK_TIME },
        { "duration", RANK_LENGTH },
        { "delta", RANK_LENGTH },
        { "delta time", RANK_LENGTH },
        { "dt", RANK_LENGTH },
        { "", RANK_TIME },
    };
    for (size_t i = 0; i < COUNT(names); i++)
        if (csv_same_name(name, names[i].name))
            return names[i].rank;
    return RANK_NONE;
}

/* A rate such as frame/s is no time, and a lone s could be anything. */
static enum rank rank_of(const char *title)
{
    struct arena scratch = { 0 };
    struct title parts = title_split(&scratch, title);
    enum rank rank = parts.unit ? rank_of_name(parts.name) : RANK_NONE;
    if (text_equal(parts.unit, "s") && (!*parts.name || strchr(title, '/')))
        rank = RANK_NONE;
    arena_free(&scratch);
    return rank;
}

static enum rank best_rank(const struct csv_header *header)
{
    enum rank best = RANK_NONE;
    for (size_t i = 0; i < header->count; i++) {
        enum rank rank = rank_of(header->names[i]);
        best = MAX(best, rank);
    }
    return best;
}

bool frame_column_is_header(const struct csv_header *header)
{
    return best_rank(header) > RANK_LENGTH;
}

static bool has_time(const struct csv_header *header)
{
    enum rank best = best_rank(header);
    return best == RANK_TIME || best == RANK_LENGTH;
}

static bool is_lone_number(const struct csv_header *header)
{
    double number;
    for (size_t i = 1; i < header->count; i++)
        if (*header->names[i])
            return false;
    return number_read(header->names[0], '.', &number) ||
           number_read(header->names[0], ',', &number);
}

/* The option's NAME, and its UNIT if it has one. */
static struct title split_option(struct arena *arena, const char *option)
{
    const char *colon = strrchr(option, ':');
    struct title wanted = title_split(arena, colon ? colon + 1 : "");
    if (!wanted.unit || *wanted.name)
        return (struct title){ .name = option };
    wanted.name = arena_copy(arena, option, (size_t)(colon - option));
    return wanted;
}

/* One number alone is more likely a process id than a run. */
static struct csv *open_numbers(FILE *file)
{
    struct csv *csv = csv_open(file, is_lone_number);
    if (!csv || csv->title_rows > 0 || !csv_next_record(csv)) {
        csv_close(csv);
        return NULL;
    }
    csv->header.names[0] = NO_HEADER;
    csv_start_at_top(csv);
    return csv;
}

struct csv *frame_column_open(FILE *file, const struct import_options *options)
{
    struct arena scratch = { 0 };
    const char *option = options->frame_column;
    struct csv *csv = open_numbers(file);
    if (!csv)
        csv = option ? csv_open_column(file, split_option(&scratch, option).name)
                     : csv_open(file, has_time);
    arena_free(&scratch);
    return csv;
}

/* Lists the columns, and the option for the likeliest of them. */
static bool refuse(const struct csv *csv, const char *why, struct error *err)
{
    struct arena scratch = { 0 };
    struct words names = { 0 };
    const char *example = NULL;
    int best = -1;
    for (size_t i = 0; i < csv->header.count; i++) {
        const char *name = text_printable(&scratch, text_head(&scratch, csv->header.names[i], 60));
        const char *lowercase = text_lowercase(&scratch, name);
        bool has_unit = title_split(&scratch, name).unit != NULL;
        int likeness = 2 * (has_unit || strstr(lowercase, "time") || strstr(lowercase, "delta") ||
                            text_equal(lowercase, "dt")) +
                       (strstr(lowercase, "frame") != NULL);
        if (*name && likeness > best) {
            best = likeness;
            example = has_unit ? name : arena_printf(&scratch, "%s:ms", name);
        }
        if (*name && names.count < MAX_LISTED)
            words_add(&scratch, &names, name);
    }
    fail(err, ERR_INPUT,
         "%s.\n  The columns are: %s%s\n  Name the one with frame times, and its unit (s, ms, us "
         "or ns) if its name has none,\n  as in --frame-column %s",
         why, text_join(&scratch, names, ", "), names.count == MAX_LISTED ? ", ..." : "",
         text_shell_word(&scratch, example ? example : "NAME:ms"));
    arena_free(&scratch);
    return false;
}

bool frame_column_refuse(const struct csv *csv, const struct import_options *options,
                         struct error *err)
{
    struct arena scratch = { 0 };
    const char *why = "no column of this table is named like frame_ms, with a unit";
    if (options->frame_column)
        why = arena_printf(&scratch, "this table has no column \"%.200s\"",
                           split_option(&scratch, options->frame_column).name);
    refuse(csv, why, err);
    arena_free(&scratch);
    return false;
}

/* A column's first rows. */
struct trend {
    size_t count, rises, falls;
    double first, last, sum;
};

static struct trend *survey(struct arena *arena, struct csv *csv)
{
    struct trend *trends = arena_array(arena, struct trend, csv->header.count);
    struct error ignored;
    for (size_t row = 0; row < SAMPLE_ROWS && csv_next_record(csv); row++) {
        for (size_t i = 0; i < MIN(csv->header.count, csv->row.filled); i++) {
            struct trend *trend = &trends[i];
            double value;
            if (!csv_number(csv, i, &value, &ignored) || isnan(value))
                continue;
            if (trend->count++ == 0)
                trend->first = trend->last = value;
            trend->rises += value > trend->last;
            trend->falls += value < trend->last;
            trend->sum += value;
            trend->last = value;
        }
    }
    csv_rewind(csv);
    return trends;
}

/* A clock that is printed with few digits stands still in most rows. */
static bool is_coarse_clock(struct trend trend)
{
    return trend.falls == 0 && trend.rises >= (trend.first == 0 ? 1 : COARSE_CLOCK_LEAST_RISES) &&
           (double)trend.rises < CLOCK_RISING_SHARE * (double)(trend.count - 1);
}

static bool rises_like_clock(struct trend trend)
{
    if (is_coarse_clock(trend))
        return true;
    return trend.rises > 0 && (trend.count >= CLOCK_LEAST_ROWS || trend.first == 0) &&
           (double)trend.rises >= CLOCK_RISING_SHARE * (double)(trend.count - 1);
}

/* Only a column that counts frames shows that a clock was read in every one. */
static bool counts_frames(const struct csv *csv, const struct trend *trends)
{
    size_t position = csv_column(&csv->header, "frame");
    if (position == CSV_NO_COLUMN)
        return false;
    struct trend trend = trends[position];
    return trend.rises + 1 == trend.count && trend.last - trend.first == (double)trend.rises;
}

/* Of titles that say only "time", a clock is the last resort. */
static bool find_by_title(struct arena *arena, const struct csv *csv, const struct trend *trends,
                          size_t *position, struct error *err)
{
    size_t other = CSV_NO_COLUMN;
    int best = -1;
    for (size_t i = 0; i < csv->header.count; i++) {
        enum rank rank = rank_of(csv->header.names[i]);
        int score = 2 * (int)(rank == RANK_LENGTH ? RANK_TIME : rank) -
                    (rank == RANK_TIME && rises_like_clock(trends[i]));
        if (score == best)
            other = i;
        if (score > best) {
            best = score;
            *position = i;
            other = CSV_NO_COLUMN;
        }
    }
    return other == CSV_NO_COLUMN ||
           refuse(csv,
                  arena_printf(arena, "%.200s and %.200s could each hold the frame times",
                               csv->header.names[*position], csv->header.names[other]),
                  err);
}

static bool find_by_option(struct arena *arena, const struct csv *csv,
                           const struct import_options *options, struct frame_column *frames,
                           struct error *err)
{
    struct title wanted = split_option(arena, options->frame_column);
    frames->position = csv_column(&csv->header, wanted.name);
    if (frames->position == CSV_NO_COLUMN || !*wanted.name)
        return frame_column_refuse(csv, options, err);
    frames->unit = wanted.unit;
    frames->unit_ns = wanted.unit_ns;
    return wanted.unit || title_split(arena, csv->header.names[frames->position]).unit ||
           fail(err, ERR_INPUT,
                "the column %.200s has no unit; add :s, :ms, :us or :ns, as in --frame-column %s",
                wanted.name, text_shell_word(arena, arena_printf(arena, "%.200s:ms", wanted.name)));
}

/* Without a header the option is only a unit, and 1,16 could be two columns. */
static bool find_unit(struct arena *arena, struct csv *csv, const char *option,
                      struct frame_column *frames, struct error *err)
{
    struct title given = title_split(arena, option ? option : "ms");
    if (!given.unit || *given.name)
        return fail(
            err, ERR_INPUT,
            "this file has no header, so --frame-column takes only a unit: s, ms, us or ns");
    bool has_comma = csv_next_record(csv) && strchr(csv_cell(csv, 0), ',');
    csv_rewind(csv);
    if (has_comma && !option)
        return fail(err, ERR_INPUT,
                    "this file has no header, and its commas could be decimal or part two columns; "
                    "add a header, or say that a line is one time with --frame-column ms");
    frames->unit = given.unit;
    frames->unit_ns = given.unit_ns;
    frames->is_unit_assumed = !option;
    return true;
}

static bool settle_clock(struct arena *arena, const struct csv *csv, const struct trend *trends,
                         bool is_named, struct frame_column *frames, struct error *err)
{
    const char *title = csv->header.names[frames->position];
    struct trend trend = trends[frames->position];
    if (rank_of_name(title_split(arena, title).name) > RANK_TIME || !rises_like_clock(trend))
        return true;
    if (is_coarse_clock(trend))
        return fail(
            err, ERR_INPUT,
            "%.200s never falls, like a clock, and is too coarse to give each frame's time. "
            "Name another column with --frame-column; if these are frame times, give them "
            "the title frame_%s",
            title, frames->unit);
    frames->is_clock[frames->position] = trend.falls == 0;
    return is_named || (trend.falls == 0 && counts_frames(csv, trends)) ||
           fail(
               err, ERR_INPUT,
               "%.200s keeps rising, like a clock. If it was read once in every frame, say so with "
               "--frame-column %s; if these are frame times, give them the title frame_%s",
               title,
               csv->header_line ? text_shell_word(arena, text_head(arena, title, 200))
                                : frames->unit,
               frames->unit);
}

/* A timestamp beside the frames would be a block that is longer than any of them. Unlike a block,
 * it rises by about as much as the frames take. */
static void find_other_clocks(struct arena *arena, const struct csv *csv,
                              const struct trend *trends, struct frame_column *frames)
{
    struct trend own = trends[frames->position];
    double played_ns =
        frames->unit_ns * (frames->is_clock[frames->position] ? own.last - own.first : own.sum);
    for (size_t i = 0; i < csv->header.count; i++) {
        struct trend trend = trends[i];
        if (i == frames->position || trend.count < CLOCK_LEAST_ROWS || !rises_like_clock(trend))
            continue;
        struct title parts = title_split(arena, csv->header.names[i]);
        frames->is_clock[i] =
            parts.is_block && (trend.last - trend.first) * parts.unit_ns > played_ns / 2;
    }
}

bool frame_column_choose(struct arena *arena, struct csv *csv, const struct import_options *options,
                         struct frame_column *frames, struct error *err)
{
    const char *option = options->frame_column;
    const struct trend *trends = survey(arena, csv);
    *frames = (struct frame_column){ .is_clock = arena_array(arena, bool, csv->header.count) };
    bool found = !csv->header_line ? find_unit(arena, csv, option, frames, err)
                 : option          ? find_by_option(arena, csv, options, frames, err)
                                   : find_by_title(arena, csv, trends, &frames->position, err);
    if (!found)
        return false;
    if (!frames->unit) {
        struct title parts = title_split(arena, csv->header.names[frames->position]);
        frames->unit = parts.unit;
        frames->unit_ns = parts.unit_ns;
    }
    if (!settle_clock(arena, csv, trends, option != NULL, frames, err))
        return false;
    find_other_clocks(arena, csv, trends, frames);
    return true;
}

void frame_column_describe(struct arena *arena, const struct csv *csv,
                           const struct frame_column *frames, struct run *run)
{
    const char *title = text_head(arena, csv->header.names[frames->position], 200);
    const char *place = csv->header_line
                            ? arena_printf(arena, "column %s", text_lowercase(arena, title))
                            : "one number a line";
    if (!text_equal(title_split(arena, title).unit, frames->unit))
        place = arena_printf(arena, "%s in %s", place, frames->unit);
    if (frames->is_clock[frames->position])
        place = arena_printf(arena, "%s, a running clock", place);
    run->source = (struct source){ "csv", "as the program reported it", place };
    if (frames->is_unit_assumed)
        run_note(arena, run, "unit_assumed",
                 "The file has no header, so its numbers were taken for ms. State their unit with "
                 "--frame-column s, ms, us or ns.");
}
