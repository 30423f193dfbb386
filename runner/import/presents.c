#include "runner/import/presents.h"

#include "core/base/text.h"
#include "runner/import/text/number.h"

#include <math.h>
#include <strings.h>

const struct present_quantity present_quantities[PRESENT_QUANTITIES] = {
    { "cpu_busy", MAIN_THREAD, false, { "MsCPUBusy", "CPUBusy", "CpuActive" } },
    { "cpu_wait", MAIN_THREAD, true, { "MsCPUWait", "CPUWait", "MsInPresentAPI" } },
    { "gpu_busy", "gpu", false, { "MsGPUBusy", "GPUBusy", "msGPUActive", "GpuActive" } },
    { "gpu_wait", "gpu", true, { "MsGPUWait", "GPUWait" } },
    { "gpu_latency_ms", NULL, false, { "MsGPULatency", "GPULatency" } },
    { "display_latency_ms", NULL, false, { "DisplayLatency" } },
    { "until_displayed_ms", NULL, false, { "MsUntilDisplayed" } },
};

enum present_origin present_origin_of(const char *frame_type)
{
    if (number_is_absent(frame_type) || strcasecmp(frame_type, "Application") == 0 ||
        strcasecmp(frame_type, "Unknown") == 0)
        return PRESENT_RENDERED;
    return strcasecmp(frame_type, "Repeated") == 0 ? PRESENT_REPEATED : PRESENT_GENERATED;
}

bool presents_begin(struct presents *presents, struct error *err)
{
    struct builder *builder = builder_new();
    *presents = (struct presents){ .builder = builder };
    bool ok = builder_counter(builder, "not_displayed", &presents->not_displayed, err);
    for (size_t i = 0; ok && i < PRESENT_QUANTITIES; i++) {
        const struct present_quantity *what = &present_quantities[i];
        size_t *number = &presents->numbers[i];
        ok = what->thread
                 ? builder_block(builder, what->thread, what->name, what->wait, number, err)
                 : builder_counter(builder, what->name, number, err);
    }
    return ok;
}

void presents_free(struct presents *presents)
{
    builder_free(presents->builder);
}

/* Anything else is an event that the tool missed. */
static bool is_time(double ms)
{
    return ms >= 0 && ms * NS_PER_MS <= (double)RUN_MAX_TIME_NS;
}

static bool add_frame(struct presents *presents, const struct present *sum, struct error *err)
{
    struct builder *builder = presents->builder;
    uint32_t frame = (uint32_t)presents->frames++;
    bool ok = builder_frame(builder, llround(sum->ms * NS_PER_MS), -1, err) &&
              (isnan(sum->not_displayed) ||
               builder_reading(builder, presents->not_displayed,
                               (struct reading){ frame, sum->not_displayed }, err));
    for (size_t i = 0; ok && i < PRESENT_QUANTITIES; i++) {
        double value = sum->quantities[i];
        size_t number = presents->numbers[i];
        if (!present_quantities[i].thread && !isnan(value))
            ok = builder_reading(builder, number, (struct reading){ frame, value }, err);
        else if (is_time(value))
            ok =
                builder_cell(builder, number, cell_of_call(frame, llround(value * NS_PER_MS)), err);
    }
    return ok;
}

static double time_sum(double a, double b)
{
    return !is_time(a) ? b : is_time(b) ? a + b : a;
}

/* Generated frames would make a game look several times as fast as it is, so their time goes to the
 * next frame that it rendered. */
bool presents_add(struct presents *presents, struct present present, struct error *err)
{
    bool generated =
        present.origin == PRESENT_GENERATED || (double)presents->summed + 1 < present.multiplier;
    if (!is_time(present.ms) && present.origin != PRESENT_GENERATED) {
        presents->untimed++;
        presents->summed = 0;
        return true;
    }
    presents->count++;
    presents->not_rendered += generated || present.origin == PRESENT_REPEATED;

    if (presents->summed > 0) {
        present.ms = time_sum(present.ms, presents->sum.ms);
        for (size_t i = 0; i < PRESENT_QUANTITIES; i++)
            if (present_quantities[i].thread)
                present.quantities[i] =
                    time_sum(present.quantities[i], presents->sum.quantities[i]);
    }
    presents->sum = present;
    presents->summed = generated ? presents->summed + 1 : 0;
    return generated || add_frame(presents, &present, err);
}

bool presents_finish(struct arena *arena, struct presents *presents, const char *column,
                     struct run *run, struct error *err)
{
    if (presents->frames == 0)
        return fail(err, ERR_INPUT, "there are no frames: %s has no values%s", column,
                    presents->count ? " but for generated ones" : "");
    if (!builder_finish(presents->builder, arena, run, err))
        return false;
    if (presents->untimed)
        run_note(arena, run, "rows_skipped", "Left out %zu row%s without a value for %s.",
                 presents->untimed, text_plural(presents->untimed), column);
    if (presents->not_rendered)
        run_note(
            arena, run, "generated_frames",
            "The application did not render %zu of the %zu frames shown. The time of generated "
            "ones counts in the next that it did. Switch frame generation off to measure it alone.",
            presents->not_rendered, presents->count);
    return true;
}
