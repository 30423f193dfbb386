#include "runner/bisect/report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/terminal.h"

#include <math.h>
#include <string.h>

#define SHORT_ID_DIGITS 12

static const char *const outcome_names[BISECT_OUTCOME_COUNT] = {
    [BISECT_FOUND] = "found",
    [BISECT_NARROWED] = "narrowed",
    [BISECT_GRADUAL] = "gradual",
    [BISECT_NO_REGRESSION] = "no_regression",
    [BISECT_INCONCLUSIVE] = "inconclusive",
};
static const char *const role_names[STEP_ROLE_COUNT] = { "ends", "search", "confirm" };
static const char *const mark_names[MARK_COUNT] = { "good", "bad", "undecided", "skipped" };

static const char *revision_at(const struct bisection *bisection, size_t position)
{
    return range_revision(bisection->cli->arena, &bisection->range, position);
}

static const char *short_name(const struct bisection *bisection, size_t position)
{
    const char *revision = revision_at(bisection, position);
    return bisection->range.commits ? arena_copy(bisection->cli->arena, revision, SHORT_ID_DIGITS)
                                    : revision;
}

/* The user's own options, with other revisions. */
static const char *command_for(const struct bisection *bisection, const char *good, const char *bad)
{
    const struct cli *cli = bisection->cli;
    struct buffer line = { 0 };
    buffer_printf(&line, "framegate bisect %s %s", good, bad);
    for (size_t i = 0; i < cli->arguments.count; i++) {
        const char *word = cli->arguments.items[i];
        if (word != cli->operands.items[0] && word != cli->operands.items[1])
            buffer_printf(&line, " %s", text_shell_word(cli->arena, word));
    }
    return buffer_finish(&line, cli->arena);
}

const char *bisect_resume_command(const struct bisection *bisection)
{
    return command_for(bisection, short_name(bisection, bisection->search.good),
                       short_name(bisection, bisection->search.bad));
}

void bisect_print_step(const struct bisection *bisection, const struct step *step)
{
    struct arena *arena = bisection->cli->arena;
    struct buffer line = { 0 };
    buffer_printf(&line, "%-7s  %s → %s  %-9s", role_names[step->role],
                  short_name(bisection, step->base), short_name(bisection, step->head),
                  mark_names[step->mark]);
    if (isfinite(step->percent.change))
        buffer_printf(&line, " %+7.1f%%", step->percent.change);
    if (isfinite(step->percent.low) && isfinite(step->percent.high))
        buffer_printf(&line, "  [%+.1f, %+.1f]", step->percent.low, step->percent.high);
    if (step->counter)
        buffer_printf(&line, "  %g → %g", step->counter->base, step->counter->head);
    if (bisection->metric == METRIC_STALLS && isfinite(step->percent.change))
        buffer_puts(&line, " of frames hitch");
    if (step->mark == MARK_SKIPPED) {
        const char *first_line = arena_copy(arena, step->reason, strcspn(step->reason, "\n"));
        buffer_printf(&line, " %s", text_printable(arena, first_line));
    }
    buffer_putc(&line, '\n');
    console_print(&line);
}

static const char *counter_conclusion(const struct bisection *bisection, const char *good,
                                      const char *bad)
{
    struct arena *arena = bisection->cli->arena;
    const char *name = bisection->counter;
    if (bisection->outcome == BISECT_FOUND)
        return arena_printf(arena, "%s moved %s.", bad, name);
    if (bisection->outcome == BISECT_NARROWED)
        return arena_printf(
            arena, "%s moved after %s, up to %s. The revisions between could not be judged.", name,
            good, bad);
    if (bisection->outcome == BISECT_INCONCLUSIVE)
        return arena_printf(arena, "Whether %s moved between %s and %s could not be decided. %s",
                            name, good, bad, bisection->steps[bisection->step_count - 1].reason);
    return arena_printf(arena, "%s does not clearly differ between %s and %s.", name, good, bad);
}

static const char *conclusion(const struct bisection *bisection)
{
    struct arena *arena = bisection->cli->arena;
    const char *good = short_name(bisection, bisection->search.good);
    const char *bad = short_name(bisection, bisection->search.bad);
    if (bisection->counter)
        return counter_conclusion(bisection, good, bad);
    switch (bisection->outcome) {
    case BISECT_FOUND:
        return arena_printf(arena,
                            bisection->range.listed.count
                                ? "%s is the first slow revision of those that have builds."
                                : "%s is the first slow revision.",
                            bad);
    case BISECT_NARROWED:
        return arena_printf(arena,
                            "The slowdown is in one of the %zu revisions after %s, up to %s. Those "
                            "between could not be judged.",
                            bisection->search.bad - bisection->search.good, good, bad);
    case BISECT_GRADUAL:
        return arena_printf(arena,
                            "The search ended at %s, which is not slower than %s by the threshold. "
                            "The slowdown came in small steps, or noise misled the search.",
                            bad, good);
    case BISECT_NO_REGRESSION:
        return arena_printf(arena, "%s is not slower than %s by the threshold of %g%%.", bad, good,
                            bisection->benchmark.policy.threshold_pct);
    default:
        return arena_printf(arena, "Whether %s is slower than %s could not be decided. %s", bad,
                            good, bisection->steps[bisection->step_count - 1].reason);
    }
}

