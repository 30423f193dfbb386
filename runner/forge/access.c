#include "runner/forge/access.h"

#include "core/base/text.h"
#include "runner/git/run.h"

void forge_configure_git(struct arena *arena, const struct forge *forge)
{
    if (forge->system == FORGE_NONE)
        return;

    /* In a container the checkout belongs to another user, and git refuses to act on its settings.
     * A job runs that checkout's build in any case. */
    git_configure("safe.directory", "*");

    /* Azure takes its credentials out of the checkout again. Its token is for its own repositories.
     */
    const char *token = forge->get("SYSTEM_ACCESSTOKEN"), *url = forge->get("BUILD_REPOSITORY_URI");
    if (token && url && text_equal(forge->get("BUILD_REPOSITORY_PROVIDER"), "TfsGit")) {
        const char *key = arena_printf(arena, "http.%s.extraheader", url);
        git_configure(key, ""); /* drops the checkout's own, since two are refused */
        git_configure(key, arena_printf(arena, "AUTHORIZATION: bearer %s", token));
    }
}

bool forge_explain_fetch(const struct forge *forge, struct error *err)
{
    if (err->kind == ERR_UNAVAILABLE && forge->system == FORGE_AZURE)
        error_set(err, err->kind,
                  "%s\n  Azure leaves no credentials in a checkout. Give this step "
                  "`SYSTEM_ACCESSTOKEN: $(System.AccessToken)` in its env or, for a repository "
                  "elsewhere, check out with `fetchDepth: 0`.",
                  err->message);
    return false;
}
