/* For each variant, two records say how the tree was last built: the settings, and a line with the
 * start and end of each build under them. A file that was written in those times is a build's. */
#include "runner/source/checkout.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/system.h"
#include "runner/source/cache.h"
#include "runner/source/recipe.h"
#include "runner/source/settings.h"

#define POLL_INTERVAL_S 0.1
#define MAX_RECORD_BYTES ((size_t)64 << 20)

/* In git's own folder if there is one, since a tree can outlast the cache. NULL on failure. */
static const char *record_path(struct arena *arena, const struct origin *origin,
                               const char *subject, struct error *err)
{
    if (!origin->git)
        return cache_record(arena, arena_printf(arena, "%s %s", origin->folder, subject), err);
    const char *own = git_ask(origin->git, GIT_ARGS("rev-parse", "--absolute-git-dir"), err);
    const char *folder = own ? file_join(arena, own, "framegate") : NULL;
    return folder && folder_make(folder, err) ? file_join(arena, folder, cache_name(arena, subject))
                                              : NULL;
}

bool checkout_claim(struct arena *arena, const struct origin *origin, struct claim **claim,
                    struct error *err)
{
    const char *path = record_path(arena, origin, "claim", err);
    *claim = NULL;
    while (path && !(*claim = claim_try(path, CLAIM_ALONE, err)) && err->kind == ERR_CONFLICT) {
        if (interrupt_pending())
            return fail(err, ERR_MEASUREMENT, "interrupted");
        if (origin->progress)
            origin->progress("waiting for another job in this checkout");
        clock_sleep(POLL_INTERVAL_S);
    }
    return true;
}

struct periods {
    struct period *items;
    size_t count;
};

/* Of two lines with one start, the first was written before the build, in case it was killed. */
static struct periods read_periods(struct arena *arena, const char *path)
{
    struct periods periods = { 0 };
    struct bytes text;
    struct error ignored;
    if (!file_read(arena, path, MAX_RECORD_BYTES, &text, &ignored))
        return periods;
    struct words numbers = text_split(arena, (const char *)text.data, " \n");
    for (size_t i = 0; i + 1 < numbers.count; i += 2) {
        struct period period;
        if (!text_to_number(numbers.items[i], &period.from) ||
            !text_to_number(numbers.items[i + 1], &period.until))
            continue;
        periods.count -= periods.count && periods.items[periods.count - 1].from == period.from;
        *arena_push(arena, periods.items, periods.count) = period;
    }
    return periods;
}

static bool is_of_a_build(const char *path, const void *context)
{
    const struct periods *periods = context;
    double written = file_written_at(path);
    for (size_t i = 0; i < periods->count; i++)
        if (period_holds(periods->items[i], written))
            return true;
    return false;
}

static bool add_period(struct arena *arena, const char *path, struct period period,
                       struct error *err)
{
    return file_append(
        path, text_bytes(arena_printf(arena, "%.4f %.4f\n", period.from, period.until)), err);
}

static bool adopt_settings(struct arena *arena, const struct origin *origin, const char *settings,
                           const char *record, const char *times, struct error *err)
{
    struct bytes before;
    bool known = file_read(arena, record, MAX_RECORD_BYTES, &before, err);
    const char *changes =
        known ? settings_changes(arena, (const char *)before.data, settings) : NULL;
    if (known && !changes)
        return true;

    struct periods periods = read_periods(arena, times);
    const char *top = origin->git ? origin->git->top : origin->folder;
    const char *stale = changes ? folder_find(arena, top, is_of_a_build, &periods) : NULL;
    if (stale)
        return fail(err, ERR_CONFLICT, "%s changed since %s was built", changes,
                    text_printable(arena, stale));
    file_remove(times);
    return file_replace(record, text_bytes(settings), err);
}

bool checkout_build(struct arena *arena, const struct origin *origin,
                    const struct config_variant *variant, struct built *built, struct error *err)
{
    const struct build_place place = { origin->folder, origin->folder, origin->folder };
    *built = (struct built){ .folder = origin->folder };
    if (!variant->build)
        return build_in_folder(variant, place, &built->period, err);

    const char *subject =
        arena_printf(arena, "%s %s", origin->git ? origin->git->prefix : "", variant->name);
    const char *record = record_path(arena, origin, subject, err);
    const char *times = record ? arena_printf(arena, "%s.times", record) : NULL;
    if (!record ||
        !adopt_settings(arena, origin, settings_describe(arena, variant), record, times, err))
        return false;

    double from = clock_unix_seconds();
    if (!add_period(arena, times, (struct period){ from, from + variant->build_timeout_s }, err))
        return false;
    bool ok = build_in_folder(variant, place, &built->period, err);
    return add_period(arena, times, (struct period){ from, clock_unix_seconds() }, err) && ok;
}

bool checkout_build_apart(struct arena *arena, const struct origin *origin,
                          const struct config *config, const struct config_variant *variant,
                          struct built *built, struct error *err)
{
    const struct git *git = origin->git;
    const char *head = git ? git_resolve(git, "HEAD", err) : NULL;
    if (!head)
        return fail(
            err, ERR_INPUT,
            "variant \"%s\" is built in a copy of the project, which needs a git repository "
            "with a commit",
            variant->name);

    /* This gives a commit of the edits, if there are any, and changes no file and no ref. */
    const char *edited = git_ask(git, GIT_ARGS("stash", "create"), err);
    if (!edited)
        return false;
    struct origin copy = *origin;
    copy.fetch = NULL;
    if (*edited)
        copy.cached_as =
            git_ask(git, GIT_ARGS("rev-parse", "HEAD", arena_printf(arena, "%s:", edited)), err);
    return overlay_read_untracked(arena, git, origin->folder, config, &copy.overlay, err) &&
           origin_build(arena, &copy, *edited ? edited : head, variant, built, err);
}

bool checkout_advise(struct error *conflict)
{
    return fail(conflict, ERR_MEASUREMENT,
                "%s, and the build would keep that file. Remove what was built, or list variables "
                "that do not affect the build under \"cache_ignore\"",
                conflict->message);
}
