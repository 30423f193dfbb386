/* Threads record lists for four queues at once. The argument is the work of the block "heavy". */
#include "renderer.h"

#include "adapters/framegate_d3d12.h"

enum {
    DIRECT,
    SECOND_DIRECT,
    COMPUTE,
    COPY,
    QUEUES
};

static struct queue queues[QUEUES];
static fg_d3d12 gpus[QUEUES];
static int heavy = HEAVY;

static struct job {
    const char *name;
    int queue;
    bool is_executed;
    struct list list;
} jobs[] = {
    { "scene", DIRECT, true, { 0, { 0 } } },      { "shadows", DIRECT, true, { 0, { 0 } } },
    { "discarded", DIRECT, false, { 0, { 0 } } }, { "mirror", SECOND_DIRECT, true, { 0, { 0 } } },
    { "particles", COMPUTE, true, { 0, { 0 } } }, { "upload", COPY, true, { 0, { 0 } } },
};

enum {
    JOBS = sizeof jobs / sizeof *jobs
};

static void copy(struct job *job, const char *name, int times)
{
    fg_d3d12_begin(&gpus[job->queue], job->list.list, name);
    list_copy(&job->list, &queues[job->queue], times);
    Sleep(1); /* so that the threads' blocks overlap */
    fg_d3d12_end(&gpus[job->queue], job->list.list);
}

static DWORD WINAPI record(void *argument)
{
    struct job *job = (struct job *)argument;
    ID3D12GraphicsCommandList *list = list_reset(&job->list, &queues[job->queue]);
    fg_d3d12_begin(&gpus[job->queue], list, job->name);
    copy(job, "light", 1);
    if (job == jobs)
        copy(job, "heavy", heavy);
    fg_d3d12_end(&gpus[job->queue], list);
    list_close(&job->list);
    return 0;
}

static void draw(void)
{
    HANDLE threads[JOBS];
    for (int i = 0; i < JOBS; i++)
        threads[i] = CreateThread(NULL, 0, record, &jobs[i], 0, NULL);
    WaitForMultipleObjects(JOBS, threads, TRUE, INFINITE);
    for (int i = JOBS - 1; i >= 0; i--) {
        CloseHandle(threads[i]);
        if (jobs[i].is_executed)
            queue_execute(&queues[jobs[i].queue], &jobs[i].list);
    }
}

int main(int argc, char **argv)
{
    const D3D12_COMMAND_LIST_TYPE types[] = { D3D12_COMMAND_LIST_TYPE_DIRECT,
                                              D3D12_COMMAND_LIST_TYPE_DIRECT,
                                              D3D12_COMMAND_LIST_TYPE_COMPUTE,
                                              D3D12_COMMAND_LIST_TYPE_COPY };
    ID3D12Device *device = device12_new();
    if (argc > 1)
        heavy = (int)strtol(argv[1], NULL, 10);
    for (int i = 0; i < QUEUES; i++) {
        queue_open(&queues[i], device, types[i]);
        printf("%d", fg_d3d12_open(&gpus[i], device, queues[i].queue));
    }

    struct job once = { "recorded once", DIRECT, true, { 0, { 0 } } };
    record(&once);
    for (int frame = 0; frame < FRAMES; frame++) {
        draw();
        queue_execute(&queues[DIRECT], &once.list);
        for (int i = 0; i < QUEUES; i++) {
            fg_d3d12_frame(&gpus[i]);
            queue_present(&queues[i]);
        }
        FG_FRAME();
    }
    for (int i = 0; i < QUEUES; i++)
        fg_d3d12_close(&gpus[i]);
    return 0;
}
