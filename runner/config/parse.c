/* The keys of framegate.yml. Those of a variant, and most of a benchmark's, may also stand at the
 * top of the file, where they are the default for all. */
#include "runner/config/config.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/run/submission.h"
#include "runner/config/keys.h"
#include "runner/config/owners.h"
#include "runner/config/rules.h"
#include "runner/config/training.h"
#include "runner/os/files.h"

#include <string.h>

#define DEFAULT_RUNS 10
#define DEFAULT_BUILD_TIMEOUT_S 3600
#define DEFAULT_MAX_TIME_S 600
#define MAX_EXIT_CODE 255

const char *const config_baseline_names[BASELINE_COUNT] = { "ab", "stored" };

/* A benchmark while it is read: the nodes are what a table of keys cannot convert. */
struct draft {
    struct config_benchmark benchmark;
    struct policy_lists lists;
    const struct node *accept_exit, *pin, *variants, *paths;
};

/* The same for the top of the file. */
struct top {
    const struct node *benchmarks, *variants, *owners;
    int baseline, schedule;
};

static void add_job_keys(struct arena *arena, struct keys *keys, struct config *config,
                         struct top *top)
{
    const struct key table[] = {
        { "benchmarks", .node = &top->benchmarks },
        { "variants", .node = &top->variants },
        { "owners", .node = &top->owners },
        { "strict", .flag = &config->strict },
        { "max_time", .seconds = &config->max_time_s },
        { "baseline", .choice = &top->baseline, .choices = config_baseline_names,
          .max = BASELINE_COUNT },
        { "schedule", .choice = &top->schedule, .choices = ab_schedule_names,
          .max = AB_SCHEDULE_COUNT },
        { "explain", .choice = &config->explain, .choices = ab_explain_names,
          .max = AB_EXPLAIN_COUNT },
        { "min_pairs", .count = &config->min_pairs, .min = 2, .max = DEFAULT_MIN_PAIRS },
        { "adjusted", .flag = &config->adjusted },
        { "accept_trailers", .flag = &config->accept_trailers },
        { "main_branch", .label = &config->main_branch },
        { "fetch", .text = &config->fetch },
        { "revisions", .text = &config->revisions },
        { "overlay", .words = &config->overlay },
        { "machine", .label = &config->machine },
    };
    keys_add(arena, keys, table, COUNT(table));
}

static void add_variant_keys(struct arena *arena, struct keys *keys, struct config_variant *variant)
{
    const struct key table[] = {
        { "build", .text = &variant->build },
        { "with", .words = &variant->with_names },
        { "build_timeout", .seconds = &variant->build_timeout_s },
        { "cache_ignore", .words = &variant->cache_ignore },
        { "binary", .words = &variant->binaries },
        { "profile", .text = &variant->stated.profile },
        { "instrument", .text = &variant->instrument },
        { "trained_on", .words = &variant->stated.profile_benchmarks },
        { "retrains", .flag = &variant->retrains },
        { "output_may_differ", .flag = &variant->output_may_differ },
        { "compiler", .text = &variant->stated.compiler },
        { "flags", .text = &variant->stated.flags },
        { "compile_commands", .text = &variant->stated.compile_commands },
        { "profile_commit", .label = &variant->stated.profile_commit },
    };
    keys_add(arena, keys, table, COUNT(table));
}

static void add_inherited_keys(struct arena *arena, struct keys *keys, struct draft *draft)
{
    struct config_benchmark *benchmark = &draft->benchmark;
    struct policy *policy = &benchmark->policy;
    const struct key table[] = {
        { "runs", .count = &benchmark->runs, .min = 1, .max = SUBMISSION_MAX_RUNS },
        { "warmup", .count = &policy->warmup, .max = RUN_MAX_FRAMES, .automatic = true },
        { "cooldown", .count = &policy->cooldown, .max = RUN_MAX_FRAMES },
        { "timeout", .seconds = &benchmark->timeout_s },
        { "length", .seconds = &benchmark->length_s },
        { "setup", .text = &benchmark->setup },
        { "teardown", .text = &benchmark->teardown },
        { "paths", .node = &draft->paths },
        { "accept_exit", .node = &draft->accept_exit },
        { "threshold", .percent = &policy->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT,
          .positive = true },
        { "budget", .number = &policy->budget_ms },
        { "stalls", .flag = &policy->judges_stalls },
        { "stall_floor", .number = &policy->stall_floor_ms },
        { "gate", .text = &policy->gate },
        { "rules", .node = &draft->lists.rules },
        { "ignore", .node = &draft->lists.ignore },
        { "renames", .node = &draft->lists.renames },
        { "report_only", .flag = &policy->report_only },
        { "pin", .node = &draft->pin },
    };
    keys_add(arena, keys, table, COUNT(table));
}

