#include "runner/source/builds.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/config/gate.h"
#include "runner/git/run.h"
#include "runner/git/worktree.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/cache.h"
#include "runner/source/settings.h"
#include "runner/source/steps.h"

#include <string.h>

#define FETCH_TIMEOUT_S (4 * 3600)

/* What is wanted from the cache. */
struct order {
    struct arena *arena;
    const struct origin *origin;
    const char *revision;
    const struct config_variant *variant; /* NULL for the files alone */
    const char *settings;                 /* of that variant */
    struct period built;
};

static void announce(const struct order *order, const char *doing)
{
    if (order->origin->progress)
        order->origin->progress("%s %.12s", doing, order->revision);
}

static void announce_wait(void *order)
{
    announce(order, "waiting for another job's build of");
}

static void add_to_key(struct buffer *key, const char *part)
{
    buffer_printf(key, "%zu:%s", part ? strlen(part) : 0, part ? part : "");
}

/* A commit means the same in every clone. A revision number means something only in its project. */
static const char *key_of(const struct order *order, const struct config_variant *variant)
{
    const struct origin *origin = order->origin;
    struct buffer key = { 0 };
    add_to_key(&key, origin->fetch);
    add_to_key(&key, origin->fetch ? origin->folder : origin->git->prefix);
    add_to_key(&key, origin->cached_as ? origin->cached_as : order->revision);
    add_to_key(&key, origin->fetch ? NULL : worktree_manner(origin->git));
    add_to_key(&key, variant ? order->settings : NULL);
    if (variant && origin->overlay)
        add_to_key(&key, origin->overlay->digest);
    return buffer_finish(&key, order->arena);
}

static bool fetch_files(const struct order *order, const char *folder, struct error *err)
{
    const char *const environment[] = {
        arena_printf(order->arena, "FRAMEGATE_REVISION=%s", order->revision),
        arena_printf(order->arena, "FRAMEGATE_DESTINATION=%s", folder),
        NULL,
    };
    const struct launch launch = { .shell = order->origin->fetch,
                                   .folder = order->origin->folder,
                                   .environment = environment };
    const char **names;
    size_t count;
    announce(order, "fetching");
    if (!folder_make(folder, err) ||
        !run_step(order->arena, &launch, FETCH_TIMEOUT_S, ERR_UNAVAILABLE, err) ||
        !folder_list(order->arena, folder, &names, &count, err))
        return fail(err, ERR_UNAVAILABLE, "\"fetch\" failed: %s", err->message);
    return count > 0 ||
           fail(err, ERR_UNAVAILABLE, "\"fetch\" put nothing in FRAMEGATE_DESTINATION");
}

static const char *prefix_of(const struct origin *origin)
{
    return origin->fetch ? "" : origin->git->prefix;
}

static const char *project_in(const struct order *order, const char *tree)
{
    const char *prefix = prefix_of(order->origin);
    return *prefix ? file_join(order->arena, tree, prefix) : tree;
}

/* Says why the cache has no build of a revision that it had before. */
static void explain_miss(const struct order *order)
{
    struct arena *arena = order->arena;
    struct error ignored;
    const char *subject =
        arena_printf(arena, "cached %s %s", order->origin->folder, order->variant->name);
    const char *record = cache_record(arena, subject, &ignored);
    struct bytes before;
    if (record && file_read(arena, record, CONFIG_MAX_BYTES, &before, &ignored)) {
        const char *changes = settings_changes(arena, (const char *)before.data, order->settings);
        if (changes && order->origin->note)
            order->origin->note(
                arena_printf(arena, "Cached builds do not fit, since %s changed.", changes));
    }
    if (record && !file_replace(record, text_bytes(order->settings), &ignored))
        file_remove(record);
}

static bool build_tree(struct order *order, const char *tree, struct error *err)
{
    /* A finished build may have its program in an overlaid folder, and could not make it again. */
    const struct overlay *overlay = order->origin->overlay;
    bool clears = order->variant->build != NULL;
    if (overlay && !overlay_write(overlay, tree, prefix_of(order->origin), clears, err))
        return false;

    const char *project = project_in(order, tree);
    if (file_kind(project) != FILE_FOLDER)
        return fail(err, ERR_MEASUREMENT, "it has no folder %s", order->origin->git->prefix);
    explain_miss(order);
    announce(order, "building");
    return build_in_folder(order->variant,
                           (struct build_place){ tree, project, order->origin->folder },
                           &order->built, err);
}

static bool make_by_fetch(void *context, const char *tree, struct error *err)
{
    struct order *order = context;
    if (!order->variant)
        return fetch_files(order, tree, err);

    /* The files were most likely fetched a moment ago, for their framegate.yml. */
    return (cache_take(order->arena, key_of(order, NULL), tree) || fetch_files(order, tree, err)) &&
           build_tree(order, tree, err);
}

static bool make_by_git(void *context, const char *tree, struct error *err)
{
    struct order *order = context;
    const struct git *git = order->origin->git;
    announce(order, "checking out");
    struct worktrees made = { 0 };
    bool ok = worktree_add(git, order->revision, tree, &made, err) && build_tree(order, tree, err);
    worktrees_detach(&made);
    return ok;
}

