/* Whose framegate.yml is the gate. Nothing that head does to its own file may switch that off. */
#include "runner/ci/ci.h"

#include "core/base/text.h"
#include "runner/config/gate.h"
#include "runner/forge/access.h"
#include "runner/identify/machine.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

/* One side's framegate.yml, or why it cannot be read. */
struct config_file {
    bool ok;
    struct config config;
    struct error why;
};

struct sides {
    struct config_file base, head;
};

static bool is_listed(struct words names, const char *name)
{
    return names.count == 0 || words_have(names, name);
}

bool ci_selects(const struct ci *ci, const struct config_benchmark *benchmark, const char *variant)
{
    return words_have(benchmark->variants, variant) &&
           is_listed(ci->options.benchmarks, benchmark->name) &&
           is_listed(ci->options.variants, variant);
}

static bool open_git(struct arena *arena, const char *folder, const struct git **opened,
                     struct error *err)
{
    struct git *git = arena_new(arena, struct git);
    *opened = git_open(arena, folder, git, err) ? git : NULL;
    return *opened || err->kind == ERR_NOT_FOUND;
}

static void read_head(struct arena *arena, const char *folder, struct config_file *head)
{
    head->ok = folder && config_load(arena, folder, &head->config, &head->why);
}

/* With `fetch`, a revision that git does not know belongs to another system, whatever repository
 * happens to surround the folder. */
static bool open_checkout(struct ci *ci, struct config_file *head, struct error *err)
{
    struct arena *arena = ci->cli->arena;
    struct origin *origin = &ci->origin;
    *origin = (struct origin){ .folder = config_find(arena, &head->why),
                               .progress = console_progress,
                               .note = console_note };
    read_head(arena, origin->folder, head);
    origin->fetch = head->ok ? head->config.fetch : NULL;
    if (!open_git(arena, ".", &origin->git, err))
        return false;

    const char *commit = ci->options.revisions.commit;
    if (origin->git && origin->fetch && commit && !git_resolve(origin->git, commit, err))
        origin->git = NULL;
    if (origin->git && !origin->folder)
        origin->folder = file_join(arena, origin->git->top, origin->git->prefix);
    if (!origin->folder || (!origin->git && !head->ok && !ci->options.revisions.base_folder)) {
        *err = head->why;
        return false;
    }
    return true;
}

/* The search goes up from here as config_find does, but in the base's tree: head might otherwise
 * hide the gate behind a nearer file, or by deleting it. It is read from git even if builds are
 * fetched, since the command that fetches is still head's. */
static bool read_base_from_git(struct ci *ci, struct sides *sides, struct error *err)
{
    struct arena *arena = ci->cli->arena;
    struct config_file *base = &sides->base;
    const struct git *here = ci->origin.git;
    for (size_t size = strlen(here->prefix) + 1; size-- > 0;) {
        if (size > 0 && here->prefix[size - 1] != '/')
            continue;
        const char *prefix = arena_copy(arena, here->prefix, size ? size - 1 : 0);
        struct origin origin = { .folder = size ? file_join(arena, here->top, prefix) : here->top };
        if (!open_git(arena, origin.folder, &origin.git, err) || !origin.git)
            return false;
        base->ok = origin_config(arena, &origin, ci->revisions.base, &base->config, &base->why);
        if (base->ok || base->why.kind != ERR_NOT_FOUND) {
            ci->origin.folder = origin.folder;
            read_head(arena, origin.folder, &sides->head);
            break;
        }
    }
    return true;
}

static bool read_base(struct ci *ci, struct sides *sides, struct error *err)
{
    struct arena *arena = ci->cli->arena;
    struct config_file *base = &sides->base;
    const char *prebuilt = ci->options.revisions.base_folder;
    if (prebuilt && file_kind(prebuilt) != FILE_FOLDER)
        return fail(err, ERR_USAGE, "--base-dir: %s is not a folder", prebuilt);

    if (ci->origin.git && ci->revisions.base) {
        if (!read_base_from_git(ci, sides, err))
            return false;
    } else if (prebuilt) {
        base->ok = config_load(arena, prebuilt, &base->config, &base->why);
    } else if (ci->origin.fetch) {
        base->ok = origin_config(arena, &ci->origin, ci->revisions.base, &base->config, &base->why);
    } else {
        return fail(err, ERR_USAGE,
                    "without git, the base comes from \"fetch\" in " CONFIG_FILE
                    " or from --base-dir");
    }

    /* A file that is missing or wrong is the base's own doing. Not being able to look is not. */
    if (base->ok || base->why.kind == ERR_NOT_FOUND || base->why.kind == ERR_INPUT)
        return true;
    *err = base->why;
    return fail_within(err, "cannot read the base's " CONFIG_FILE);
}

static bool choose_gate(struct ci *ci, const struct sides *sides, struct error *err)
{
    const struct config_file *base = &sides->base, *head = &sides->head;
    if (!base->ok && !head->ok) {
        *err = head->why;
        return false;
    }
    ci->gate_is_bases = base->ok;
    ci->gate = base->ok ? base->config : head->config;
    if (base->ok && head->ok)
        ci->gate = config_with_renames_of(ci->cli->arena, &base->config, &head->config);
    ci->head = head->ok ? config_under_gate(ci->cli->arena, &ci->gate, &head->config) : ci->gate;
    ci->first = base->why.kind == ERR_NOT_FOUND && !base->ok && !ci->options.revisions.base_folder;
    if (!ci->origin.git)
        return true;
    ci->origin.fetch = ci->gate.fetch;
    return open_git(ci->cli->arena, ci->origin.folder, &ci->origin.git, err);
}

