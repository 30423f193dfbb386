#include "core/comparison/noise.h"

#include "core/comparison/steps.h"

#include <math.h>

#define LONGEST_AGE_S (30 * 24 * 3600.0)

static bool are_alike(const struct noise_record *a, const struct noise_record *b)
{
    return a->frames == b->frames && a->turn_frames == b->turn_frames && a->frozen == b->frozen;
}

bool noise_can_learn(const struct comparison *comparison)
{
    return comparison->compared && comparison->head.runs >= compare_next_look(0) &&
           !isnan(comparison->spread.by_frames);
}

void noise_learn(struct arena *arena, struct noise *noise, const struct comparison_input *input,
                 const struct comparison *comparison, bool frozen, double now_s)
{
    const struct run *base = input->base.runs;
    struct noise_record record = { now_s, input->base.run_count, base->frame_count,
                                   base->turns.frames, .frozen = frozen };
    for (size_t i = 0; i <= comparison->section_count; i++) {
        const struct comparison *part = i ? &comparison->sections[i - 1] : comparison;
        if (noise_can_learn(part))
            *arena_push(arena, record.parts, record.part_count) =
                (struct noise_part){ part->section, part->spread };
    }

    struct noise kept = { .definition = noise->definition };
    for (size_t i = noise->count - MIN(noise->count, NOISE_MAX_RECORDS - 1); i < noise->count; i++)
        if (are_alike(&noise->records[i], &record))
            *arena_push(arena, kept.records, kept.count) = noise->records[i];
    *arena_push(arena, kept.records, kept.count) = record;
    *noise = kept;
}

void noise_expire(struct noise *noise, double now_s)
{
    size_t kept = 0;
    for (size_t i = 0; i < noise->count; i++)
        if (fabs(now_s - noise->records[i].made_at_s) < LONGEST_AGE_S)
            noise->records[kept++] = noise->records[i];
    noise->count = kept;
}

const struct noise_record *noise_of_run(const struct noise *noise, const struct run *run)
{
    const struct noise_record *newest =
        noise && noise->count ? &noise->records[noise->count - 1] : NULL;
    return newest && newest->frames == run->frame_count ? newest : NULL;
}

static void record_fields(struct codec codec, struct noise_record *record)
{
    codec_figure(codec, "made_at_s", &record->made_at_s);
    codec_count(codec, "pairs", &record->pairs);
    codec_count(codec, "frames", &record->frames);
    codec_count(codec, "turn_frames", &record->turn_frames);
    codec_flag(codec, "frozen", &record->frozen);
    struct codec list = CODEC_LIST(codec, "parts", record->parts, record->part_count);
    for (size_t i = 0; i < record->part_count; i++) {
        struct codec item = codec_item(list, i);
        struct pair_spread *spread = &record->parts[i].spread;
        codec_text(item, "section", &record->parts[i].section);
        codec_figure(item, "by_frames", &spread->by_frames);
        for (const struct metric_role *role = metric_roles; role < metric_roles + ROLE_COUNT;
             role++)
            if (role->is_bounded)
                codec_figure(item, metric_names[role->name], &spread->metrics[role->name]);
    }
}

static void noise_fields(struct codec codec, struct noise *noise)
{
    codec_text(codec, "definition", &noise->definition);
    struct codec list = CODEC_LIST(codec, "records", noise->records, noise->count);
    for (size_t i = 0; i < noise->count; i++)
        record_fields(codec_item(list, i), &noise->records[i]);
}

json_t *noise_to_json(const struct noise *noise)
{
    struct codec writer = codec_writer();
    noise_fields(writer, (struct noise *)noise);
    return writer.json;
}

static bool is_sound(const struct noise_record *record)
{
    bool sound = isfinite(record->made_at_s) && record->pairs >= compare_next_look(0) &&
                 record->pairs <= SUBMISSION_MAX_RUNS && record->frames > 0 &&
                 record->frames <= RUN_MAX_FRAMES && record->turn_frames > 0 &&
                 record->turn_frames <= RUN_MAX_FRAMES && record->part_count > 0 &&
                 record->part_count <= RUN_MAX_SECTIONS + 1;
    for (size_t i = 0; i < record->part_count; i++) {
        const struct pair_spread *spread = &record->parts[i].spread;
        sound &= spread->by_frames >= 0 && spread->metrics[METRIC_MEAN] >= 0;
        for (enum metric_name name = 0; name < METRIC_COUNT; name++)
            sound &= !(spread->metrics[name] < 0);
    }
    return sound;
}

bool noise_from_json(struct arena *arena, const json_t *document, struct noise *noise,
                     struct error *err)
{
    struct noise read = { 0 };
    const json_t *records = json_object_get(document, "records");
    if (!json_is_array(records) || json_array_size(records) > NOISE_MAX_RECORDS)
        return fail(err, ERR_INPUT, "\"records\" must be a list of at most %d", NOISE_MAX_RECORDS);
    noise_fields(codec_reader(arena, document), &read);
    for (size_t i = 0; i < read.count; i++)
        if (!is_sound(&read.records[i]) || !are_alike(&read.records[i], read.records))
            return fail(err, ERR_INPUT,
                        "record %zu lacks a figure, has one out of range, or is of other runs than "
                        "the first",
                        i + 1);
    *noise = read;
    return true;
}
