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
    if (isfinite(step->change_pct))
        buffer_printf(&line, " %+7.1f%%", step->change_pct);
    if (isfinite(step->low_pct) && isfinite(step->high_pct))
        buffer_printf(&line, "  [%+.1f, %+.1f]", step->low_pct, step->high_pct);
    if (text_equal(bisection->metric, "hitches") && isfinite(step->change_pct))
        buffer_puts(&line, " of frames hitch");
    if (step->mark == MARK_SKIPPED) {
        const char *first_line = arena_copy(arena, step->reason, strcspn(step->reason, "\n"));
        buffer_printf(&line, " %s", text_printable(arena, first_line));
    }
    buffer_putc(&line, '\n');
    console_print(&line);
}

static const char *conclusion(const struct bisection *bisection)
{
    struct arena *arena = bisection->cli->arena;
    const char *good = short_name(bisection, bisection->search.good);
    const char *bad = short_name(bisection, bisection->search.bad);
    switch (bisection->outcome) {
    case BISECT_FOUND:
        return arena_printf(arena, "%s is the first slow revision.", bad);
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

static void add_caveat(json_t *caveats, const char *code, const char *message)
{
    json_array_append_new(caveats,
                          json_pack("{s:s, s:o}", "code", code, "message", json_text(message)));
}

/* Said only if the intervals leave no doubt that the rest is a slowdown in its own right. */
static void note_remainder(const struct bisection *bisection, json_t *caveats)
{
    const struct step *whole = bisection->steps;
    const struct step *part = &bisection->steps[bisection->step_count - 1];
    double rest_pct = 100 * ((100 + whole->low_pct) / (100 + part->high_pct) - 1);
    if (rest_pct >= bisection->benchmark.policy.threshold_pct)
        add_caveat(caveats, "partial",
                   arena_printf(bisection->cli->arena,
                                "It adds %.1f%%, and the whole range %.1f%%. Search before and "
                                "after it for the rest.",
                                part->change_pct, whole->change_pct));
}

static void note_merge(const struct bisection *bisection, json_t *caveats)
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
    add_caveat(caveats, "merge",
               arena_printf(arena, "%s is a merge. To search its branch: %s", merge, command));
}

static json_t *caveats_of(const struct bisection *bisection)
{
    json_t *caveats = json_array();
    if (bisection->range.moved)
        add_caveat(caveats, "start_moved",
                   arena_printf(bisection->cli->arena,
                                "GOOD is not among BAD's first parents, so the search began at %s, "
                                "where their histories part.",
                                short_name(bisection, 0)));
    if (bisection->outcome == BISECT_FOUND) {
        note_remainder(bisection, caveats);
        note_merge(bisection, caveats);
    }
    return caveats;
}

static json_t *step_to_json(const struct bisection *bisection, const struct step *step)
{
    json_t *object = json_object();
    json_object_set_new(object, "role", json_text(role_names[step->role]));
    json_object_set_new(object, "base", json_text(revision_at(bisection, step->base)));
    json_object_set_new(object, "head", json_text(revision_at(bisection, step->head)));
    json_object_set_new(object, "mark", json_text(mark_names[step->mark]));
    json_object_set_new(object, "change_pct", json_figure(step->change_pct));
    json_object_set_new(object, "low_pct", json_figure(step->low_pct));
    json_object_set_new(object, "high_pct", json_figure(step->high_pct));
    json_object_set_new(object, "reason", json_text(step->reason));
    return object;
}

static json_t *culprit_to_json(const struct bisection *bisection)
{
    if (bisection->outcome != BISECT_FOUND)
        return json_null();
    size_t position = bisection->search.bad;
    struct git_commit commit = { .id = revision_at(bisection, position) };
    if (bisection->range.commits)
        commit = bisection->range.commits[position];
    return json_pack("{s:s, s:s?, s:s?}", "commit", commit.id, "author", commit.author, "subject",
                     commit.subject);
}

static json_t *bisection_to_json(const struct bisection *bisection)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < bisection->step_count; i++)
        json_array_append_new(steps, step_to_json(bisection, &bisection->steps[i]));
    const char *good = bisection->metric ? revision_at(bisection, bisection->search.good) : NULL;
    const char *bad = bisection->metric ? revision_at(bisection, bisection->search.bad) : NULL;

    json_t *object = json_object();
    json_object_set_new(object, "outcome", json_text(outcome_names[bisection->outcome]));
    json_object_set_new(object, "reason", json_text(conclusion(bisection)));
    json_object_set_new(object, "culprit", culprit_to_json(bisection));
    json_object_set_new(object, "last_good", json_text(good));
    json_object_set_new(object, "first_bad", json_text(bad));
    json_object_set_new(object, "metric", json_text(bisection->metric));
    json_object_set_new(object, "steps", steps);
    json_object_set_new(object, "caveats", caveats_of(bisection));
    json_object_set(object, "overall", bisection->overall);
    json_object_set(object, "closest", bisection->closest ? bisection->closest : json_null());
    return object;
}

static void print_text(const struct bisection *bisection, const json_t *document)
{
    struct arena *arena = bisection->cli->arena;
    struct buffer out = { 0 };
    buffer_putc(&out, '\n');
    report_terminal(&out, bisection->closest ? bisection->closest : bisection->overall,
                    &(struct terminal_options){ .colour = console_colour(stdout) });
    buffer_printf(&out, "\n%s\n", text_printable(arena, json_get_text(document, "reason")));

    const json_t *culprit = json_object_get(document, "culprit");
    if (json_get_text(culprit, "subject"))
        buffer_printf(&out, "  %s (%s)\n", text_printable(arena, json_get_text(culprit, "subject")),
                      text_printable(arena, json_get_text(culprit, "author")));
    const json_t *caveats = json_object_get(document, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++)
        buffer_printf(&out, "  %s\n",
                      text_printable(arena, json_get_text(json_array_get(caveats, i), "message")));
    console_print(&out);
}

void bisect_print(const struct bisection *bisection)
{
    struct cli *cli = bisection->cli;
    json_t *document = bisection_to_json(bisection);
    if (cli->json)
        console_print_json(json_incref(document));
    else
        print_text(bisection, document);
    json_decref(document);

    if (bisection->outcome == BISECT_FOUND)
        return;
    if (cli->strict)
        cli->exit_code = EXIT_UNDECIDED;
    else
        console_warn("no revision was singled out; with --strict that exits with 3");
}
