#include "benchmarks/scene/device.h"

#include "benchmarks/scene/base/system.h"
#include "framegate.h"

#include <math.h>
#include <time.h>

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* When the frame that was submitted so many before the latest is finished. */
static double finish_ms(const struct device *device, int earlier)
{
    int frame = device->submitted - 1 - earlier;
    return frame < 0 ? 0 : device->finishes_ms[frame % COUNT(device->finishes_ms)];
}

static void wait_until(double ms)
{
    FG_BEGIN_WAIT("device");
    long long left_ns = (long long)((ms - now_ms()) * 1e6);
    struct timespec left = { (time_t)(left_ns / 1000000000), (long)(left_ns % 1000000000) };
    if (left_ns > 0)
        nanosleep(&left, NULL);
    FG_END();
}

void device_submit(struct device *device)
{
    if (device->frame_ms == 0)
        return;
    double finish = fmax(finish_ms(device, 0), now_ms()) + device->frame_ms;
    device->finishes_ms[device->submitted++ % COUNT(device->finishes_ms)] = finish;
    wait_until(finish_ms(device, device->depth));
}

void device_drain(struct device *device)
{
    if (device->frame_ms > 0)
        wait_until(finish_ms(device, 0));
}
