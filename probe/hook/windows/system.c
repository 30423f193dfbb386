#include "probe/hook/system.h"

#include "probe/hook/observer.h"

#include <windows.h>

/* Near enough for any x64 processor. */
#define CYCLES_PER_NS 3

FILE *system_open_events(void)
{
    wchar_t path[4 * MAX_PATH];
    const size_t room = COUNT(path) - COUNT(L".events");
    DWORD size = GetEnvironmentVariableW(L"FRAMEGATE_STREAM", path, room);
    if (size == 0 || size >= room)
        return NULL;
    memcpy(path + size, L".events", sizeof L".events");
    return _wfopen(path, L"abN");
}

/* GetThreadTimes advances in steps of 15.6 ms. Wine counts no cycles, and there a thread is taken
 * never to sleep. */
int64_t system_thread_cpu_ns(void)
{
    ULONG64 cycles = 0;
    bool is_known = QueryThreadCycleTime(GetCurrentThread(), &cycles) && cycles;
    return is_known ? (int64_t)(cycles / CYCLES_PER_NS) : observer_clock_ns();
}

typedef BOOL window_placer(uintptr_t window, HWND after, int x, int y, int width, int height,
                           UINT how);

/* The hook is in console programs too, which must not be made to load user32.dll. The window's own
 * thread may be waiting for this one, so these calls only post to it.
 *
 * Many games slow down without the focus. A process may take that only with the consent of the one
 * that has it, which we give in advance to the other side. */
void window_raise(struct window window)
{
    HMODULE user = window.id ? GetModuleHandleA("user32.dll") : NULL;
    if (!user)
        return;
    BOOL (*take_focus)(uintptr_t) = (void *)GetProcAddress(user, "SetForegroundWindow");
    BOOL (*offer_focus)(DWORD) = (void *)GetProcAddress(user, "AllowSetForegroundWindow");
    window_placer *place = (void *)GetProcAddress(user, "SetWindowPos");
    take_focus(window.id);
    offer_focus(ASFW_ANY);
    place(window.id, HWND_TOP, 0, 0, 0, 0,
          SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS);
}
