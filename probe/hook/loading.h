/* Marks the loading screen of a program whose frames the hook finds, as the runner describes it. */
#ifndef PROBE_HOOK_LOADING_H
#define PROBE_HOOK_LOADING_H

/* Call it before each frame mark. */
void loading_note_frame(void);

#endif
