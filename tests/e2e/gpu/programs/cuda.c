/* Plays a script with CUDA's driver, whose functions it finds as the runtime does.
 *
 *     qN       chooses a stream
 *     kN       launches a kernel of N microseconds
 *     W I      waits for the stream; for the context
 *     g G      begins a graph capture; ends it, which must succeed
 *     (NAME )  a block of the adapter; E ends its frame
 *     [ ]      a sample of Remotery's, named "solve"
 */
#include "script.h"

#include "adapters/framegate_cuda.h"
#include "compat/Remotery.h"

#include <dlfcn.h>

static void *stream;
static fg_cuda adapter;

static void *find(const char *name)
{
    static int (*look_up)(const char *, void **, int, uint64_t, int *);
    void *function;
    if (!look_up)
        look_up = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
    REQUIRE(look_up(name, &function, 13000, 0, NULL) == 0 && function);
    return function;
}

static void launch(unsigned us)
{
    int (*call)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                void *, void *, void *) = find("cuLaunchKernel");
    REQUIRE(call(NULL, us, 1, 1, 1, 1, 1, 0, stream, NULL, NULL) == 0);
}

static void call(const char *name, void *first)
{
    REQUIRE(((int (*)(void *, void *))find(name))(first, NULL) == 0);
}

static void play_word(char letter, const char *text, long number)
{
    /* clang-format off */
    switch (letter) {
    case 'q': stream = (void *)number; break; /* NOLINT(performance-no-int-to-ptr) */
    case 'k': launch((unsigned)number); break;
    case 'W': call("cuStreamSynchronize", stream); break;
    case 'I': call("cuCtxSynchronize", NULL); break;
    case 'g': call("cuStreamBeginCapture", stream); break;
    case 'G': call("cuStreamEndCapture", stream); break;
    case '(': fg_cuda_begin(&adapter, stream, *text == 'l' ? "light" : "heavy"); break;
    case ')': fg_cuda_end(&adapter, stream); break;
    case 'E': fg_cuda_frame(&adapter, stream); break;
    case '[': rmt_BeginCUDASample(solve, stream); break;
    default: rmt_EndCUDASample(stream);
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    call("cuCtxSetCurrent", &adapter);
    REQUIRE(fg_cuda_open(&adapter));
    play_all(argv);
    call("cuCtxSynchronize", NULL);
    fg_cuda_close(&adapter, stream);
    return 0;
}
