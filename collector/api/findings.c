#include "collector/api/api.h"

#include "collector/findings/shown.h"
#include "collector/store/scans.h"

#include <inttypes.h>
#include <math.h>

#define MAX_NOTE_BYTES 2000
#define MAX_SIZE_PCT 1e100
#define ANY_CHOICE (-1)

static bool read_filter(struct request *request, struct finding_filter *filter, struct error *err)
{
    const char *track = NULL;
    int state = ANY_CHOICE, direction = ANY_CHOICE;
    const struct field fields[] = {
        { "track", .text = &track },
        { "owner", .text = &filter->owner },
        { "state", .choice = &state, .choices = finding_state_names, .max = FINDING_STATE_COUNT },
        { "direction", .choice = &direction, .choices = direction_names, .max = DIRECTION_COUNT },
    };
    if (!request_page(request, fields, COUNT(fields), &filter->page, err))
        return false;
    filter->state = state == ANY_CHOICE ? NULL : finding_state_names[state];
    filter->direction = direction == ANY_CHOICE ? NULL : direction_names[direction];
    return id_from_text("track", track, &filter->track, err);
}

bool findings_list(struct request *request, struct error *err)
{
    struct finding_filter filter = { 0 };
    json_t *pending = NULL, *owners = NULL, *rows = NULL;

    /* In this order, a scan that ends in between cannot make an old list look up to date. */
    if (!read_filter(request, &filter, err) ||
        !store_scans_pending(&request->store, &pending, err) ||
        !store_findings_owners(&request->store, &owners, err) ||
        !findings_show(&request->store, &filter, &rows, err)) {
        json_decref(owners);
        json_decref(pending);
        return false;
    }
    json_t *page = json_page("findings", rows, filter.page);
    json_object_set_new(page, "pending", pending);
    json_object_set_new(page, "owners", owners);
    return reply_json(request, MHD_HTTP_OK, page);
}

bool findings_get(struct request *request, struct error *err)
{
    json_t *rows = NULL;
    struct finding_filter filter = { .id = request->id };
    if (filter.id && !findings_show(&request->store, &filter, &rows, err))
        return false;
    json_t *finding = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    if (!finding)
        return fail(err, ERR_NOT_FOUND, "the project has no finding %" PRId64, request->id);
    return reply_json(request, MHD_HTTP_OK, finding);
}

struct marking {
    struct request *request;
    struct finding_mark mark;
};

static bool mark_finding(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct marking *marking = context;
    return store_finding_mark(&marking->request->store, marking->request->id, &marking->mark, err);
}

bool findings_mark(struct request *request, struct error *err)
{
    struct marking marking = {
        request, { .token_name = request->caller.name, .seen_marks = NAN, .seen_size_pct = NAN }
    };
    int state = 0;
    const struct field fields[] = {
        { "state", .choice = &state, .choices = finding_state_names, .max = FINDING_STATE_COUNT,
          .required = true },
        { "note", .text = &marking.mark.note, .max = MAX_NOTE_BYTES },
        { "seen_marks", .number = &marking.mark.seen_marks },
        { "seen_size_pct", .number = &marking.mark.seen_size_pct, .max = MAX_SIZE_PCT },
    };
    if (!request_json(request, request->body, fields, COUNT(fields), err))
        return false;
    marking.mark.state = finding_state_names[state];
    return db_transaction(request->store.db, mark_finding, &marking, err) &&
           findings_get(request, err);
}
