/* Stands in for Remotery's header. docs/other-profilers.md says what each macro becomes.
 *
 * The guard is Remotery's own, so that forcing this file in hides a copy in the program's tree.
 */
#ifndef RMT_INCLUDED_H
#define RMT_INCLUDED_H
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "framegate_calls.h"
#include "framegate_direct3d.h"

#if defined(RMT_ENABLED) && !RMT_ENABLED
#define FG_RMT_(...)
#else
#define FG_RMT_(...) __VA_ARGS__

/* 1, except in that copy's Remotery.c, which defines RMT_IMPL as nothing and is then empty. */
#undef RMT_ENABLED
#define RMT_ENABLED FG_JOIN_(FG_RMT_ENABLED_, RMT_IMPL)
#define FG_RMT_ENABLED_RMT_IMPL 1
#define FG_RMT_ENABLED_ 0
#endif

#define RMT_API
#define RMT_TRUE 1u
#define RMT_FALSE 0u

typedef unsigned rmtBool, rmtU32;
typedef unsigned char rmtU8;
typedef unsigned short rmtU16;
typedef unsigned long long rmtU64;
typedef char rmtS8;
typedef short rmtS16;
typedef int rmtS32;
typedef long long rmtS64;
typedef float rmtF32;
typedef double rmtF64;
typedef const char *rmtPStr;

typedef enum rmtError {
    RMT_ERROR_NONE,
    RMT_ERROR_RECURSIVE_SAMPLE,
    RMT_ERROR_UNKNOWN,
    RMT_ERROR_INVALID_INPUT,
    RMT_ERROR_RESOURCE_CREATE_FAIL,
    RMT_ERROR_RESOURCE_ACCESS_FAIL,
    RMT_ERROR_TIMEOUT,
    RMT_ERROR_MALLOC_FAIL,
    RMT_ERROR_TLS_ALLOC_FAIL,
    RMT_ERROR_VIRTUAL_MEMORY_BUFFER_FAIL,
    RMT_ERROR_CREATE_THREAD_FAIL,
    RMT_ERROR_OPEN_THREAD_HANDLE_FAIL,
    RMT_ERROR_REMOTERY_NOT_CREATED
} rmtError;

typedef enum rmtSampleFlags {
    RMTSF_None = 0,
    RMTSF_Aggregate = 1,
    RMTSF_Recursive = 2,
    RMTSF_Root = 4,
    RMTSF_SendOnClose = 8
} rmtSampleFlags;

/* ---- Samples, threads and messages ---------------------------------------------------------- */

