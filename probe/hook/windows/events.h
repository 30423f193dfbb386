/* A program waits for a fence or a swap chain as for anything else: by an event's handle. So the
 * handles that stand for the GPU are remembered, and a wait for one of them gets a block. */
#ifndef PROBE_HOOK_WINDOWS_EVENTS_H
#define PROBE_HOOK_WINDOWS_EVENTS_H

enum event_kind {
    EVENT_OF_NO_GPU,
    EVENT_OF_FENCE, /* until a wait for it has ended, since the handle may then be closed */
    EVENT_OF_SWAP_CHAIN,
};

void events_note(void *handle, enum event_kind kind);

#endif
