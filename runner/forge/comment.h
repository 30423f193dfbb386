/* The one comment that a job keeps on a pull request. */
#ifndef RUNNER_FORGE_COMMENT_H
#define RUNNER_FORGE_COMMENT_H

#include "core/report/job.h"
#include "runner/forge/api.h"

/* Where GitHub and GitLab differ. */
struct comment_thread {
    const char *list_path;
    const char *edit_path, *edit_method; /* a comment's id follows the path */
    const char *author_member;
    size_t max_bytes;

    /* The pull request's head that the job ran on (may be NULL), and where to ask for its head now.
     */
    const char *head_commit;
    const char *request_path;
    const char *(*head_of)(const json_t *request);

    /* A GitHub app's token, as in Actions, may not ask whose it is. Any bot then counts as us. */
    bool may_be_app;

    const char *scope; /* keeps these comments apart from others of the same job; may be NULL */
};

/* Edits the comment that we wrote for a job of this name, or writes the first. A job of an earlier
 * push leaves alone what was written about the latest. */
MUST_USE bool comment_put(struct arena *arena, struct api *api, const struct comment_thread *thread,
                          const struct job *job, struct error *err);

#endif
