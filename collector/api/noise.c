#include "collector/api/api.h"

#include "collector/store/noise.h"
#include "core/base/json.h"

static bool read_subject(struct request *request, struct noise_subject *subject, struct error *err)
{
    *subject = (struct noise_subject){ DEFAULT_NAME, DEFAULT_NAME, DEFAULT_NAME };
    const struct field fields[] = {
        { "benchmark", .text = &subject->benchmark, .max = LABEL_MAX_BYTES },
        { "variant", .text = &subject->variant, .max = LABEL_MAX_BYTES },
        { "machine", .text = &subject->machine, .max = LABEL_MAX_BYTES },
    };
    return request_query(request, fields, COUNT(fields), err) &&
           label_check("benchmark", subject->benchmark, err) &&
           label_check("variant", subject->variant, err) &&
           label_check("machine", subject->machine, err);
}

bool noise_get(struct request *request, struct error *err)
{
    struct noise_subject subject;
    json_t *document = NULL;
    return read_subject(request, &subject, err) &&
           store_noise_find(&request->store, subject, &document, err) &&
           reply_json(request, MHD_HTTP_OK,
                      document ? document : noise_to_json(&(struct noise){ 0 }));
}

bool noise_put(struct request *request, struct error *err)
{
    struct noise_subject subject;
    struct noise noise;
    if (!read_subject(request, &subject, err))
        return false;
    json_t *document = json_parse(request->body, NOISE_MAX_VALUES, err);
    bool ok = document && noise_from_json(request->store.arena, document, &noise, err);
    json_decref(document);
    return ok && store_noise_put(&request->store, subject, &noise, err) &&
           reply_json(request, MHD_HTTP_OK, noise_to_json(&noise));
}
