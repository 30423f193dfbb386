#include "runner/client/collector.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/file.h"
#include "core/run/identity.h"
#include "core/run/summary.h"
#include "runner/os/system.h"

#include <string.h>

#define STATUS_CREATED 201
#define STATUS_NO_SUCH_METHOD 405
/* The collector says nothing while it checks and stores a submission. */
#define SILENCE_SECONDS 60
#define BRIEF_SILENCE_SECONDS 8
#define MAX_ACCEPTANCES 1000
#define SLOWEST_BYTES_PER_SECOND ((size_t)1 << 20)

/* A secret that was pasted or read from a file often brings a line ending along. */
static const char *trimmed_variable(struct arena *arena, const char *name)
{
    static const char blanks[] = " \t\r\n";
    const char *value = environment_get(name);
    if (!value)
        return NULL;
    value += strspn(value, blanks);
    size_t size = strlen(value);
    while (size > 0 && strchr(blanks, value[size - 1]))
        size--;
    return size ? arena_copy(arena, value, size) : NULL;
}

bool collector_from_environment(struct arena *arena, struct collector *collector, struct error *err)
{
    const char *url = trimmed_variable(arena, "FRAMEGATE_URL");
    const char *project = trimmed_variable(arena, "FRAMEGATE_PROJECT");
    *collector = (struct collector){
        .arena = arena,
        .project = project ? project : DEFAULT_NAME,
        .token = trimmed_variable(arena, "FRAMEGATE_TOKEN"),
    };
    if (!url)
        return fail(err, ERR_USAGE,
                    "set FRAMEGATE_URL to the address that framegate-collector printed");
    if (!project_slug_check(collector->project, err))
        return fail_within(err, "FRAMEGATE_PROJECT");
    return http_base_url(arena, "FRAMEGATE_URL", url, &collector->url, err);
}

/* Whether it lacks a route or a field that this runner uses. Released collectors say so in these
 * words, and have no code for it. */
static bool is_too_old(long status, const char *message)
{
    return status == STATUS_NO_SUCH_METHOD || strstr(message, "unknown field \"") ||
           text_starts_with(message, "there is nothing at /api/v1/projects/");
}

/* Only the collector's own words are passed on: a proxy's page might repeat our headers. */
static void explain_refusal(const struct collector *collector, const struct http_reply *reply,
                            const json_t *document, struct error *err)
{
    const json_t *error = json_object_get(document, "error");
    const char *code = json_get_text(error, "code"), *message = json_get_text(error, "message");
    const char *location = http_reply_header(reply, "Location");

    if (code && message && is_too_old(reply->status, message)) {
        error_set(err, ERR_UNAVAILABLE,
                  "the collector at %s is too old for this runner; upgrade it (it answered: %s)",
                  collector->url, message);
    } else if (code && message) {
        error_set(err, error_kind_of(code), "%s answered: %s", collector->url, message);
        if (err->kind == ERR_UNAUTHORIZED)
            error_set(err, err->kind, "%s; %s FRAMEGATE_TOKEN", err->message,
                      collector->token ? "check" : "set");
    } else if (location && reply->status / 100 == 3) {
        error_set(err, ERR_USAGE,
                  "%s redirects to %.200s, and tokens are not sent across redirects; correct "
                  "FRAMEGATE_URL",
                  collector->url, location);
    } else {
        bool passing = reply->status == 429 || reply->status >= 500;
        error_set(err, passing ? ERR_UNAVAILABLE : ERR_SYSTEM,
                  "%s answered with HTTP status %ld, and not as a collector does; check "
                  "FRAMEGATE_URL and any proxy before it",
                  collector->url, reply->status);
    }
}

static const char *project_url(const struct collector *collector, const char *route)
{
    if (route[0] == '/')
        return arena_printf(collector->arena, "%s/api/v1%s", collector->url, route);
    return arena_printf(collector->arena, "%s/api/v1/projects/%s%s%s", collector->url,
                        collector->project, route[0] ? "/" : "", route);
}

/* Requests can be repeated: a submission or comparison is stored once, and the same acceptance
 * twice means no more. */
static bool send_request(const struct collector *collector, struct http_request request,
                         const char *type, struct http_reply *reply, struct error *err)
{
    struct arena *arena = collector->arena;
    const struct http_header headers[] = {
        { "Content-Type", type },
        { "Authorization",
          collector->token ? arena_printf(arena, "Bearer %s", collector->token) : NULL },
    };
    request.headers = headers;
    request.header_count = COUNT(headers);
    request.repeatable = !request.is_unique;
    request.max_reply_bytes = RESULT_MAX_BYTES;
    if (http_send(arena, &request, reply, err))
        return true;
    if (err->kind != ERR_SYSTEM)
        fail_within(err, "cannot reach the collector at %s", collector->url);
    return false;
}

