#include "collector/api/api.h"

#include "collector/store/acceptances.h"

bool acceptances_create(struct request *request, struct error *err)
{
    struct acceptance_record record = { .token_name = request->caller.name };
    const struct field fields[] = {
        { "pull_request", .text = &record.pull_request, .required = true },
        { "benchmark", .text = &record.benchmark, .required = true },
        { "up_to_pct", .number = &record.terms.up_to_pct, .required = true },
        { "reason", .text = &record.terms.reason, .max = POLICY_MAX_TEXT_BYTES, .required = true },
    };
    json_t *shown = NULL;
    return request_json(request, request->body, fields, COUNT(fields), err) &&
           label_check("pull request", record.pull_request, err) &&
           label_check("benchmark", record.benchmark, err) &&
           store_acceptance_insert(&request->store, &record, &shown, err) &&
           reply_json(request, MHD_HTTP_CREATED, shown);
}

bool acceptances_list(struct request *request, struct error *err)
{
    struct acceptance_filter filter = { 0 };
    const char *before = NULL;
    size_t limit = PAGE_DEFAULT_ROWS;
    const struct field fields[] = {
        { "pull_request", .text = &filter.pull_request },
        { "before", .text = &before },
        { "limit", .count = &limit, .max = PAGE_MAX_ROWS },
    };
    if (!request_query(request, fields, COUNT(fields), err) ||
        !id_from_text("before", before, &filter.before, err))
        return false;
    filter.limit = limit + 1;

    json_t *rows = NULL;
    return store_acceptances_list(&request->store, &filter, &rows, err) &&
           reply_page(request, "acceptances", rows, limit);
}
