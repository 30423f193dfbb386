/* Finds the frames of a program that marks none. A frame ends at a present. A program that cannot
 * present has its frames inferred: one ends at the first wait for the GPU that follows some work.
 * All of these do nothing unless the hook leads. */
#ifndef PROBE_HOOK_FRAMES_H
#define PROBE_HOOK_FRAMES_H

#include "probe/hook/observer.h"

void frames_note_window(void);
bool frames_are_inferred(void);
void frames_note_work(unsigned submissions, unsigned commands);

/* After a new swap chain, which may replace the one whose presents ended frames. */
void frames_forget_surface(void);

/* Both are true if the other side of a comparison ran meanwhile. `call` names the wait. */
bool frames_present(enum gpu_api api, uint64_t surface);
bool frames_wait_ended(enum gpu_api api, const char *call);

#endif
