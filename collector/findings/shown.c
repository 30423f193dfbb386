#include "collector/findings/shown.h"

#include "collector/findings/evidence.h"
#include "collector/history/adjusted.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool awaits_level(const json_t *finding, const char *track)
{
    return json_object_get(finding, EVIDENCE_COMMIT_MS) &&
           text_equal(json_get_text(finding, "track"), track);
}

/* A finding whose commit has left the line keeps the times that it had. */
static bool level_track(struct store *store, json_t *findings, const char *track, struct error *err)
{
    struct words commits = { 0 };
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (awaits_level(json_array_get(findings, i), track))
            words_add(store->arena, &commits, json_get_text(json_array_get(findings, i), "commit"));

    struct stored_line stored;
    struct line line;
    struct adjusted_line adjusted;
    if (!store_line_find(store, strtoll(track, NULL, 10), NULL, &stored, err) ||
        !store_line_named(store, &stored, commits, &line, err) ||
        !adjusted_line_load(store, &stored, line, false, &adjusted, err))
        return false;

    struct table places = line_revisions(store->arena, line);
    for (size_t i = 0, place = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const char *commit = json_get_text(finding, "commit");
        if (!awaits_level(finding, track))
            continue;
        bool is_there = table_find(&places, commit, strlen(commit), &place);
        evidence_level(finding, is_there ? adjusted.points[place].ms.value : NAN);
    }
    return true;
}

bool findings_show(struct store *store, const struct finding_filter *filter, json_t **shown,
                   struct error *err)
{
    if (!store_findings_list(store, filter, shown, err))
        return false;
    for (size_t i = 0; i < json_array_size(*shown); i++) {
        const json_t *finding = json_array_get(*shown, i);
        const char *track = json_get_text(finding, "track");
        if (awaits_level(finding, track) && !level_track(store, *shown, track, err)) {
            json_decref(*shown);
            return false;
        }
    }
    return true;
}