/* Said only if the intervals leave no doubt that the rest is a slowdown in its own right. */
static void note_remainder(const struct bisection *bisection, struct caveats *caveats)
{
    const struct step *whole = bisection->steps;
    const struct step *part = &bisection->steps[bisection->step_count - 1];
    double rest_pct = 100 * ((100 + whole->percent.low) / (100 + part->percent.high) - 1);
    if (rest_pct >= bisection->benchmark.policy.threshold_pct)
        caveats_add(bisection->cli->arena, caveats, CAVEAT_PARTIAL,
                    "It adds %.1f%%, and the whole range %.1f%%.", part->percent.change,
                    whole->percent.change);
}

static void note_merge(const struct bisection *bisection, struct caveats *caveats)
{
    struct error ignored;
    struct words parents;
    const char *merge = short_name(bisection, bisection->search.bad);
    if (!bisection->range.commits ||
        !git_parents(bisection->origin.git, revision_at(bisection, bisection->search.bad), &parents,
                     &ignored) ||
        parents.count < 2)
        return;
    struct arena *arena = bisection->cli->arena;
    const char *command = command_for(bisection, short_name(bisection, bisection->search.good),
                                      arena_copy(arena, parents.items[1], SHORT_ID_DIGITS));
    caveats_add(bisection->cli->arena, caveats, CAVEAT_MERGE,
                "%s is a merge. To search its branch: %s", merge, command);
}

static void add_caveats(const struct bisection *bisection, struct caveats *caveats)
{
    if (bisection->range.moved)
        caveats_add(bisection->cli->arena, caveats, CAVEAT_START_MOVED,
                    "GOOD is not among BAD's first parents, so the search began at %s, "
                    "where their histories part.",
                    short_name(bisection, 0));
    if (bisection->outcome == BISECT_FOUND) {
        note_remainder(bisection, caveats);
        note_merge(bisection, caveats);
    }
}

static json_t *step_to_json(const struct bisection *bisection, const struct step *step)
{
    json_t *object = json_object();
    json_object_set_new(object, "role", json_text(role_names[step->role]));
    json_object_set_new(object, "base", json_text(revision_at(bisection, step->base)));
    json_object_set_new(object, "head", json_text(revision_at(bisection, step->head)));
    json_object_set_new(object, "mark", json_text(mark_names[step->mark]));
    interval_fields((struct codec){ .json = object }, (struct interval *)&step->percent);
    json_object_set_new(object, "reason", json_text(step->reason));
    return object;
}

static json_t *culprit_to_json(const struct bisection *bisection)
{
    if (bisection->outcome != BISECT_FOUND)
        return json_null();
    size_t position = bisection->search.bad;
    struct commit_details details = range_details(&bisection->range, position);
    return json_pack("{s:s, s:s?, s:s?}", "commit", revision_at(bisection, position), "author",
                     details.author, "subject", details.subject);
}

static json_t *bisection_to_json(const struct bisection *bisection, struct caveats *caveats)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < bisection->step_count; i++)
        json_array_append_new(steps, step_to_json(bisection, &bisection->steps[i]));
    bool searched = bisection->is_searching;
    const char *good = searched ? revision_at(bisection, bisection->search.good) : NULL;
    const char *bad = searched ? revision_at(bisection, bisection->search.bad) : NULL;

    json_t *object = json_object();
    json_object_set_new(object, "outcome", json_text(outcome_names[bisection->outcome]));
    json_object_set_new(object, "reason", json_text(conclusion(bisection)));
    json_object_set_new(object, "culprit", culprit_to_json(bisection));
    json_object_set_new(object, "last_good", json_text(good));
    json_object_set_new(object, "first_bad", json_text(bad));
    const char *metric = bisection->counter ? "counter"
                         : searched         ? metric_names[bisection->metric]
                                            : NULL;
    json_object_set_new(object, "metric", json_text(searched ? metric : NULL));
    json_object_set_new(object, "steps", steps);
    caveats_field((struct codec){ .json = object }, caveats);
    json_object_set_new(object, "overall", comparison_to_json(bisection->overall));
    json_object_set_new(object, "closest",
                        bisection->closest ? comparison_to_json(bisection->closest) : json_null());
    return object;
}

static void print_text(const struct bisection *bisection, const struct caveats *caveats)
{
    struct arena *arena = bisection->cli->arena;
    struct page page = console_page(arena);
    buffer_putc(page.out, '\n');
    report_terminal(&page, bisection->closest ? bisection->closest : bisection->overall, NULL,
                    NULL);
    buffer_printf(page.out, "\n%s\n", text_printable(arena, conclusion(bisection)));

    struct commit_details culprit = range_details(&bisection->range, bisection->search.bad);
    if (bisection->outcome == BISECT_FOUND && culprit.author && culprit.subject)
        buffer_printf(page.out, "  %s (%s)\n", text_printable(arena, culprit.subject),
                      text_printable(arena, culprit.author));
    for (size_t i = 0; i < caveats->count; i++)
        page_line(&page, text_printable(arena, caveats->items[i].message));
    console_print(page.out);
}

void bisect_print(const struct bisection *bisection)
{
    struct cli *cli = bisection->cli;
    struct caveats caveats = { 0 };
    add_caveats(bisection, &caveats);
    if (cli->json)
        console_print_json(bisection_to_json(bisection, &caveats));
    else
        print_text(bisection, &caveats);

    if (bisection->outcome == BISECT_FOUND)
        return;
    if (cli->strict)
        cli->exit_code = EXIT_UNDECIDED;
    else
        console_warn("no revision was singled out; with --strict that exits with 3");
}
