/* Stands in for Microsoft's compiler. It wants its own kind of options, and has the script that
 * CL_SCRIPT names do the build outside Wine. Without one, it fails as cl does without its headers.
 */
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

int main(int argc, char **argv)
{
    const char *script = getenv("CL_SCRIPT");
    puts("Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35228 for x64");
    if (argc == 1)
        return 0;
    if (!script || !*script) {
        puts("fatal error C1034: stdbool.h: no include path set");
        return 2;
    }
    if (strcmp(argv[1], "/nologo") != 0 || access("game.c", 0) != 0)
        return 2;

    /* Wine does not wait for a program of the host's. */
    _spawnl(_P_NOWAIT, "Z:\\bin\\sh", "sh", script, NULL);
    while (access("done", 0) != 0)
        Sleep(50);
    return 0;
}
