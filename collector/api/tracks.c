#include "collector/api/api.h"

#include "collector/history/renames.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

struct branch {
    const char *name;
    bool main;
    struct measurement *measurements; /* newest first */
    size_t measurement_count;
    size_t commit_count;
    int64_t latest, previous;
};

static int main_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return a->main != b->main ? b->main - a->main : strcmp(a->name, b->name);
}

static struct branch *split_by_branch(struct store *store, struct measurements all, size_t *count)
{
    struct table names = { 0 };
    struct branch *branches = arena_array(store->arena, struct branch, all.count);
    for (const struct measurement *item = all.items; item < all.items + all.count; item++) {
        struct branch *branch =
            &branches[table_intern(store->arena, &names, item->branch, strlen(item->branch))];
        branch->name = item->branch;
        branch->main = text_equal(item->branch, store->project.main_branch);
        *arena_push(store->arena, branch->measurements, branch->measurement_count) = *item;
    }
    *count = names.count;
    qsort(branches, *count, sizeof *branches, main_first);
    return branches;
}

static void find_latest(struct ancestry *ancestry, struct branch *branch)
{
    struct measurements own = { branch->measurements, branch->measurement_count };
    struct line line = ancestry_line(ancestry, own, branch->name);
    branch->commit_count = line.count;
    branch->latest = line.points[line.count - 1]->submission;
    branch->previous = line.count > 1 ? line.points[line.count - 2]->submission : 0;
}

static json_t *find_json(const struct submission *submissions, size_t count, int64_t id)
{
    for (size_t i = 0; i < count; i++)
        if (submissions[i].id == id)
            return submission_to_json(&submissions[i]);
    return json_null();
}

static bool add_branches(struct store *store, struct ancestry *ancestry, int64_t track,
                         json_t *list, struct error *err)
{
    struct measurements all;
    if (!store_measurements(store, &track, 1, &all, err))
        return false;

    size_t count = 0;
    struct branch *branches = split_by_branch(store, all, &count);
    int64_t *ids = arena_array(store->arena, int64_t, 2 * count);
    for (size_t i = 0; i < count; i++) {
        find_latest(ancestry, &branches[i]);
        ids[2 * i] = branches[i].latest;
        ids[2 * i + 1] = branches[i].previous;
    }

    struct submission_filter filter = { .ids = ids, .id_count = 2 * count };
    struct submission *found = NULL;
    size_t found_count = 0;
    if (!store_submissions_list(store, &filter, &found, &found_count, err))
        return false;
    for (const struct branch *branch = branches; branch < branches + count; branch++)
        json_array_append_new(list,
                              json_pack("{s:s, s:I, s:o, s:o}", "name", branch->name, "commits",
                                        (json_int_t)branch->commit_count, "latest",
                                        find_json(found, found_count, branch->latest), "previous",
                                        find_json(found, found_count, branch->previous)));
    return true;
}

bool tracks_list(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct track *tracks = NULL;
    size_t count = 0;
    struct ancestry ancestry;
    if (!store_tracks_list(store, &tracks, &count, err) ||
        !store_ancestry_load(store, &ancestry, err))
        return false;

    json_t *list = json_array();
    for (const struct track *track = tracks; track < tracks + count; track++) {
        json_t *branches = json_array();
        json_array_append_new(list,
                              json_pack("{s:o, s:s, s:s, s:s, s:o}", "id", json_id(track->id),
                                        "benchmark", track->benchmark, "variant", track->variant,
                                        "machine", track->machine, "branches", branches));
        if (!add_branches(store, &ancestry, track->id, branches, err)) {
            json_decref(list);
            return false;
        }
    }
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "tracks", list));
}

bool tracks_series(struct request *request, struct error *err)
{
    struct series *series = NULL;
    size_t count = 0;
    if (!store_track_check(&request->store, request->id, err) ||
        !renamed_series_list(&request->store, request->id, &series, &count, err))
        return false;

    json_t *blocks = json_array(), *counters = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(series[i].thread ? blocks : counters, series_to_json(series[i]));
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:o, s:o}", "blocks", blocks, "counters", counters));
}

bool tracks_pins(struct request *request, struct error *err)
{
    json_t *pins = NULL;
    return store_pins_list(&request->store, &pins, err) &&
           reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "pins", pins));
}
