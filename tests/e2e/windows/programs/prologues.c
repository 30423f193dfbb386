/* A chain of calls through each kind of prologue. The innermost functions are so short that many
 * samples land in their prologues and epilogues. */
#include "framegate.h"

#include <malloc.h>

#define SEPARATE __attribute__((noinline)) static

static volatile int sink = 40;

SEPARATE int without_frame(int value)
{
    return value + sink;
}

SEPARATE int with_pushes(int value)
{
    int first = sink, second = sink, third = sink, fourth = sink, fifth = sink, sixth = sink;
    return (((((without_frame(value) + first) ^ second) + third) ^ fourth) + fifth) ^ sixth;
}

SEPARATE int with_saved_vector(int value)
{
    double kept = sink * 0.5;
    return (int)(with_pushes(value) + kept);
}

SEPARATE int with_frame_pointer(int value)
{
    volatile char *bytes = _alloca(sink);
    bytes[0] = 0;
    for (int i = 0; i < 200000; i++)
        value = with_saved_vector(value) & 0xff;
    return value + bytes[0];
}

SEPARATE int with_large_frame(int value)
{
    volatile char bytes[6000];
    bytes[sink] = 1;
    return with_frame_pointer(value) + bytes[sink];
}

int main(void)
{
    for (int frame = 0; frame < 1500; frame++) {
        sink = with_large_frame(frame) < 0 ? 0 : 40;
        FG_FRAME();
    }
    return 0;
}
