/* Caveats about how the two sides were built. */
#include "core/comparison/steps.h"

#include "core/base/buffer.h"
#include "core/base/table.h"
#include "core/base/text.h"

#include <string.h>

static void check_tool(const struct selection *selection, const char *what, const char *base,
                       const char *head)
{
    if (base && head && !text_equal(base, head))
        caveats_add(selection->arena, selection->caveats, CAVEAT_TOOLCHAIN_CHANGED,
                    "%s changed from \"%.300s\" to \"%.300s\".", what, base, head);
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
static void check_flags(const struct selection *selection, const char *base, const char *head)
{
    if (!base || !head)
        return;
    const char *removed = flags_only_in(selection->arena, base, head);
    const char *added = flags_only_in(selection->arena, head, base);
    if (*removed && *added)
        check_tool(selection, "The flags", removed, added);
    else if (*removed || *added)
        caveats_add(selection->arena, selection->caveats, CAVEAT_TOOLCHAIN_CHANGED,
                    "Only %s was built with %.300s.", *added ? "head" : "base",
                    *added ? added : removed);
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

static void check_profiles(const struct selection *selection, const struct build *base,
                           const struct build *head)
{
    if (base->profile_sha256 && head->profile_sha256 &&
        !text_equal(base->profile_sha256, head->profile_sha256))
        caveats_add(selection->arena, selection->caveats, CAVEAT_PROFILE_CHANGED,
                    "The PGO profile changed from %s to %s.", profile_words(selection->arena, base),
                    profile_words(selection->arena, head));
}

static void check_profile_age(const struct selection *selection, const struct build *build,
                              const char *side)
{
    size_t age = build->training.age_commits;
    if (age)
        caveats_add(selection->arena, selection->caveats, CAVEAT_STALE_PROFILE,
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

static void check_fitness(const struct selection *selection, const struct build *base,
                          const struct build *head)
{
    const char *who = who_was(base->optimised == KNOWN_FALSE, head->optimised == KNOWN_FALSE);
    if (who)
        caveats_add(selection->arena, selection->caveats, CAVEAT_UNOPTIMISED_BUILD,
                    "%s built without optimisation.", who);

    who = who_was(base->instrumented == KNOWN_TRUE, head->instrumented == KNOWN_TRUE);
    if (who)
        caveats_add(selection->arena, selection->caveats, CAVEAT_INSTRUMENTED_BUILD,
                    "%s built with counters for PGO training or coverage.", who);

    who = who_was(base->sanitizers.count > 0, head->sanitizers.count > 0);
    struct words names = head->sanitizers.count ? head->sanitizers : base->sanitizers;
    if (who)
        caveats_add(selection->arena, selection->caveats, CAVEAT_SANITIZED_BUILD,
                    "%s built with sanitizers (%.300s).", who,
                    text_join(selection->arena, names, ", "));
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
static bool check_retraining(const struct selection *selection)
{
    const struct comparison_input *input = selection->input;
    if (!selection->base.count || !input->head.commit || input->head.in_history || input->two_sided)
        return false;

    const struct build *base = &selection->base.runs->build;
    const struct build *head = &selection->head.runs->build;
    if (base->pgo != KNOWN_TRUE || head->pgo != KNOWN_TRUE)
        return false;
    const char *who = who_was(!was_retrained(base, input->base.commit),
                              !was_retrained(head, input->head.commit) && !input->policy.retrains);
    if (who)
        caveats_add(selection->arena, selection->caveats, CAVEAT_NOT_RETRAINED,
                    "%s built with a PGO profile that is not known to be of the same commit. A "
                    "stale one penalises edited code, so a slowdown counts only once both "
                    "sides are retrained.",
                    who);
    return who != NULL;
}

bool caveats_of_builds(const struct selection *selection)
{
    static const struct build unknown;
    const struct build *base = selection->base.count ? &selection->base.runs->build : &unknown;
    const struct build *head = &selection->head.runs->build;

    check_fitness(selection, base, head);
    check_tool(selection, "The compiler", base->compiler, head->compiler);
    if (!text_equal(head->linker, head->compiler))
        check_tool(selection, "The linker", base->linker, head->linker);
    check_flags(selection, base->flags, head->flags);
    check_tool(selection, "LTO", on_or_off(base->lto), on_or_off(head->lto));
    check_tool(selection, "PGO", on_or_off(base->pgo), on_or_off(head->pgo));
    check_profiles(selection, base, head);
    check_profile_age(selection, base, "base");
    check_profile_age(selection, head, "head");
    return check_retraining(selection);
}
