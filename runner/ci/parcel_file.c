/* A saved parcel is a folder: base/, head/ and solo/ hold runs, and parcel.json all the rest. That
 * file is written last, so a folder without one was cut short, and is passed over. */
#include "runner/ci/parcel.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "runner/import/load.h"
#include "runner/measure/save.h"
#include "runner/os/files.h"

#include <sodium.h>

#define LABELS_FILE "parcel.json"
#define PARCEL_FORMAT 1
#define MAX_LABELS_BYTES ((size_t)16 << 20)
#define MAX_LABELS_VALUES 200000
#define NAME_RANDOM_BYTES 6

static json_t *labels_to_json(const struct parcel *parcel)
{
    const struct contest *contest = &parcel->contest;
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        { "format", json_count(PARCEL_FORMAT) },
        { "kind", json_text(submission_kind_names[parcel->kind]) },
        { "benchmark", json_text(contest->benchmark) },
        { "variant", json_text(contest->variant) },
        { "commit", json_text(contest->head.commit) },
        { "branch", json_text(parcel->branch) },
        { "benchmark_version", json_text(contest->head.benchmark_version) },
        { "pull_request", json_text(parcel->pull_request) },
        { "base", json_text(contest->base.commit) },
        { "base_branch", json_text(parcel->base_branch) },
        { "base_benchmark_version", json_text(contest->base.benchmark_version) },
        { "pinned", json_text(parcel->pinned) },
        { "sequential", json_boolean(contest->sequential) },
        { "policy", policy_to_json(&contest->policy) },
        { "caveats", notes_to_json(contest->caveats, contest->caveat_count) },
        { "ancestry", ancestry_to_json(parcel->ancestry, parcel->ancestry_count) },
    };
    json_t *labels = json_object();
    for (size_t i = 0; i < COUNT(members); i++)
        json_object_set_new(labels, members[i].name, members[i].value);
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

bool parcel_save(const char *shelf, const struct parcel *parcel, struct error *err)
{
    /* Named at random, so that the folders of several jobs can be merged. */
    uint8_t name[NAME_RANDOM_BYTES];
    randombytes_buf(name, sizeof name);
    struct arena scratch = { 0 };
    const char *folder = file_join(&scratch, shelf, text_hex(&scratch, name, sizeof name));

    struct buffer text = { 0 };
    json_t *labels = labels_to_json(parcel);
    json_write(&text, labels, true);
    json_decref(labels);

    const struct contest *contest = &parcel->contest;
    const struct side *base = &contest->base, *head = &contest->head;
    bool ok = save_runs(&scratch, file_join(&scratch, folder, "head"), head->runs, head->run_count,
                        err) &&
              save_runs(&scratch, file_join(&scratch, folder, "base"), base->runs, base->run_count,
                        err) &&
              save_runs(&scratch, file_join(&scratch, folder, "solo"), contest->solo,
                        contest->solo_count, err) &&
              file_create(file_join(&scratch, folder, LABELS_FILE), buffer_bytes(&text), err);
    buffer_free(&text);
    arena_free(&scratch);
    return ok;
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

static bool read_ancestry(struct arena *arena, const json_t *array, struct parcel *parcel,
                          struct error *err)
{
    parcel->ancestry_count = json_array_size(array);
    struct commit_parents *entries =
        arena_array(arena, struct commit_parents, parcel->ancestry_count);
    parcel->ancestry = entries;
    for (size_t i = 0; i < parcel->ancestry_count; i++)
        if (!read_commit(arena, json_array_get(array, i), &entries[i], err))
            return fail_within(err, "ancestry, entry %zu", i + 1);
    return true;
}

static bool labels_from_json(struct arena *arena, const json_t *labels, struct parcel *parcel,
                             struct error *err)
{
    if (json_get_figure(labels, "format") != PARCEL_FORMAT)
        return fail(err, ERR_INPUT, "it was not saved by this release of framegate");

    struct contest *contest = &parcel->contest;
    json_t *policy = NULL, *caveats = NULL, *ancestry = NULL;
    int kind = 0;
    const struct field fields[] = {
        { "kind", .choice = &kind, .choices = submission_kind_names, .max = SUBMISSION_KIND_COUNT,
          .required = true },
        { "benchmark", .text = &contest->benchmark, .required = true },
        { "variant", .text = &contest->variant },
        { "commit", .text = &contest->head.commit, .required = true },
        { "branch", .text = &parcel->branch },
        { "benchmark_version", .text = &contest->head.benchmark_version },
        { "pull_request", .text = &parcel->pull_request },
        { "base", .text = &contest->base.commit },
        { "base_branch", .text = &parcel->base_branch },
        { "base_benchmark_version", .text = &contest->base.benchmark_version },
        { "pinned", .text = &parcel->pinned },
        { "sequential", .flag = &contest->sequential },
        { "policy", .object = &policy },
        { "caveats", .array = &caveats, .max = RUN_MAX_NOTES },
        { "ancestry", .array = &ancestry, .max = SUBMISSION_MAX_ANCESTRY },
    };
    struct note *notes = NULL;
    bool ok = fields_read_known(arena, labels, fields, COUNT(fields), err) &&
              policy_from_json(arena, policy, &contest->policy, err) &&
              notes_from_json(arena, caveats, &notes, &contest->caveat_count, err) &&
              read_ancestry(arena, ancestry, parcel, err);
    parcel->kind = (enum submission_kind)kind;
    contest->caveats = notes;
    return ok;
}

static bool load_labels(struct arena *arena, const char *path, struct parcel *parcel,
                        struct error *err)
{
    FILE *file = file_open(path, err);
    if (!file)
        return false;
    struct bytes text;
    bool read = file_contents(arena, file, MAX_LABELS_BYTES, &text, err);
    fclose(file);

    json_t *labels = read ? json_parse(text, MAX_LABELS_VALUES, err) : NULL;
    bool ok = labels && labels_from_json(arena, labels, parcel, err);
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
    struct parcel parcel = { 0 };
    struct contest *contest = &parcel.contest;
    struct side *base = &contest->base, *head = &contest->head;
    bool loaded =
        load_labels(&scratch, file_join(&scratch, folder, LABELS_FILE), &parcel, err) &&
        load_folder(&scratch, file_join(&scratch, folder, "head"), true, &head->runs,
                    &head->run_count, err) &&
        load_folder(&scratch, file_join(&scratch, folder, "base"), parcel.kind == SUBMISSION_PAIRED,
                    &base->runs, &base->run_count, err) &&
        load_folder(&scratch, file_join(&scratch, folder, "solo"), false, &contest->solo,
                    &contest->solo_count, err);
    json_t *reply = loaded ? parcel_deliver(&collector, &parcel, err) : NULL;
    arena_free(&scratch);
    return reply;
}

bool parcels_deliver(const struct collector *collector, const char *out, json_t *replies,
                     struct error *err)
{
    struct arena *arena = collector->arena;
    const char *shelf = file_join(arena, out, PARCELS_FOLDER), **names = NULL;
    if (file_kind(shelf) == FILE_MISSING)
        return file_kind(file_join(arena, out, "report.json")) == FILE_REGULAR ||
               fail(err, ERR_INPUT, "%s is not a folder that `framegate ci` wrote", out);
    size_t count = 0, failures = 0;
    if (!folder_list(arena, shelf, &names, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        const char *folder = file_join(arena, shelf, names[i]);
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