/* Gives the reply, which must have the member `expected`. */
static json_t *exchange(const struct collector *collector, struct http_request request,
                        const char *type, const char *expected, long *status, struct error *err)
{
    struct http_reply reply;
    if (!send_request(collector, request, type, &reply, err))
        return NULL;

    *status = reply.status;
    if (reply.status / 100 == 2 && !expected)
        return json_object();
    json_t *document = json_parse(reply.body, RESULT_MAX_VALUES, err);
    if (reply.status / 100 == 2 && json_object_get(document, expected))
        return document;
    explain_refusal(collector, &reply, document, err);
    json_decref(document);
    return NULL;
}

json_t *collector_call(const struct collector *collector, const char *route,
                       struct http_request request, const char *expected, struct error *err)
{
    long status = 0;
    const char *type = request.body_count ? "application/json" : NULL;
    request.url = project_url(collector, route);
    return exchange(collector, request, request.body_file.file ? "application/octet-stream" : type,
                    expected, &status, err);
}

static json_t *post(const struct collector *collector, const char *route, const char *type,
                    const struct bytes *body, size_t body_count, long *status, struct error *err)
{
    size_t body_bytes = 0;
    for (size_t i = 0; i < body_count; i++)
        body_bytes += body[i].size;
    struct http_request request = {
        .method = "POST",
        .url = project_url(collector, route),
        .body = body,
        .body_count = body_count,
        .silence_seconds = SILENCE_SECONDS + (long)(body_bytes / SLOWEST_BYTES_PER_SECOND),
    };
    return exchange(collector, request, type, "id", status, err);
}

static json_t *get(const struct collector *collector, const char *url, const char *expected,
                   struct error *err)
{
    long status = 0;
    struct http_request request = { "GET", url, .silence_seconds = BRIEF_SILENCE_SECONDS };
    return exchange(collector, request, NULL, expected, &status, err);
}

/* Releases the document. */
static struct bytes json_line(struct arena *arena, json_t *document)
{
    struct buffer text = { 0 };
    json_write(&text, document, false);
    json_decref(document);
    buffer_putc(&text, '\n');
    size_t size = text.size;
    return (struct bytes){ (const uint8_t *)buffer_finish(&text, arena), size };
}

static void set_text(json_t *object, const char *name, const char *text)
{
    if (text)
        json_object_set_new(object, name, json_text(text));
}

json_t *ancestry_to_json(const struct commit_parents *ancestry, size_t count)
{
    json_t *list = json_array();
    for (const struct commit_parents *entry = ancestry; entry < ancestry + count; entry++) {
        json_t *parents = json_array();
        for (size_t i = 0; i < entry->parent_count; i++)
            json_array_append_new(parents, json_text(entry->parents[i]));
        json_array_append_new(
            list, json_pack("{s:o, s:o}", "commit", json_text(entry->commit), "parents", parents));
    }
    return list;
}

static void set_former_names(json_t *object, struct former_names former)
{
    set_text(object, "former_benchmark", former.benchmark);
    set_text(object, "former_variant", former.variant);
}

void history_extras_write(const struct history_extras *extras, json_t *header)
{
    set_former_names(header, extras->former);
    set_text(header, "subject", extras->details.subject);
    set_text(header, "author", extras->details.author);
    if (extras->details.date_s)
        json_object_set_new(header, "date_s", json_count(extras->details.date_s));
    if (extras->on_main_branch)
        json_object_set_new(header, "on_main_branch", json_true());
    if (extras->adjustment)
        json_object_set_new(header, "adjustment", adjustment_to_json(extras->adjustment));
}

/* What an upload and the question before it have in common. */
static json_t *labels_of(const struct submit_request *request)
{
    json_t *labels = json_object();
    set_text(labels, "benchmark", request->benchmark);
    set_text(labels, "commit", request->commit);
    set_text(labels, "variant", request->variant);
    set_text(labels, "machine", request->machine);
    set_text(labels, "branch", request->branch);
    if (request->ancestry_count)
        json_object_set_new(labels, "ancestry",
                            ancestry_to_json(request->ancestry, request->ancestry_count));
    return labels;
}

