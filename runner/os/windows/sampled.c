#include "runner/os/windows/sampled.h"

#include "core/base/buffer.h"
#include "probe/sampler/format.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_BYTES 4096
#define MAX_MODULES 1024
#define ROUNDS_BETWEEN_MAPS 256
#define SUSPENDING_FAILED ((DWORD)-1)

struct thread {
    HANDLE handle;
    bool is_first;
    DWORD earlier_suspensions; /* above zero while lockstep has it frozen */
    double resumed, ran_s;
    struct thread_locator locator;
};

struct sampled {
    HANDLE handle;
    const char *folder, *stream;
    LONG(WINAPI *next_thread)(HANDLE, HANDLE, ACCESS_MASK, ULONG, ULONG, HANDLE *);
    struct thread *threads; /* oldest first */
    size_t thread_count;
    double resumed; /* at the end of the last round */

    FILE *file;
    struct samples_header header;
    size_t rounds; /* that gave a sample */
    HMODULE modules[MAX_MODULES];
    struct buffer maps; /* describes those */
};

/* ---- The file ------------------------------------------------------------------------------- */

static void write_record(struct sampled *process, struct sample_head *head, size_t head_bytes,
                         struct bytes rest)
{
    static const char zeros[8];
    size_t bytes = head_bytes + rest.size, padding = -bytes % sizeof zeros;
    head->bytes = (uint32_t)(bytes + padding);
    process->header.used_bytes += head->bytes;
    if (process->header.used_bytes > SAMPLES_FILE_BYTES)
        return;
    fwrite(head, 1, head_bytes, process->file);
    fwrite(rest.data, 1, rest.size, process->file);
    fwrite(zeros, 1, padding, process->file);
}

/* The first module is the program. The probe names it in the same way. */
static void describe_modules(struct sampled *process)
{
    buffer_free(&process->maps);
    for (size_t i = 0; i < MAX_MODULES && process->modules[i]; i++) {
        char path[sizeof process->header.program] = "";
        MODULEINFO module;
        if (!GetModuleInformation(process->handle, process->modules[i], &module, sizeof module) ||
            !GetModuleFileNameExA(process->handle, process->modules[i], path, sizeof path - 1))
            continue;
        if (i == 0)
            memcpy(process->header.program, path, sizeof path);
        unsigned long long start = (uintptr_t)module.lpBaseOfDll;
        buffer_printf(&process->maps, "%llx-%llx r-xp 0 0 0 %s\n", start,
                      start + module.SizeOfImage, win32_with_slashes(path));
    }
    buffer_putc(&process->maps, '\0');
}

/* Describing modules is slow, so it is done again only when the list has changed. */
static void write_maps(struct sampled *process)
{
    HMODULE modules[MAX_MODULES] = { 0 };
    if (!EnumProcessModules(process->handle, modules, sizeof modules, &(DWORD){ 0 }) || !*modules)
        return;
    if (memcmp(modules, process->modules, sizeof modules) != 0) {
        memcpy(process->modules, modules, sizeof modules);
        describe_modules(process);
    }
    struct sample_head head = { .kind = SAMPLE_MAPS };
    write_record(process, &head, sizeof head, buffer_bytes(&process->maps));
}

/* ---- One thread ----------------------------------------------------------------------------- */

static bool read_memory(const struct sampled *process, uint64_t address, void *to, size_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process */
    return ReadProcessMemory(process->handle, (const void *)address, to, bytes, NULL);
}

/* Such a thread's program counter is just after the instruction `syscall`. */
static bool is_in_system_call(const struct sampled *process, uint64_t counter)
{
    uint8_t before[2];
    return read_memory(process, counter - sizeof before, before, sizeof before) &&
           before[0] == 0x0f && before[1] == 0x05;
}

/* A read that passes the stack's end fails as a whole, so it is shortened by a page at a time. */
static size_t read_stack(const struct sampled *process, uint64_t start, uint8_t *to)
{
    uint64_t end = (start + SAMPLE_MAX_STACK_BYTES) / PAGE_BYTES * PAGE_BYTES;
    for (; end > start; end -= PAGE_BYTES)
        if (read_memory(process, start, to, end - start))
            return end - start;
    return 0;
}

static uint32_t id_behind(const struct sampled *process, const void *pointer, size_t offset)
{
    uint64_t holder;
    uint32_t id;
    bool ok = pointer && read_memory(process, (uintptr_t)pointer, &holder, sizeof holder) &&
              read_memory(process, holder + offset, &id, sizeof id);
    return ok ? id : 0;
}

static void find_locator(const struct sampled *process, struct thread *thread)
{
    struct arena scratch = { 0 };
    FILE *file = native_open(arena_printf(&scratch, "%s/" LOCATOR_FILE_PREFIX "%lu",
                                          process->folder, GetThreadId(thread->handle)),
                             OPEN_READ);
    struct thread_locator found;
    if (file && fread(&found, sizeof found, 1, file) == 1)
        thread->locator = found;
    if (file)
        fclose(file);
    arena_free(&scratch);
}

