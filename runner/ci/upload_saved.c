/* A saved upload is a folder: base/, head/ and solo/ hold runs, and LABELS_FILE all the rest. That
 * file is written last, so a folder without one was cut short, and is passed over. */
#include "runner/ci/upload.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "runner/import/load.h"
#include "runner/measure/save.h"
#include "runner/os/files.h"

#include <sodium.h>
#include <string.h>

#define LABELS_FILE "parcel.json" /* as every release has named it */
#define SAVED_FORMAT 2            /* the first had no result */
#define NAME_RANDOM_BYTES 6

static json_t *labels_to_json(const struct job_upload *upload)
{
    const struct comparison_input *input = &upload->input;
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        { "format", json_count(SAVED_FORMAT) },
        { "kind", json_text(submission_kind_names[upload->kind]) },
        { "benchmark", json_text(input->benchmark) },
        { "variant", json_text(input->variant) },
        { "commit", json_text(input->head.commit) },
        { "branch", json_text(upload->branch) },
        { "benchmark_version", json_text(input->head.benchmark_version) },
        { "pull_request", json_text(upload->pull_request) },
        { "base", json_text(input->base.commit) },
        { "base_branch", json_text(upload->base_branch) },
        { "base_benchmark_version", json_text(input->base.benchmark_version) },
        { "pinned", json_text(upload->pinned) },
        { "policy", policy_to_json(&input->policy) },
        { "caveats", notes_to_json(input->caveats.items, input->caveats.count) },
        { "result", json_incref(json_object_get(upload->judgement, "result")) },
        { "ancestry", ancestry_to_json(upload->ancestry, upload->ancestry_count) },
    };
    json_t *labels = json_object();
    for (size_t i = 0; i < COUNT(members); i++)
        json_object_set_new(labels, members[i].name, members[i].value);
    history_extras_write(&upload->extras, labels);
    return labels;
}

static bool save_runs(struct arena *arena, const char *folder, const struct run *runs, size_t count,
                      struct error *err)
{
    if (count > 0 && !folder_make(folder, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!save_run(arena, folder, &runs[i], err))
            return false;
    return true;
}

bool upload_save(const char *parent, const struct job_upload *upload, struct error *err)
{
    /* Named at random, so that the folders of several jobs can be merged. */
    uint8_t name[NAME_RANDOM_BYTES];
    randombytes_buf(name, sizeof name);
    struct arena scratch = { 0 };
    const char *folder = file_join(&scratch, parent, text_hex(&scratch, name, sizeof name));

    struct buffer text = { 0 };
    json_t *labels = labels_to_json(upload);
    json_write(&text, labels, true);
    json_decref(labels);

    const struct comparison_input *input = &upload->input;
    const struct side *base = &input->base, *head = &input->head;
    bool ok = save_runs(&scratch, file_join(&scratch, folder, "head"), head->runs, head->run_count,
                        err) &&
              save_runs(&scratch, file_join(&scratch, folder, "base"), base->runs, base->run_count,
                        err) &&
              save_runs(&scratch, file_join(&scratch, folder, "solo"), input->solo,
                        input->solo_count, err) &&
              file_create(file_join(&scratch, folder, LABELS_FILE), buffer_bytes(&text), err);
    buffer_free(&text);
    arena_free(&scratch);
    return ok;
}

void uploads_remove_saved(const char *parent)
{
    struct arena scratch = { 0 };
    struct words names = { 0 };
    struct error ignored;
    bool listed = folder_list(&scratch, parent, &names.items, &names.count, &ignored);
    for (size_t i = 0; listed && i < names.count; i++) {
        const char *folder = file_join(&scratch, parent, names.items[i]);
        if (strlen(names.items[i]) == (size_t)2 * NAME_RANDOM_BYTES &&
            file_kind(file_join(&scratch, folder, LABELS_FILE)) == FILE_REGULAR)
            folder_remove(folder);
    }
    arena_free(&scratch);
}

static bool read_commit(struct arena *arena, const json_t *object, struct commit_parents *entry,
                        struct error *err)
{
    json_t *list = NULL;
    const struct field fields[] = {
        { "commit", .text = &entry->commit, .required = true },
        { "parents", .array = &list, .required = true },
    };
    if (!fields_read(arena, object, fields, COUNT(fields), err))
        return false;
    const char **parents = arena_array(arena, const char *, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++)
        parents[i] = arena_text(arena, json_string_value(json_array_get(list, i)));
    entry->parents = parents;
    entry->parent_count = json_array_size(list);
    return true;
}

static bool read_ancestry(struct arena *arena, const json_t *array, struct job_upload *upload,
                          struct error *err)
{
    upload->ancestry_count = json_array_size(array);
    struct commit_parents *entries =
        arena_array(arena, struct commit_parents, upload->ancestry_count);
    upload->ancestry = entries;
    for (size_t i = 0; i < upload->ancestry_count; i++)
        if (!read_commit(arena, json_array_get(array, i), &entries[i], err))
            return fail_within(err, "ancestry, entry %zu", i + 1);
    return true;
}

static bool labels_from_json(struct arena *arena, const json_t *labels, struct job_upload *upload,
                             struct error *err)
{
    double format = json_get_figure(labels, "format");
    if (!(format >= 1 && format <= SAVED_FORMAT))
        return fail(err, ERR_INPUT, "it was not saved by this or an earlier release of framegate");

