#include "probe/hook/windows/events.h"

#include "probe/hook/frames.h"
#include "probe/hook/windows/exports.h"

#include <stdatomic.h>
#include <windows.h>

/* Handles are small multiples of 4, so each is kept at its own place, with its kind added. */
#define STEP 4
static _Atomic uintptr_t events[4096];

static _Atomic uintptr_t *place_of(HANDLE handle)
{
    return &events[(uintptr_t)handle / STEP % COUNT(events)];
}

void events_note(HANDLE handle, enum event_kind kind)
{
    *place_of(handle) = (uintptr_t)handle + kind;
}

static enum event_kind kind_of(HANDLE handle)
{
    uintptr_t kind = *place_of(handle) - (uintptr_t)handle;
    return kind < STEP ? (enum event_kind)kind : EVENT_OF_NO_GPU;
}

struct wait {
    const HANDLE *handles;
    DWORD count;
    bool is_for_all, has_block;
};

static struct wait begin_wait(const HANDLE *handles, DWORD count, bool is_for_all)
{
    enum event_kind kind = EVENT_OF_NO_GPU;
    for (DWORD i = 0; handles && i < count && count <= MAXIMUM_WAIT_OBJECTS && !kind; i++)
        kind = kind_of(handles[i]);
    bool has_block = kind && !observer_is_inside();
    if (has_block)
        observer_begin(kind == EVENT_OF_FENCE ? BLOCK_SYNC : BLOCK_SWAP);
    return (struct wait){ handles, count, is_for_all, has_block };
}

static DWORD end_wait(struct wait wait, DWORD result)
{
    if (!wait.has_block)
        return result;
    DWORD error = GetLastError();
    bool is_ready = result - WAIT_OBJECT_0 < wait.count, has_fence = false;
    for (DWORD i = 0; is_ready && i < wait.count; i++) {
        if ((wait.is_for_all || i == result) && kind_of(wait.handles[i]) == EVENT_OF_FENCE) {
            events_note(wait.handles[i], EVENT_OF_NO_GPU);
            has_fence = true;
        }
    }
    observer_end();
    observer_note_poll(is_ready);
    if (has_fence)
        frames_wait_ended(GPU_API_DIRECT3D, "fence");
    SetLastError(error);
    return result;
}

static DWORD (*next_wait_for_one)(HANDLE, DWORD);
static DWORD wait_for_one(HANDLE handle, DWORD ms)
{
    struct wait wait = begin_wait(&handle, 1, true);
    return end_wait(wait, next_wait_for_one(handle, ms));
}

static DWORD (*next_wait_for_one_ex)(HANDLE, DWORD, BOOL);
static DWORD wait_for_one_ex(HANDLE handle, DWORD ms, BOOL is_alertable)
{
    struct wait wait = begin_wait(&handle, 1, true);
    return end_wait(wait, next_wait_for_one_ex(handle, ms, is_alertable));
}

static DWORD (*next_wait_for_several)(DWORD, const HANDLE *, BOOL, DWORD);
static DWORD wait_for_several(DWORD count, const HANDLE *handles, BOOL all, DWORD ms)
{
    struct wait wait = begin_wait(handles, count, all);
    return end_wait(wait, next_wait_for_several(count, handles, all, ms));
}

static DWORD (*next_wait_for_several_ex)(DWORD, const HANDLE *, BOOL, DWORD, BOOL);
static DWORD wait_for_several_ex(DWORD count, const HANDLE *handles, BOOL all, DWORD ms,
                                 BOOL is_alertable)
{
    struct wait wait = begin_wait(handles, count, all);
    return end_wait(wait, next_wait_for_several_ex(count, handles, all, ms, is_alertable));
}

const struct exported event_exports[] = {
    EXPORT("WaitForSingleObject", wait_for_one),
    EXPORT("WaitForSingleObjectEx", wait_for_one_ex),
    EXPORT("WaitForMultipleObjects", wait_for_several),
    EXPORT("WaitForMultipleObjectsEx", wait_for_several_ex),
    { 0 },
};