static void add_benchmark_keys(struct arena *arena, struct keys *keys, struct draft *draft)
{
    struct config_benchmark *benchmark = &draft->benchmark;
    const struct key table[] = {
        { "command", .text = &benchmark->command },
        { "inputs", .words = &benchmark->inputs },
        { "version", .label = &benchmark->version },
        { "renamed_from", .label = &benchmark->renamed_from },
        { "capture", .text = &benchmark->capture },
        { "hook", .choice = &benchmark->hook, .choices = hook_names, .max = HOOK_COUNT },
        { "frames", .count = &benchmark->frames, .min = 1, .max = RUN_MAX_FRAMES },
        { "loading_time", .seconds = &benchmark->loading.seconds },
        { "loading_under", .number = &benchmark->loading.under_ms },
        { "stream", .text = &benchmark->import.stream },
        { "frame_column", .text = &benchmark->import.frame_column },
        { "frame_marker", .text = &benchmark->import.frame_marker },
        { "section_marker", .text = &benchmark->import.section_marker },
        { "loading_marker", .text = &benchmark->import.loading_marker },
        { "variants", .node = &draft->variants },
    };
    keys_add(arena, keys, table, COUNT(table));
}

/* Comes last. A wrong indentation is the commonest mistake in YAML, and deserves its own words. */
static void add_misplaced_keys(struct arena *arena, struct keys *keys)
{
    struct keys others = { 0 };
    add_job_keys(arena, &others, &(struct config){ 0 }, &(struct top){ 0 });
    keys_add_misplaced(arena, keys, &others, "at the top level");
    add_variant_keys(arena, &others, &(struct config_variant){ 0 });
    keys_add_misplaced(arena, keys, &others, "in a variant or at the top level");
    add_inherited_keys(arena, &others, &(struct draft){ 0 });
    keys_add_misplaced(arena, keys, &others, "in a benchmark or at the top level");
    add_benchmark_keys(arena, &others, &(struct draft){ 0 });
    keys_add_misplaced(arena, keys, &others, "in a benchmark");
}

/* A benchmark or a variant: a name, and its keys. */
static bool read_named(struct arena *arena, const struct entry *entry, const char *kind,
                       const char **name, struct keys keys, struct error *err)
{
    add_misplaced_keys(arena, &keys);
    if (entry->value->kind == NODE_TEXT && keys_find(keys, entry->key->text))
        return fail_at(entry->key, err,
                       "\"%s\" stands where a %s's name should; check its indentation",
                       entry->key->text, kind);
    return key_read(arena, &(struct key){ kind, .label = name }, entry->key, err) &&
           keys_read(arena, entry->value, arena_printf(arena, "a %s", kind), keys, err);
}

static bool read_exit_codes(struct arena *arena, const struct node *node,
                            struct config_benchmark *benchmark, struct error *err)
{
    struct node list = node_as_list(arena, node);
    int *codes = arena_array(arena, int, list.count);
    for (size_t i = 0; i < list.count; i++) {
        size_t code = 0;
        const struct key key = { "accept_exit", .count = &code, .max = MAX_EXIT_CODE };
        if (!key_read(arena, &key, list.entries[i].value, err))
            return false;
        codes[i] = (int)code;
    }
    benchmark->accepted_codes = codes;
    benchmark->accepted_code_count = list.count;
    return true;
}

