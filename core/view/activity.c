#include "core/view/view.h"

#include "core/view/parts.h"

#include <math.h>

/* A counter is drawn small. */
#define COUNTER_POINTS 300

static json_t *counter_peaks(const struct counter *counter, size_t frame_count, size_t step)
{
    struct arena scratch = { 0 };
    size_t count, next = 0;
    const struct reading *readings = counter_readings(&scratch, counter, &count);

    json_t *peaks = json_array();
    for (size_t from = 0; from < frame_count; from += step) {
        double peak = NAN;
        for (; next < count && readings[next].frame < from + step; next++)
            peak = fmax(peak, readings[next].value);
        json_array_append_new(peaks, json_figure(peak));
    }
    arena_free(&scratch);
    return json_pack("{s:o, s:o}", "name", json_text(counter->name), "values", peaks);
}

json_t *view_activity(const struct run *run, const struct view_limits *limits)
{
    size_t step = view_step(run->frame_count, COUNTER_POINTS);
    size_t counter_count = MIN(run->counter_count, limits->counters);
    json_t *counters = json_array();
    for (size_t i = 0; i < counter_count; i++)
        json_array_append_new(counters, counter_peaks(&run->counters[i], run->frame_count, step));

    json_t *logs = json_array();
    for (size_t i = 0; i < run->log_count; i++)
        json_array_append_new(logs, view_log(&run->logs[i]));

    json_t *document = json_object();
    json_object_set_new(document, "step", json_count(step));
    json_object_set_new(document, "counters", counters);
    json_object_set_new(document, "counters_omitted",
                        json_count(run->counter_count - counter_count));
    json_object_set_new(document, "logs", logs);
    json_object_set_new(document, "logs_omitted", json_count(0)); /* a released field */
    return document;
}
