/* Chooses the operating-system layer. */
#ifndef PROBE_SOURCE_OS_H
#define PROBE_SOURCE_OS_H

#include "base.h"

#ifdef _WIN32
#include "os_windows.h"
#else
#include "os_posix.h"
#ifdef __linux__
#include "os_linux.h"
#else /* Other systems record, but take no turns and know of no other module. */

#define os_each_module(visit, context) ((void)(visit), (void)(context))
#define os_module_count() 1
#define os_find_export(name) NULL
#define os_tell_sampler(locator) ((void)(locator))
#define os_first_offer(offer) (offer)
#define os_turns_open(folder) false
#define os_turns_send(report) false
#define os_turns_receive(order) false
#define os_arrange_thaw() false
#define os_freeze() ((void)0)
#define os_turns_wake() ((void)0)
#define os_turns_close() ((void)0)

#endif
#endif

/* mingw frees a DLL's thread-local variables before it runs that DLL's exit handlers. */
#ifdef __MINGW32__

HOT struct thread *this_thread(void)
{
    DWORD error = GetLastError();
    struct thread *thread = (struct thread *)TlsGetValue(os_thread_slot);
    SetLastError(error);
    return thread;
}

static void this_thread_set(struct thread *thread)
{
    TlsSetValue(os_thread_slot, thread);
}

#else

static THREAD_LOCAL struct thread *own_thread;

HOT struct thread *this_thread(void)
{
    return own_thread;
}

static void this_thread_set(struct thread *thread)
{
    own_thread = thread;
}

#endif

#endif
