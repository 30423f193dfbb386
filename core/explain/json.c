#include "core/explain/explanation.h"

#include "core/run/identity.h"

static const char *const status_names[FUNCTION_STATUS_COUNT] = {
    [FUNCTION_UNCLEAR] = "unclear",
    [FUNCTION_SLOWER] = "slower",
    [FUNCTION_FASTER] = "faster",
};

static void function_fields(struct codec codec, struct function_change *function)
{
    codec_text(codec, "name", &function->name);
    codec_text(codec, "file", &function->file);
    if (codec.arena || function->includes) /* it is written only where there is one */
        codec_text(codec, "includes", &function->includes);
    codec_text(codec, "block", &function->block);
    codec_text(codec, "thread", &function->thread);
    codec_flag(codec, "wait", &function->wait);
    CODEC_ENUM(codec, "status", &function->status, status_names, FUNCTION_UNCLEAR);
    codec_figure(codec, "base_ms", &function->base_ms);
    codec_figure(codec, "head_ms", &function->head_ms);
    codec_figure(codec, "change_ms", &function->change_ms);
    codec_figure(codec, "low_ms", &function->low_ms);
    codec_figure(codec, "high_ms", &function->high_ms);
    known_field(codec, "edited", &function->edited);
    source_line_field(codec, "edit", &function->edit);

    struct codec lines = CODEC_LIST(codec, "lines", function->lines, function->line_count);
    for (size_t i = 0; i < function->line_count; i++) {
        struct codec item = codec_item(lines, i);
        codec_count(item, "line", &function->lines[i].line);
        codec_figure(item, "change_ms", &function->lines[i].change_ms);
    }
}

void source_line_field(struct codec codec, const char *name, struct source_line *line)
{
    struct codec object = codec_optional(codec, name, &(bool){ line->function });
    codec_text(object, "function", &line->function);
    codec_text(object, "file", &line->file);
    codec_count(object, "line", &line->line);
}

void functions_field(struct codec codec, struct function_change **functions, size_t *count)
{
    struct codec list = CODEC_LIST(codec, "functions", *functions, *count);
    for (size_t i = 0; i < *count; i++)
        function_fields(codec_item(list, i), &(*functions)[i]);
}

static bool is_present(const struct explanation *explanation)
{
    return explanation->pairs || explanation->note;
}

void explanation_fields(struct codec codec, struct explanation *explanation)
{
    struct codec sampling = codec_optional(codec, "sampling", &(bool){ is_present(explanation) });
    codec_text(sampling, "clock", &explanation->clock);
    codec_count(sampling, "pairs", &explanation->pairs);
    codec_count(sampling, "samples", &explanation->samples);
    codec_text(sampling, "note", &explanation->note);
    functions_field(codec, &explanation->functions, &explanation->function_count);

    struct codec list = CODEC_LIST(codec, "calls", explanation->calls, explanation->call_count);
    for (size_t i = 0; i < explanation->call_count; i++) {
        struct call_node *call = &explanation->calls[i];
        struct codec item = codec_item(list, i);
        codec_count(item, "parent", &call->parent);
        codec_text(item, "name", &call->name);
        codec_figure(item, "base_ms", &call->base_ms);
        codec_figure(item, "head_ms", &call->head_ms);
        CODEC_ENUM(item, "status", &call->status, status_names, FUNCTION_UNCLEAR);
    }
}

struct explanation explanation_from_json(struct arena *arena, const json_t *object)
{
    struct explanation explanation = { 0 };
    explanation_fields(codec_reader(arena, object), &explanation);
    return explanation;
}
