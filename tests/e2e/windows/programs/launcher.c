/* Usage: launcher HOW PROGRAM ARGUMENTS. Starts the program and waits for it, in one of the ways
 * that launchers do: "shell", "suspended" (and out of our job), "system" or "user". With "32-bit",
 * the hook is told that the program is one, since the Wine of the tests cannot start a real one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static int finish(HANDLE process)
{
    DWORD code = 1;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
    return (int)code;
}

static int by_shell(const char *program, const char *arguments)
{
    SHELLEXECUTEINFOA wanted = { sizeof wanted, SEE_MASK_NOCLOSEPROCESS, .lpFile = program,
                                 .lpParameters = arguments };
    return ShellExecuteExA(&wanted) ? finish(wanted.hProcess) : 1;
}

static BOOL WINAPI say_32_bit(HANDLE process, USHORT *emulated, USHORT *native)
{
    *emulated = IMAGE_FILE_MACHINE_I386;
    *native = IMAGE_FILE_MACHINE_AMD64;
    return process != NULL;
}

static void pretend_32_bit(void)
{
    unsigned char jump[] = { 0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0 };
    const void *target = (void *)say_32_bit;
    memcpy(jump + 2, &target, sizeof target);
    void *function = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "IsWow64Process2");
    VirtualProtect(function, sizeof jump, PAGE_EXECUTE_READWRITE, &(DWORD){ 0 });
    memcpy(function, jump, sizeof jump);
}

int main(int argc, char **argv)
{
    char line[1000];
    STARTUPINFOA startup = { .cb = sizeof startup };
    PROCESS_INFORMATION child;
    HANDLE user;
    if (argc != 4)
        return 1;
    snprintf(line, sizeof line, "%s %s", argv[2], argv[3]);
    if (strcmp(argv[1], "32-bit") == 0)
        pretend_32_bit();
    if (strcmp(argv[1], "shell") == 0)
        return by_shell(argv[2], argv[3]);
    if (strcmp(argv[1], "system") == 0)
        return system(line);
    if (strcmp(argv[1], "user") == 0)
        return OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &user) &&
                       CreateProcessAsUserA(user, NULL, line, NULL, NULL, FALSE, 0, NULL, NULL,
                                            &startup, &child)
                   ? finish(child.hProcess)
                   : 1;
    return CreateProcessA(NULL, line, NULL, NULL, FALSE,
                          CREATE_SUSPENDED | CREATE_BREAKAWAY_FROM_JOB, NULL, NULL, &startup,
                          &child) &&
                   ResumeThread(child.hThread) == 1
               ? finish(child.hProcess)
               : 1;
}
