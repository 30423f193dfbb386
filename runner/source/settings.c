#include "runner/source/settings.h"

#include "core/base/text.h"
#include "runner/identify/digest.h"
#include "runner/identify/program.h"
#include "runner/os/system.h"
#include "runner/source/compiler.h"

#include <stdlib.h>
#include <string.h>

#define HASH_DIGITS 16
#define MAX_NAMED_CHANGES 5
#define VERSION_TIMEOUT_S 30
#define MAX_VERSION_BYTES 4096

/* Variables that differ from job to job, or from terminal to terminal. docs/config.md lists them.
 */
static const char per_job[] =
    "FRAMEGATE_* GIT_* GITHUB_* ACTIONS_* RUNNER_* INPUT_* STATE_* CI CI_* GITLAB_* FF_* "
    "BUILDKITE* TEAMCITY_* TF_BUILD SYSTEM_* AGENT_* PIPELINE_* RESOURCES_* ENDPOINT_* VSTS_* "
    "TASK_* COMMON_TESTRESULTSDIRECTORY JENKINS_* HUDSON_* JOB_* NODE_NAME NODE_LABELS RUN_*_URL "
    "EXECUTOR_NUMBER STAGE_NAME WORKSPACE* CHANGE_* BRANCH_* TAG_* P4_CHANGELIST BUILD_ID "
    "BUILD_TAG "
    "BUILD_NUMBER BUILD_UR* BUILD_DISPLAY_NAME BUILD_IS_PERSONAL BUILD_VCS_* BUILD_BUILD* "
    "BUILD_SOURCE* BUILD_REASON BUILD_REQUESTED* BUILD_QUEUED* BUILD_CONTAINERID BUILD_DEFINITION* "
    "BUILD_REPOSITORY_* BUILD_*DIRECTORY _ PWD OLDPWD SHLVL HOSTNAME TMPDIR TMP TEMP TERM* "
    "COLORTERM "
    "NO_COLOR COLUMNS LINES DISPLAY WAYLAND_DISPLAY XAUTHORITY WINDOWID TMUX* STY SSH_* GPG_TTY "
    "XDG_SESSION_* DBUS_* VSCODE_* WT_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID";

static const char usual_compilers[] = "cc c++ gcc g++ clang clang++ cl clang-cl ld";

static bool matches_any(struct words patterns, const char *name)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (text_matches(patterns.items[i], name))
            return true;
    return false;
}

static void add(struct arena *arena, struct words *lines, const char *name, const char *value)
{
    if (!value)
        return;
    struct digest digest = digest_of_text(value);
    words_add(arena, lines,
              arena_printf(arena, "%.*s %s", HASH_DIGITS, digest_text(arena, &digest),
                           text_printable(arena, name)));
}

static void add_variables(struct arena *arena, struct words *lines, struct words ignored)
{
    struct words usual = text_split(arena, per_job, " ");
    for (const char *const *variable = process_environment(arena); *variable; variable++) {
        const char *name = arena_copy(arena, *variable, strcspn(*variable, "="));
        if (*name && !matches_any(usual, name) && !matches_any(ignored, name))
            add(arena, lines, name, *variable);
    }
}

/* The file may be a wrapper such as ccache, which stays the same when the compiler does not. So it
 * is asked for its version too, once. NULL if there is no such program. */
static const char *identify_compiler(const char *name)
{
    static struct arena arena;
    static struct words names, identities;
    for (size_t i = 0; i < names.count; i++)
        if (text_equal(names.items[i], name))
            return identities.items[i];

    struct error ignored;
    const char *path = file_find_program(&arena, name, NULL);
    const struct binary *file = path ? program_identify(path, &ignored) : NULL;
    const struct launch launch = { .argv = (const char *const[]){ name, "--version", NULL },
                                   .environment = (const char *const[]){ "LC_ALL=C", NULL },
                                   .capture_bytes = MAX_VERSION_BYTES };
    struct outcome outcome;
    bool known = file && process_run(&arena, &launch, VERSION_TIMEOUT_S, &outcome, &ignored);
    words_add(&arena, &names, arena_text(&arena, name));
    words_add(&arena, &identities,
              known ? arena_printf(&arena, "%s %s", file->build.sha256, outcome.output.data)
                    : NULL);
    return identities.items[identities.count - 1];
}

/* Besides the usual ones, those in CC and CXX, and those like gcc-13 that the command names. */
static void add_compilers(struct arena *arena, struct words *lines, const char *command)
{
    const char *cc = environment_get("CC"), *cxx = environment_get("CXX");
    struct words names = text_split(
        arena, arena_printf(arena, "%s %s %s", usual_compilers, cc ? cc : "", cxx ? cxx : ""), " ");
    struct words words = text_split(arena, command ? command : "", COMPILER_WORD_ENDS);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_installed = file_name(word) == word || file_is_absolute(word);
        if (is_installed && compiler_is_named(arena, word) && !words_have(names, word))
            words_add(arena, &names, word);
    }
    for (size_t i = 0; i < names.count; i++)
        add(arena, lines, arena_printf(arena, "the compiler %s", names.items[i]),
            identify_compiler(names.items[i]));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *settings_describe(struct arena *arena, const struct config_variant *variant)
{
    struct words lines = { 0 };
    add(arena, &lines, "the variant", variant->name);
    add(arena, &lines, "\"build\"", variant->build);
    add(arena, &lines, "\"with\"", variant->with ? arena_printf(arena, "%u", variant->with) : NULL);
    add(arena, &lines, "\"instrument\"", variant->instrument);
    add(arena, &lines, "the profile",
        variant->given_sha256 ? variant->given_sha256 : variant->given_profile);
    add(arena, &lines, "\"compiler\"", variant->stated.compiler);
    add(arena, &lines, "\"flags\"", variant->stated.flags);
    for (size_t i = 0; i < variant->training_count; i++)
        add(arena, &lines, "the training", variant->training[i].command);
    if (variant->build) {
        add_variables(arena, &lines, variant->cache_ignore);
        add_compilers(arena, &lines, variant->build);
    }
    if (lines.count)
        qsort((void *)lines.items, lines.count, sizeof *lines.items, by_text);
    return text_join(arena, lines, "\n");
}

static void name_missing(struct arena *arena, struct words *names, struct words lines,
                         struct words others)
{
    for (size_t i = 0; i < lines.count; i++) {
        const char *space = strchr(lines.items[i], ' ');
        if (space && !words_have(others, lines.items[i]) && !words_have(*names, space + 1))
            words_add(arena, names, space + 1);
    }
}

const char *settings_changes(struct arena *arena, const char *before, const char *now)
{
    struct words old_lines = text_split(arena, before, "\n"), lines = text_split(arena, now, "\n");
    struct words names = { 0 };
    name_missing(arena, &names, lines, old_lines);
    name_missing(arena, &names, old_lines, lines);
    if (names.count > MAX_NAMED_CHANGES + 1) {
        names.items[MAX_NAMED_CHANGES] =
            arena_printf(arena, "%zu more", names.count - MAX_NAMED_CHANGES);
        names.count = MAX_NAMED_CHANGES + 1;
    }
    return names.count ? text_list(arena, names) : NULL;
}
