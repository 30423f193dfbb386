/* Holds the probe, and loads a game's DLL anew for each frame. With "crash" it then crashes, and
 * with "hang" it hangs. */
#include "framegate.h"

#include <string.h>
#include <windows.h>

static DWORD WINAPI work(void *unused)
{
    (void)unused;
    FG_THREAD("worker");
    FG_BEGIN("job");
    FG_END();
    return 0;
}

int main(int argc, char **argv)
{
    for (int frame = 0; frame < 5; frame++) {
        HMODULE game = LoadLibraryA("game.dll");
        void (*update)(void) = (void (*)(void))(void *)GetProcAddress(game, "update");
        SetLastError(1234);
        FG_BEGIN("game");
        update();
        FG_END();
        FG_COUNTER("peak_bytes", fg_peak_memory());
        FG_CHECKSUM(&frame, sizeof frame);
        /* MinGW's own thread-local storage clears the last error when a thread first uses it. */
        if (frame > 0 && GetLastError() != 1234)
            return 1;
        FreeLibrary(game);
        WaitForSingleObject(CreateThread(NULL, 0, work, NULL, 0, NULL), INFINITE);
        FG_FRAME();
    }
    if (argc > 1 && strcmp(argv[1], "crash") == 0)
        TerminateProcess(GetCurrentProcess(), (UINT)STATUS_ACCESS_VIOLATION);
    if (argc > 1 && strcmp(argv[1], "hang") == 0)
        Sleep(INFINITE);
    return argc > 1 && strcmp(argv[1], "a \"b\\\" c\\") != 0;
}