static json_t *submission_header(const struct submit_request *request, const struct buffer *files)
{
    json_t *sizes = json_array();
    for (size_t i = 0; i < request->run_count; i++)
        json_array_append_new(sizes, json_integer((json_int_t)files[i].size));

    json_t *header = labels_of(request);
    json_object_set_new(header, "run_bytes", sizes);
    set_text(header, "pull_request", request->pull_request);
    set_text(header, "benchmark_version", request->benchmark_version);
    set_text(header, "kind", submission_kind_names[request->kind]);
    set_text(header, "pinned", request->pinned);
    if (request->policy)
        json_object_set_new(header, "policy", policy_to_json(request->policy));
    if (request->rename_count)
        json_object_set_new(header, "renames",
                            renames_to_json(request->renames, request->rename_count));
    if (request->warmup != WARMUP_AUTO)
        json_object_set_new(header, "warmup", json_integer((json_int_t)request->warmup));
    history_extras_write(&request->extras, header);
    return header;
}

json_t *collector_submit(const struct collector *collector, const struct submit_request *request,
                         bool *created, struct error *err)
{
    struct buffer *files = arena_array(collector->arena, struct buffer, request->run_count);
    struct bytes *body = arena_array(collector->arena, struct bytes, request->run_count + 1);
    json_t *submission = NULL;
    long status = 0;
    for (size_t i = 0; i < request->run_count; i++) {
        if (!run_encode(&request->runs[i], &files[i], err)) {
            fail_within(err, "run %zu", i + 1);
            goto done;
        }
        body[i + 1] = buffer_bytes(&files[i]);
    }

    body[0] = json_line(collector->arena, submission_header(request, files));
    submission = post(collector, "submissions", "application/octet-stream", body,
                      request->run_count + 1, &status, err);
    *created = status == STATUS_CREATED;
done:
    for (size_t i = 0; i < request->run_count; i++)
        buffer_free(&files[i]);
    return submission;
}

bool collector_reference(const struct collector *collector, const struct submit_request *request,
                         struct reference_reply *reply, struct error *err)
{
    json_t *fields = labels_of(request);
    set_former_names(fields, request->extras.former);
    struct bytes body = json_line(collector->arena, fields);
    struct http_request question = { "POST", .body = &body, .body_count = 1,
                                     .silence_seconds = SILENCE_SECONDS };
    json_t *document = collector_call(collector, "reference", question, "previous", err);
    if (!document)
        return false;

    struct codec codec = codec_reader(collector->arena, document);
    codec_flag(codec, "measured", &reply->measured);
    codec_flag(codec, "adjusted", &reply->adjusted);
    codec = codec_object(codec, "previous");
    codec_text(codec, "commit", &reply->previous);
    codec_text(codec, "overlay", &reply->overlay);
    codec_text(codec, "benchmark_version", &reply->benchmark_version);
    codec_text(codec, "reference", &reply->reference);
    interval_fields(codec, &reply->percent);
    json_decref(document);
    return true;
}

/* Releases `fields`. */
static json_t *ask_for_comparison(const struct collector *collector, const char *route,
                                  json_t *fields, struct error *err)
{
    long status = 0;
    struct bytes body = json_line(collector->arena, fields);
    json_t *comparison = post(collector, route, "application/json", &body, 1, &status, err);
    if (!comparison || json_get_text(json_object_get(comparison, "result"), "verdict"))
        return comparison;
    json_decref(comparison);
    fail(err, ERR_SYSTEM, "%s answered without a verdict; check FRAMEGATE_URL", collector->url);
    return NULL;
}

json_t *collector_check(const struct collector *collector, const struct check_request *request,
                        struct error *err)
{
    json_t *fields = json_pack("{s:o}", "policy", policy_to_json(&request->policy));
    set_text(fields, "benchmark", request->benchmark);
    set_text(fields, "commit", request->commit);
    set_text(fields, "base", request->base);
    set_text(fields, "variant", request->variant);
    set_text(fields, "machine", request->machine);
    set_text(fields, "base_branch", request->base_branch);
    set_text(fields, "submission", request->submission);
    if (request->ancestry_count)
        json_object_set_new(fields, "ancestry",
                            ancestry_to_json(request->ancestry, request->ancestry_count));
    if (request->caveats.count)
        json_object_set_new(fields, "caveats",
                            notes_to_json(request->caveats.items, request->caveats.count));
    return ask_for_comparison(collector, "checks", fields, err);
}

json_t *collector_compare(const struct collector *collector, json_t *fields, struct error *err)
{
    return ask_for_comparison(collector, "comparisons", fields, err);
}

