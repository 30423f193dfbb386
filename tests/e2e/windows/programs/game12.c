/* Plays a script with Direct3D 12. Besides the words of window.h:
 *
 *     qN       chooses a queue: 0 and 1 draw, 2 computes, 3 copies
 *     bN e     begins a command list; ends it
 *     +N s     adds a list to the next execution; executes
 *     -N       releases a list
 *     [NNAME   begins a label in another format; see begin_label
 *     <NAME >  a label of the queue's
 *     i        waits until the GPU has finished, without an event
 *     N        makes the queue now
 *     jN       holds the queue up for N milliseconds, as a long job would
 *     rN x     begins a render pass with those flags; ends it. Only strict_d3d12.c has them
 *     GN       as the first word, takes the device from a factory: 1 by way of the SDK, 2 directly
 *     A C      opens the queue's adapter; ends the adapter's frame
 *     :NAME ;  a block of that adapter
 *     WN       applies windows_rules.h, and removes the device after N presents
 *
 * It loads d3d12.dll by itself, twice, and finds its function by number, as Microsoft's libraries
 * do.
 */
#include "windows_rules.h"

#include "adapters/framegate_d3d12.h"
#include "strict_d3d12.h"

enum {
    LISTS = 40,
    QUEUES = 4,
};

static const D3D12_COMMAND_LIST_TYPE types[QUEUES] = {
    [2] = D3D12_COMMAND_LIST_TYPE_COMPUTE, [3] = D3D12_COMMAND_LIST_TYPE_COPY
};
static ID3D12Device *device;
static ID3D12CommandQueue *queues[QUEUES];
static ID3D12Resource *buffers[2];
static ID3D12Fence *fence;
static ID3D12CommandAllocator *allocators[LISTS];
static ID3D12GraphicsCommandList *lists[LISTS], *list;
static ID3D12CommandList *batch[LISTS];
static UINT batch_size;
static UINT64 fence_value;
static long queue_number, way_to_device;
static fg_d3d12 adapters[QUEUES];

static void make_device_in_factory(HMODULE library)
{
    HRESULT(*get)
    (const CLSID *, const IID *, void **) = (void *)GetProcAddress(library, "D3D12GetInterface");
    struct configuration *configuration;
    struct factory *factory;
    if (way_to_device == 1) {
        OK(get(&configuration_class, &configuration_id, (void **)&configuration));
        OK(configuration->methods->make_factory(configuration, 614, ".", &factory_id,
                                                (void **)&factory));
    } else {
        OK(get(&factory_class, &factory_id, (void **)&factory));
    }
    OK(factory->methods->make_device(factory, NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device,
                                     (void **)&device));
}

static void make_device(void)
{
    FreeLibrary(LoadLibraryA("d3d12.dll"));
    PFN_D3D12_CREATE_DEVICE make =
        (void *)GetProcAddress(LoadLibraryA("d3d12.dll"), MAKEINTRESOURCEA(101));
    if (way_to_device)
        make_device_in_factory(GetModuleHandleA("d3d12.dll"));
    else
        OK(make(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    OK(ID3D12Device_CreateFence(device, fence_value, 0, &IID_ID3D12Fence, (void **)&fence));
    const D3D12_HEAP_PROPERTIES heap = { .Type = D3D12_HEAP_TYPE_DEFAULT };
    const D3D12_RESOURCE_DESC buffer = { .Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                         .Width = 4 * SIDE * SIDE,
                                         .Height = 1,
                                         .DepthOrArraySize = 1,
                                         .MipLevels = 1,
                                         .SampleDesc.Count = 1,
                                         .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR };
    for (int i = 0; i < 2; i++)
        OK(ID3D12Device_CreateCommittedResource(device, &heap, 0, &buffer, 0, NULL,
                                                &IID_ID3D12Resource, (void **)&buffers[i]));
}

static ID3D12CommandQueue *queue(void)
{
    const D3D12_COMMAND_QUEUE_DESC wanted = { .Type = types[queue_number] };
    if (!queues[queue_number])
        OK(ID3D12Device_CreateCommandQueue(device, &wanted, &IID_ID3D12CommandQueue,
                                           (void **)&queues[queue_number]));
    return queues[queue_number];
}

static void release_list(long number)
{
    if (lists[number])
        RELEASE(lists[number]);
    lists[number] = NULL;
}

static void release_device(void)
{
    release_swap_chains();
    for (long i = 0; i < LISTS; i++) {
        release_list(i);
        if (allocators[i])
            RELEASE(allocators[i]);
        if (i < QUEUES && queues[i])
            RELEASE(queues[i]);
    }
    memset(allocators, 0, sizeof allocators);
    memset(queues, 0, sizeof queues);
    RELEASE(buffers[0]);
    RELEASE(buffers[1]);
    RELEASE(fence);
    REQUIRE(RELEASE(device) == 0);
    device = NULL;
}

/* Allocators only grow, so a list may be recorded again while the GPU runs it. */
static void begin_list(long number)
{
    if (!allocators[number])
        OK(ID3D12Device_CreateCommandAllocator(device, types[queue_number],
                                               &IID_ID3D12CommandAllocator,
                                               (void **)&allocators[number]));
    if (lists[number])
        OK(ID3D12GraphicsCommandList_Reset(lists[number], allocators[number], NULL));
    else
        OK(ID3D12Device_CreateCommandList(device, 0, types[queue_number], allocators[number], NULL,
                                          &IID_ID3D12GraphicsCommandList, (void **)&lists[number]));
    list = lists[number];
}

static UINT64 *put_text(UINT64 *out, const char *text, bool is_narrow, bool is_described)
{
    size_t size = is_narrow ? strlen(text) + 1 : (wcslen(widen(text)) + 1) * sizeof(wchar_t);
    if (is_described)
        *out++ = UINT64_C(8) << 55 | (UINT64)is_narrow << 54;
    memcpy(out, is_narrow ? (const void *)text : widen(text), size);
    return out + (size + 7) / 8;
}

/* n: a narrow text without its zero. 1 and 2: PIX's layouts, wide with a colour and narrow with
 * one's number. %: the first, with the name as an argument. ?: bytes of no known format. */
static void begin_label(char format, const char *name)
{
    UINT64 record[200] = { format == '2' ? 1 << 7 | 3 << 12 : 2 << 10, 0xff00ff00 },
           *end = record + 2;
    if (format == '%')
        end = put_text(end, "%s", true, true);
    end = put_text(end, name, format != '1', format != '2');
    if (format == 'n')
        ID3D12GraphicsCommandList_BeginEvent(list, 1, name, (UINT)strlen(name));
    else
        ID3D12GraphicsCommandList_BeginEvent(list,
                                             format == '2'   ? 6345127
                                             : format == '?' ? 77
                                                             : 2,
                                             record, (UINT)(end - record) * 8);
}

static void await_queue(char how)
{
    OK(ID3D12CommandQueue_Signal(queue(), fence, ++fence_value));
    while (how == 'O' && ID3D12Fence_GetCompletedValue(fence) < fence_value)
        SwitchToThread();
    HANDLE event = how == 'I' ? CreateEventA(NULL, FALSE, FALSE, NULL) : NULL;
    if (how != 'O')
        OK(ID3D12Fence_SetEventOnCompletion(fence, fence_value, event));
    if (event)
        REQUIRE(WaitForSingleObject(event, INFINITE) == 0 && CloseHandle(event));
}

static void add_window(long kind)
{
    IDXGIFactory2 *factory;
    OK(CreateDXGIFactory2(0, &IID_IDXGIFactory2, (void **)&factory));
    add_swap_chain(factory, queue(), kind);
    RELEASE(factory);
}

static void CALLBACK end_job(void *held, BOOLEAN unused)
{
    (void)unused;
    OK(ID3D12Fence_Signal((ID3D12Fence *)held, 1));
}

static void hold_queue(long ms)
{
    ID3D12Fence *held;
    OK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&held));
    OK(ID3D12CommandQueue_Wait(queue(), held, 1));
    REQUIRE(CreateTimerQueueTimer(&(HANDLE){ NULL }, NULL, end_job, held, (DWORD)ms, 0, 0));
}

