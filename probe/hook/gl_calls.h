/* The GL calls that the hook times, as X(kind, name, (parameters), (arguments)). Every parameter is
 * a 32-bit integer, a size or a pointer, so no GL header is needed. */
#ifndef PROBE_HOOK_GL_CALLS_H
#define PROBE_HOOK_GL_CALLS_H

/* clang-format off */
#define TIMED_CALLS(X) \
    X(DRAW, glClear, (int a), (a)) \
    X(DRAW, glCallList, (int a), (a)) \
    X(DRAW, glCallLists, (int a, int b, void *c), (a, b, c)) \
    X(DRAW, glDrawArrays, (int a, int b, int c), (a, b, c)) \
    X(DRAW, glDrawArraysInstanced, (int a, int b, int c, int d), (a, b, c, d)) \
    X(DRAW, glDrawArraysIndirect, (int a, void *b), (a, b)) \
    X(DRAW, glDrawElements, (int a, int b, int c, void *d), (a, b, c, d)) \
    X(DRAW, glDrawElementsBaseVertex, (int a, int b, int c, void *d, int e), (a, b, c, d, e)) \
    X(DRAW, glDrawElementsInstanced, (int a, int b, int c, void *d, int e), (a, b, c, d, e)) \
    X(DRAW, glDrawElementsInstancedBaseVertex, (int a, int b, int c, void *d, int e, int f), (a, b, c, d, e, f)) \
    X(DRAW, glDrawElementsIndirect, (int a, int b, void *c), (a, b, c)) \
    X(DRAW, glDrawRangeElements, (int a, int b, int c, int d, int e, void *f), (a, b, c, d, e, f)) \
    X(DRAW, glMultiDrawArrays, (int a, void *b, void *c, int d), (a, b, c, d)) \
    X(DRAW, glMultiDrawElements, (int a, void *b, int c, void *d, int e), (a, b, c, d, e)) \
    X(DRAW, glMultiDrawArraysIndirect, (int a, void *b, int c, int d), (a, b, c, d)) \
    X(DRAW, glMultiDrawElementsIndirect, (int a, int b, void *c, int d, int e), (a, b, c, d, e)) \
    X(DRAW, glDispatchCompute, (int a, int b, int c), (a, b, c)) \
    X(UPLOAD, glBufferData, (int a, size_t b, void *c, int d), (a, b, c, d)) \
    X(UPLOAD, glBufferSubData, (int a, size_t b, size_t c, void *d), (a, b, c, d)) \
    X(UPLOAD, glNamedBufferData, (int a, size_t b, void *c, int d), (a, b, c, d)) \
    X(UPLOAD, glNamedBufferSubData, (int a, size_t b, size_t c, void *d), (a, b, c, d)) \
    X(UPLOAD, glGenerateMipmap, (int a), (a)) \
    X(UPLOAD, glTexImage2D, (int a, int b, int c, int d, int e, int f, int g, int h, void *i), (a, b, c, d, e, f, g, h, i)) \
    X(UPLOAD, glTexSubImage2D, (int a, int b, int c, int d, int e, int f, int g, int h, void *i), (a, b, c, d, e, f, g, h, i)) \
    X(UPLOAD, glTextureSubImage2D, (int a, int b, int c, int d, int e, int f, int g, int h, void *i), (a, b, c, d, e, f, g, h, i)) \
    X(UPLOAD, glTexImage3D, (int a, int b, int c, int d, int e, int f, int g, int h, int i, void *j), (a, b, c, d, e, f, g, h, i, j)) \
    X(UPLOAD, glTexSubImage3D, (int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, void *k), (a, b, c, d, e, f, g, h, i, j, k)) \
    X(UPLOAD, glCompressedTexImage2D, (int a, int b, int c, int d, int e, int f, int g, void *h), (a, b, c, d, e, f, g, h)) \
    X(UPLOAD, glCompressedTexSubImage2D, (int a, int b, int c, int d, int e, int f, int g, int h, void *i), (a, b, c, d, e, f, g, h, i)) \
    X(SYNC, glReadPixels, (int a, int b, int c, int d, int e, int f, void *g), (a, b, c, d, e, f, g)) \
    X(FLUSH, glFlush, (void), ()) \
    X(FLUSH, glFinish, (void), ()) \
    X(SWAP, glXSwapBuffers, (void *a, size_t b), (a, b)) \
    X(DESTROY, glXDestroyContext, (void *a, void *b), (a, b))

/* These return an int. */
#define TIMED_EGL_CALLS(X) \
    X(SWAP, eglSwapBuffers, (void *a, void *b), (a, b)) \
    X(SWAP, eglSwapBuffersWithDamageKHR, (void *a, void *b, void *c, int d), (a, b, c, d)) \
    X(SWAP, eglSwapBuffersWithDamageEXT, (void *a, void *b, void *c, int d), (a, b, c, d)) \
    X(DESTROY, eglDestroyContext, (void *a, void *b), (a, b)) \
    X(DESTROY, eglTerminate, (void *a), (a))

/* These set vsync, and are called with the interval 0. SGI's takes no 0, so it is not called. */
#define INTERVAL_CALLS(X) \
    X(void, glXSwapIntervalEXT, (void *a, size_t b, int interval), call(a, b, 0)) \
    X(int, glXSwapIntervalMESA, (int interval), return call(0)) \
    X(int, glXSwapIntervalSGI, (int interval), return 0) \
    X(int, eglSwapInterval, (void *a, int interval), return call(a, 0))
/* clang-format on */

/* The ways to ask for a function by name, besides dlsym. */
#define LOOKUPS(X) X(glXGetProcAddress) X(glXGetProcAddressARB) X(eglGetProcAddress)

#endif