    struct comparison_input *input = &upload->input;
    json_t *policy = NULL, *caveats = NULL, *ancestry = NULL, *result = NULL, *adjustment = NULL;
    struct history_extras *extras = &upload->extras;
    int kind = 0;
    const struct field fields[] = {
        { "kind", .choice = &kind, .choices = submission_kind_names, .max = SUBMISSION_KIND_COUNT,
          .required = true },
        { "benchmark", .text = &input->benchmark, .required = true },
        { "variant", .text = &input->variant },
        { "commit", .text = &input->head.commit, .required = true },
        { "branch", .text = &upload->branch },
        { "benchmark_version", .text = &input->head.benchmark_version },
        { "pull_request", .text = &upload->pull_request },
        { "base", .text = &input->base.commit },
        { "base_branch", .text = &upload->base_branch },
        { "base_benchmark_version", .text = &input->base.benchmark_version },
        { "pinned", .text = &upload->pinned },
        { "former_benchmark", .text = &extras->former.benchmark },
        { "former_variant", .text = &extras->former.variant },
        { "subject", .text = &extras->details.subject },
        { "author", .text = &extras->details.author },
        { "date_s", .count = &extras->details.date_s, .max = COMMIT_LAST_DATE_S },
        { "on_main_branch", .flag = &extras->on_main_branch },
        { "adjustment", .object = &adjustment },
        { "policy", .object = &policy },
        { "caveats", .array = &caveats, .max = RUN_MAX_NOTES },
        { "result", .object = &result },
        { "ancestry", .array = &ancestry, .max = SUBMISSION_MAX_ANCESTRY },
    };
    bool ok = fields_read_known(arena, labels, fields, COUNT(fields), err) &&
              policy_from_json(arena, policy, &input->policy, err) &&
              notes_from_json(arena, caveats, &input->caveats.items, &input->caveats.count, err) &&
              adjustment_from_json(arena, adjustment, &extras->adjustment, err) &&
              read_ancestry(arena, ancestry, upload, err);
    upload->kind = (enum submission_kind)kind;
    upload->judgement = result ? json_pack("{s:O}", "result", result)
                               : json_pack("{s:O*, s:O*, s:O*}", "caveats", caveats, "sequential",
                                           json_object_get(labels, "sequential"), "explanation",
                                           json_object_get(labels, "explanation"));
    return ok;
}

static bool load_labels(struct arena *arena, const char *path, struct job_upload *upload,
                        struct error *err)
{
    FILE *file = file_open(path, err);
    if (!file)
        return false;
    struct bytes text;
    bool read = file_contents(arena, file, RESULT_MAX_BYTES, &text, err);
    fclose(file);

    json_t *labels = read ? json_parse(text, RESULT_MAX_VALUES, err) : NULL;
    bool ok = labels && labels_from_json(arena, labels, upload, err);
    json_decref(labels);
    return ok || fail_within(err, "%s", path);
}

static bool load_folder(struct arena *arena, const char *folder, bool required,
                        const struct run **runs, size_t *count, struct error *err)
{
    struct run_set set = { 0 };
    if ((required || file_kind(folder) != FILE_MISSING) &&
        !load_runs(arena, folder, &(struct import_options){ 0 }, &set, err))
        return false;
    *runs = set.runs;
    *count = set.count;
    return true;
}

static json_t *deliver_saved(struct collector collector, const char *folder, struct error *err)
{
    struct arena scratch = { 0 };
    collector.arena = &scratch;
    struct job_upload upload = { 0 };
    struct comparison_input *input = &upload.input;
    struct side *base = &input->base, *head = &input->head;
    bool loaded =
        load_labels(&scratch, file_join(&scratch, folder, LABELS_FILE), &upload, err) &&
        load_folder(&scratch, file_join(&scratch, folder, "head"), true, &head->runs,
                    &head->run_count, err) &&
        load_folder(&scratch, file_join(&scratch, folder, "base"), upload.kind == SUBMISSION_PAIRED,
                    &base->runs, &base->run_count, err) &&
        load_folder(&scratch, file_join(&scratch, folder, "solo"), false, &input->solo,
                    &input->solo_count, err);
    json_t *reply = loaded ? upload_deliver(&collector, &upload, err) : NULL;
    json_decref(upload.judgement);
    arena_free(&scratch);
    return reply;
}

bool uploads_deliver_saved(const struct collector *collector, const char *out, json_t *replies,
                           struct error *err)
{
    struct arena *arena = collector->arena;
    const char *parent = file_join(arena, out, SAVED_UPLOADS_FOLDER), **names = NULL;
    if (file_kind(parent) == FILE_MISSING)
        return file_kind(file_join(arena, out, "report.json")) == FILE_REGULAR ||
               fail(err, ERR_INPUT, "%s is not a folder that `framegate ci` wrote", out);
    size_t count = 0, failures = 0;
    if (!folder_list(arena, parent, &names, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        const char *folder = file_join(arena, parent, names[i]);
        if (file_kind(file_join(arena, folder, LABELS_FILE)) == FILE_MISSING)
            continue;
        struct error why;
        json_t *reply = deliver_saved(*collector, folder, &why);
        if (reply) {
            json_array_append_new(replies, reply);
            continue;
        }
        *err = why;
        if (why.kind == ERR_UNAVAILABLE || why.kind == ERR_UNAUTHORIZED)
            return false;
        failures++;
    }
    return failures == 0 || fail_within(err, "%zu stored and %zu not; the last failure",
                                        json_array_size(replies), failures);
}
