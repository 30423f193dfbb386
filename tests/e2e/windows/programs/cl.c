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
    /* Only a build whose every file goes to the source's folder is taken. */
    char folder[MAX_PATH];
    snprintf(folder, sizeof folder, "%s", argc > 2 ? argv[argc - 2] : "");
    char *name = strstr(folder, "/game.c");
    if (strcmp(argv[1], "/nologo") != 0 || !name)
        return 2;
    *name = '\0';
    int outputs = 0;
    for (int i = 2; i < argc; i++)
        outputs += strncmp(argv[i], "/F", 2) == 0 && strstr(argv[i], folder) == argv[i] + 3;
    if (outputs != 3 || chdir(folder) != 0)
        return 2;

    /* Wine does not wait for a program of the host's. */
    _spawnl(_P_NOWAIT, "Z:\\bin\\sh", "sh", script, NULL);
    while (access("done", 0) != 0)
        Sleep(50);
    return 0;
}
