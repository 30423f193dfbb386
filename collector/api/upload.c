/* Everything about an upload is checked before anything of it is stored. */
#include "collector/api/api.h"

#include "collector/history/record.h"
#include "core/base/text.h"
#include "core/run/file.h"

#include <string.h>

#define MAX_PARENTS 100
#define KIND_NOT_GIVEN (-1)

struct header {
    json_t *run_bytes, *ancestry, *renames, *policy, *adjustment;
    size_t warmup;
    struct policy terms; /* `policy`, once it is read */
};

static bool check_labels(const struct submission *submission, struct error *err)
{
    return label_check("benchmark", submission->track.benchmark, err) &&
           label_check("variant", submission->track.variant, err) &&
           label_check("machine", submission->track.machine, err) &&
           label_check("commit", submission->revision, err) &&
           label_check("branch", submission->branch, err) &&
           label_check("pull request", submission->pull_request, err) &&
           label_check("benchmark version", submission->benchmark_version, err);
}

static bool read_header(struct request *request, struct bytes line, struct header *header,
                        struct upload *upload, struct error *err)
{
    struct submission *submission = &upload->submission;
    int kind = KIND_NOT_GIVEN;
    const struct field fields[] = {
        { "benchmark", .text = &submission->track.benchmark, .required = true },
        { "variant", .text = &submission->track.variant },
        { "machine", .text = &submission->track.machine },
        { "commit", .text = &submission->revision, .required = true },
        { "branch", .text = &submission->branch },
        { "pull_request", .text = &submission->pull_request },
        { "benchmark_version", .text = &submission->benchmark_version },
        { "kind", .choice = &kind, .choices = submission_kind_names, .max = SUBMISSION_KIND_COUNT },
        { "warmup", .count = &header->warmup, .max = RUN_MAX_FRAMES },
        { "ancestry", .array = &header->ancestry, .max = SUBMISSION_MAX_ANCESTRY },
        { "renames", .array = &header->renames, .max = POLICY_MAX_ENTRIES },
        { "policy", .object = &header->policy },
        { "pinned", .text = &upload->pinned },
        { "adjustment", .object = &header->adjustment },
        { "on_main_branch", .flag = &upload->claims_main },
        { "former_benchmark", .text = &upload->former.benchmark },
        { "former_variant", .text = &upload->former.variant },
        { "subject", .text = &upload->details.subject, .max = COMMIT_DETAILS_MAX_BYTES },
        { "author", .text = &upload->details.author, .max = COMMIT_DETAILS_MAX_BYTES },
        { "date_s", .count = &upload->details.date_s, .max = COMMIT_LAST_DATE_S },
        { "run_bytes", .array = &header->run_bytes, .max = SUBMISSION_MAX_RUNS, .required = true },
    };
    if (!request_json(request, line, fields, COUNT(fields), err))
        return false;

    if (kind == KIND_NOT_GIVEN)
        kind = submission->pull_request ? SUBMISSION_PULL_REQUEST : SUBMISSION_HISTORY;
    submission->kind = (enum submission_kind)kind;
    if (kind == SUBMISSION_HISTORY && submission->pull_request)
        return fail(err, ERR_INPUT, "a pull request's runs cannot be history");
    if (kind != SUBMISSION_HISTORY &&
        (header->renames || upload->pinned || header->policy || header->adjustment ||
         upload->former.benchmark || upload->former.variant))
        return fail(err, ERR_INPUT,
                    "only history can bring \"renames\", \"pinned\", \"policy\", an "
                    "\"adjustment\" or former names");
    return label_check("pinned release", upload->pinned, err) &&
           label_check("former benchmark", upload->former.benchmark, err) &&
           label_check("former variant", upload->former.variant, err);
}

static bool read_adjustment(struct arena *arena, const json_t *object, struct upload *upload,
                            struct error *err)
{
    if (!adjustment_from_json(arena, object, &upload->adjustment, err))
        return false;
    return !upload->adjustment ||
           !text_equal(upload->adjustment->reference.base, upload->submission.revision) ||
           fail(err, ERR_INPUT, "a commit that is its own reference has no \"reference\"");
}

static bool check_scope(const struct caller *caller, const struct upload *upload, struct error *err)
{
    if (caller->scope >= SCOPE_WRITE)
        return true;
    if (upload->submission.kind == SUBMISSION_HISTORY)
        return fail(err, ERR_FORBIDDEN,
                    "a pull_request token cannot write history; use --kind pull_request, or a "
                    "write token");
    if (json_array_size(upload->ancestry) > 0)
        return fail(err, ERR_FORBIDDEN,
                    "a pull_request token cannot write ancestry; leave out --parent, or use a "
                    "write token");
    return true;
}

static bool check_commit(struct arena *arena, const json_t *entry, struct error *err)
{
    const char *commit = NULL;
    json_t *parents = NULL;
    const struct field fields[] = {
        { "commit", .text = &commit, .required = true },
        { "parents", .array = &parents, .max = MAX_PARENTS, .required = true },
    };
    if (!fields_read(arena, entry, fields, COUNT(fields), err) ||
        !label_check("commit", commit, err))
        return false;

    for (size_t i = 0; i < json_array_size(parents); i++) {
        const char *parent = json_string_value(json_array_get(parents, i));
        if (!parent)
            return fail(err, ERR_INPUT, "a parent must be text");
        if (!label_check("parent", parent, err))
            return false;
        if (text_equal(parent, commit))
            return fail(err, ERR_INPUT, "%s cannot be its own parent", commit);
    }
    return true;
}

