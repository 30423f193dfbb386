/* Single frames, each beside a typical one. No real frame is typical in every block, so "typical"
 * is each block's median over the frames whose times are nearest the median of the run, or of the
 * frame's section. */
#include "core/view/view.h"

#include "core/run/sections.h"
#include "core/stats/sample.h"
#include "core/view/parts.h"

#include <math.h>
#include <stdlib.h>

#define TYPICAL_FRAMES 31

struct typical_cell {
    double calls, self_ms, total_ms;
};

struct block_span {
    size_t block;
    struct span span;
};

struct wanted_frame {
    size_t number;
    int64_t start_ns, end_ns;
    struct cell *cells; /* for each block; zero where it is absent */
    double outside_ms;
    struct block_span *spans;
    size_t span_count, spans_seen;
    json_t *counters;
};

struct survey {
    struct arena arena;
    const struct run *run;
    const struct view_limits *limits;
    struct wanted_frame *frames;
    size_t frame_count;

    double median_ms;
    size_t typical_frames[TYPICAL_FRAMES], typical_count;
    struct typical_cell *typical; /* for each block */
    double typical_outside_ms;

    /* The typical frames and then the wanted ones, each as a run of one frame. It has only their
     * times and their blocks' totals. */
    struct summary totals;
};

static void choose_typical_frames(struct survey *survey, size_t warmup)
{
    struct arena scratch = { 0 };
    const struct run *run = survey->run;
    size_t first = 0, end = run->frame_count;
    for (size_t i = 0;
         i < run->section_count && run->sections[i].first_frame <= survey->frames->number; i++) {
        first = run->sections[i].first_frame;
        end = run_section_end(run, &run->sections[i]);
    }
    first += first + warmup < end ? warmup : 0;
    size_t count = end - first, omitted;
    double *times = run_frames_ms(&scratch, survey->run) + first;
    survey->median_ms = sample_median(times, count);

    double *nearness = arena_array(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        nearness[i] = -fabs(times[i] - survey->median_ms);
    /* Of a short run only the nearer half, or its hitches would be typical too. */
    size_t wanted = MIN(TYPICAL_FRAMES, (count + 1) / 2);
    const bool *chosen = view_choose(&scratch, nearness, count, wanted, &omitted);
    for (size_t i = 0; i < count; i++)
        if (chosen[i])
            survey->typical_frames[survey->typical_count++] = first + i;
    arena_free(&scratch);
}

/* For bsearch over cells and over readings, which both begin with their frame. */
static int frame_compare(const void *frame, const void *row)
{
    size_t wanted = *(const size_t *)frame, found = *(const uint32_t *)row;
    return (wanted > found) - (wanted < found);
}

static struct cell cell_in(const struct cell *cells, size_t count, size_t frame)
{
    const struct cell *cell = bsearch(&frame, cells, count, sizeof *cells, frame_compare);
    return cell ? *cell : (struct cell){ 0 };
}

static double value_in(const struct reading *readings, size_t count, size_t frame)
{
    const struct reading *found = bsearch(&frame, readings, count, sizeof *readings, frame_compare);
    return found ? found->value : NAN;
}

static size_t frame_in_totals(const struct survey *survey, size_t index)
{
    return index < survey->typical_count ? survey->typical_frames[index]
                                         : survey->frames[index - survey->typical_count].number;
}

static void begin_totals(struct survey *survey)
{
    struct summary *totals = &survey->totals;
    totals->run_count = survey->typical_count + survey->frame_count;
    totals->runs = arena_array(&survey->arena, struct frame_figures, totals->run_count);
    for (size_t i = 0; i < totals->run_count; i++)
        totals->runs[i].mean_ms =
            (double)survey->run->frame_ns[frame_in_totals(survey, i)] / NS_PER_MS;
}

static void add_totals(struct survey *survey, const struct block *block, const struct cell *cells,
                       size_t count)
{
    struct summary *totals = &survey->totals;
    double *ms = arena_array(&survey->arena, double, totals->run_count);
    for (size_t i = 0; i < totals->run_count; i++)
        ms[i] = (double)cell_in(cells, count, frame_in_totals(survey, i)).total_ns / NS_PER_MS;
    *arena_push(&survey->arena, totals->blocks, totals->block_count) =
        (struct block_summary){ block->thread, block->path, .values[BLOCK_TOTAL_MS] = ms };
}

static void survey_outside(struct survey *survey)
{
    const double *ms = view_outside_ms(&survey->arena, &survey->totals);
    survey->typical_outside_ms = sample_median(ms, survey->typical_count);
    for (size_t i = 0; i < survey->frame_count; i++)
        survey->frames[i].outside_ms = ms[survey->typical_count + i];
}

static void survey_cells(struct survey *survey, size_t block)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct cell *cells = block_cells(&scratch, &survey->run->blocks[block], &count);
    for (size_t i = 0; i < survey->frame_count; i++)
        survey->frames[i].cells[block] = cell_in(cells, count, survey->frames[i].number);
    add_totals(survey, &survey->run->blocks[block], cells, count);

    double calls[TYPICAL_FRAMES], self_ms[TYPICAL_FRAMES], total_ms[TYPICAL_FRAMES];
    for (size_t i = 0; i < survey->typical_count; i++) {
        struct cell cell = cell_in(cells, count, survey->typical_frames[i]);
        calls[i] = cell.calls;
        self_ms[i] = (double)cell.self_ns / NS_PER_MS;
        total_ms[i] = (double)cell.total_ns / NS_PER_MS;
    }
    survey->typical[block] = (struct typical_cell){
        .calls = sample_median(calls, survey->typical_count),
        .self_ms = sample_median(self_ms, survey->typical_count),
        .total_ms = sample_median(total_ms, survey->typical_count),
    };
    arena_free(&scratch);
}

