#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/words.h"
#include "core/run/identity.h"
#include "runner/builds/command.h"
#include "runner/builds/profiles.h"
#include "runner/client/archive.h"
#include "runner/identify/profile.h"
#include "runner/os/system.h"
#include "runner/source/additions.h"
#include "runner/source/checkout.h"

#define DEFAULT_OUT "framegate-profile"
#define WRITTEN_FILES "framegate-files.txt"
#define MAX_LIST_BYTES ((size_t)16 << 20)
#define SCRIPT "use.sh"
#define VARIANT_HELP "Whose profile (default: the only one that has one)"
#define COLLECTOR_HELP "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT say where.\n"

/* `rest` follows the sentence about the profile. */
static void print_profile(const struct cli *cli, const char *done,
                          const struct earlier_profile *profile, const char *rest)
{
    struct arena *arena = cli->arena;
    const struct training *training = &profile->training;
    if (cli->json) {
        json_t *document = build_to_json(&(struct build){
            .pgo = KNOWN_TRUE, .profile_sha256 = profile->sha256, .training = *training });
        json_object_set_new(document, "folder", json_text(profile->folder));
        console_print_json(document);
        return;
    }
    struct buffer out = { 0 };
    buffer_printf(&out, "%s profile %.12s, trained on %s at %s", done, profile->sha256,
                  text_printable(arena, text_list(arena, training->benchmarks)),
                  words_revision(arena, training->commit));
    if (training->has_age && training->age_commits)
        buffer_printf(&out, ", %zu commit%s ago", training->age_commits,
                      text_plural(training->age_commits));
    buffer_printf(&out, ".\n%s", rest);
    console_print(&out);
}

/* ---- train ----------------------------------------------------------------------------------- */

/* The folder may hold other profiles, so only the files that were written there before go. */
static bool write_out(struct arena *arena, const char *profile, const char *out, struct error *err)
{
    struct words files, present = { 0 }, names = { 0 };
    if (!profile_files(arena, profile, &files, err))
        return false;
    if (text_ends_with(out, ".profdata"))
        return text_ends_with(*files.items, ".profdata")
                   ? file_copy(*files.items, out, err)
                   : fail(err, ERR_USAGE, "only clang writes a .profdata; give --out a folder");

    const char *list = file_join(arena, out, WRITTEN_FILES);
    struct bytes earlier;
    struct error none;
    if (file_read(arena, list, MAX_LIST_BYTES, &earlier, &none) &&
        profile_files(arena, out, &present, &none))
        names = text_split(arena, (const char *)earlier.data, "\r\n");
    for (size_t i = 0; i < present.count; i++)
        if (words_have(names, profile_file_name(out, present.items[i])))
            file_remove(present.items[i]);

    struct buffer written = { 0 };
    for (size_t i = 0; i < files.count; i++)
        buffer_printf(&written, "%s\n", profile_file_name(profile, files.items[i]));
    const char *text = buffer_finish(&written, arena);
    return profile_copy(arena, profile, out, err) && file_replace(list, text_bytes(text), err);
}

static bool keep(struct cli *cli, const struct profile_query *query, const char *project,
                 const char *out, struct error *err)
{
    const char *path = file_from_folder(cli->arena, project, query->variant->stated.profile);
    const struct earlier_profile profile = {
        out,
        profile_hash(cli->arena, path, err),
        .training = { query->commit, .benchmarks = query->variant->stated.profile_benchmarks },
    };
    json_t *stored = profile.sha256 && !out ? profiles_store(query, project, err) : NULL;
    bool ok = stored || (profile.sha256 && out && write_out(cli->arena, path, out, err));
    json_decref(stored);
    if (ok)
        print_profile(cli, out ? "Wrote" : "Stored", &profile, "");
    return ok;
}

static bool train(struct cli *cli, struct error *err)
{
    const char *name = NULL, *out = NULL;
    struct cli_lock lock = { 0 };
    const struct cli_option options[] = {
        { "variant", "NAME", VARIANT_HELP, .text = &name },
        { "out", "DIR", "Write it into this folder, in place of the collector", .text = &out },
    };
    cli_options(cli, options, COUNT(options));
    cli_lock_option(cli, &lock);

    struct builds_plan plan;
    struct collector collector;
    if (!cli_parse(cli, err) || !plan_open(cli->arena, &plan, err))
        return false;
    const struct config_variant *chosen = plan_trained_variant(&plan, name, err);
    if (!chosen)
        return false;
    plan.commit = plan.origin.git ? git_resolve(plan.origin.git, "HEAD", err) : NULL;
    if (!out && plan.commit &&
        (!builds_check_tree(&plan, "--out", err) ||
         !collector_from_environment(cli->arena, &collector, err)))
        return false;

    const struct config_variant variant =
        chosen->with ? training_afresh(cli->arena, *chosen) : *chosen;
    const struct profile_query query = { &collector, &variant, .commit = plan.commit };
    struct built built = { 0 };
    interrupt_catch();
    bool ok = cli_lock_take(cli, &lock, err) &&
              checkout_build_apart(cli->arena, &plan.origin, &plan.config, &variant, &built, err);
    cli_lock_release(&lock);
    ok = ok && keep(cli, &query, built.folder, out, err);
    built_release(&built);
    return ok;
}