bool upload_check_ancestry(struct arena *arena, const json_t *ancestry, struct error *err)
{
    for (size_t i = 0; i < json_array_size(ancestry); i++)
        if (!check_commit(arena, json_array_get(ancestry, i), err))
            return fail_within(err, "ancestry, entry %zu", i + 1);
    return true;
}

static bool split_files(const json_t *sizes, struct bytes rest, struct bytes *files,
                        struct error *err)
{
    if (json_array_size(sizes) == 0)
        return fail(err, ERR_INPUT, "\"run_bytes\" is empty; a submission needs a run");

    for (size_t i = 0; i < json_array_size(sizes); i++) {
        json_int_t size = json_integer_value(json_array_get(sizes, i));
        if (size <= 0)
            return fail(err, ERR_INPUT, "\"run_bytes\" must hold whole numbers above zero");
        if ((uint64_t)size > RUN_MAX_BYTES)
            return fail(err, ERR_LIMIT, "run %zu is larger than %zu MiB", i + 1,
                        RUN_MAX_BYTES >> 20);
        if ((uint64_t)size > rest.size)
            return fail(err, ERR_INPUT, "the body ends inside run %zu", i + 1);
        files[i] = (struct bytes){ rest.data, (size_t)size };
        rest = (struct bytes){ rest.data + size, rest.size - (size_t)size };
    }
    if (rest.size > 0)
        return fail(err, ERR_INPUT, "%zu byte%s after the last run", rest.size,
                    text_plural(rest.size));
    return true;
}

static bool check_run(const struct upload *upload, const struct run *run, struct error *err)
{
    if (run->schedule == SCHEDULE_LOCKSTEP && upload->submission.kind != SUBMISSION_PAIRED)
        return fail(err, ERR_INPUT,
                    "it ran in lockstep, where times are good only for ratios, so its kind must "
                    "be paired");
    if (!text_equal(run->source.frame_time, upload->runs[0].source.frame_time))
        return fail(err, ERR_INPUT, "its frame time is defined otherwise than that of run 1");
    return true;
}

static bool read_runs(struct arena *arena, const struct header *header, struct bytes rest,
                      struct upload *upload, struct error *err)
{
    size_t count = json_array_size(header->run_bytes);
    upload->files = arena_array(arena, struct bytes, count);
    upload->runs = arena_array(arena, struct run, count);
    if (!split_files(header->run_bytes, rest, upload->files, err))
        return false;
    for (size_t i = 0, frames = 0; i < count; i++) {
        if (!run_decode_for_summary(arena, upload->files[i], &upload->runs[i], err) ||
            !check_run(upload, &upload->runs[i], err))
            return fail_within(err, "run %zu", i + 1);
        frames += upload->runs[i].frame_count;
        if (frames > SUBMISSION_MAX_FRAMES)
            return fail(err, ERR_LIMIT,
                        "the runs together have over the limit of %d frames; send fewer of them",
                        SUBMISSION_MAX_FRAMES);
    }

    const char **machine = &upload->submission.track.machine;
    return (*machine || submission_machine(upload->runs, count, machine, err)) &&
           summary_of_range(arena, upload->runs, count,
                            frame_range_choose(arena, upload->runs, count, header->warmup,
                                               header->terms.cooldown),
                            &upload->summary, err);
}

static bool store_with_budgets(struct store *store, struct upload *upload,
                               const struct policy *policy, struct error *err)
{
    if (upload->policy)
        upload->budgets = budgets_to_json(store->arena, policy, &upload->summary);
    bool ok = record_upload(store, upload, err);
    json_decref(upload->budgets);
    return ok;
}

bool upload_create(struct request *request, struct error *err)
{
    struct bytes body = request->body;
    const uint8_t *end = memchr(body.data, '\n', MIN(body.size, SUBMISSION_MAX_HEADER_BYTES));
    if (!end)
        return fail(err, ERR_INPUT,
                    "the body must be a line of JSON, of at most %zu MiB, followed by the runs",
                    SUBMISSION_MAX_HEADER_BYTES >> 20);
    struct bytes line = { body.data, (size_t)(end - body.data) };
    struct bytes rest = { end + 1, body.size - line.size - 1 };

    struct header header = { .warmup = WARMUP_AUTO };
    struct upload upload = { .submission.track.variant = DEFAULT_NAME };
    if (!read_header(request, line, &header, &upload, err))
        return false;
    upload.ancestry = header.ancestry;
    upload.policy = header.policy;

    struct submission stored;
    return check_scope(&request->caller, &upload, err) &&
           upload_check_ancestry(&request->arena, upload.ancestry, err) &&
           renames_from_json(&request->arena, header.renames, &upload.renames, &upload.rename_count,
                             err) &&
           read_adjustment(&request->arena, header.adjustment, &upload, err) &&
           policy_from_json(&request->arena, upload.policy, &header.terms, err) &&
           read_runs(&request->arena, &header, rest, &upload, err) &&
           check_labels(&upload.submission, err) &&
           store_with_budgets(&request->store, &upload, &header.terms, err) &&
           store_submission_get(&request->store, upload.submission.id, &stored, err) &&
           reply_json(request, upload.created ? MHD_HTTP_CREATED : MHD_HTTP_OK,
                      submission_to_json(&stored));
}