static int longest_first(const void *a, const void *b)
{
    int64_t first = ((const struct block_span *)a)->span.duration_ns;
    int64_t second = ((const struct block_span *)b)->span.duration_ns;
    return (first < second) - (first > second);
}

static void keep_longest_spans(struct wanted_frame *frame, size_t limit)
{
    qsort(frame->spans, frame->span_count, sizeof *frame->spans, longest_first);
    frame->span_count = MIN(frame->span_count, limit);
}

static void survey_spans(struct survey *survey, size_t block)
{
    struct arena scratch = { 0 };
    size_t count, limit = survey->limits->spans;
    const struct span *spans = block_spans(&scratch, &survey->run->blocks[block], &count);
    for (size_t i = 0; i < survey->frame_count; i++) {
        struct wanted_frame *frame = &survey->frames[i];
        for (const struct span *span = spans; span < spans + count; span++) {
            if (span->start_ns >= frame->end_ns)
                break;
            if (span->start_ns + MAX(span->duration_ns, 1) <= frame->start_ns)
                continue;
            if (frame->span_count == 2 * limit)
                keep_longest_spans(frame, limit);
            frame->spans[frame->span_count++] = (struct block_span){ block, *span };
            frame->spans_seen++;
        }
    }
    arena_free(&scratch);
}

static void survey_counter(struct survey *survey, const struct counter *counter)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct reading *readings = counter_readings(&scratch, counter, &count);
    double values[TYPICAL_FRAMES];
    for (size_t i = 0; i < survey->typical_count; i++)
        values[i] = value_in(readings, count, survey->typical_frames[i]);
    double typical = sample_median(values, survey->typical_count);

    for (size_t i = 0; i < survey->frame_count; i++) {
        double value = value_in(readings, count, survey->frames[i].number);
        json_array_append_new(survey->frames[i].counters,
                              json_pack("{s:o, s:o, s:o}", "name", json_text(counter->name),
                                        "value", json_figure(value), "typical",
                                        json_figure(typical)));
    }
    arena_free(&scratch);
}

static json_t *with_typical(json_t *shown, struct typical_cell typical)
{
    json_object_set_new(shown, "typical_total_ms", json_figure(typical.total_ms));
    json_object_set_new(shown, "typical_self_ms", json_figure(typical.self_ms));
    json_object_set_new(shown, "typical_calls", json_figure(typical.calls));
    return shown;
}

static json_t *block_to_json(const struct block *block, struct cell cell,
                             struct typical_cell typical)
{
    json_t *shown = view_block(block->thread, block->path, block->wait);
    json_object_set_new(shown, "total_ms", view_ms(cell.total_ns));
    json_object_set_new(shown, "self_ms", view_ms(cell.self_ns));
    json_object_set_new(shown, "calls", json_count(cell.calls));
    return with_typical(shown, typical);
}

/* Returns each block's place in the document's list, or SIZE_MAX if it has none. */
static size_t *add_blocks(struct arena *scratch, json_t *document, const struct survey *survey,
                          const struct wanted_frame *frame)
{
    size_t count = survey->run->block_count, omitted;
    double *weights = arena_array(scratch, double, count);
    for (size_t i = 0; i < count; i++) {
        double ms = fmax((double)frame->cells[i].total_ns / NS_PER_MS, survey->typical[i].total_ms);
        weights[i] = ms > 0 || frame->cells[i].calls > 0 ? ms : NAN;
    }
    const bool *chosen = view_choose(scratch, weights, count, survey->limits->blocks, &omitted);

    json_t *list = json_array();
    size_t *places = arena_array(scratch, size_t, count);
    for (size_t i = 0; i < count; i++) {
        places[i] = chosen[i] ? json_array_size(list) : SIZE_MAX;
        if (chosen[i])
            json_array_append_new(
                list, block_to_json(&survey->run->blocks[i], frame->cells[i], survey->typical[i]));
    }
    double usual_ms = survey->typical_outside_ms;
    if (frame->outside_ms > 0 || usual_ms > 0)
        json_array_append_new(list, with_typical(view_outside_block(frame->outside_ms),
                                                 (struct typical_cell){ 0, usual_ms, usual_ms }));
    json_object_set_new(document, "blocks", list);
    json_object_set_new(document, "blocks_omitted", json_count(omitted));
    return places;
}

