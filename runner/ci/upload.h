/* One measurement on its way to the collector. It is delivered at once, or saved and delivered
 * later; either way the collector gets the same, and getting it twice changes nothing. */
#ifndef RUNNER_CI_UPLOAD_H
#define RUNNER_CI_UPLOAD_H

#include "core/comparison/compare.h"
#include "runner/client/collector.h"

/* Within the --out folder of `framegate ci`. */
#define SAVED_UPLOADS_FOLDER "saved"

/* The kind says what the collector does with it: history is stored; a pull request's runs are
 * checked against their baseline; and paired runs are stored with their result. */
struct job_upload {
    enum submission_kind kind;
    const char *branch, *pull_request, *base_branch;
    const char *pinned;
    struct history_extras extras;
    const struct commit_parents *ancestry; /* of head in history; else of the base */
    size_t ancestry_count;

    /* Its names, sides, solo runs, policy and caveats. Only a paired base has runs. */
    struct comparison_input input;

    /* For paired runs: { "result": ... }, as the request has it. A folder saved in format 1 has no
     * result, and gives the members that the collector needs to judge in its place. */
    json_t *judgement;
};

/* Gives the comparison or, for history, the submission. */
MUST_USE json_t *upload_deliver(const struct collector *collector, const struct job_upload *upload,
                                struct error *err);

/* Makes a new folder for it in `parent`. */
MUST_USE bool upload_save(const char *parent, const struct job_upload *upload, struct error *err);

/* Delivers all that was saved under an --out folder, and appends the replies. An upload that is
 * damaged or refused does not hold up the others. */
MUST_USE bool uploads_deliver_saved(const struct collector *collector, const char *out,
                                    json_t *replies, struct error *err);

/* Removes what upload_save put in the folder. */
void uploads_remove_saved(const char *parent);

#endif
