#include "core/run/identity.h"

#include "core/base/fields.h"
#include "core/base/json.h"

static json_t *known_to_json(enum known known)
{
    return known == KNOWN_NOT ? json_null() : json_boolean(known == KNOWN_TRUE);
}

static enum known known_from_json(const json_t *value)
{
    if (!json_is_boolean(value))
        return KNOWN_NOT;
    return json_is_true(value) ? KNOWN_TRUE : KNOWN_FALSE;
}

void known_field(struct codec codec, const char *name, enum known *known)
{
    if (codec.arena)
        *known = known_from_json(json_object_get(codec.json, name));
    else
        json_object_set_new(codec.json, name, known_to_json(*known));
}

static json_t *count_to_json(size_t count)
{
    return count ? json_count(count) : json_null();
}

json_t *build_to_json(const struct build *build)
{
    const struct training *training = &build->training;
    json_t *object = json_object();
    json_object_set_new(object, "sha256", json_text(build->sha256));
    if (build->file_name)
        json_object_set_new(object, "file_name", json_text(build->file_name));
    if (build->libraries_sha256)
        json_object_set_new(object, "libraries_sha256", json_text(build->libraries_sha256));
    json_object_set_new(object, "build_id", json_text(build->build_id));
    json_object_set_new(object, "compiler", json_text(build->compiler));
    json_object_set_new(object, "linker", json_text(build->linker));
    json_object_set_new(object, "flags", json_text(build->flags));
    json_object_set_new(object, "optimised", known_to_json(build->optimised));
    json_object_set_new(object, "lto", known_to_json(build->lto));
    json_object_set_new(object, "pgo", known_to_json(build->pgo));
    json_object_set_new(object, "instrumented", known_to_json(build->instrumented));
    json_object_set_new(object, "sanitizers", words_to_json(build->sanitizers));
    json_object_set_new(object, "profile_sha256", json_text(build->profile_sha256));
    json_object_set_new(object, "profile_commit", json_text(training->commit));
    json_object_set_new(object, "profile_benchmarks", words_to_json(training->benchmarks));
    json_object_set_new(object, "profile_age_commits",
                        training->has_age ? json_count(training->age_commits) : json_null());
    json_object_set_new(object, "code_bytes", count_to_json(build->code_bytes));
    return object;
}

bool build_from_json(struct arena *arena, const json_t *object, struct build *build,
                     struct error *err)
{
    *build = (struct build){
        .lto = known_from_json(json_object_get(object, "lto")),
        .pgo = known_from_json(json_object_get(object, "pgo")),
        .optimised = known_from_json(json_object_get(object, "optimised")),
        .instrumented = known_from_json(json_object_get(object, "instrumented")),
        .sanitizers = words_from_json(arena, json_object_get(object, "sanitizers")),
        .training.benchmarks =
            words_from_json(arena, json_object_get(object, "profile_benchmarks")),
        .training.has_age = json_is_number(json_object_get(object, "profile_age_commits")),
    };
    const struct field fields[] = {
        { "sha256", .text = &build->sha256 },
        { "libraries_sha256", .text = &build->libraries_sha256 },
        { "file_name", .text = &build->file_name },
        { "build_id", .text = &build->build_id },
        { "compiler", .text = &build->compiler },
        { "linker", .text = &build->linker },
        { "flags", .text = &build->flags },
        { "profile_sha256", .text = &build->profile_sha256 },
        { "profile_commit", .text = &build->training.commit },
        { "profile_age_commits", .count = &build->training.age_commits },
        { "code_bytes", .count = &build->code_bytes },
    };
    return !object || fields_read_known(arena, object, fields, COUNT(fields), err);
}

json_t *machine_to_json(const struct machine *machine)
{
    json_t *object = json_object();
    json_object_set_new(object, "name", json_text(machine->name));
    json_object_set_new(object, "cpu", json_text(machine->cpu));
    json_object_set_new(object, "cores", count_to_json(machine->cores));
    json_object_set_new(object, "os", json_text(machine->os));
    json_object_set_new(object, "gpu", json_text(machine->gpu));
    json_object_set_new(object, "host", json_text(machine->host));
    json_object_set_new(object, "driver", json_text(machine->driver));
    if (machine->cpu_quota > 0)
        json_object_set_new(object, "cpu_quota", json_figure(machine->cpu_quota));
    return object;
}

bool machine_from_json(struct arena *arena, const json_t *object, struct machine *machine,
                       struct error *err)
{
    *machine = (struct machine){ 0 };
    const struct field fields[] = {
        { "name", .text = &machine->name },     { "cpu", .text = &machine->cpu },
        { "cores", .count = &machine->cores },  { "os", .text = &machine->os },
        { "gpu", .text = &machine->gpu },       { "host", .text = &machine->host },
        { "driver", .text = &machine->driver }, { "cpu_quota", .number = &machine->cpu_quota },
    };
    return !object || fields_read_known(arena, object, fields, COUNT(fields), err);
}

json_t *source_to_json(const struct source *source)
{
    json_t *object = json_object();
    json_object_set_new(object, "format", json_text(source->format));
    json_object_set_new(object, "frame_time", json_text(source->frame_time));
    json_object_set_new(object, "detail", json_text(source->detail));
    return object;
}

bool source_from_json(struct arena *arena, const json_t *object, struct source *source,
                      struct error *err)
{
    *source = (struct source){ 0 };
    const struct field fields[] = {
        { "format", .text = &source->format },
        { "frame_time", .text = &source->frame_time },
        { "detail", .text = &source->detail },
    };
    return !object || fields_read_known(arena, object, fields, COUNT(fields), err);
}

json_t *notes_to_json(const struct note *notes, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_pack("{s:o, s:o}", "code", json_text(notes[i].code),
                                               "message", json_text(notes[i].message)));
    return array;
}

bool notes_from_json(struct arena *arena, const json_t *array, struct note **notes, size_t *count,
                     struct error *err)
{
    *notes = NULL;
    *count = 0;
    if (json_array_size(array) > RUN_MAX_NOTES)
        return fail(err, ERR_LIMIT, "more than the limit of %d notes", RUN_MAX_NOTES);

    for (size_t i = 0; i < json_array_size(array); i++) {
        struct note *note = arena_push(arena, *notes, *count);
        const struct field fields[] = {
            { "code", .text = &note->code, .required = true },
            { "message", .text = &note->message, .required = true },
        };
        if (!fields_read_known(arena, json_array_get(array, i), fields, COUNT(fields), err))
            return fail_within(err, "note %zu", i + 1);
    }
    return true;
}
