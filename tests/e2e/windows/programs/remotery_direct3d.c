/* A program that knows only Remotery, in C or C++. Its argument is 11 or 12. */
#define RMT_USE_D3D11 1
#define RMT_USE_D3D12 1
#include "compat/Remotery.h"

#include "renderer.h"

/* Its text is spoilt as soon as its sample has begun. */
static char made_at_run_time[8];

static void light11(struct renderer11 *renderer)
{
#ifdef __cplusplus
    rmt_ScopedD3D11Sample(light);
    renderer11_copy(renderer, 1);
#else
    rmt_BeginD3D11Sample(light);
    renderer11_copy(renderer, 1);
    rmt_EndD3D11Sample();
#endif
}

/* It never calls rmt_MarkFrame, which Direct3D 11 did not need. */
static void play11(void)
{
    struct renderer11 renderer;
    renderer11_open(&renderer);
    rmt_BindD3D11(renderer.device, renderer.context);
    for (int frame = 0; frame < FRAMES; frame++) {
        rmt_BeginCPUSample(tick, 0);
        rmt_BeginD3D11Sample(scene);
        light11(&renderer);
        memcpy(made_at_run_time, "heavy", 6);
        rmt_BeginD3D11SampleDynamic(made_at_run_time);
        memcpy(made_at_run_time, "spoilt", 7);
        renderer11_copy(&renderer, HEAVY);
        rmt_EndD3D11Sample();
        rmt_EndD3D11Sample();
        renderer11_present(&renderer, frame);
        rmt_EndCPUSample();
    }
    rmt_UnbindD3D11();
}

static void light12(rmtD3D12Bind *bind, struct list *list, const struct queue *queue)
{
#ifdef __cplusplus
    rmt_ScopedD3D12Sample(bind, list->list, light);
    list_copy(list, queue, 1);
#else
    rmt_BeginD3D12Sample(bind, list->list, light);
    list_copy(list, queue, 1);
    rmt_EndD3D12Sample();
#endif
}

static void play12(void)
{
    static struct queue direct, compute;
    static struct list graphics_list, compute_list;
    rmtD3D12Bind *graphics_bind, *compute_bind;
    ID3D12Device *device = device12_new();
    queue_open(&direct, device, D3D12_COMMAND_LIST_TYPE_DIRECT);
    queue_open(&compute, device, D3D12_COMMAND_LIST_TYPE_COMPUTE);
    if (rmt_BindD3D12(device, direct.queue, &graphics_bind) != RMT_ERROR_NONE ||
        rmt_BindD3D12(device, compute.queue, &compute_bind) != RMT_ERROR_NONE ||
        graphics_bind->queue != direct.queue)
        exit(1);
    for (int frame = 0; frame < FRAMES; frame++) {
        list_reset(&graphics_list, &direct);
        list_reset(&compute_list, &compute);
        rmt_BeginD3D12Sample(graphics_bind, graphics_list.list, scene);
        light12(graphics_bind, &graphics_list, &direct);
        light12(compute_bind, &compute_list, &compute);
        memcpy(made_at_run_time, "heavy", 6);
        rmt_BeginD3D12SampleDynamic(graphics_bind, graphics_list.list, made_at_run_time);
        memcpy(made_at_run_time, "spoilt", 7);
        list_copy(&graphics_list, &direct, HEAVY);
        rmt_EndD3D12Sample();
        rmt_EndD3D12Sample();
        list_close(&graphics_list);
        list_close(&compute_list);
        queue_execute(&direct, &graphics_list);
        queue_execute(&compute, &compute_list);
        queue_present(&direct);
        queue_present(&compute);
        rmt_MarkFrame();
    }
    rmt_UnbindD3D12(compute_bind);
    rmt_UnbindD3D12(graphics_bind);
}

int main(int argc, char **argv)
{
    (argc > 1 && strcmp(argv[1], "11") == 0 ? play11 : play12)();
    return 0;
}