bool ci_check_selection(const struct ci *ci, struct error *err)
{
    const struct ci_options *options = &ci->options;
    for (size_t i = 0; i < options->benchmarks.count; i++)
        if (!config_find_benchmark(&ci->gate, options->benchmarks.items[i], err))
            return false;
    for (size_t i = 0; i < options->variants.count; i++)
        if (!config_find_variant(&ci->gate, options->variants.items[i], err))
            return false;

    for (size_t i = 0; i < ci->gate.benchmark_count; i++)
        for (size_t variant = 0; variant < ci->gate.variant_count; variant++)
            if (ci_selects(ci, &ci->gate.benchmarks[i], ci->gate.variants[variant].name))
                return true;
    return fail(err, ERR_USAGE, "no benchmark of --benchmark runs in a variant of --variant");
}

/* The jobs of a matrix share a name, and would otherwise share a comment. */
static const char *job_name(const struct ci *ci)
{
    const char *machine = ci->options.machine;
    const struct words lists[] = { ci->options.benchmarks,
                                   ci->options.variants,
                                   { &machine, machine != NULL } };
    struct buffer name = { 0 };
    if (ci->forge.job)
        buffer_puts(&name, ci->forge.job);
    for (const struct words *list = lists; list < lists + COUNT(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            buffer_printf(&name, "%s%s", name.size ? " · " : "", list->items[i]);
    return name.size ? buffer_finish(&name, ci->cli->arena) : NULL;
}

static void begin_job(struct ci *ci)
{
    const struct revisions *revisions = &ci->revisions;
    ci->forge.job = job_name(ci);
    ci->forge.pull_request = revisions->pull_request;
    if (ci->origin.git) /* the status belongs on what was checked out */
        ci->forge.commit = revisions->commit;
    ci->job = (struct job){
        .name = ci->forge.job,
        .commit = revisions->commit,
        .branch = revisions->branch,
        .pull_request = revisions->pull_request,
        .head_commit = ci->forge.head_commit,
        .base_commit = revisions->base,
        .strict = ci->cli->strict || ci->gate.strict,
    };
    if (revisions->dirty)
        caveats_add(
            ci->cli->arena, &ci->job.caveats, CAVEAT_UNCOMMITTED_CHANGES,
            "Head includes changes that are not committed.%s",
            revisions->recorded && !ci->options.revisions.allow_dirty
                ? " Its runs are not stored as that commit's; --allow-dirty would store them."
                : "");
    else if (revisions->base && text_equal(revisions->base, revisions->commit))
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_SAME_COMMIT,
                    "Head and base are the same commit.");
}

static void note_configs(struct ci *ci, const struct sides *sides)
{
    const struct config_file *base = &sides->base, *head = &sides->head;
    if (base->ok && head->ok) {
        struct words changes = config_changes(ci->cli->arena, &base->config, &head->config);
        for (size_t i = 0; i < changes.count; i++)
            caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_CONFIG_CHANGED, "%s",
                        changes.items[i]);
    } else if (ci->first) {
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_FIRST_PULL_REQUEST,
                    "The base has no " CONFIG_FILE ", so head was only measured. The gate starts "
                    "once this is merged.");
    } else if (!base->ok) {
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_CONFIG_CHANGED,
                    "Head's " CONFIG_FILE " is the gate, since the base's cannot be used: %s",
                    base->why.message);
    } else if (head->why.kind == ERR_NOT_FOUND) {
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_CONFIG_CHANGED,
                    "Head deletes " CONFIG_FILE "; the base's still applies.");
    } else {
        /* Merging it would break every later job, so it fails this one. */
        job_add(ci->cli->arena, &ci->job, &(struct job_entry){ .benchmark = CONFIG_FILE },
                &head->why);
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_CONFIG_CHANGED,
                    "Head breaks " CONFIG_FILE "; the base's still applies.");
    }
}

/* A pull request needs it only for a pin. */
static bool read_overlay(struct ci *ci, struct error *err)
{
    bool needed = ci->revisions.history;
    for (size_t i = 0; i < ci->gate.benchmark_count; i++)
        needed |= ci->gate.benchmarks[i].pin.revision != NULL;
    return !needed ||
           overlay_read(ci->cli->arena, ci->origin.folder, &ci->gate, &ci->origin.overlay, err);
}

bool ci_prepare(struct ci *ci, struct error *err)
{
    struct arena *arena = ci->cli->arena;
    struct sides *sides = arena_new(arena, struct sides);
    if (!forge_detect(arena, environment_get, &ci->forge, err))
        return false;
    forge_configure_git(arena, &ci->forge);
    if (!open_checkout(ci, &sides->head, err))
        return false;

    struct revisions_options options = ci->options.revisions;
    if (sides->head.ok)
        options.heads_main_branch = sides->head.config.main_branch;
    if (!revisions_find(&options, &ci->forge, ci->origin.git, &ci->revisions, err))
        return forge_explain_fetch(&ci->forge, err);
    if ((!ci->revisions.history && !read_base(ci, sides, err)) || !choose_gate(ci, sides, err) ||
        !ci_check_selection(ci, err) || !label_check("machine", ci->options.machine, err) ||
        !read_overlay(ci, err))
        return false;

    ci->machine =
        machine_detect(arena, ci->options.machine ? ci->options.machine : ci->gate.machine);
    begin_job(ci);
    if (!ci->revisions.history)
        note_configs(ci, sides);
    return true;
}