/* ---- fetch ----------------------------------------------------------------------------------- */

/* Gives what to tell the user, or NULL on failure. The script sets the environment that framegate
 * gives its own last build. */
static const char *prepare_use(const struct builds_plan *plan, struct config_variant variant,
                               const char *out, struct error *err)
{
    struct arena *arena = plan->arena;
    const char *folder = file_absolute(arena, out, err);
    if (!folder)
        return NULL;
    const char *profile = file_join(arena, folder, ARCHIVE_PROFILE_FOLDER);
    enum compiler_family family = additions_microsoft_family(arena, &variant);
    if (family == FAMILY_MSVC)
        return arena_printf(
            arena, "Put each .pgd of %s beside its program, and link with /LTCG /USEPROFILE.\n",
            profile);
    if (!variant.with || family == FAMILY_CLANG_CL)
        return arena_printf(arena, "It is in %s.\n", profile);

    variant.with &= ~(unsigned)WITH_BOLT;
    struct additions additions = {
        arena,         &variant,
        PROFILE_USE,   plan->origin.git ? plan->git.top : plan->origin.folder,
        folder,        .profile = profile,
        .warns = true,
    };
    if (!additions_prepare(&additions, err))
        return NULL;
    struct buffer script = { 0 };
    for (size_t i = 0; i < additions.environment.count; i++)
        buffer_printf(&script, "export %s\n",
                      text_shell_word(arena, additions.environment.items[i]));
    const char *path = file_join(arena, folder, SCRIPT);
    return file_create(path, text_bytes(buffer_finish(&script, arena)), err)
               ? arena_printf(arena, "Build with it, from clean:\n\n  . %s\n  %s\n",
                              text_shell_word(arena, path), additions.command)
               : NULL;
}

static bool fetch(struct cli *cli, struct error *err)
{
    const char *name = NULL, *out = DEFAULT_OUT;
    struct collector collector;
    struct profile_query query = { .collector = &collector };
    const struct cli_option options[] = {
        { "variant", "NAME", VARIANT_HELP, .text = &name },
        { "hash", "HASH", "This very profile; the first digits will do", .text = &query.hash },
        { "compiler", "PROGRAM", "For this compiler (default: the one that the build would call)",
          .text = &query.compiler },
        { "out", "DIR", "The new folder to fetch into (default: " DEFAULT_OUT ")", .text = &out },
    };
    cli_options(cli, options, COUNT(options));

    struct builds_plan plan;
    if (!cli_parse(cli, err) || !plan_open(cli->arena, &plan, err) ||
        !collector_from_environment(cli->arena, &collector, err))
        return false;
    query.variant = plan_trained_variant(&plan, name, err);
    query.git = plan.origin.git;
    query.commit = query.git ? git_resolve(query.git, "HEAD", &(struct error){ 0 }) : NULL;
    if (!query.commit && !query.hash)
        return fail(err, ERR_USAGE, "git knows no commit here, so choose the profile with --hash");

    struct earlier_profile profile;
    if (!query.variant || !profiles_fetch(&query, out, &profile, err))
        return false;
    if (query.commit)
        profiles_set_age(query.git, query.commit, false, &profile);
    const char *advice = prepare_use(&plan, *query.variant, out, err);
    if (advice)
        print_profile(cli, "Fetched", &profile, advice);
    return advice != NULL;
}

/* ---- check ----------------------------------------------------------------------------------- */

static bool check(struct cli *cli, struct error *err)
{
    const char *name = NULL;
    struct builds_settings settings = {
        .choice = { .checks_profile = true, .explain = AB_EXPLAIN_ALWAYS },
    };
    cli_options(cli, &(struct cli_option){ "variant", "NAME", VARIANT_HELP, .text = &name }, 1);
    builds_options(cli, &settings, "always");
    if (!cli_parse(cli, err))
        return false;
    settings.choice.variants = (struct words){ &name, name != NULL };
    json_t *document = builds_measure(cli, &settings, err);
    if (document)
        builds_show(cli, &settings, document);
    return document != NULL;
}

static const struct command *const commands[] = {
    &(const struct command){
        .name = "profile train",
        .summary = "Train a variant's profile at this commit, and store it",
        .usage = "[OPTIONS]",
        .details = "It needs a token with the write scope.\n" COLLECTOR_HELP,
        .run = train,
    },
    &(const struct command){
        .name = "profile fetch",
        .summary = "Get the newest stored profile that suits this commit and compiler",
        .usage = "[OPTIONS]",
        .details = "For gcc and clang, the folder's " SCRIPT
                   " makes your own build use it.\n" COLLECTOR_HELP,
        .run = fetch,
    },
    &(const struct command){
        .name = "profile check",
        .summary = "Measure the stored profile against a fresh one",
        .usage = "[OPTIONS]",
        .details = "The exit code is 1 if a fresh one is faster by the threshold on any "
                   "benchmark.\n" COLLECTOR_HELP,
        .run = check,
    },
};

const struct command command_profile = {
    .name = "profile",
    .summary = "Train, fetch and check a stored PGO profile",
    .details = COLLECTOR_HELP,
    .within = { commands, COUNT(commands) },
};
