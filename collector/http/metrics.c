#include "collector/http/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_CLASSES 6

static const double bounds_s[] = { 0.005, 0.025, 0.1, 0.25, 1, 5, 30 };

struct tally {
    _Atomic uint64_t by_status[STATUS_CLASSES];
    _Atomic uint64_t by_time[COUNT(bounds_s) + 1];
    _Atomic uint64_t microseconds, body_bytes;
};

struct metrics {
    const struct route *routes;
    size_t route_count;
    struct tally tallies[]; /* for each route, and then for none */
};

struct metrics *metrics_new(const struct route *routes)
{
    size_t count = 0;
    while (routes[count].method)
        count++;
    size_t size = sizeof(struct metrics) + (count + 1) * sizeof(struct tally);
    struct metrics *metrics = memset(memory_resize(NULL, size), 0, size);
    metrics->routes = routes;
    metrics->route_count = count;
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    free(metrics);
}

void metrics_count(struct metrics *metrics, const struct route *route, unsigned status,
                   size_t body_bytes, double seconds)
{
    struct tally *tally =
        &metrics->tallies[route ? (size_t)(route - metrics->routes) : metrics->route_count];
    size_t bucket = 0;
    while (bucket < COUNT(bounds_s) && seconds > bounds_s[bucket])
        bucket++;
    tally->by_status[MIN(status / 100, STATUS_CLASSES - 1)]++;
    tally->by_time[bucket]++;
    tally->microseconds += (uint64_t)(seconds * 1e6);
    tally->body_bytes += body_bytes;
}

static void write_requests(struct buffer *out, const char *labels, const struct tally *tally)
{
    for (unsigned i = 0; i < STATUS_CLASSES; i++)
        if (tally->by_status[i])
            buffer_printf(out, "framegate_requests_total{%s,status=\"%uxx\"} %" PRIu64 "\n", labels,
                          i, tally->by_status[i]);
}

static void write_bytes(struct buffer *out, const char *labels, const struct tally *tally)
{
    if (tally->body_bytes)
        buffer_printf(out, "framegate_received_bytes_total{%s} %" PRIu64 "\n", labels,
                      tally->body_bytes);
}

static void write_times(struct buffer *out, const char *labels, const struct tally *tally)
{
    const char *name = "framegate_request_duration_seconds";
    uint64_t count = 0;
    if (!tally->microseconds)
        return;
    for (size_t i = 0; i < COUNT(bounds_s); i++) {
        count += tally->by_time[i];
        buffer_printf(out, "%s_bucket{%s,le=\"%g\"} %" PRIu64 "\n", name, labels, bounds_s[i],
                      count);
    }
    count += tally->by_time[COUNT(bounds_s)];
    buffer_printf(out, "%s_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", name, labels, count);
    buffer_printf(out, "%s_count{%s} %" PRIu64 "\n", name, labels, count);
    buffer_printf(out, "%s_sum{%s} %.6f\n", name, labels, (double)tally->microseconds / 1e6);
}

void metrics_write(struct buffer *out, const struct metrics *metrics)
{
    static const struct {
        const char *name, *type, *help;
        void (*write)(struct buffer *out, const char *labels, const struct tally *tally);
    } families[] = {
        { "framegate_requests_total", "counter", "Requests, by the class of their status.",
          write_requests },
        { "framegate_received_bytes_total", "counter", "Bytes of request bodies.", write_bytes },
        { "framegate_request_duration_seconds", "histogram",
          "From the headers to the end of the reply.", write_times },
    };
    struct arena scratch = { 0 };
    for (size_t family = 0; family < COUNT(families); family++) {
        const char *name = families[family].name;
        buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, families[family].help, name,
                      families[family].type);
        for (size_t i = 0; i <= metrics->route_count; i++) {
            const struct route *route = &metrics->routes[i];
            const char *labels = route->method
                                     ? arena_printf(&scratch, "method=\"%s\",route=\"%s\"",
                                                    route->method, route->path)
                                     : "method=\"\",route=\"\"";
            families[family].write(out, labels, &metrics->tallies[i]);
        }
    }
    arena_free(&scratch);
}
