#include "runner/identify/build.h"

#include "core/base/text.h"
#include "core/binary/flags.h"
#include "runner/git/git.h"
#include "runner/identify/compile_commands.h"
#include "runner/identify/profile.h"
#include "runner/identify/program.h"

#include <string.h>

#define MAX_AGE_COMMITS 1000000000

static const char *cleaned(struct arena *arena, const char *text)
{
    return text ? text_clean(arena, text, strlen(text)) : NULL;
}

static void overlay_text(const char **text, const char *known)
{
    if (known)
        *text = known;
}

static void overlay_state(enum known *state, enum known known)
{
    if (known != KNOWN_NOT)
        *state = known;
}

void build_overlay(struct build *build, const struct build *known)
{
    if (known->sha256) {
        build->sha256 = known->sha256;
        build->build_id = known->build_id;
        build->code_bytes = known->code_bytes;
    }
    overlay_text(&build->compiler, known->compiler);
    overlay_text(&build->linker, known->linker);
    overlay_text(&build->flags, known->flags);
    overlay_state(&build->lto, known->lto);
    overlay_state(&build->pgo, known->pgo);
    overlay_state(&build->optimised, known->optimised);

    /* A runtime that is in the file is there, whatever the flags were said to be. */
    if (build->instrumented != KNOWN_TRUE)
        overlay_state(&build->instrumented, known->instrumented);
    if (known->sanitizers.items && build->sanitizers.count == 0)
        build->sanitizers = known->sanitizers;

    overlay_text(&build->profile_sha256, known->profile_sha256);
    if (known->training.commit || known->training.has_age) {
        build->training.commit = known->training.commit;
        build->training.has_age = known->training.has_age;
        build->training.age_commits = known->training.age_commits;
    }
    if (known->training.benchmarks.items)
        build->training.benchmarks = known->training.benchmarks;
}

/* The age stays unknown where git cannot tell it, as with Perforce or an exported tree. */
static void ask_git_for_age(struct arena *arena, const char *checkout, struct training *training)
{
    struct git git;
    struct error ignored;
    if (!git_open(arena, checkout ? checkout : ".", &git, &ignored))
        return;
    const char *trained = git_resolve(&git, training->commit, &ignored);
    const char *built = trained ? git_resolve(&git, "HEAD", &ignored) : NULL;
    struct git_commit *commits;
    if (built && git_log(&git, trained, built, false, &commits, &training->age_commits, &ignored)) {
        training->commit = trained;
        training->has_age = true;
    }
}

static bool read_training(struct arena *arena, const struct build_options *options,
                          struct training *training, struct error *err)
{
    training->commit = cleaned(arena, options->profile_commit);
    struct words *benchmarks = &training->benchmarks;
    for (size_t i = 0; i < options->profile_benchmarks.count; i++)
        *arena_push(arena, benchmarks->items, benchmarks->count) =
            cleaned(arena, options->profile_benchmarks.items[i]);
    if (!options->profile_age) {
        if (training->commit)
            ask_git_for_age(arena, options->checkout, training);
        return true;
    }

    int64_t age;
    if (!text_to_integer(options->profile_age, &age) || age < 0 || age > MAX_AGE_COMMITS)
        return fail(err, ERR_USAGE, "--profile-age takes a number of commits, not \"%s\"",
                    options->profile_age);
    training->has_age = true;
    training->age_commits = (size_t)age;
    return true;
}

static bool read_statements(struct arena *arena, const struct build_options *options,
                            struct build *stated, struct error *err)
{
    if (options->compile_commands &&
        !compile_commands_read(arena, options->compile_commands, stated, err))
        return false;
    if (options->flags) {
        struct flags flags = { 0 };
        flags_add_fragment(arena, &flags, options->flags);
        flags_conclude(arena, &flags, stated);
        stated->flags = cleaned(arena, options->flags);
    }
    if (options->profile) {
        stated->profile_sha256 = profile_hash(arena, options->profile, err);
        if (!stated->profile_sha256)
            return fail_within(err, "the profile");
        stated->pgo = KNOWN_TRUE;
    }
    stated->compiler = cleaned(arena, options->compiler);
    overlay_state(&stated->lto, (enum known)options->lto);
    overlay_state(&stated->pgo, (enum known)options->pgo);
    return read_training(arena, options, &stated->training, err);
}

bool build_identify(struct arena *arena, const struct build_options *options, struct build *build,
                    struct error *err)
{
    if (options->binary) {
        const struct binary *binary = program_identify(options->binary, err);
        if (!binary)
            return fail_within(err, "the binary");
        build_overlay(build, &binary->build);
    }
    struct build stated = { 0 };
    if (!read_statements(arena, options, &stated, err))
        return false;
    build_overlay(build, &stated);
    return true;
}
