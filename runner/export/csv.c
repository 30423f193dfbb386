#include "runner/export/export.h"

#include "core/base/text.h"
#include "core/run/sections.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A run is stored by column and written by row. This many values are turned at a time. */
#define BAND_VALUES ((size_t)1 << 24)

/* A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. */
static void put_title(FILE *out, const char *title)
{
    fputs(strchr("=+-@\t\r", title[strspn(title, " ")]) ? ",\"'" : ",\"", out);
    for (; *title; title++) {
        if (*title == '"')
            putc('"', out);
        putc(*title, out);
    }
    putc('"', out);
}

/* Plain CSV has one thread, and "frame" is taken. */
static const char *block_title(struct arena *arena, const struct block *block)
{
    size_t outermost = strcspn(block->path, "/");
    bool taken = outermost == strlen("frame") && strncasecmp(block->path, "frame", outermost) == 0;
    if (text_equal(block->thread, MAIN_THREAD) && !taken)
        return arena_printf(arena, "%s_ms", block->path);
    return arena_printf(arena, "%s:%s_ms", block->thread, block->path);
}

/* One that ends like a unit of time would be read back as a block. */
static const char *counter_title(struct arena *arena, const char *name)
{
    static const char *const endings[] = { "ms", "us", "ns", "µs", "μs", "s)", "s]" };
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends_with(text_lowercase(arena, name), endings[i]))
            return arena_printf(arena, "%s (counter)", name);
    return name;
}

static void put_header(FILE *out, const struct run *run)
{
    struct arena scratch = { 0 };
    fputs("frame_ms", out);
    for (size_t i = 0; i < run->block_count; i++)
        put_title(out, block_title(&scratch, &run->blocks[i]));
    for (size_t i = 0; i < run->counter_count; i++)
        put_title(out, counter_title(&scratch, run->counters[i].name));
    putc('\n', out);
    arena_free(&scratch);
}

struct band {
    size_t first, rows, columns;
    double *values; /* by row; NaN where absent */
};

static void set(struct band band, size_t frame, size_t column, double value)
{
    if (frame >= band.first && frame < band.first + band.rows)
        band.values[(frame - band.first) * band.columns + column] = value;
}

static void fill(struct band band, const struct run *run)
{
    for (size_t i = 0; i < band.rows * band.columns; i++)
        band.values[i] = NAN;
    for (size_t column = 0; column < band.columns; column++) {
        struct arena scratch = { 0 };
        size_t count;
        if (column < run->block_count) {
            const struct cell *cells = block_cells(&scratch, &run->blocks[column], &count);
            for (size_t i = 0; i < count; i++)
                set(band, cells[i].frame, column, (double)cells[i].total_ns / NS_PER_MS);
        } else {
            const struct counter *counter = &run->counters[column - run->block_count];
            const struct reading *readings = counter_readings(&scratch, counter, &count);
            for (size_t i = 0; i < count; i++)
                set(band, readings[i].frame, column, readings[i].value);
        }
        arena_free(&scratch);
    }
}

static void put_rows(FILE *out, struct band band, const struct run *run)
{
    for (size_t row = 0; row < band.rows; row++) {
        if (run_frame_loads(run, band.first + row)) /* it would be read as a hitch */
            continue;
        fprintf(out, "%.6f", (double)run->frame_ns[band.first + row] / NS_PER_MS);
        for (size_t column = 0; column < band.columns; column++) {
            double value = band.values[row * band.columns + column];
            putc(',', out);
            if (!isnan(value))
                fprintf(out, column < run->block_count ? "%.6f" : "%.15g", value);
        }
        putc('\n', out);
    }
}

void export_csv(FILE *out, const struct run *run)
{
    struct arena scratch = { 0 };
    struct band band = { .columns = run->block_count + run->counter_count };
    size_t most_rows = MIN(BAND_VALUES / MAX(band.columns, 1), run->frame_count);
    band.values = arena_array(&scratch, double, most_rows *band.columns);

    put_header(out, run);
    for (; band.first < run->frame_count; band.first += band.rows) {
        band.rows = MIN(most_rows, run->frame_count - band.first);
        fill(band, run);
        put_rows(out, band, run);
    }
    arena_free(&scratch);
}
