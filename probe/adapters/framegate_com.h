/* What the adapters for Direct3D share: calls that read the same in C and C++. Include the adapter
 * for your API, not this. Everything here may change. */
#ifndef FRAMEGATE_COM_H
#define FRAMEGATE_COM_H

#include <unknwn.h>

/* The second is for a method without arguments. */
#if defined(__cplusplus) && !defined(CINTERFACE)
#define FG_COM_(object, method, ...) (object)->method(__VA_ARGS__)
#define FG_COM_BARE_(object, method) (object)->method()
#else
#define FG_COM_(object, method, ...) (object)->lpVtbl->method((object), __VA_ARGS__)
#define FG_COM_BARE_(object, method) (object)->lpVtbl->method(object)
#endif

#ifdef __cplusplus
#define FG_COM_ID_(id) (id)
#else
#define FG_COM_ID_(id) &(id)
#endif

/* The last two arguments of a method that makes an object. */
#define FG_COM_OUT_(id, object) FG_COM_ID_(id), (void **)&(object)

static inline void fg_com_release_(void *object)
{
    if (object)
        FG_COM_BARE_((IUnknown *)object, Release);
}

#endif
