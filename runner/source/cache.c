/* An entry NAME is NAME.claim, NAME/tree and the stamp NAME/used, which holds its last use. */
#include "runner/source/cache.h"

#include "core/base/text.h"
#include "runner/identify/digest.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_MAX_ENTRIES 8
#define NAME_BYTES 12
#define MAX_STAMP_BYTES 64
#define POLL_INTERVAL_S 0.1
#define CLAIM_SUFFIX ".claim"

struct place {
    const char *folder, *claim, *tree, *stamp;
    const char *used; /* read only for eviction */
};

static const char *cache_folder(struct arena *arena, const char *part, struct error *err)
{
    const char *chosen = environment_get("FRAMEGATE_CACHE");
    const char *caches = environment_get("XDG_CACHE_HOME");
    const char *home = environment_get("HOME");
    if (!caches)
        caches = environment_get("LOCALAPPDATA");
    if (!chosen && caches)
        chosen = file_join(arena, caches, "framegate");
    if (!chosen && home)
        chosen = file_join(arena, home, ".cache/framegate");
    if (!chosen) {
        error_set(err, ERR_SYSTEM, "there is no home folder for builds; set FRAMEGATE_CACHE");
        return NULL;
    }
    const char *folder = file_join(arena, chosen, part);
    if (folder_make(folder, err))
        return file_absolute(arena, folder, err);
    error_set(err, ERR_SYSTEM, "%s; set FRAMEGATE_CACHE to another folder", err->message);
    return NULL;
}

static bool read_limit(size_t *limit, struct error *err)
{
    const char *text = environment_get("FRAMEGATE_CACHE_ENTRIES");
    int64_t number = DEFAULT_MAX_ENTRIES;
    if (text && (!text_to_integer(text, &number) || number < 1))
        return fail(err, ERR_USAGE, "FRAMEGATE_CACHE_ENTRIES takes a number from 1, not \"%.40s\"",
                    text);
    *limit = (size_t)number;
    return true;
}

static struct place place_named(struct arena *arena, const char *cache, const char *name)
{
    const char *folder = file_join(arena, cache, name);
    return (struct place){
        .folder = folder,
        .claim = arena_printf(arena, "%s" CLAIM_SUFFIX, folder),
        .tree = file_join(arena, folder, "tree"),
        .stamp = file_join(arena, folder, "used"),
    };
}

const char *cache_name(struct arena *arena, const char *key)
{
    return text_hex(arena, digest_of_text(key).bytes, NAME_BYTES);
}

const char *cache_record(struct arena *arena, const char *key, struct error *err)
{
    const char *records = cache_folder(arena, "records", err);
    return records ? file_join(arena, records, cache_name(arena, key)) : NULL;
}

static struct place place_of(struct arena *arena, const char *cache, const char *key)
{
    return place_named(arena, cache, cache_name(arena, key));
}

static bool is_made(const struct place *place)
{
    return file_kind(place->stamp) == FILE_REGULAR && file_kind(place->tree) == FILE_FOLDER;
}

/* The steady clock orders uses within one second. */
static bool stamp(struct arena *arena, const struct place *place, struct error *err)
{
    const char *now = arena_printf(arena, "%s %020.6f", clock_timestamp(arena), clock_seconds());
    return file_replace(place->stamp, text_bytes(now), err);
}

/* The stamp goes first, in case we are killed half way. */
static void empty(const struct place *place)
{
    folder_remove(place->stamp);
    folder_remove(place->folder);
}

/* Releases the claim, which must be held alone. */
static void discard(const struct place *place, struct claim *claim)
{
    empty(place);
    folder_remove(place->claim);
    claim_release(claim);
}

static const char *last_use(struct arena *arena, const struct place *place)
{
    struct error ignored;
    struct bytes text;
    bool known = file_read(arena, place->stamp, MAX_STAMP_BYTES, &text, &ignored);
    return known ? (const char *)text.data : "";
}

static int by_last_use(const void *a, const void *b)
{
    return strcmp(((const struct place *)a)->used, ((const struct place *)b)->used);
}

/* The folder may be one that the user keeps other things in. */
static bool is_our_claim(const char *name)
{
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == (size_t)2 * NAME_BYTES && text_equal(name + digits, CLAIM_SUFFIX);
}

static void evict(struct arena *arena, const char *cache, size_t limit)
{
    struct error ignored;
    const char **names;
    size_t name_count;
    if (!folder_list(arena, cache, &names, &name_count, &ignored))
        return;

    struct place *places = arena_array(arena, struct place, name_count);
    size_t count = 0;
    for (size_t i = 0; i < name_count; i++) {
        if (!is_our_claim(names[i]))
            continue;
        struct place *place = &places[count++];
        *place = place_named(arena, cache, arena_copy(arena, names[i], strcspn(names[i], ".")));
        place->used = last_use(arena, place);
    }
    qsort(places, count, sizeof *places, by_last_use);

    size_t left = count;
    for (size_t i = 0; i < count && left > limit; i++) {
        struct claim *claim = claim_try(places[i].claim, CLAIM_ALONE, &ignored);
        if (claim) {
            discard(&places[i], claim);
            left--;
        }
    }
}

/* Fails with ERR_CONFLICT if another job has a claim, and may find that it has made the entry. */
static bool make_solo(struct arena *arena, const struct cache_request *request,
                      const struct place *place, struct error *err)
{
    struct claim *claim = claim_try(place->claim, CLAIM_ALONE, err);
    if (!claim)
        return false;
    if (!is_made(place)) {
        empty(place);
        if (!folder_make(place->folder, err) ||
            !request->make(request->context, place->tree, err) || !stamp(arena, place, err)) {
            discard(place, claim);
            return false;
        }
    }
    claim_release(claim);
    return true;
}

bool cache_get(struct arena *arena, const struct cache_request *request, struct cache_entry *entry,
               struct error *err)
{
    size_t limit;
    const char *cache = read_limit(&limit, err) ? cache_folder(arena, "builds", err) : NULL;
    if (!cache)
        return false;
    const struct place place = place_of(arena, cache, request->key);
    *entry = (struct cache_entry){ .folder = place.tree, .stamp = place.stamp };

    while (!interrupt_pending()) {
        struct claim *claim = claim_try(place.claim, CLAIM_SHARED, err);
        if (claim && is_made(&place)) {
            entry->claim = claim;
            stamp(arena, &place, err); /* if this fails, the entry only seems older */
            evict(arena, cache, limit);
            return true;
        }
        claim_release(claim);
        if (make_solo(arena, request, &place, err))
            continue;
        if (err->kind != ERR_CONFLICT)
            return false;
        request->waiting(request->context);
        clock_sleep(POLL_INTERVAL_S);
    }
    return fail(err, ERR_SYSTEM, "interrupted");
}

bool cache_take(struct arena *arena, const char *key, const char *folder)
{
    struct error ignored;
    const char *cache = cache_folder(arena, "builds", &ignored);
    if (!cache)
        return false;
    const struct place place = place_of(arena, cache, key);
    struct claim *claim = claim_try(place.claim, CLAIM_ALONE, &ignored);
    if (!claim)
        return false;
    bool taken = is_made(&place) && file_move(place.tree, folder, &ignored);
    discard(&place, claim);
    return taken;
}