#define rmt_BeginCPUSample(name, flags)                                                            \
    FG_RMT_({                                                                                      \
        static const struct fg_name *volatile fg_known_;                                           \
        FG_SKIP_(flags);                                                                           \
        fg_push(fg_intern_at(&fg_known_, #name, __FILE__, __LINE__));                              \
    })
#define rmt_BeginCPUSampleDynamic(name, flags) _rmt_BeginCPUSample(name, flags, NULL)
#define rmt_EndCPUSample() FG_RMT_(fg_end())
#define rmt_SetCurrentThreadName(name) FG_RMT_(fg_thread_without_number_(name))
#define rmt_LogText(text) FG_RMT_(fg_log(text))

/* Engines' own macros often call these two. */
#define _rmt_BeginCPUSample(name, flags, hash) FG_RMT_((FG_SKIP_(flags, hash), fg_begin(name)))
#define _rmt_EndCPUSample() rmt_EndCPUSample()

#ifdef __cplusplus
struct rmt_EndCPUSampleOnScopeExit {
    ~rmt_EndCPUSampleOnScopeExit()
    {
        rmt_EndCPUSample();
    }
};
#define rmt_ScopedCPUSample(name, flags)                                                           \
    rmt_BeginCPUSample(name, flags) FG_RMT_(rmt_EndCPUSampleOnScopeExit fg_scope_##name;)
#endif

/* ---- Samples of OpenGL and CUDA, which the hook times ---------------------------------------- */

#if defined(RMT_USE_OPENGL) && !RMT_USE_OPENGL
#define FG_RMT_GL_(...)
#else
#define FG_RMT_GL_(...) FG_RMT_(__VA_ARGS__)
#endif
#if defined(RMT_USE_CUDA) && !RMT_USE_CUDA
#define FG_RMT_CUDA_(...)
#else
#define FG_RMT_CUDA_(...) FG_RMT_(__VA_ARGS__)
#endif

#define rmt_BeginOpenGLSample(name) rmt_BeginOpenGLSampleDynamic(#name)
#define rmt_BeginOpenGLSampleDynamic(name) FG_RMT_GL_({ fg_gpu_label_begin_(FG_GL_, NULL, name); })
#define rmt_EndOpenGLSample() FG_RMT_GL_(fg_gpu_label_end_(FG_GL_, NULL))
#define rmt_BeginCUDASample(name, stream)                                                          \
    FG_RMT_CUDA_({ fg_gpu_label_begin_(FG_CUDA_, stream, #name); })
#define rmt_EndCUDASample(stream) FG_RMT_CUDA_(fg_gpu_label_end_(FG_CUDA_, stream))

#ifdef __cplusplus
struct fg_rmt_gpu_scope_ {
    ~fg_rmt_gpu_scope_()
    {
        FG_RMT_(fg_gpu_label_end_(api, where));
    }
    int api;
    const void *where;
};
#define rmt_ScopedOpenGLSample(name)                                                               \
    rmt_BeginOpenGLSample(name) FG_RMT_GL_(fg_rmt_gpu_scope_ fg_gl_scope_##name = { FG_GL_, NULL };)
#define rmt_ScopedCUDASample(name, stream)                                                         \
    rmt_BeginCUDASample(name, stream)                                                              \
        FG_RMT_CUDA_(fg_rmt_gpu_scope_ fg_cuda_scope_##name = { FG_CUDA_, stream };)
#endif

/* ---- Samples of Direct3D, which direct3d.c times, and frames --------------------------------- */

/* These are off unless asked for, as in Remotery, because they need that file. */
#if defined(RMT_USE_D3D11) && RMT_USE_D3D11
#define FG_RMT_D3D11_(...) FG_RMT_(FG_IF_DIRECT3D_(__VA_ARGS__))
#else
#define FG_RMT_D3D11_(...)
#endif
#if defined(RMT_USE_D3D12) && RMT_USE_D3D12
#define FG_RMT_D3D12_(...) FG_RMT_(FG_IF_DIRECT3D_(__VA_ARGS__))
#define FG_RMT_DIRECT3D_ FG_RMT_D3D12_
#else
#define FG_RMT_D3D12_(...)
#define FG_RMT_DIRECT3D_ FG_RMT_D3D11_
#endif

typedef struct rmtD3D12Bind {
    void *device, *queue;
} rmtD3D12Bind;

static inline rmtError fg_rmt_no_error_(void)
{
    return RMT_ERROR_NONE;
}

#define rmt_MarkFrame() fg_rmt_frame_()

static inline rmtError fg_rmt_frame_(void)
{
    FG_RMT_DIRECT3D_(fg_direct3d_collect_bound_());
    FG_RMT_(fg_frame_named(NULL));
    return RMT_ERROR_NONE;
}

#define rmt_BindD3D11(device, context) FG_RMT_D3D11_(fg_direct3d_bind_11_(device, context))
#define rmt_UnbindD3D11() rmt_BindD3D11(NULL, NULL)
#define rmt_BeginD3D11Sample(name) FG_RMT_D3D11_({ rmt_BeginD3D11SampleDynamic(#name); })
#define rmt_BeginD3D11SampleDynamic(name)                                                          \
    FG_RMT_D3D11_(fg_direct3d_begin_(fg_direct3d_bound_11_(), NULL, name))
#define rmt_EndD3D11Sample() FG_RMT_D3D11_(fg_direct3d_end_(fg_direct3d_bound_11_(), NULL))

#define rmt_BindD3D12(device, queue, bind)                                                         \
    (FG_RMT_D3D12_(*(bind) = (rmtD3D12Bind *)(void *)fg_direct3d_bind_12_(device, queue), )        \
         fg_rmt_no_error_())
#define rmt_UnbindD3D12(bind)                                                                      \
    FG_RMT_D3D12_(fg_direct3d_unbind_12_((struct fg_zones_ *)(void *)(bind)))
#define rmt_BeginD3D12Sample(bind, list, name)                                                     \
    FG_RMT_D3D12_({ rmt_BeginD3D12SampleDynamic(bind, list, #name); })
#define rmt_BeginD3D12SampleDynamic(bind, list, name)                                              \
    FG_RMT_D3D12_(fg_direct3d_push_12_((struct fg_zones_ *)(void *)(bind), list, name))
#define rmt_EndD3D12Sample() FG_RMT_D3D12_(fg_direct3d_pop_12_())

#ifdef __cplusplus
struct rmt_EndD3D11SampleOnScopeExit {
    ~rmt_EndD3D11SampleOnScopeExit()
    {
        rmt_EndD3D11Sample();
    }
};
struct rmt_EndD3D12SampleOnScopeExit {
    ~rmt_EndD3D12SampleOnScopeExit()
    {
        rmt_EndD3D12Sample();
    }
};
#define rmt_ScopedD3D11Sample(name)                                                                \
    rmt_BeginD3D11Sample(name) FG_RMT_D3D11_(rmt_EndD3D11SampleOnScopeExit fg_d3d11_scope_##name;)
#define rmt_ScopedD3D12Sample(bind, list, name)                                                    \
    rmt_BeginD3D12Sample(bind, list, name)                                                         \
        FG_RMT_D3D12_(rmt_EndD3D12SampleOnScopeExit fg_d3d12_scope_##name;)
#endif

/* ---- Properties, which are counters --------------------------------------------------------- */

typedef enum {
    RMT_PropertyFlags_NoFlags,
    RMT_PropertyFlags_FrameReset
} rmtPropertyFlags;

typedef enum {
    RMT_PropertyType_rmtGroup,
    RMT_PropertyType_rmtBool,
    RMT_PropertyType_rmtS32,
    RMT_PropertyType_rmtU32,
    RMT_PropertyType_rmtF32,
    RMT_PropertyType_rmtS64,
    RMT_PropertyType_rmtU64,
    RMT_PropertyType_rmtF64
} rmtPropertyType;

typedef struct rmtProperty {
    const char *name;
    rmtPropertyFlags flags;
    double first, latest;
} rmtProperty;

static inline void fg_rmt_set_(rmtProperty *property, double value)
{
    property->latest = value;
    FG_RMT_(fg_gauge(property->name, value));
}

/* A counter starts every frame empty, as a property with FrameReset does. */
static inline void fg_rmt_add_(rmtProperty *property, double value)
{
    if (property->flags == RMT_PropertyFlags_FrameReset) {
        FG_RMT_(fg_counter(property->name, value));
    } else {
        fg_rmt_set_(property, property->latest + value);
    }
}

/* The description and the parent, which may be absent, are dropped. */
#define FG_RMT_PROPERTY_(name, first, flags, ...)                                                  \
    rmtProperty name = { #name, RMT_PropertyFlags_##flags, (double)(first), (double)(first) };
#define rmt_PropertyDefine_Group(name, ...) FG_RMT_PROPERTY_(name, 0, NoFlags, 0)
#define rmt_PropertyDefine_Bool FG_RMT_PROPERTY_
#define rmt_PropertyDefine_S32 FG_RMT_PROPERTY_
#define rmt_PropertyDefine_U32 FG_RMT_PROPERTY_
#define rmt_PropertyDefine_F32 FG_RMT_PROPERTY_
#define rmt_PropertyDefine_S64 FG_RMT_PROPERTY_
#define rmt_PropertyDefine_U64 FG_RMT_PROPERTY_
#define rmt_PropertyDefine_F64 FG_RMT_PROPERTY_
#define rmt_PropertyExtern(name) extern rmtProperty name;

#define FG_RMT_SET_(name, value)                                                                   \
    {                                                                                              \
        fg_rmt_set_(&(name), (double)(value));                                                     \
    }
#define FG_RMT_ADD_(name, value)                                                                   \
    {                                                                                              \
        fg_rmt_add_(&(name), (double)(value));                                                     \
    }
#define rmt_PropertyReset(name) FG_RMT_SET_(name, (name).first)
#define rmt_PropertySet_Bool FG_RMT_SET_
#define rmt_PropertySet_S32 FG_RMT_SET_
#define rmt_PropertySet_U32 FG_RMT_SET_
#define rmt_PropertySet_F32 FG_RMT_SET_
#define rmt_PropertySet_S64 FG_RMT_SET_
#define rmt_PropertySet_U64 FG_RMT_SET_
#define rmt_PropertySet_F64 FG_RMT_SET_
#define rmt_PropertyAdd_S32 FG_RMT_ADD_
#define rmt_PropertyAdd_U32 FG_RMT_ADD_
#define rmt_PropertyAdd_F32 FG_RMT_ADD_
#define rmt_PropertyAdd_S64 FG_RMT_ADD_
#define rmt_PropertyAdd_U64 FG_RMT_ADD_
#define rmt_PropertyAdd_F64 FG_RMT_ADD_

/* ---- The rest does nothing, and no handler is ever called ----------------------------------- */

typedef struct Remotery Remotery;
typedef struct Msg_SampleTree rmtSampleTree;
typedef struct Sample rmtSample;

typedef void *(*rmtMallocPtr)(void *context, rmtU32 size);
typedef void *(*rmtReallocPtr)(void *context, void *memory, rmtU32 size);
typedef void (*rmtFreePtr)(void *context, void *memory);
typedef void (*rmtInputHandlerPtr)(const char *text, void *context);
typedef void (*rmtSampleTreeHandlerPtr)(void *context, rmtSampleTree *tree);
typedef void (*rmtPropertyHandlerPtr)(void *context, rmtProperty *root);

typedef struct rmtSettings {
    rmtU16 port;
    rmtBool reuse_open_port, limit_connections_to_localhost, enableThreadSampler;
    rmtU32 msSleepBetweenServerUpdates, messageQueueSizeInBytes, maxNbMessagesPerUpdate;
    rmtMallocPtr malloc;
    rmtReallocPtr realloc;
    rmtFreePtr free;
    rmtInputHandlerPtr input_handler;
    rmtSampleTreeHandlerPtr sampletree_handler;
    rmtPropertyHandlerPtr snapshot_callback;
    void *mm_context, *input_handler_context, *sampletree_context, *snapshot_context;
    rmtPStr logPath;
} rmtSettings;

typedef enum rmtSampleType {
    RMT_SampleType_CPU,
    RMT_SampleType_CUDA,
    RMT_SampleType_D3D11,
    RMT_SampleType_D3D12,
    RMT_SampleType_OpenGL,
    RMT_SampleType_Metal,
    RMT_SampleType_Vulkan,
    RMT_SampleType_Count
} rmtSampleType;

typedef union rmtPropertyValue {
    rmtBool Bool;
    rmtS32 S32;
    rmtU32 U32;
    rmtF32 F32;
    rmtS64 S64;
    rmtU64 U64;
    rmtF64 F64;
} rmtPropertyValue;

typedef struct rmtSampleIterator {
    rmtSample *sample;
} rmtSampleIterator;

typedef struct rmtPropertyIterator {
    rmtProperty *property;
} rmtPropertyIterator;

typedef struct rmtCUDABind {
    void *context, *CtxSetCurrent, *CtxGetCurrent, *EventCreate, *EventDestroy, *EventRecord,
        *EventQuery, *EventElapsedTime;
} rmtCUDABind;

typedef struct rmtVulkanBind {
    void *physical_device, *device, *queue;
} rmtVulkanBind;

typedef struct rmtVulkanFunctions {
    void *vkGetPhysicalDeviceProperties, *vkQueueSubmit, *vkQueueWaitIdle, *vkCreateQueryPool,
        *vkDestroyQueryPool, *vkResetQueryPool, *vkGetQueryPoolResults, *vkCmdWriteTimestamp,
        *vkCreateSemaphore, *vkDestroySemaphore, *vkSignalSemaphore, *vkGetSemaphoreCounterValue,
        *vkGetCalibratedTimestampsEXT;
} rmtVulkanFunctions;

static inline rmtSettings *rmt_Settings(void)
{
    static rmtSettings unused;
    return &unused;
}

/* A program may check that it has an instance, but cannot look inside. */
static inline Remotery *rmt_GetGlobalInstance(void)
{
    return (Remotery *)(void *)rmt_Settings();
}

static inline rmtError rmt_CreateGlobalInstance(Remotery **instance)
{
    *instance = rmt_GetGlobalInstance();
    return RMT_ERROR_NONE;
}

static inline rmtPropertyValue fg_rmt_no_value_(void)
{
    rmtPropertyValue none = { 0 };
    return none;
}

#define rmt_GetLastErrorMessage() "no error"
#define rmt_PropertySnapshotAll() fg_rmt_no_error_()
#define rmt_PropertyFrameResetAll() ((void)0)
#define rmt_DestroyGlobalInstance(...) FG_SKIP_(__VA_ARGS__)
#define rmt_SetGlobalInstance(...) FG_SKIP_(__VA_ARGS__)
#define rmt_IterateChildren(...) FG_SKIP_(__VA_ARGS__)
#define rmt_PropertyIterateChildren(...) FG_SKIP_(__VA_ARGS__)
#define rmt_SampleGetColour(...) FG_SKIP_(__VA_ARGS__)
#define rmt_IterateNext(it) (FG_SKIP_(it), RMT_FALSE)
#define rmt_PropertyIterateNext(it) (FG_SKIP_(it), RMT_FALSE)
#define rmt_SampleTreeGetThreadName(it) (FG_SKIP_(it), "")
#define rmt_SampleGetName(it) (FG_SKIP_(it), "")
#define rmt_PropertyGetName(it) (FG_SKIP_(it), "")
#define rmt_PropertyGetDescription(it) (FG_SKIP_(it), "")
#define rmt_SampleTreeGetRootSample(it) (FG_SKIP_(it), (rmtSample *)NULL)
#define rmt_SampleGetNameHash(it) (FG_SKIP_(it), 0u)
#define rmt_SampleGetCallCount(it) (FG_SKIP_(it), 0u)
#define rmt_SampleGetStart(it) (FG_SKIP_(it), 0ull)
#define rmt_SampleGetTime(it) (FG_SKIP_(it), 0ull)
#define rmt_SampleGetSelfTime(it) (FG_SKIP_(it), 0ull)
#define rmt_SampleGetType(it) (FG_SKIP_(it), RMT_SampleType_CPU)
#define rmt_PropertyGetType(it) (FG_SKIP_(it), RMT_PropertyType_rmtGroup)
#define rmt_PropertyGetValue(it) (FG_SKIP_(it), fg_rmt_no_value_())

#define rmt_BindVulkan(...) fg_rmt_no_error_()
#define rmt_BindCUDA(...)
#define rmt_BindOpenGL(...)
#define rmt_BindMetal(...)
#define rmt_UnbindOpenGL(...)
#define rmt_UnbindMetal(...)
#define rmt_UnbindVulkan(...)
#define rmt_BeginMetalSample(...)
#define rmt_BeginMetalSampleDynamic(...)
#define rmt_EndMetalSample(...)
#define rmt_ScopedMetalSample(...)
#define rmt_BeginVulkanSample(...)
#define rmt_BeginVulkanSampleDynamic(...)
#define rmt_EndVulkanSample(...)
#define rmt_ScopedVulkanSample(...)

#endif