static bool read_pin(struct arena *arena, const struct node *node, struct config_pin *pin,
                     struct error *err)
{
    *pin = (struct config_pin){ 0 };
    struct key keys[] = {
        { "revision", .label = &pin->revision },
        { "threshold", .percent = &pin->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT,
          .positive = true },
    };
    if (!keys_read(arena, node, "a pin", (struct keys){ keys, COUNT(keys) }, err))
        return false;
    return node->kind == NODE_EMPTY || (pin->revision && pin->threshold_pct > 0) ||
           fail_at(node, err, "a pin needs \"revision\" and \"threshold\"");
}

/* A benchmark's own add to those at the top of the file. */
static bool read_paths(struct arena *arena, const struct node *node, struct words *paths,
                       struct error *err)
{
    struct words own = { 0 };
    if (!key_read(arena, &(struct key){ "paths", .words = &own }, node, err))
        return false;
    for (size_t i = 0; i < own.count; i++)
        if (file_is_absolute(own.items[i]) || own.items[i][0] == '!')
            return fail_at(node, err,
                           "\"paths\" takes patterns relative to this file, and none that "
                           "excludes; found \"%.200s\"",
                           own.items[i]);
    const struct words lists[] = { *paths, own };
    *paths = (struct words){ 0 };
    for (const struct words *list = lists; list < lists + COUNT(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            words_add(arena, paths, list->items[i]);
    return true;
}

static bool finish_draft(struct arena *arena, struct draft *draft, struct error *err)
{
    struct config_benchmark *benchmark = &draft->benchmark;
    return policy_lists_read(arena, &draft->lists, &benchmark->policy, err) &&
           (!draft->accept_exit || read_exit_codes(arena, draft->accept_exit, benchmark, err)) &&
           (!draft->paths || read_paths(arena, draft->paths, &benchmark->paths, err)) &&
           (!draft->pin || read_pin(arena, draft->pin, &benchmark->pin, err));
}

/* The place to blame for a key's value: its line, or the mapping's if it was inherited. */
static const struct node *place_of(const struct node *map, const char *key)
{
    const struct entry *entry = node_find(map, key);
    return entry ? entry->key : map;
}

/* Only a path inside the tree can differ between two revisions. */
static bool check_inside(const struct node *map, const char *key, struct words paths,
                         struct error *err)
{
    for (size_t i = 0; i < paths.count; i++)
        if (file_is_absolute(paths.items[i]))
            return fail_at(place_of(map, key), err,
                           "\"%s\" must be relative to this file, so that each revision has its "
                           "own; found \"%.200s\"",
                           key, paths.items[i]);
    return true;
}

static bool finish_overlay(struct arena *arena, const struct node *root, struct words paths,
                           struct error *err)
{
    for (size_t i = 0; i < paths.count; i++) {
        const char *written = paths.items[i];
        paths.items[i] = config_plain_path(arena, written);
        struct words parts = text_split(arena, paths.items[i], "/");
        if (file_is_absolute(written) || parts.count == 0 || words_have(parts, "..") ||
            words_have(parts, ".git"))
            return fail_at(place_of(root, "overlay"), err,
                           "\"overlay\" takes paths below this file's folder, relative to it and "
                           "without \"..\" or \".git\"; found \"%.200s\"",
                           written);
    }
    return true;
}

static bool read_variant(struct arena *arena, const struct entry *entry,
                         struct config_variant *variant, struct error *err)
{
    struct keys keys = { 0 };
    add_variant_keys(arena, &keys, variant);
    keys_add(arena, &keys, &(struct key){ "renamed_from", .label = &variant->renamed_from }, 1);
    return read_named(arena, entry, "variant", &variant->name, keys, err);
}

static void name_paths(struct arena *arena, struct config_variant *variant)
{
    struct words written = variant->binaries;
    struct build_options *stated = &variant->stated;
    variant->binaries = (struct words){ 0 };
    for (size_t i = 0; i < written.count; i++)
        words_add(arena, &variant->binaries,
                  config_with_variant_name(arena, written.items[i], variant->name));
    stated->profile = config_with_variant_name(arena, stated->profile, variant->name);
    stated->compile_commands =
        config_with_variant_name(arena, stated->compile_commands, variant->name);
}

static bool check_variant(const struct node *map, const struct config_variant *variant,
                          struct error *err)
{
    if (variant->binaries.count > AB_MAX_LAYOUTS)
        return fail_at(place_of(map, "binary"), err,
                       "\"binary\" lists more than the limit of %d layouts", AB_MAX_LAYOUTS);
    return check_inside(map, "binary", variant->binaries, err);
}

static bool read_variants(struct arena *arena, const struct node *map,
                          const struct config_variant *defaults, struct config *config,
                          struct error *err)
{
    if (map->kind != NODE_MAP && map->kind != NODE_EMPTY)
        return fail_at(map, err, "\"variants\" takes names, each followed by a colon and its keys");
    for (size_t i = 0; i < map->count; i++) {
        struct config_variant *variant = arena_push(arena, config->variants, config->variant_count);
        *variant = *defaults;
        if (!read_variant(arena, &map->entries[i], variant, err) ||
            !check_variant(map->entries[i].value, variant, err))
            return false;
    }
    if (config->variant_count == 0)
        *arena_push(arena, config->variants, config->variant_count) = *defaults;
    for (size_t i = 0; i < config->variant_count; i++)
        name_paths(arena, &config->variants[i]);
    return true;
}

/* Variants that the benchmark does not choose among are all its own. */
static bool choose_variants(struct arena *arena, const struct node *chosen,
                            const struct config *config, struct config_benchmark *benchmark,
                            struct error *err)
{
    struct words *names = &benchmark->variants;
    if (!chosen) {
        for (size_t i = 0; i < config->variant_count; i++)
            *arena_push(arena, names->items, names->count) = config->variants[i].name;
        return true;
    }
    if (!key_read(arena, &(struct key){ "variants", .words = names }, chosen, err))
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (!config_find_variant(config, names->items[i], err))
            return fail_at(chosen, err, "%s", err->message);
    return names->count > 0 ||
           fail_at(chosen, err, "\"variants\" names none; leave it out for all");
}

static bool check_benchmark(const struct entry *entry, const struct config *config,
                            const struct config_benchmark *benchmark, struct error *err)
{
    const struct node *where = entry->key;
    if (!benchmark->command)
        return fail_at(where, err, "benchmark \"%s\" needs a \"command\"", benchmark->name);
    if (benchmark->policy.gate && strlen(benchmark->policy.gate) > POLICY_MAX_TEXT_BYTES)
        return fail_at(where, err, "\"gate\" is longer than %d bytes", POLICY_MAX_TEXT_BYTES);

    bool needs_binary = strstr(benchmark->command, CONFIG_BINARY_VARIABLE);
    for (size_t i = 0; needs_binary && i < benchmark->variants.count; i++) {
        const char *name = benchmark->variants.items[i];
        if (config_find_variant(config, name, NULL)->binaries.count == 0)
            return fail_at(where, err, "the command uses %s, but variant \"%s\" has no \"binary\"",
                           CONFIG_BINARY_VARIABLE, name);
    }
    return check_inside(entry->value, "inputs", benchmark->inputs, err);
}

static bool read_benchmark(struct arena *arena, const struct entry *entry,
                           const struct config_benchmark *defaults, struct config *config,
                           struct error *err)
{
    struct draft draft = { .benchmark = *defaults };
    struct config_benchmark *benchmark = &draft.benchmark;
    struct keys keys = { 0 };
    add_benchmark_keys(arena, &keys, &draft);
    add_inherited_keys(arena, &keys, &draft);
    if (!read_named(arena, entry, "benchmark", &benchmark->name, keys, err) ||
        !finish_draft(arena, &draft, err) ||
        !choose_variants(arena, draft.variants, config, benchmark, err) ||
        !check_benchmark(entry, config, benchmark, err))
        return false;
    *arena_push(arena, config->benchmarks, config->benchmark_count) = *benchmark;
    return true;
}

static bool read_benchmarks(struct arena *arena, const struct node *map,
                            const struct config_benchmark *defaults, struct config *config,
                            struct error *err)
{
    if (map->kind != NODE_MAP || map->count == 0)
        return fail_at(map, err,
                       "\"benchmarks\" needs at least one name, with its keys indented below:\n"
                       "  benchmarks:\n    city:\n      command: ./game --scene city");
    for (size_t i = 0; i < map->count; i++)
        if (!read_benchmark(arena, &map->entries[i], defaults, config, err))
            return false;
    return true;
}

static bool plan_all_training(struct arena *arena, const struct node *root, const struct node *map,
                              struct config *config, struct error *err)
{
    for (size_t i = 0; i < config->variant_count; i++) {
        const struct node *where = i < map->count ? map->entries[i].key : root;
        if (!training_plan(arena, config, &config->variants[i], err))
            return fail_at(where, err, "%s", err->message);
    }
    return true;
}

/* History goes on under the new name, so the old one cannot have a history of its own. */
static bool check_former_names(const struct top *top, const struct config *config,
                               struct error *err)
{
    const struct node *where = NULL;
    for (size_t i = 0; i < config->benchmark_count; i++)
        if (config->benchmarks[i].renamed_from &&
            config_find_benchmark(config, config->benchmarks[i].renamed_from, NULL))
            where = top->benchmarks->entries[i].value;
    for (size_t i = 0; i < config->variant_count; i++)
        if (config->variants[i].renamed_from &&
            config_find_variant(config, config->variants[i].renamed_from, NULL))
            where = top->variants->entries[i].value;
    return !where || fail_at(place_of(where, "renamed_from"), err,
                             "\"renamed_from\" gives a name that is still in use");
}

static bool read_file(struct arena *arena, const struct node *root, struct config *config,
                      struct error *err)
{
    static const struct node absent = { .kind = NODE_EMPTY, .line = 1 };
    struct top top = { &absent, &absent, &absent, BASELINE_AB, AB_AUTO };
    struct config_variant variant = { .name = DEFAULT_NAME,
                                      .build_timeout_s = DEFAULT_BUILD_TIMEOUT_S };
    struct draft defaults = { .benchmark = { .runs = DEFAULT_RUNS,
                                             .timeout_s = MEASURE_DEFAULT_TIMEOUT_S,
                                             .policy = policy_default() } };
    struct keys keys = { 0 };
    add_job_keys(arena, &keys, config, &top);
    add_variant_keys(arena, &keys, &variant);
    add_inherited_keys(arena, &keys, &defaults);
    add_misplaced_keys(arena, &keys);
    if (!keys_read(arena, root, "the top level", keys, err))
        return false;

    config->variants_are_given = top.variants->count > 0;
    config->baseline = (enum config_baseline)top.baseline;
    config->schedule = (enum ab_schedule)top.schedule;
    return finish_draft(arena, &defaults, err) && check_variant(root, &variant, err) &&
           finish_overlay(arena, root, config->overlay, err) &&
           read_variants(arena, top.variants, &variant, config, err) &&
           read_benchmarks(arena, top.benchmarks, &defaults.benchmark, config, err) &&
           check_former_names(&top, config, err) && owners_read(arena, top.owners, config, err) &&
           plan_all_training(arena, root, top.variants, config, err);
}

bool config_parse(struct arena *arena, const char *name, struct bytes text, struct config *config,
                  struct error *err)
{
    *config = (struct config){ .adjusted = true };
    if (text.size > CONFIG_MAX_BYTES)
        return fail(err, ERR_LIMIT, "%s is larger than the limit of %zu MiB", name,
                    CONFIG_MAX_BYTES >> 20);
    const struct node *root = document_parse(arena, text, err);
    if (!root || !read_file(arena, root, config, err))
        return fail(err, err->kind, "%s:%s", name, err->message);
    config->max_time_is_given = config->max_time_s > 0;
    if (!config->max_time_is_given)
        config->max_time_s = DEFAULT_MAX_TIME_S;
    return true;
}
