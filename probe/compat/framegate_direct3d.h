/* The functions of direct3d.c. Everything here may change. */
#ifndef FRAMEGATE_DIRECT3D_H
#define FRAMEGATE_DIRECT3D_H

#if defined(_WIN32) && !defined(FRAMEGATE_DISABLE)
#define FG_DIRECT3D_ 1
#define FG_IF_DIRECT3D_(...) __VA_ARGS__
#else
#define FG_DIRECT3D_ 0
#define FG_IF_DIRECT3D_(...)
#endif

#if defined(_WIN32) && defined(FRAMEGATE_EXPORT)
#define FG_DIRECT3D_API_ __declspec(dllexport)
#else
#define FG_DIRECT3D_API_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The zones of one queue of Direct3D 12, or of one immediate context of Direct3D 11, which takes no
 * `list`. NULL, which opening gives if it fails, is harmless. Names are copied. */
struct fg_zones_;
FG_DIRECT3D_API_ struct fg_zones_ *fg_direct3d_open_(int version, void *device, void *queue);
FG_DIRECT3D_API_ void fg_direct3d_begin_(struct fg_zones_ *zones, void *list, const char *name);
FG_DIRECT3D_API_ void fg_direct3d_end_(struct fg_zones_ *zones, void *list);
FG_DIRECT3D_API_ void fg_direct3d_collect_(struct fg_zones_ *zones);
FG_DIRECT3D_API_ void fg_direct3d_close_(struct fg_zones_ *zones);

/* For Remotery, which binds Direct3D 11 to the calling thread. Binding NULL unbinds it. */
FG_DIRECT3D_API_ void fg_direct3d_bind_11_(void *device, void *context);
FG_DIRECT3D_API_ struct fg_zones_ *fg_direct3d_bound_11_(void);
FG_DIRECT3D_API_ struct fg_zones_ *fg_direct3d_bind_12_(void *device, void *queue);
FG_DIRECT3D_API_ void fg_direct3d_unbind_12_(struct fg_zones_ *zones);
FG_DIRECT3D_API_ void fg_direct3d_collect_bound_(void);

/* The second ends the innermost zone that this thread began with the first. */
FG_DIRECT3D_API_ void fg_direct3d_push_12_(struct fg_zones_ *zones, void *list, const char *name);
FG_DIRECT3D_API_ void fg_direct3d_pop_12_(void);

#ifdef __cplusplus
}
#endif

#endif
