#include "probe/hook/cuda/driver.h"

#include "probe/hook/observer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static int note_loads(struct dl_phdr_info *module, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = module->dlpi_adds;
    return 1;
}

static bool load(struct cuda_driver *cuda)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
#define LOAD(name) (cuda->name = dlsym(library, "cu" #name))
    LOAD(CtxRecordEvent);
    return LOAD(CtxGetCurrent) && LOAD(CtxSetCurrent) && LOAD(EventCreate) && LOAD(EventRecord) &&
           LOAD(EventQuery) && LOAD(EventElapsedTime) && LOAD(CtxGetDevice) &&
           LOAD(DriverGetVersion) && LOAD(DeviceGetName);
}

/* To look for a library that is not loaded is slow, so we look again only when another has been. */
const struct cuda_driver *cuda_driver(void)
{
    static struct cuda_driver cuda;
    static atomic_bool is_loaded;
    static _Atomic unsigned long long loads_seen;
    if (is_loaded)
        return &cuda;
    unsigned long long loads = 0;
    dl_iterate_phdr(note_loads, &loads);
    if (atomic_exchange(&loads_seen, loads) != loads) {
        observer_enter();
        is_loaded |= load(&cuda);
        dlerror();
        observer_leave();
    }
    return is_loaded ? &cuda : NULL;
}

void cuda_name_gpu(const struct cuda_driver *cuda)
{
    char name[128] = "", driver[40];
    int device = 0, version = 0;
    if (cuda->CtxGetDevice(&device) == 0)
        cuda->DeviceGetName(name, sizeof name, device);
    cuda->DriverGetVersion(&version);
    snprintf(driver, sizeof driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    observer_name_gpu(name, driver);
}
