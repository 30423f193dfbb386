/* Loads the hook into a process that was started suspended. The runner does this to its child, and
 * the hook to every later one.
 *
 * A call that is queued for a thread before it has run is made once the program's DLLs are loaded,
 * and before its own code starts. kernel32.dll lies at one address in all processes of one
 * architecture, so that call can be our own LoadLibraryW. */
#ifndef PROBE_HOOK_WINDOWS_LOAD_H
#define PROBE_HOOK_WINDOWS_LOAD_H

#include <stdbool.h>
#include <stdio.h>
#include <windows.h>

/* NULL if it went well, and else the rest of a sentence that begins with the program's name. */
static inline const char *load_or_explain(const PROCESS_INFORMATION *child, const wchar_t *library)
{
    USHORT emulated = IMAGE_FILE_MACHINE_UNKNOWN, native = IMAGE_FILE_MACHINE_AMD64;
    IsWow64Process2(child->hProcess, &emulated, &native);
    if (emulated != IMAGE_FILE_MACHINE_UNKNOWN)
        return "is a 32-bit program";
    if (native != IMAGE_FILE_MACHINE_AMD64)
        return "runs on a processor other than x64";

    PROCESS_MITIGATION_BINARY_SIGNATURE_POLICY policy = { 0 };
    GetProcessMitigationPolicy(child->hProcess, ProcessSignaturePolicy, &policy, sizeof policy);
    if (policy.MicrosoftSignedOnly || policy.StoreSignedOnly)
        return "loads only DLLs that Microsoft has signed";

    size_t size = (wcslen(library) + 1) * sizeof *library;
    void *load = (void *)GetProcAddress(GetModuleHandleA("kernel32.dll"), "LoadLibraryW");
    void *path = VirtualAllocEx(child->hProcess, NULL, size, MEM_COMMIT, PAGE_READWRITE);
    bool ok = path && WriteProcessMemory(child->hProcess, path, library, size, NULL) &&
              QueueUserAPC((PAPCFUNC)load, child->hThread, (ULONG_PTR)path);
    return ok ? NULL : "is protected from other programs";
}

/* If that fails, `refusal` gets such as "game.exe is a 32-bit program". */
static inline bool load_into(const PROCESS_INFORMATION *child, const wchar_t *library,
                             char *refusal, size_t room)
{
    const char *reason = load_or_explain(child, library);
    if (!reason)
        return true;
    wchar_t path[4 * MAX_PATH] = L"";
    char name[4 * MAX_PATH] = "";
    QueryFullProcessImageNameW(child->hProcess, 0, path, &(DWORD){ ARRAYSIZE(path) });
    const wchar_t *slash = wcsrchr(path, L'\\');
    WideCharToMultiByte(CP_UTF8, 0, slash ? slash + 1 : L"a program", -1, name, sizeof name, NULL,
                        NULL);
    snprintf(refusal, room, "%.200s %s", name, reason);
    return false;
}

#endif