/* False if it was not running. */
static bool write_sample(struct sampled *process, struct thread *thread)
{
    CONTEXT now = { .ContextFlags = CONTEXT_FULL };
    if (thread->earlier_suspensions != 0 || !GetThreadContext(thread->handle, &now) ||
        is_in_system_call(process, now.Rip))
        return false;

    const struct thread_locator *locator = &thread->locator;
    if (!locator->current)
        find_locator(process, thread);
    struct sample sample = {
        .head.kind = SAMPLE_STACK,
        .cpu_ns = (uint64_t)(thread->ran_s * 1e9),
        .stream_bytes = file_size(process->stream),
        .role = id_behind(process, locator->role, locator->role_id_offset),
        .path = id_behind(process, locator->current, locator->path_id_offset),
        .is_first_thread = thread->is_first,
        .stack_start = now.Rsp,
        .registers = { now.Rax, now.Rdx, now.Rcx, now.Rbx, now.Rsi, now.Rdi, now.Rbp, now.Rsp,
                       now.R8, now.R9, now.R10, now.R11, now.R12, now.R13, now.R14, now.R15,
                       now.Rip },
    };
    uint8_t stack[SAMPLE_MAX_STACK_BYTES];
    write_record(process, &sample.head, sizeof sample,
                 (struct bytes){ stack, read_stack(process, now.Rsp, stack) });
    return true;
}

/* ---- All threads ---------------------------------------------------------------------------- */

/* The system lists threads by age, so the new ones follow the last that we know. They began at some
 * time since the last round. */
static void add_threads(struct sampled *process)
{
    const ACCESS_MASK rights =
        THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_LIMITED_INFORMATION;
    for (;;) {
        size_t count = process->thread_count;
        HANDLE last = count ? process->threads[count - 1].handle : NULL, next;
        if (process->next_thread(process->handle, last, rights, 0, 0, &next) < 0)
            return;
        process->threads = memory_resize(process->threads, (count + 1) * sizeof *process->threads);
        process->threads[process->thread_count++] = (struct thread){
            .handle = next,
            .is_first = count == 0,
            .resumed = process->resumed,
        };
    }
}

/* The last is kept even if it has ended, for add_threads. */
static void resume_threads(struct sampled *process)
{
    struct thread *kept = process->threads, *end = process->threads + process->thread_count;
    for (struct thread *thread = process->threads; thread < end; thread++) {
        bool has_ended = thread->earlier_suspensions == SUSPENDING_FAILED;
        process->resumed = thread->resumed = clock_seconds();
        if (!has_ended)
            ResumeThread(thread->handle);
        if (has_ended && thread + 1 < end)
            CloseHandle(thread->handle);
        else
            *kept++ = *thread;
    }
    process->thread_count = (size_t)(kept - process->threads);
}

/* All are suspended together, so that none is found waiting for one that we hold up. */
double sampled_take(struct sampled *process)
{
    double started = clock_seconds();
    add_threads(process);
    for (size_t i = 0; i < process->thread_count; i++) {
        struct thread *thread = &process->threads[i];
        thread->earlier_suspensions = SuspendThread(thread->handle);
        thread->ran_s = clock_seconds() - thread->resumed;
    }
    bool was_running = false;
    for (size_t i = 0; i < process->thread_count; i++)
        was_running |= write_sample(process, &process->threads[i]);
    double spent_s = clock_seconds() - started;

    /* The program may end at any moment, so its libraries are listed early and often. */
    size_t rounds = process->rounds += was_running;
    if (was_running && (rounds % ROUNDS_BETWEEN_MAPS == 0 || (rounds & (rounds - 1)) == 0))
        write_maps(process);
    resume_threads(process);
    return spent_s;
}

struct sampled *sampled_open(HANDLE job, DWORD id, const char *folder, const char *stream)
{
    struct sampled *process = memory_resize(NULL, sizeof *process);
    *process = (struct sampled){
        .handle = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, id),
        .folder = folder,
        .stream = stream,
        .next_thread = win32_undeclared("NtGetNextThread"),
        .resumed = clock_seconds(),
        .header = { .used_bytes = sizeof process->header, .clock = SAMPLE_CLOCK_WALL },
    };
    struct arena scratch = { 0 };
    BOOL is_ours, is_32_bit;
    if (process->handle && process->next_thread && IsProcessInJob(process->handle, job, &is_ours) &&
        is_ours && IsWow64Process(process->handle, &is_32_bit) && !is_32_bit)
        process->file = native_open(
            arena_printf(&scratch, "%s/" SAMPLES_FILE_PREFIX "%lu", folder, id), OPEN_NEW);
    arena_free(&scratch);
    if (process->file && fseek(process->file, sizeof process->header, SEEK_SET) == 0)
        return process;
    sampled_close(process);
    return NULL;
}

void sampled_close(struct sampled *process)
{
    if (!process)
        return;
    if (process->file) {
        rewind(process->file);
        fwrite(&process->header, sizeof process->header, 1, process->file);
        fclose(process->file);
    }
    for (size_t i = 0; i < process->thread_count; i++)
        CloseHandle(process->threads[i].handle);
    win32_close(&process->handle);
    buffer_free(&process->maps);
    free(process->threads);
    free(process);
}
