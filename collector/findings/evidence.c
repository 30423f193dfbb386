#include "collector/findings/evidence.h"

#include "collector/history/adjusted.h"
#include "collector/store/summaries.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>

#define MAX_LISTED_CHANGES 50

static json_t *change_pct(double before, double after)
{
    return json_figure(before == 0 ? NAN : 100 * (after - before) / fabs(before));
}

static json_t *subject_to_json(const struct subject *subject)
{
    return series_to_json((struct series){ subject->thread, subject->name });
}

static bool same_member(const json_t *a, const json_t *b, const char *name)
{
    return json_equal(json_object_get(a, name), json_object_get(b, name));
}

static json_t *shift_to_json(const struct shift *shift, const json_t *earlier_changes)
{
    const struct subject *subject = shift->subject;
    json_t *entry = json_pack("{s:n, s:n, s:s}", "block", "counter", "metric", subject->metric);
    if (subject->name)
        json_object_set_new(entry, subject->thread ? "block" : "counter", subject_to_json(subject));

    double before = shift->change.before;
    for (size_t i = 0; i < json_array_size(earlier_changes); i++) {
        const json_t *earlier = json_array_get(earlier_changes, i);
        if (same_member(entry, earlier, "block") && same_member(entry, earlier, "counter") &&
            same_member(entry, earlier, "metric"))
            before = json_get_figure(earlier, "before");
    }
    json_object_set_new(entry, "before", json_figure(before));
    json_object_set_new(entry, "after", json_figure(shift->change.after));
    json_object_set_new(entry, "change_pct", change_pct(before, shift->change.after));
    return entry;
}

static json_t *culprit_to_json(const struct shift *culprit, const json_t *earlier_changes)
{
    if (!culprit)
        return json_null();
    json_t *entry = shift_to_json(culprit, earlier_changes);
    json_t *block = subject_to_json(culprit->subject);
    json_object_set_new(block, "change_ms",
                        json_figure(culprit->change.after - json_get_figure(entry, "before")));
    json_decref(entry);
    return block;
}

/* Where every job has a host of its own, another host says nothing. */
static bool host_moved(const struct traits *traits, size_t count, size_t at)
{
    return at >= 2 && at + 1 < count && text_equal(traits[at - 2].host, traits[at - 1].host) &&
           !text_equal(traits[at - 1].host, traits[at].host) &&
           text_equal(traits[at].host, traits[at + 1].host);
}

static json_t *changed_to_json(const struct change_point *lead, struct line line,
                               const struct traits *traits)
{
    unsigned marks = 0;
    for (size_t at = lead->earliest + 1; at <= lead->latest; at++)
        marks |= line.points[at]->marks | (unsigned)host_moved(traits, line.count, at)
                                              << MARK_MACHINE;
    return marks_to_json(marks);
}

const char *evidence_json(struct arena *arena, const struct finding *finding, struct line line,
                          const struct traits *traits, const struct policy *policy,
                          double commit_ms, const json_t *earlier)
{
    const json_t *earlier_changes = json_object_get(earlier, "changes");
    double before_ms = earlier ? json_get_figure(json_object_get(earlier, "frame"), "before_ms")
                               : finding->before_ms;

    json_t *changes = json_array();
    for (size_t i = 0; i < MIN(finding->shift_count, MAX_LISTED_CHANGES); i++)
        json_array_append_new(changes, shift_to_json(&finding->shifts[i], earlier_changes));
    json_t *frame = json_pack("{s:o, s:o, s:o}", "before_ms", json_figure(before_ms), "after_ms",
                              json_figure(finding->after_ms), "change_pct",
                              change_pct(before_ms, finding->after_ms));
    json_t *evidence = json_pack("{s:o, s:o, s:o, s:o, s:o}", "frame", frame, "culprit",
                                 culprit_to_json(finding->culprit, earlier_changes), "changed",
                                 changed_to_json(&finding->lead, line, traits), "change_count",
                                 json_count(finding->shift_count), "changes", changes);
    const struct subject *culprit =
        finding->culprit ? finding->culprit->subject : &(struct subject){ 0 };
    struct words owners = policy_owners(arena, policy, culprit->thread, culprit->name);
    codec_words((struct codec){ .json = evidence }, "owners", &owners);
    if (finding->adjusted)
        json_object_set_new(evidence, EVIDENCE_COMMIT_MS, json_figure(commit_ms));

    struct buffer text = { 0 };
    json_write(&text, evidence, false);
    json_decref(evidence);
    return buffer_finish(&text, arena);
}

static void scale(json_t *object, const char *name, double factor)
{
    if (json_is_object(object) && isfinite(factor))
        json_object_set_new(object, name, json_figure(json_get_figure(object, name) * factor));
}

void evidence_level(json_t *evidence, double commit_ms)
{
    double factor = commit_ms / json_get_figure(evidence, EVIDENCE_COMMIT_MS);
    json_object_del(evidence, EVIDENCE_COMMIT_MS);
    scale(json_object_get(evidence, "frame"), "before_ms", factor);
    scale(json_object_get(evidence, "frame"), "after_ms", factor);
    scale(json_object_get(evidence, "culprit"), "change_ms", factor);
    const json_t *changes = json_object_get(evidence, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        if (text_starts_with(json_get_text(change, "metric"), ADJUSTED_PREFIX)) {
            scale(change, "before", factor);
            scale(change, "after", factor);
        }
    }
}
