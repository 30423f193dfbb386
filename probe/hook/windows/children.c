/* Gives the hook to each process that this one starts, so that it reaches the game behind a
 * launcher or cmd.exe. ShellExecute, system() and the like all end in one of these calls. */
#include "probe/hook/observer.h"
#include "probe/hook/preload.h"
#include "probe/hook/windows/exports.h"
#include "probe/hook/windows/load.h"

/* The narrow and wide functions differ only in what their pointers point to. */
typedef BOOL starter(const void *program, void *line, void *process_rights, void *thread_rights,
                     BOOL inherits, DWORD flags, void *environment, const void *folder,
                     void *startup, PROCESS_INFORMATION *child);
typedef BOOL user_starter(HANDLE user, const void *program, void *line, void *process_rights,
                          void *thread_rights, BOOL inherits, DWORD flags, void *environment,
                          const void *folder, void *startup, PROCESS_INFORMATION *child);

/* The runner's job lets no process leave it, so asking for that would fail the start. */
static DWORD our_flags(DWORD flags)
{
    return (flags | CREATE_SUSPENDED) & ~(DWORD)CREATE_BREAKAWAY_FROM_JOB;
}

static BOOL follow(BOOL started, DWORD flags, const PROCESS_INFORMATION *child)
{
    if (!started)
        return FALSE;
    DWORD error = GetLastError();
    wchar_t library[4 * MAX_PATH];
    char event[400] = HOOK_REFUSED_EVENT;
    GetModuleFileNameW(GetModuleHandleA(OBSERVER_LIBRARY), library, COUNT(library));
    if (!load_into(child, library, event + strlen(event), sizeof event - strlen(event)))
        observer_tell_runner(event);
    if (!(flags & CREATE_SUSPENDED))
        ResumeThread(child->hThread);
    SetLastError(error);
    return TRUE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of a name */
#define DEFINE_STARTERS(width)                                                                     \
    static starter *next_start_##width;                                                            \
    static user_starter *next_start_as_##width;                                                    \
    static BOOL start_##width(const void *a, void *b, void *c, void *d, BOOL e, DWORD flags,       \
                              void *f, const void *g, void *h, PROCESS_INFORMATION *child)         \
    {                                                                                              \
        return follow(next_start_##width(a, b, c, d, e, our_flags(flags), f, g, h, child), flags,  \
                      child);                                                                      \
    }                                                                                              \
    static BOOL start_as_##width(HANDLE user, const void *a, void *b, void *c, void *d, BOOL e,    \
                                 DWORD flags, void *f, const void *g, void *h,                     \
                                 PROCESS_INFORMATION *child)                                       \
    {                                                                                              \
        return follow(                                                                             \
            next_start_as_##width(user, a, b, c, d, e, our_flags(flags), f, g, h, child), flags,   \
            child);                                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_STARTERS(narrow)
DEFINE_STARTERS(wide)

const struct exported child_exports[] = {
    EXPORT("CreateProcessA", start_narrow),
    EXPORT("CreateProcessW", start_wide),
    EXPORT("CreateProcessAsUserA", start_as_narrow),
    EXPORT("CreateProcessAsUserW", start_as_wide),
    { 0 },
};
