/* The wording that every report of a result shares. Users' text in it is printable but not
 * escaped for any markup. */
#ifndef CORE_REPORT_WORDS_H
#define CORE_REPORT_WORDS_H

#include "core/report/job.h"

#include <jansson.h>

/* One line of findings: "frame time", "8.12 ms → 8.41 ms    +3.6%  [+3.2, +4.0]". */
struct finding {
    const char *label, *text;
};

/* One row of "where it went". */
struct block_row {
    const char *name, *base, *head, *change, *percent, *remark;
};

/* To three significant digits; "-" when unknown. */
const char *words_ms(struct arena *arena, double ms);

/* "no baseline" for no_baseline. */
const char *words_verdict(enum verdict verdict);

/* "city · o2"; empty without names. */
const char *words_subject(struct arena *arena, const char *benchmark, const char *variant);

/* "lockstep, 10 pairs × 580 frames (20 warmup)" */
const char *words_method(struct arena *arena, const struct comparison *comparison);

/* Empty for no block. */
const char *words_block(struct arena *arena, struct block_name name);

/* Why, with the culprit; and for an undecided verdict, that it is no pass and what to do next. */
const char *words_reason(struct arena *arena, const struct decision *decision);

/* The caveats but for one that the reason has said. */
struct caveats words_other_caveats(struct arena *arena, const struct comparison *comparison);

struct finding *words_findings(struct arena *arena, const struct comparison *comparison,
                               size_t *count);

/* At most `limit` blocks worth reading, and a sentence on the rest (NULL if there are none). */
struct block_row *words_block_rows(struct arena *arena, const struct comparison *comparison,
                                   size_t limit, size_t *count, const char **rest);

/* "+3.6%  [+3.2, +4.0]"; empty when unknown. */
const char *words_change(struct arena *arena, struct interval change);

/* The rest is about a job (job.h) and its entries. */

/* "framegate (linux)" */
const char *words_job_title(struct arena *arena, const struct job *job);

/* "1 regressed, 3 passed" */
const char *words_conclusion(struct arena *arena, const struct job *job);

/* A git hash is shortened. */
const char *words_revision(struct arena *arena, const char *revision);

/* "city · o2", or "city · o2 against v1.0" for a pin. Never empty. */
const char *words_entry_name(struct arena *arena, const struct job_entry *entry);

/* "regression", "pass (accepted)", "measured", "error". */
const char *words_entry_verdict(struct arena *arena, const struct job_entry *entry);

/* "the stored baseline, 4f2a91c07e"; NULL when the entry does not say. */
const char *words_against(struct arena *arena, const struct job_entry *entry);

/* One line: words_reason, the error, or what was measured. */
const char *words_cause(struct arena *arena, const struct job_entry *entry);

/* The error's lines after its first, which usually are the program's last output. */
const char **words_error_details(struct arena *arena, const struct job_entry *entry, size_t *count);

/* NULL unless the entry's link is a web address that needs no escaping. */
const char *words_link(const struct job_entry *entry);

#endif
