#include "collector/http/request.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>

#define MAX_JSON_VALUES 100000
#define PAGE_DEFAULT_ROWS 50
#define PAGE_MAX_ROWS 1000

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool request_json(struct request *request, struct bytes text, const struct field *fields,
                  size_t count, struct error *err)
{
    request->document = json_parse(text, MAX_JSON_VALUES, err);
    return request->document && fields_read(&request->arena, request->document, fields, count, err);
}

struct query {
    json_t *object;
    const struct field *fields;
    size_t field_count;
    struct error *err;
    bool ok;
};

static bool wants_count(const struct query *query, const char *name)
{
    for (size_t i = 0; i < query->field_count; i++)
        if (text_equal(query->fields[i].name, name))
            return query->fields[i].count != NULL;
    return false;
}

static bool is_text(const char *text, size_t size)
{
    return strlen(text) == size && text_is_utf8(text, size);
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    struct query *query = context;
    int64_t integer = 0;
    if (!value)
        value = "";

    if (!is_text(name, name_size) || !is_text(value, value_size))
        query->ok = fail(query->err, ERR_INPUT, "the query is not UTF-8 text");
    else if (json_object_get(query->object, name))
        query->ok = fail(query->err, ERR_INPUT, "\"%.200s\" is given twice", name);
    else if (wants_count(query, name) && text_to_integer(value, &integer))
        json_object_set_new(query->object, name, json_integer(integer));
    else
        json_object_set_new(query->object, name, json_text(value));
    return query->ok ? MHD_YES : MHD_NO;
}

bool request_query(struct request *request, const struct field *fields, size_t count,
                   struct error *err)
{
    request->document = json_object();
    struct query query = { request->document, fields, count, err, true };
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter, &query);
    return query.ok && fields_read(&request->arena, request->document, fields, count, err);
}

bool request_page(struct request *request, const struct field *filters, size_t count,
                  struct page *page, struct error *err)
{
    const char *before = NULL;
    size_t limit = PAGE_DEFAULT_ROWS;
    struct field *fields = arena_array(&request->arena, struct field, count + 2);
    memcpy(fields, filters, count * sizeof *fields);
    fields[count] = (struct field){ "before", .text = &before };
    fields[count + 1] = (struct field){ "limit", .count = &limit, .max = PAGE_MAX_ROWS };
    if (!request_query(request, fields, count + 2, err))
        return false;
    page->rows = limit + 1;
    return id_from_text("before", before, &page->before, err);
}

bool id_from_text(const char *what, const char *text, int64_t *id, struct error *err)
{
    *id = 0;
    if (text && (!text_to_integer(text, id) || *id == 0))
        return fail(err, ERR_INPUT, "\"%s\" must be an id", what);
    return true;
}

json_t *json_id(int64_t id)
{
    return json_sprintf("%" PRId64, id);
}