json_t *collector_builds(const struct collector *collector, json_t *fields, struct error *err)
{
    long status = 0;
    struct bytes body = json_line(collector->arena, fields);
    json_t *stored = post(collector, "builds", "application/json", &body, 1, &status, err);
    if (!stored || json_get_text(json_object_get(stored, "table"), "summary"))
        return stored;
    json_decref(stored);
    fail(err, ERR_SYSTEM, "%s answered without a table; check FRAMEGATE_URL", collector->url);
    return NULL;
}

json_t *collector_accept(const struct collector *collector, const char *pull_request,
                         const char *benchmark, const struct acceptance *terms, struct error *err)
{
    json_t *fields = acceptance_to_json(terms);
    set_text(fields, "pull_request", pull_request);
    set_text(fields, "benchmark", benchmark);
    long status = 0;
    struct bytes body = json_line(collector->arena, fields);
    return post(collector, "acceptances", "application/json", &body, 1, &status, err);
}

static const char *escaped(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    for (; *text; text++)
        buffer_printf(&out, "%%%02X", (unsigned char)*text);
    return buffer_finish(&out, arena);
}

json_t *collector_acceptances(const struct collector *collector, const char *pull_request,
                              struct error *err)
{
    const char *route = arena_printf(collector->arena, "acceptances?limit=%d&pull_request=%s",
                                     MAX_ACCEPTANCES, escaped(collector->arena, pull_request));
    return get(collector, project_url(collector, route), "acceptances", err);
}

static const char *noise_route(struct arena *arena, struct noise_subject subject)
{
    return arena_printf(arena, "noise?benchmark=%s&variant=%s&machine=%s",
                        escaped(arena, subject.benchmark), escaped(arena, subject.variant),
                        escaped(arena, subject.machine));
}

bool collector_noise(const struct collector *collector, struct noise_subject subject,
                     struct noise *noise, struct error *err)
{
    const char *url = project_url(collector, noise_route(collector->arena, subject));
    json_t *document = get(collector, url, "records", err);
    bool ok = document && noise_from_json(collector->arena, document, noise, err);
    json_decref(document);
    return ok;
}

bool collector_keep_noise(const struct collector *collector, struct noise_subject subject,
                          const struct noise *noise, struct error *err)
{
    struct bytes body = json_line(collector->arena, noise_to_json(noise));
    struct http_request request = { "PUT", .body = &body, .body_count = 1,
                                    .silence_seconds = BRIEF_SILENCE_SECONDS };
    json_t *reply =
        collector_call(collector, noise_route(collector->arena, subject), request, NULL, err);
    json_decref(reply);
    return reply != NULL;
}

static bool download_run(const struct collector *collector, const char *url, struct run *run,
                         struct error *err)
{
    struct http_reply reply;
    struct http_request request = { "GET", url, .silence_seconds = SILENCE_SECONDS };
    if (!send_request(collector, request, NULL, &reply, err))
        return false;
    if (reply.status / 100 == 2)
        return run_decode(collector->arena, reply.body, run, err);

    json_t *document = json_parse(reply.body, RESULT_MAX_VALUES, err);
    explain_refusal(collector, &reply, document, err);
    json_decref(document);
    return false;
}

bool collector_runs(const struct collector *collector, const char *submission, struct run **runs,
                    size_t *count, struct error *err)
{
    struct arena *arena = collector->arena;
    const char *url = project_url(collector, arena_printf(arena, "submissions/%s", submission));
    json_t *reply = get(collector, url, "runs", err);
    const json_t *listed = json_object_get(reply, "runs");
    *count = MIN(json_array_size(listed), SUBMISSION_MAX_RUNS);
    *runs = arena_array(arena, struct run, *count);

    bool ok = reply != NULL;
    for (size_t i = 0; ok && i < *count; i++) {
        struct run *run = &(*runs)[i];
        ok = download_run(collector, arena_printf(arena, "%s/runs/%zu", url, i + 1), run, err);
        if (ok && json_is_true(json_object_get(json_array_get(listed, i), "expired")))
            run_note(arena, run, "expired",
                     "This run's raw frames had expired, so it has only its frame times.");
    }
    json_decref(reply);
    return ok;
}

bool collector_ping(const struct collector *collector, struct error *err)
{
    struct http_request request = { "GET", .is_brief = true,
                                    .silence_seconds = BRIEF_SILENCE_SECONDS };
    json_t *reply = collector_call(collector, "/projects", request, "projects", err);
    json_decref(reply);
    return reply != NULL;
}

const char *collector_comparison_link(const struct collector *collector, const json_t *comparison)
{
    return arena_printf(collector->arena, "%s/#/p/%s/comparisons/%s", collector->url,
                        collector->project,
                        text_printable(collector->arena, json_get_text(comparison, "id")));
}