/* The adapter reads a name frames later. */
static const char *keep_name(const char *text)
{
    static char names[16][32];
    size_t i = 0;
    while (names[i][0] && strcmp(names[i], text) != 0)
        REQUIRE(++i < sizeof names / sizeof *names);
    (void)snprintf(names[i], sizeof *names, "%s", text);
    return names[i];
}

static void play_adapter_word(char letter, const char *text)
{
    fg_d3d12 *adapter = &adapters[queue_number];
    if (letter == 'A')
        fg_d3d12_open(adapter, device, queue());
    else if (letter == 'C')
        fg_d3d12_frame(adapter);
    else if (letter == ':')
        fg_d3d12_begin(adapter, list, keep_name(text));
    else
        fg_d3d12_end(adapter, list);
}

static void play_word(char letter, const char *text, long number)
{
    UINT wide_size = (UINT)((wcslen(widen(text)) + 1) * sizeof(wchar_t));
    way_to_device = letter == 'G' ? number : way_to_device;
    if (!device)
        make_device();
    if (strchr("AC:;", letter))
        play_adapter_word(letter, text);
    else if (letter == 'N')
        queue();
    else if (letter == 'j')
        hold_queue(number);
    else if (letter == 'r')
        ((pass_beginner *const *)list->lpVtbl)[BEGIN_PASS_SLOT](list, 0, NULL, NULL, (UINT)number);
    else if (letter == 'x')
        ((pass_ender *const *)list->lpVtbl)[END_PASS_SLOT](list);
    else if (letter == 'w')
        add_window(number);
    else if (letter == 'W')
        apply_windows_rules(queue(), number);
    else if (letter == 'q')
        queue_number = number;
    else if (letter == 'b')
        begin_list(number);
    else if (letter == 'e')
        OK(ID3D12GraphicsCommandList_Close(list));
    else if (letter == '+')
        batch[batch_size++] = (ID3D12CommandList *)lists[number];
    else if (letter == '-')
        release_list(number);
    else if (letter == 's')
        ID3D12CommandQueue_ExecuteCommandLists(queue(), batch_size, batch);
    else if (letter == '(')
        ID3D12GraphicsCommandList_BeginEvent(list, 0, widen(text), wide_size);
    else if (letter == '[')
        begin_label(*text, text + 1);
    else if (letter == ')')
        ID3D12GraphicsCommandList_EndEvent(list);
    else if (letter == '<')
        ID3D12CommandQueue_BeginEvent(queue(), 0, widen(text), wide_size);
    else if (letter == '>')
        ID3D12CommandQueue_EndEvent(queue());
    else if (strchr("IOi", letter))
        await_queue(letter);
    else if (letter == 'X')
        release_device();
    else if (letter != 'd' && letter != 'G')
        play_swap_chain_word(letter, number);
    for (long i = 0; letter == 'd' && i < number; i++)
        ID3D12GraphicsCommandList_CopyResource(list, buffers[i % 2], buffers[1 - i % 2]);
    batch_size = letter == 's' ? 0 : batch_size;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    play_all(argv);
    if (device)
        await_queue('I');
    return 0;
}
