#include "collector/api/api.h"

static json_t *project_to_json(const struct project *project)
{
    return json_pack("{s:s, s:b, s:s}", "slug", project->slug, "public", project->public,
                     "main_branch", project->main_branch);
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

bool projects_put(struct request *request, struct error *err)
{
    bool public = false;
    const char *main_branch = NULL;
    const struct field fields[] = {
        { "public", .flag = &public },
        { "main_branch", .text = &main_branch },
    };
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !label_check("main branch", main_branch, err))
        return false;

    bool sets_public = json_is_boolean(json_object_get(request->document, "public"));
    return store_project_ensure(&request->store, err) &&
           store_project_change(&request->store, sets_public ? &public : NULL, main_branch, err) &&
           projects_get(request, err);
}