static void add_spans(json_t *document, const struct wanted_frame *frame, const size_t *places)
{
    json_t *list = json_array();
    for (size_t i = 0; i < frame->span_count; i++) {
        struct span span = frame->spans[i].span;
        size_t place = places[frame->spans[i].block];
        if (place != SIZE_MAX)
            json_array_append_new(list,
                                  json_pack("{s:o, s:o, s:o, s:o}", "block", json_count(place),
                                            "lane", json_count(span.lane), "start_ms",
                                            view_ms(span.start_ns - frame->start_ns), "ms",
                                            view_ms(span.duration_ns)));
    }
    json_object_set_new(document, "spans", list);
    json_object_set_new(document, "spans_omitted",
                        json_count(frame->spans_seen - json_array_size(list)));
}

static json_t *logs_to_json(const struct survey *survey, const struct wanted_frame *frame)
{
    const struct run *run = survey->run;
    json_t *list = json_array();
    for (size_t i = 0; i < run->log_count; i++) {
        if (run->logs[i].frame != frame->number)
            continue;
        json_t *shown = view_log(&run->logs[i]);
        json_object_set_new(shown, "at_ms", view_ms(run->logs[i].time_ns - frame->start_ns));
        json_array_append_new(list, shown);
    }
    return list;
}

static json_t *frame_to_json(const struct survey *survey, struct wanted_frame *frame)
{
    struct arena scratch = { 0 };
    const struct run *run = survey->run;
    json_t *document = json_object();
    json_object_set_new(document, "frame", json_count(frame->number));
    json_object_set_new(document, "ms", view_ms(run->frame_ns[frame->number]));
    json_object_set_new(document, "typical_ms", json_figure(survey->median_ms));
    json_object_set_new(document, "cpu_ms",
                        run->cpu_ns ? view_ms(run->cpu_ns[frame->number]) : json_null());
    keep_longest_spans(frame, survey->limits->spans);
    add_spans(document, frame, add_blocks(&scratch, document, survey, frame));
    json_object_set_new(document, "counters", frame->counters);
    json_object_set_new(document, "logs", logs_to_json(survey, frame));
    arena_free(&scratch);
    return document;
}

static struct wanted_frame want_frame(struct survey *survey, size_t number)
{
    const struct run *run = survey->run;
    int64_t start_ns = 0; /* no span starts past the limit, so the sum may stop there */
    for (size_t frame = 0; frame < number && start_ns <= RUN_MAX_TIME_NS; frame++)
        start_ns += run->frame_ns[frame];
    return (struct wanted_frame){
        .number = number,
        .start_ns = start_ns,
        .end_ns = start_ns + run->frame_ns[number],
        .cells = arena_array(&survey->arena, struct cell, run->block_count),
        .spans = arena_array(&survey->arena, struct block_span, 2 * survey->limits->spans),
        .counters = json_array(),
    };
}

/* The frames are of one section, if the run has any. */
static void add_frames(json_t *documents, const struct run *run, size_t warmup,
                       const size_t *frames, size_t count, const struct view_limits *limits)
{
    struct survey survey = { .run = run, .limits = limits, .frame_count = count };
    survey.typical = arena_array(&survey.arena, struct typical_cell, run->block_count);
    survey.frames = arena_array(&survey.arena, struct wanted_frame, count);
    for (size_t i = 0; i < count; i++)
        survey.frames[i] = want_frame(&survey, frames[i]);
    choose_typical_frames(&survey, warmup);

    begin_totals(&survey);
    for (size_t block = 0; block < run->block_count; block++) {
        survey_cells(&survey, block);
        survey_spans(&survey, block);
    }
    survey_outside(&survey);
    for (size_t i = 0; i < MIN(run->counter_count, limits->counters); i++)
        survey_counter(&survey, &run->counters[i]);

    for (size_t i = 0; i < count; i++)
        json_array_append_new(documents, frame_to_json(&survey, &survey.frames[i]));
    arena_free(&survey.arena);
}

json_t *view_frames(const struct run *run, size_t warmup, const size_t *frames, size_t count,
                    const struct view_limits *limits)
{
    json_t *documents = json_array();
    size_t together = run->section_count ? 1 : count;
    for (size_t first = 0; first < count; first += together)
        add_frames(documents, run, warmup, frames + first, together, limits);
    return documents;
}
