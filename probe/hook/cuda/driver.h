/* The functions of CUDA's driver that the hook calls itself. Each gives 0 on success. */
#ifndef PROBE_HOOK_CUDA_DRIVER_H
#define PROBE_HOOK_CUDA_DRIVER_H

#define CUDA_NOT_READY 600

struct cuda_driver {
    int (*CtxGetCurrent)(void **context), (*CtxSetCurrent)(void *context);
    int (*EventCreate)(void **event, unsigned flags);
    int (*EventRecord)(void *event, const void *stream);
    int (*EventQuery)(void *event);
    int (*EventElapsedTime)(float *ms, void *start, void *end);
    int (*CtxGetDevice)(int *device), (*DriverGetVersion)(int *version);
    int (*DeviceGetName)(char *name, int room, int device);

    int (*CtxRecordEvent)(void *context, void *event); /* NULL before CUDA 12.5 */
};

/* NULL unless the program has loaded it. */
const struct cuda_driver *cuda_driver(void);

/* Tells the observer of the current context's GPU. */
void cuda_name_gpu(const struct cuda_driver *cuda);

#endif
