/* Finds the frames of a program that marks none. A frame ends at a present. A program that cannot
 * present has its frames inferred: one ends at the first wait for the GPU that follows some work.
 * All of these do nothing unless the hook leads. */
#ifndef PROBE_HOOK_FRAMES_H
#define PROBE_HOOK_FRAMES_H

#include "probe/hook/observer.h"

void frames_note_window(void);
bool frames_are_inferred(void);
void frames_note_work(unsigned submissions, unsigned commands);

/* Both are true if the other side of a comparison ran meanwhile. `call` names the wait. */
bool frames_present(enum gpu_api api);
bool frames_wait_ended(enum gpu_api api, const char *call);

/* A program that asks again and again whether the GPU has finished, and does nothing else, waits.
 * Call this when the answer is no. It gives how long the call may wait in its turn, so that the
 * time shows as a wait; 0 if the thread has other work. It applies whether or not the hook leads.
 */
int64_t frames_poll_patience_ns(void);

#endif
