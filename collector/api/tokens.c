#include "collector/api/api.h"

bool tokens_caller(struct request *request, struct error *err)
{
    const struct caller *caller = &request->caller;
    struct project *projects = NULL;
    size_t count = 0;
    if (!store_projects_list(&request->store, false, caller->project, &projects, &count, err))
        return false;

    const char *own = NULL;
    for (size_t i = 0; i < count; i++)
        if (projects[i].id == caller->project)
            own = projects[i].slug;
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:s?, s:s?, s:s?}", "scope", scope_names[caller->scope], "name",
                                caller->name, "project", own));
}

bool tokens_list(struct request *request, struct error *err)
{
    json_t *tokens = NULL;
    return store_tokens_list(&request->store, &tokens, err) &&
           reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "tokens", tokens));
}

bool tokens_create(struct request *request, struct error *err)
{
    const char *name = NULL;
    int scope = SCOPE_NONE;
    const struct field fields[] = {
        { "name", .text = &name, .required = true },
        { "scope", .choice = &scope, .choices = scope_names, .max = SCOPE_COUNT, .required = true },
    };
    const char *token = token_generate(&request->arena);
    json_t *shown = NULL;
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !label_check("token's name", name, err) || !store_project_ensure(&request->store, err) ||
        !store_token_insert(&request->store, token, name, (enum scope)scope, &shown, err))
        return false;
    json_object_set_new(shown, "token", json_string(token));
    return reply_json(request, MHD_HTTP_CREATED, shown);
}

bool tokens_revoke(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_token_revoke(&request->store, request->id, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}