static bool fill_order(struct order *order, struct cache_entry *entry, struct error *err)
{
    const struct cache_request request = {
        .key = key_of(order, order->variant),
        .make = order->origin->fetch ? make_by_fetch : make_by_git,
        .waiting = announce_wait,
        .context = order,
    };
    return cache_get(order->arena, &request, entry, err);
}

/* A build takes the fetched files away. Without this copy, the next job would fetch them all again
 * just to read one. */
static bool make_config_copy(void *context, const char *folder, struct error *err)
{
    struct order *order = context;
    struct cache_entry files;
    if (!folder_make(folder, err) || !fill_order(order, &files, err))
        return false;
    const char *original = file_join(order->arena, files.folder, CONFIG_FILE);
    struct bytes text;
    bool ok = file_kind(original) != FILE_REGULAR ||
              (file_read(order->arena, original, CONFIG_MAX_BYTES, &text, err) &&
               file_create(file_join(order->arena, folder, CONFIG_FILE), text, err));
    claim_release(files.claim);
    return ok;
}

static bool fetch_config(struct order *order, struct bytes *text, struct error *err)
{
    struct arena *arena = order->arena;
    const struct cache_request request = {
        .key = arena_printf(arena, "%s" CONFIG_FILE, key_of(order, NULL)),
        .make = make_config_copy,
        .waiting = announce_wait,
        .context = order,
    };
    struct cache_entry copy;
    if (!cache_get(arena, &request, &copy, err))
        return fail_within(err, "revision %.40s", order->revision);
    const char *path = file_join(arena, copy.folder, CONFIG_FILE);
    bool ok = file_kind(path) == FILE_MISSING
                  ? fail(err, ERR_NOT_FOUND, "revision %.40s has no " CONFIG_FILE, order->revision)
                  : file_read(arena, path, CONFIG_MAX_BYTES, text, err);
    claim_release(copy.claim);
    return ok;
}

static bool check_origin(const struct origin *origin, struct error *err)
{
    return origin->fetch || origin->git ||
           fail(err, ERR_INPUT,
                "without git, " CONFIG_FILE " needs a \"fetch\" command to get other revisions");
}

bool origin_config(struct arena *arena, const struct origin *origin, const char *revision,
                   struct config *config, struct error *err)
{
    if (!check_origin(origin, err))
        return false;
    const struct overlay_file *overlaid = overlay_find(origin->overlay, CONFIG_FILE);
    if (overlaid)
        return config_parse(arena, CONFIG_FILE, overlaid->contents, config, err);

    struct order order = { arena, origin, .revision = revision };
    struct bytes text;
    bool ok = origin->fetch
                  ? fetch_config(&order, &text, err)
                  : git_read_file(origin->git, revision, CONFIG_FILE, CONFIG_MAX_BYTES, &text, err);
    const char *name = arena_printf(arena, "%.12s:%s" CONFIG_FILE, revision, prefix_of(origin));
    return ok && config_parse(arena, name, text, config, err);
}

bool origin_variant(struct arena *arena, const struct origin *origin, const char *revision,
                    const struct config *gate, const char *name, struct config *own,
                    const struct config_variant **variant, struct error *err)
{
    struct config config;
    if (!origin_config(arena, origin, revision, &config, err)) {
        if (err->kind != ERR_NOT_FOUND && err->kind != ERR_INPUT)
            return false;
        config = *gate;
    }
    if (own)
        *own = config;

    /* Its own file does not know how to build what the overlay brings. */
    for (size_t i = 0; origin->overlay && i < gate->benchmark_count; i++)
        if (!config_same_benchmark(&config, &gate->benchmarks[i]))
            config = *gate;
    config = config_under_gate(arena, gate, &config);
    *variant = &config.variants[config_find_variant(gate, name, NULL) - gate->variants];
    return true;
}

bool origin_build(struct arena *arena, const struct origin *origin, const char *revision,
                  const struct config_variant *variant, struct built *built, struct error *err)
{
    *built = (struct built){ 0 };
    struct order order = { arena, origin, revision, variant,
                           .settings = settings_describe(arena, variant) };
    struct cache_entry entry;
    if (!check_origin(origin, err))
        return false;
    if (!fill_order(&order, &entry, err))
        return fail_within(err, "revision %.12s", revision);
    *built =
        (struct built){ project_in(&order, entry.folder), order.built, entry.stamp, entry.claim };
    return true;
}

bool origin_check_fetch(struct arena *arena, const struct origin *origin, const char *revision,
                        struct error *err)
{
    const char *folder = folder_make_temporary(arena, err);
    if (!folder)
        return false;
    bool ok = fetch_files(&(struct order){ arena, origin, .revision = revision }, folder, err);
    folder_remove(folder);
    return ok;
}

void built_distrust(const struct built *built)
{
    if (built->stamp)
        file_remove(built->stamp);
}

void built_release(struct built *built)
{
    claim_release(built->claim);
    built->claim = NULL;
}
