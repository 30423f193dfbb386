/* A stand-in for a GPU: it works through a queue by the wall clock, whatever the program does. */
#pragma once

#define DEVICE_MAX_DEPTH 8

struct device {
    double frame_ms; /* 0 if there is none */
    int depth;       /* frames that may be unfinished when the next one begins */
    int submitted;
    double finishes_ms[DEVICE_MAX_DEPTH + 1]; /* of the latest frames */
};

/* Queues a frame's work, and waits until no more than `depth` frames are unfinished. */
void device_submit(struct device *device);

void device_drain(struct device *device);
