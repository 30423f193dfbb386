#include "runner/sample/samples.h"

#include "core/base/text.h"
#include "core/run/summary.h"
#include "probe/sampler/format.h"
#include "runner/import/raw_reader.h"
#include "runner/os/files.h"
#include "runner/os/mapping.h"
#include "runner/sample/stacks.h"

#include <string.h>

/* About 4 kHz, and prime, so that it keeps step with no frame rate. */
#define SHORTEST_PERIOD_NS 249989
#define MOST_SAMPLES 40000

static const char *const clock_names[SAMPLE_CLOCK_COUNT] = {
    [SAMPLE_CLOCK_PERF] = "perf",
    [SAMPLE_CLOCK_TIMER] = "timer",
    [SAMPLE_CLOCK_WALL] = "wall",
};

int64_t samples_period_ns(double cpu_s)
{
    return MAX(SHORTEST_PERIOD_NS, (int64_t)(cpu_s * 1e9 / MOST_SAMPLES));
}

/* The probe writes its stream at each frame mark, so the stream's size tells a sample's frame. */
struct window {
    size_t first, end, frames_read;
    uint64_t from_bytes, until_bytes;
};

static bool note_frame(void *context, const struct raw_event *event, struct error *err)
{
    (void)err;
    struct window *window = context;
    if (event->kind != RAW_FRAME_ENDED)
        return true;
    window->frames_read++;
    if (window->frames_read == window->first)
        window->from_bytes = event->stream_bytes;
    if (window->frames_read == window->end)
        window->until_bytes = event->stream_bytes;
    return true;
}

/* The first frame is always left out, since nothing marks its start. */
static struct window window_of(const struct sampling *sampling, const struct run *run)
{
    size_t first = sampling->first_frame;
    if (first == WARMUP_AUTO)
        first = summary_detect_warmup(run, 1);
    return (struct window){
        .first = MAX(first, 1),
        .end = sampling->end_frame ? MIN(sampling->end_frame, run->frame_count) : run->frame_count,
    };
}

static bool read_stream(struct raw_reader *reader, const char *stream, struct error *err)
{
    FILE *file = file_open(stream, err);
    if (!file)
        return false;
    uint64_t offset = RAW_MAGIC_BYTES;
    fseek(file, RAW_MAGIC_BYTES, SEEK_SET);
    bool ok = raw_reader_read(reader, file, &offset, UINT64_MAX, err);
    fclose(file);
    return ok;
}

static const struct samples_header *header_of(struct bytes file)
{
    return (const struct samples_header *)file.data;
}

/* Launchers were sampled too. Of the processes that ran the program, the busiest is the game. */
static bool find_file(const char *folder, const char *program, struct bytes *chosen,
                      struct error *err)
{
    struct arena scratch = { 0 };
    struct words names = { 0 };
    bool listed = folder_list(&scratch, folder, &names.items, &names.count, err);
    *chosen = (struct bytes){ 0 };
    for (size_t i = 0; listed && program && i < names.count; i++) {
        struct bytes file, other;
        if (!text_starts_with(names.items[i], SAMPLES_FILE_PREFIX) ||
            !file_map(file_join(&scratch, folder, names.items[i]), &file, err))
            continue;
        const struct samples_header *header = header_of(file);
        bool is_better = file.size >= sizeof *header && header->clock < SAMPLE_CLOCK_COUNT &&
                         strncmp(header->program, program, sizeof header->program) == 0 &&
                         (!chosen->size || header->used_bytes > header_of(*chosen)->used_bytes);
        other = is_better ? *chosen : file;
        if (is_better)
            *chosen = file;
        if (other.size)
            file_unmap(other);
    }
    arena_free(&scratch);
    return chosen->size ||
           fail(err, ERR_MEASUREMENT,
                "the sampler did not see the program; it has to be a 64-bit one on this machine, "
                "and on Linux to be dynamically linked and inherit LD_PRELOAD");
}

/* The record at `*place`, which moves past it. NULL at the end. */
static const struct sample_head *next_record(struct bytes file, size_t *place)
{
    size_t left = MIN(header_of(file)->used_bytes, file.size);
    left -= MIN(left, *place);
    const struct sample_head *head = (const struct sample_head *)(file.data + *place);
    if (left < sizeof *head || head->bytes < sizeof *head || head->bytes > left || head->bytes % 8)
        return NULL;
    *place += head->bytes;
    return head;
}

static void read_maps(struct stacks *stacks, struct bytes file)
{
    size_t place = sizeof(struct samples_header);
    for (const struct sample_head *head; (head = next_record(file, &place));)
        if (head->kind == SAMPLE_MAPS && head->bytes > sizeof *head && file.data[place - 1] == '\0')
            maps_add(&stacks->scratch, &stacks->maps, (const char *)(head + 1), place);
}

static void read_samples(struct stacks *stacks, struct bytes file, struct window window)
{
    size_t place = sizeof(struct samples_header);
    for (const struct sample_head *head; (head = next_record(file, &place));) {
        const struct sample *sample = (const struct sample *)head;
        if (head->kind == SAMPLE_STACK && head->bytes >= sizeof *sample &&
            sample->stream_bytes >= window.from_bytes && sample->stream_bytes < window.until_bytes)
            stacks_add(stacks, sample, place);
    }
}

bool samples_read(struct arena *arena, const char *folder, const char *stream,
                  const struct sampling *sampling, struct run *run, struct error *err)
{
    struct window window = window_of(sampling, run);
    struct bytes file;
    if (window.first >= window.end)
        return fail(err, ERR_MEASUREMENT, "there is no frame to sample after the warmup");
    if (!find_file(folder, run->program.path, &file, err))
        return false;

    struct profile *profile = run->profile = arena_new(arena, struct profile);
    profile->clock = clock_names[header_of(file)->clock];
    profile->frames = window.end - window.first;
    struct stacks stacks = { .arena = arena, .profile = profile };
    stacks.files = (struct source_files){ &stacks.scratch, .top = sampling->top };
    struct raw_reader *reader =
        raw_reader_new(&stacks.scratch, &(struct run){ 0 }, note_frame, &window);
    stacks.reader = reader;

    bool ok = header_of(file)->used_bytes <= file.size ||
              fail(err, ERR_LIMIT, "the samples passed their limit of 1 GiB a run");
    ok = ok && read_stream(reader, stream, err);
    if (ok) {
        read_maps(&stacks, file);
        read_samples(&stacks, file, window);
    }
    raw_reader_free(reader);
    arena_free(&stacks.scratch);
    code_release();
    file_unmap(file);
    return ok;
}
