#include "collector/api/api.h"

#include "collector/history/order.h"
#include "collector/store/retention.h"
#include "collector/store/scans.h"
#include "core/base/text.h"

#include <string.h>

#define MAX_KEPT_DAYS 36500

static json_t *project_to_json(const struct project *project)
{
    return json_pack("{s:s, s:b, s:s, s:b, s:s?, s:I, s:I}", "slug", project->slug, "public",
                     project->public, "main_branch", project->main_branch, "public_badges",
                     project->public_badges, "commit_url", project->commit_url, "keep_raw_days",
                     (json_int_t)project->keep_raw_days, "keep_pull_request_days",
                     (json_int_t)project->keep_pull_request_days);
}

bool projects_list(struct request *request, struct error *err)
{
    struct project *projects = NULL;
    size_t count = 0;
    if (!store_projects_list(&request->store, caller_is_collector_admin(&request->caller),
                             request->caller.project, &projects, &count, err))
        return false;

    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, project_to_json(&projects[i]));
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "projects", list));
}

bool projects_get(struct request *request, struct error *err)
{
    (void)err;
    return reply_json(request, MHD_HTTP_OK, project_to_json(&request->store.project));
}

bool projects_size(struct request *request, struct error *err)
{
    json_t *size = NULL;
    return store_project_size(&request->store, &size, err) &&
           reply_json(request, MHD_HTTP_OK, size);
}

bool projects_expiry(struct request *request, struct error *err)
{
    size_t raw_days = 0, pull_request_days = 0;
    const struct field fields[] = {
        { "keep_raw_days", .count = &raw_days, .max = MAX_KEPT_DAYS },
        { "keep_pull_request_days", .count = &pull_request_days, .max = MAX_KEPT_DAYS },
    };
    json_t *counts = NULL;
    return request_query(request, fields, COUNT(fields), err) &&
           store_expiry_count(&request->store, raw_days, pull_request_days, &counts, err) &&
           reply_json(request, MHD_HTTP_OK, counts);
}

/* The dashboard makes links of it, so it must not be able to name a script. */
static bool check_commit_url(const char *url, struct error *err)
{
    if (!url || url[0] == '\0')
        return true;
    bool web = text_starts_with(url, "https://") || text_starts_with(url, "http://");
    if (!web || !strstr(url, "{commit}"))
        return fail(err, ERR_INPUT,
                    "\"commit_url\" must start with https:// or http://, and hold {commit}");
    return label_check("commit URL", url, err);
}

static const void *if_given(const struct request *request, const char *name, const void *value)
{
    const json_t *member = json_object_get(request->document, name);
    return member && !json_is_null(member) ? value : NULL;
}

struct changing {
    struct store *store;
    const struct project_change *change;
};

static bool change_project(struct db *db, void *context, struct error *err)
{
    (void)db;
    const struct changing *changing = context;
    struct store *store = changing->store;
    if (!store_project_ensure(store, err) || !store_project_lock(store, err))
        return false;
    const char *main_before = store->project.main_branch;
    return store_project_change(store, changing->change, err) &&
           (text_equal(store->project.main_branch, main_before) ||
            (store_scans_restart(store, 0, err) && order_anew(store, 0, err)));
}

bool projects_put(struct request *request, struct error *err)
{
    bool public = false, public_badges = false, must_be_new = false;
    size_t raw_days = 0, pull_request_days = 0;
    struct project_change change = { 0 };
    const struct field fields[] = {
        { "must_be_new", .flag = &must_be_new },
        { "public", .flag = &public },
        { "public_badges", .flag = &public_badges },
        { "main_branch", .text = &change.main_branch },
        { "commit_url", .text = &change.commit_url },
        { "keep_raw_days", .count = &raw_days, .max = MAX_KEPT_DAYS },
        { "keep_pull_request_days", .count = &pull_request_days, .max = MAX_KEPT_DAYS },
    };
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !label_check("main branch", change.main_branch, err) ||
        !check_commit_url(change.commit_url, err))
        return false;
    if (must_be_new && request->store.project.id)
        return fail(err, ERR_CONFLICT, "that name is taken; choose another");

    change.public = if_given(request, "public", &public);
    change.public_badges = if_given(request, "public_badges", &public_badges);
    change.keep_raw_days = if_given(request, "keep_raw_days", &raw_days);
    change.keep_pull_request_days = if_given(request, "keep_pull_request_days", &pull_request_days);
    struct changing changing = { &request->store, &change };
    return db_transaction(request->store.db, change_project, &changing, err) &&
           projects_get(request, err);
}
