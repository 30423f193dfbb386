/* A table of builds as the document of docs/results.md, and back. */
#include "core/builds/table.h"

#include "core/run/identity.h"

#include <math.h>

const char *const build_status_names[BUILD_STATUS_COUNT] = {
    "reference", "incorrect",    "faster", "slower", "slight",  "noise",
    "unknown",   "incomparable", "mixed",  "added",  "removed", "moved",
};

static const char *const output_names[] = { "unchecked", "same", "other", "may_differ" };

static void row_fields(struct codec codec, struct variant_row *row)
{
    codec_text(codec, "name", &row->change.name);
    CODEC_ENUM(codec, "status", &row->change.status, build_status_names, BUILD_UNKNOWN);
    known_field(codec, "trained", &row->trained);
    interval_fields(codec, &row->change.percent);
    codec_flag(codec, "more_hitches", &row->more_hitches);
    if (row->change.status == BUILD_REFERENCE) {
        codec_text(codec, "schedule", &(const char *){ NULL });
        codec_text(codec, "runs", &(const char *){ NULL });
    } else {
        CODEC_ENUM(codec, "schedule", &row->schedule, schedule_names, SCHEDULE_UNPAIRED);
        codec_count(codec, "runs", &row->runs);
    }
    codec_text(codec, "checksum", &row->checksum);
    CODEC_ENUM(codec, "output", &row->output, output_names, OUTPUT_UNCHECKED);
    codec_figure(codec, "mean_ms", &row->mean_ms);
    codec_figure(codec, "p95_ms", &row->p95_ms);
    codec_figure(codec, "p99_ms", &row->p99_ms);
    functions_field(codec, &row->functions, &row->function_count);
    codec_count(codec, "alone_runs", &row->alone_runs);
    frame_figures_fields(codec_object(codec, "alone"), &row->alone);
    if (codec.arena && isnan(row->mean_ms)) { /* a table that was stored without them */
        row->mean_ms = row->alone.mean_ms;
        row->p95_ms = row->alone.p95_ms;
        row->p99_ms = row->alone.p99_ms;
    }
}

static void block_fields(struct codec codec, struct table_block *block)
{
    codec_text(codec, "path", &block->name.path);
    codec_text(codec, "thread", &block->name.thread);
    codec_flag(codec, "wait", &block->wait);
    codec_figure(codec, "self_ms", &block->self_ms);
    struct codec list = CODEC_LIST(codec, "variants", block->changes, block->change_count);
    for (size_t i = 0; i < block->change_count; i++) {
        struct variant_change *change = &block->changes[i];
        struct codec item = codec_item(list, i);
        codec_text(item, "name", &change->name);
        CODEC_ENUM(item, "status", &change->status, build_status_names, BUILD_UNKNOWN);
        interval_fields(item, &change->percent);
    }
}

static void benchmark_fields(struct codec codec, struct table_benchmark *benchmark)
{
    codec_text(codec, "name", &benchmark->name);
    codec_words(codec, "fastest", &benchmark->fastest);
    codec_figure(codec, "threshold_pct", &benchmark->threshold_pct);
    codec_text(codec, "gate", &benchmark->gate);
    struct codec rows = CODEC_LIST(codec, "variants", benchmark->rows, benchmark->row_count);
    for (size_t i = 0; i < benchmark->row_count; i++)
        row_fields(codec_item(rows, i), &benchmark->rows[i]);
    struct codec blocks = CODEC_LIST(codec, "blocks", benchmark->blocks, benchmark->block_count);
    for (size_t i = 0; i < benchmark->block_count; i++)
        block_fields(codec_item(blocks, i), &benchmark->blocks[i]);
    blocks = CODEC_LIST(codec, "sections", benchmark->sections, benchmark->section_count);
    for (size_t i = 0; i < benchmark->section_count; i++)
        block_fields(codec_item(blocks, i), &benchmark->sections[i]);
}

static void variant_fields(struct codec codec, struct table_variant *variant)
{
    codec_text(codec, "name", &variant->name);
    CODEC_ENUM(codec, "status", &variant->status, build_status_names, BUILD_UNKNOWN);
    codec_text(codec, "note", &variant->note);
    codec_figure(codec, "build_s", &variant->build_s);
    codec_figure(codec, "code_change_pct", &variant->code_change_pct);
    CODEC_WITH(codec, "build", &variant->build, build_to_json, build_from_json);
}

static void table_fields(struct codec codec, struct builds_table *table)
{
    codec_text(codec, "summary", &table->summary);
    codec_text(codec, "advice", &table->advice);
    codec_words(codec, "fastest", &table->fastest);
    codec_words(codec, "incorrect", &table->incorrect);
    codec_flag(codec, "checks_profile", &table->checks_profile);
    codec_count(codec, "engine", &table->engine);
    codec_text(codec, "reference", &table->reference);
    codec_text(codec, "commit", &table->commit);
    CODEC_WITH(codec, "machine", &table->machine, machine_to_json, machine_from_json);
    struct codec list = CODEC_LIST(codec, "variants", table->variants, table->variant_count);
    for (size_t i = 0; i < table->variant_count; i++)
        variant_fields(codec_item(list, i), &table->variants[i]);
    list = CODEC_LIST(codec, "benchmarks", table->benchmarks, table->benchmark_count);
    for (size_t i = 0; i < table->benchmark_count; i++)
        benchmark_fields(codec_item(list, i), &table->benchmarks[i]);
    caveats_field(codec, &table->caveats);
}

json_t *builds_table_to_json(const struct builds_table *table)
{
    struct codec writer = codec_writer();
    table_fields(writer, (struct builds_table *)table);
    return writer.json;
}

struct builds_table builds_table_from_json(struct arena *arena, const json_t *document)
{
    struct builds_table table = { 0 };
    table_fields(codec_reader(arena, document), &table);
    return table;
}
