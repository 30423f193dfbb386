/* What the Windows files share. The program's manifest makes UTF-8 its code page, so paths go to
 * the narrow functions as they are. */
#ifndef RUNNER_OS_WINDOWS_WIN32_H
#define RUNNER_OS_WINDOWS_WIN32_H

#include "runner/os/native.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Describes GetLastError, and yields false. */
bool win32_fail(struct error *err, const char *action, const char *subject);

/* A function of ntdll that no header declares, or NULL. */
void *win32_undeclared(const char *name);

/* Closes it unless it is NULL, and makes it NULL. */
void win32_close(HANDLE *handle);

/* Signalled once the child itself has exited. */
HANDLE process_handle(const struct process *process);

/* Whether that process is the child or one of its descendants. */
bool process_includes(const struct process *process, HANDLE other);

/* Fills `ids` with the processes that now run in the job, and gives how many there are. */
#define MAX_JOB_MEMBERS 256
size_t job_members(HANDLE job, DWORD *ids);

/* Changes the path in place, and gives it back. */
char *win32_with_slashes(char *path);

double win32_unix_seconds(FILETIME time);

#endif
