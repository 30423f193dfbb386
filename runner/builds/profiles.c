#include "runner/builds/profiles.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "runner/client/archive.h"
#include "runner/git/run.h"
#include "runner/identify/digest.h"
#include "runner/identify/profile.h"
#include "runner/os/files.h"
#include "runner/source/additions.h"

#include <string.h>

#define MAX_AGE_COMMITS 100000
#define FOLDER_NAME_BYTES 8

/* The name of the compiler that the build system chose by itself, where it did. */
#define OWN_CHOICE "compiler_program"

json_t *profiles_store(const struct profile_query *query, const char *project, struct error *err)
{
    struct arena *arena = query->collector->arena;
    const struct config_variant *variant = query->variant;
    const char *path = file_from_folder(arena, project, variant->stated.profile);
    const char *program =
        additions_compiler(arena, variant, file_join(arena, project, CONFIG_OWN_FOLDER));
    const struct build build = {
        .compiler = compiler_version(arena, program),
        .pgo = KNOWN_TRUE,
        .profile_sha256 = profile_hash(arena, path, err),
        .training = { query->commit, .benchmarks = variant->stated.profile_benchmarks },
    };
    struct archive_request request = { query->commit, .variant = variant->name };
    if (!build.profile_sha256 || !archive_add_profile(arena, &request, path, err))
        return NULL;
    if (!build.compiler) {
        error_set(err, ERR_INPUT, "%s does not tell its version; name the compiler in CC", program);
        return NULL;
    }

    request.build = build_to_json(&build);
    if (!compiler_chosen(arena, variant))
        json_object_set_new(request.build, OWN_CHOICE, json_text(file_name(program)));
    json_t *stored = archive_send(query->collector, &request, err);
    json_decref(request.build);
    return stored;
}

struct candidate {
    const char *id, *program;
    struct build build;
};

struct candidates {
    struct candidate *items; /* the newest first */
    size_t count;
};

static bool list_candidates(const struct profile_query *query, struct candidates *list,
                            struct error *err)
{
    struct arena *arena = query->collector->arena;
    const char *before = "";
    *list = (struct candidates){ 0 };
    while (before) {
        json_t *page = collector_call(query->collector, arena_printf(arena, "profiles?%s", before),
                                      (struct http_request){ .method = "GET" }, "profiles", err);
        if (!page)
            return false;
        const json_t *rows = json_object_get(page, "profiles");
        for (size_t i = 0; i < json_array_size(rows); i++) {
            struct codec row = codec_reader(arena, json_array_get(rows, i));
            struct candidate candidate = { 0 };
            const char *variant;
            codec_text(row, "id", &candidate.id);
            codec_text(row, "variant", &variant);
            codec_text(codec_object(row, "build"), OWN_CHOICE, &candidate.program);
            CODEC_WITH(row, "build", &candidate.build, build_to_json, build_from_json);
            codec_text(row, "commit", &candidate.build.training.commit);
            if (candidate.build.profile_sha256 && candidate.build.training.commit &&
                (query->hash || text_equal(variant, query->variant->name)))
                *arena_push(arena, list->items, list->count) = candidate;
        }
        const char *next = json_get_text(page, "next");
        before = next ? arena_printf(arena, "before=%s", next) : NULL;
        json_decref(page);
    }
    return true;
}

static const struct candidate *choose_by_hash(const char *hash, struct candidates list,
                                              struct error *err)
{
    const struct candidate *found = NULL;
    for (const struct candidate *each = list.items; each < list.items + list.count; each++) {
        if (!text_starts_with(each->build.profile_sha256, hash))
            continue;
        if (found && !text_equal(found->build.profile_sha256, each->build.profile_sha256)) {
            error_set(err, ERR_INPUT, "several profiles start with %.64s; give more digits", hash);
            return NULL;
        }
        found = found ? found : each;
    }
    if (!found)
        error_set(err, ERR_NOT_FOUND, "no stored profile's hash starts with %.64s", hash);
    return found;
}

/* Keeps those of the compiler that would build here. Where nothing names one, the build system will
 * choose as it did for the training. Gives the versions that were looked for. */
static struct words keep_suitable(const struct profile_query *query, struct candidates *list)
{
    struct arena *arena = query->collector->arena;
    const char *chosen = query->compiler ? query->compiler : compiler_chosen(arena, query->variant);
    struct words programs = { 0 }, versions = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const char *program = list->items[i].program;
        program = chosen ? chosen : program ? file_name(program) : compiler_default();
        size_t known = 0;
        while (known < programs.count && !text_equal(programs.items[known], program))
            known++;
        if (known == programs.count) {
            const char *version = compiler_version(arena, program);
            words_add(arena, &programs, program);
            words_add(arena, &versions, version ? version : program);
        }
        if (text_equal(versions.items[known], list->items[i].build.compiler))
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    return versions;
}

