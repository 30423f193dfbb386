/* Times the work of Direct3D 11's immediate contexts.
 *
 * As with OpenGL, a batch starts at a call that gives work, and stops where the program sends or
 * awaits it, or ends a frame. The context is made safe for threads, so that any thread may end a
 * turn, and its own lock guards what we keep for it. */
#ifndef PROBE_HOOK_D3D_CONTEXT_H
#define PROBE_HOOK_D3D_CONTEXT_H

#include "probe/hook/d3d/d3d.h"

struct context;

void context_open(ID3D11Device *device, ID3D11DeviceContext *handle, const struct adapter *adapter);

/* Locks what we keep for the context. NULL for a deferred or unknown one; the others allow that. */
struct context *context_enter(const void *handle);
void context_leave(struct context *context);

/* Around a call that gives work. */
void context_before_work(struct context *context);
void context_after_work(struct context *context);

void context_begin_label(struct context *context, const wchar_t *name);
void context_end_label(struct context *context);
void context_stop_batch(struct context *context);

/* Our queries keep a device alive. Given how many references it has left, this releases them if the
 * program holds none, and gives the number that the program would have seen without us. */
ULONG context_note_release(ID3D11Device *device, ULONG references);

#endif
