#include "collector/api/api.h"

#include "collector/store/acceptances.h"

bool acceptances_create(struct request *request, struct error *err)
{
    struct acceptance_record record = { .token_name = request->caller.name };
    json_t *allow = NULL;
    const struct field fields[] = {
        { "pull_request", .text = &record.pull_request, .required = true },
        { "benchmark", .text = &record.benchmark, .required = true },
        { "up_to_pct", .number = &record.terms.up_to_pct, .required = true },
        { "allow", .array = &allow, .max = ALLOWANCE_COUNT },
        { "reason", .text = &record.terms.reason, .max = POLICY_MAX_TEXT_BYTES, .required = true },
    };
    json_t *shown = NULL;
    return request_json(request, request->body, fields, COUNT(fields), err) &&
           acceptance_read_allow(allow, &record.terms, err) &&
           label_check("pull request", record.pull_request, err) &&
           label_check("benchmark", record.benchmark, err) &&
           store_acceptance_insert(&request->store, &record, &shown, err) &&
           reply_json(request, MHD_HTTP_CREATED, shown);
}

bool acceptances_list(struct request *request, struct error *err)
{
    struct acceptance_filter filter = { 0 };
    const struct field fields[] = {
        { "pull_request", .text = &filter.pull_request },
    };
    json_t *rows = NULL;
    return request_page(request, fields, COUNT(fields), &filter.page, err) &&
           store_acceptances_list(&request->store, &filter, &rows, err) &&
           reply_page(request, "acceptances", rows, filter.page);
}
