/* Caveats about how the two sides were built. */
#include "core/verdict/caveats.h"

#include "core/base/buffer.h"
#include "core/base/table.h"
#include "core/base/text.h"

#include <string.h>

static void check_tool(struct trial *trial, const char *what, const char *base, const char *head)
{
    if (base && head && !text_equal(base, head))
        trial_caveat(trial, "toolchain_changed", "%s changed from \"%.300s\" to \"%.300s\".", what,
                     base, head);
}

static const char *on_or_off(enum known known)
{
    static const char *const words[] = { [KNOWN_FALSE] = "off", [KNOWN_TRUE] = "on" };
    return words[known];
}

/* Adds the words of `text` to `seen`, and returns those that were new. */
static const char *new_words(struct arena *arena, struct table *seen, const char *text)
{
    struct buffer added = { 0 };
    while (*(text += strspn(text, " "))) {
        size_t size = strcspn(text, " ");
        size_t known = seen->count;
        if (table_intern(arena, seen, text, size) == known)
            buffer_printf(&added, "%s%.*s", added.size ? " " : "", (int)size, text);
        text += size;
    }
    return buffer_finish(&added, arena);
}

static const char *flags_only_in(struct arena *arena, const char *these, const char *others)
{
    struct table seen = { 0 };
    new_words(arena, &seen, others);
    return new_words(arena, &seen, these);
}

/* An engine has dozens of flags, so only those that differ are named. */
static void check_flags(struct trial *trial, const char *base, const char *head)
{
    if (!base || !head)
        return;
    const char *removed = flags_only_in(trial->arena, base, head);
    const char *added = flags_only_in(trial->arena, head, base);
    if (*removed && *added)
        check_tool(trial, "The flags", removed, added);
    else if (*removed || *added)
        trial_caveat(trial, "toolchain_changed", "Only %s was built with %.300s.",
                     *added ? "head" : "base", *added ? added : removed);
}

static const char *profile_words(struct arena *arena, const struct build *build)
{
    const struct training *training = &build->training;
    struct buffer text = { 0 };
    buffer_printf(&text, "%.12s", build->profile_sha256);
    if (training->commit || training->benchmarks.count)
        buffer_puts(&text, " (trained");
    if (training->benchmarks.count)
        buffer_printf(&text, " on %.300s", text_join(arena, training->benchmarks, ", "));
    if (training->commit)
        buffer_printf(&text, " at %.12s", training->commit);
    if (training->commit || training->benchmarks.count)
        buffer_putc(&text, ')');
    return buffer_finish(&text, arena);
}

static void check_profiles(struct trial *trial, const struct build *base, const struct build *head)
{
    if (base->profile_sha256 && head->profile_sha256 &&
        !text_equal(base->profile_sha256, head->profile_sha256))
        trial_caveat(trial, "profile_changed",
                     "The PGO profile changed from %s to %s. That alone can change the speed.",
                     profile_words(trial->arena, base), profile_words(trial->arena, head));
}

static void check_profile_age(struct trial *trial, const struct build *build, const char *side)
{
    size_t age = build->training.age_commits;
    if (age)
        trial_caveat(trial, "stale_profile",
                     "The PGO profile of %s is %zu commit%s old. Code edited since then is "
                     "optimised without it, and can look slower than it will after retraining.",
                     side, age, text_plural(age));
}

/* "Base was", "Head was", "Both sides were", or NULL. */
static const char *who_was(bool base, bool head)
{
    static const char *const subjects[] = { NULL, "Base was", "Head was", "Both sides were" };
    return subjects[base + 2 * head];
}

static void check_fitness(struct trial *trial, const struct build *base, const struct build *head)
{
    static const char advice[] = "Such times say little about the build that ships.";
    const char *who = who_was(base->optimised == KNOWN_FALSE, head->optimised == KNOWN_FALSE);
    if (who)
        trial_caveat(trial, "unoptimised_build", "%s built without optimisation. %s", who, advice);

    who = who_was(base->instrumented == KNOWN_TRUE, head->instrumented == KNOWN_TRUE);
    if (who)
        trial_caveat(trial, "instrumented_build",
                     "%s built with counters for PGO training or coverage. %s", who, advice);

    who = who_was(base->sanitizers.count > 0, head->sanitizers.count > 0);
    struct words names = head->sanitizers.count ? head->sanitizers : base->sanitizers;
    if (who)
        trial_caveat(trial, "sanitized_build", "%s built with sanitizers (%.300s). %s", who,
                     text_join(trial->arena, names, ", "), advice);
}

void caveats_of_builds(struct trial *trial)
{
    static const struct build unknown;
    const struct build *base = trial->base.count ? &trial->base.runs->build : &unknown;
    const struct build *head = &trial->head.runs->build;

    check_fitness(trial, base, head);
    check_tool(trial, "The compiler", base->compiler, head->compiler);
    if (!text_equal(head->linker, head->compiler))
        check_tool(trial, "The linker", base->linker, head->linker);
    check_flags(trial, base->flags, head->flags);
    check_tool(trial, "LTO", on_or_off(base->lto), on_or_off(head->lto));
    check_tool(trial, "PGO", on_or_off(base->pgo), on_or_off(head->pgo));
    check_profiles(trial, base, head);
    check_profile_age(trial, base, "base");
    check_profile_age(trial, head, "head");
}

static bool was_retrained(const struct build *build, const char *commit)
{
    const struct training *training = &build->training;
    if (training->has_age)
        return training->age_commits == 0;
    return commit && text_equal(training->commit, commit);
}

/* Only what is proposed as a commit is excused. Two programs that are compared for their own sake,
 * in ab or in a table of builds, are judged as they are. */
bool caveats_excuse_stale_profile(struct trial *trial)
{
    const struct comparison_input *input = trial->input;
    if (!trial->base.count || !input->head.commit || input->head.in_history || input->two_sided)
        return false;

    const struct build *base = &trial->base.runs->build;
    const struct build *head = &trial->head.runs->build;
    if (base->pgo != KNOWN_TRUE || head->pgo != KNOWN_TRUE)
        return false;
    const char *who =
        who_was(!was_retrained(base, input->base.commit), !was_retrained(head, input->head.commit));
    if (who)
        trial_caveat(trial, "not_retrained",
                     "%s built with a PGO profile that is not known to be of the same commit. A "
                     "stale one penalises edited code, so this variant only reports until both "
                     "sides are retrained.",
                     who);
    return who != NULL;
}