/* NULL, with ERR_NOT_FOUND, if this clone shows none of them to be of an ancestor. */
static const struct candidate *nearest(const struct profile_query *query, struct candidates list,
                                       struct error *err)
{
    struct commit_parents *ancestry;
    struct table places = { 0 };
    size_t count, best_place = SIZE_MAX;
    if (!git_ancestry(query->git, query->commit, MAX_AGE_COMMITS, &ancestry, &count, err))
        return NULL;
    for (size_t i = 0; i < count; i++)
        table_intern(query->git->arena, &places, ancestry[i].commit, strlen(ancestry[i].commit));

    const struct candidate *best = NULL;
    for (size_t i = 0, place; i < list.count; i++) {
        const char *commit = list.items[i].build.training.commit;
        if (table_find(&places, commit, strlen(commit), &place) && place < best_place) {
            best = &list.items[i];
            best_place = place;
        }
    }
    if (!best)
        error_set(err, ERR_NOT_FOUND,
                  "no stored profile of variant \"%s\" was trained at %.12s or an ancestor of it",
                  query->variant->name, query->commit);
    return best;
}

static const struct candidate *choose(const struct profile_query *query, struct candidates list,
                                      struct error *err)
{
    struct arena *arena = query->collector->arena;
    if (query->hash)
        return choose_by_hash(text_lowercase(arena, query->hash), list, err);
    if (list.count == 0) {
        error_set(err, ERR_NOT_FOUND, "the collector has no profile of variant \"%s\"",
                  query->variant->name);
        return NULL;
    }

    const char *newest = text_printable(arena, list.items->build.compiler);
    struct words wanted = keep_suitable(query, &list);
    if (list.count == 0) {
        error_set(err, ERR_NOT_FOUND,
                  "no stored profile of variant \"%s\" is for %s; the newest is for %s",
                  query->variant->name, text_list(arena, wanted), newest);
        return NULL;
    }
    const struct candidate *found = nearest(query, list, err);
    if (found || !git_is_shallow(query->git))
        return found;
    return git_deepen(query->git, query->commit, GIT_ANCESTRY_COMMITS, err)
               ? nearest(query, list, err)
               : NULL;
}

bool profiles_fetch(const struct profile_query *query, const char *folder,
                    struct earlier_profile *profile, struct error *err)
{
    struct arena *arena = query->collector->arena;
    struct candidates list;
    const struct candidate *chosen =
        list_candidates(query, &list, err) ? choose(query, list, err) : NULL;
    json_t *archive =
        chosen ? collector_call(query->collector, arena_printf(arena, "archives/%s", chosen->id),
                                (struct http_request){ .method = "GET" }, "files", err)
               : NULL;
    bool ok = archive && archive_fetch(query->collector, archive, folder, err);
    json_decref(archive);
    if (!ok)
        return false;

    *profile = (struct earlier_profile){ file_join(arena, folder, ARCHIVE_PROFILE_FOLDER),
                                         chosen->build.profile_sha256, chosen->build.training };
    if (text_equal(profile_hash(arena, profile->folder, err), profile->sha256))
        return true;
    folder_remove(folder);
    return fail(err, ERR_INPUT, "the files of profile %.12s do not have that hash",
                profile->sha256);
}

bool profiles_fetch_for_build(struct arena *arena, const struct config_variant *variant,
                              const struct git *git, const char *revision, const char **downloads,
                              struct earlier_profile *profile, struct error *err)
{
    if (!git)
        return fail(err, ERR_INPUT, "finding one takes a git repository");
    struct collector collector;
    const struct profile_query query = { &collector, variant, git,
                                         .commit = git_resolve(git, revision, err) };
    if (!query.commit || !collector_from_environment(arena, &collector, err) ||
        !collector_ping(&collector, err))
        return false;
    if (!*downloads)
        *downloads = folder_make_temporary(arena, err);

    /* A variant's name need not be fit for a folder. */
    const char *name = text_hex(arena, digest_of_text(variant->name).bytes, FOLDER_NAME_BYTES);
    return *downloads && profiles_fetch(&query, file_join(arena, *downloads, name), profile, err);
}

void profiles_set_age(const struct git *git, const char *commit, bool edited,
                      struct earlier_profile *profile)
{
    struct training *training = &profile->training;
    const char *range = arena_printf(git->arena, "%s..%s", training->commit, commit);
    const char *count =
        git_ask(git, GIT_ARGS("rev-list", "--count", "--end-of-options", range, "--"),
                &(struct error){ 0 });
    int64_t age = 0;
    training->has_age = count && text_to_integer(count, &age);
    training->age_commits = (size_t)age + edited;
}
