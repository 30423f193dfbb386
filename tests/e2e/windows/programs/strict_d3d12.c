/* A d3d12.dll that lies between the hook and Wine's, and adds what Windows has:
 *
 * - Devices also come from a factory.
 * - Each command list has tables of methods of its own, and takes the next one when it is reset,
 *   closed or executed, and when a render pass begins or ends.
 * - A timestamp or a copy while a render pass is suspended ends the program. */
#define COBJMACROS
#include <initguid.h>

#include "strict_d3d12.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

enum {
    SLOTS = 90,
    TABLES = 5,
    MAX_BATCH = 64,
};

struct list {
    void **table;
    ID3D12GraphicsCommandList *wines;
    void *tables[TABLES][SLOTS];
    unsigned changes;
    bool has_pass, works_before_pass, will_suspend, is_suspended;
};

static ID3D12DeviceVtbl wines_device;
static ID3D12CommandQueueVtbl wines_queue;

/* ---- Lists ---------------------------------------------------------------------------------- */

static void change_table(struct list *it)
{
    it->table = it->tables[++it->changes % TABLES];
}

static HRESULT list_query(struct list *it, REFIID id, void **face)
{
    (void)id;
    *face = it;
    ID3D12GraphicsCommandList_AddRef(it->wines);
    return S_OK;
}

static HRESULT list_reset(struct list *it, ID3D12CommandAllocator *allocator,
                          ID3D12PipelineState *state)
{
    change_table(it);
    it->has_pass = it->works_before_pass = it->is_suspended = false;
    return ID3D12GraphicsCommandList_Reset(it->wines, allocator, state);
}

static HRESULT list_close(struct list *it)
{
    change_table(it);
    return ID3D12GraphicsCommandList_Close(it->wines);
}

static void note_work(struct list *it)
{
    REQUIRE(!it->is_suspended);
    it->works_before_pass |= !it->has_pass;
}

static void list_stamp(struct list *it, ID3D12QueryHeap *heap, D3D12_QUERY_TYPE type, UINT query)
{
    note_work(it);
    ID3D12GraphicsCommandList_EndQuery(it->wines, heap, type, query);
}

static void list_copy(struct list *it, ID3D12Resource *to, ID3D12Resource *from)
{
    note_work(it);
    ID3D12GraphicsCommandList_CopyResource(it->wines, to, from);
}

static void list_begin_pass(struct list *it, UINT count, void *targets, void *depth, UINT flags)
{
    (void)count, (void)targets, (void)depth;
    change_table(it);
    it->has_pass = true;
    it->is_suspended = false;
    it->will_suspend = flags & PASS_SUSPENDS;
}

static void list_end_pass(struct list *it)
{
    change_table(it);
    it->is_suspended = it->will_suspend;
}

/* mov rcx, [rcx + 8]; mov rax, [rcx]; jmp [rax + 8 * slot] */
static void *pass_on(unsigned slot)
{
    static unsigned char(*jumps)[16];
    const unsigned char code[] = { 0x48, 0x8b, 0x49,           0x08,           0x48, 0x8b, 0x01,
                                   0xff, 0xa0, 8 * slot % 256, 8 * slot / 256, 0,    0 };
    if (!jumps)
        jumps = VirtualAlloc(NULL, SLOTS * sizeof *jumps, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    return memcpy(jumps[slot], code, sizeof code);
}

static HRESULT make_list(ID3D12Device *device, UINT nodes, D3D12_COMMAND_LIST_TYPE type,
                         ID3D12CommandAllocator *allocator, ID3D12PipelineState *state, REFIID id,
                         void **made)
{
    struct list *it = *made = calloc(1, sizeof *it);
    REQUIRE(it);
    for (int i = 0; i < TABLES; i++) {
        ID3D12GraphicsCommandListVtbl *methods = (void *)it->tables[i];
        for (unsigned slot = 0; slot < SLOTS; slot++)
            it->tables[i][slot] = pass_on(slot);
        methods->QueryInterface = (void *)list_query;
        methods->Reset = (void *)list_reset;
        methods->Close = (void *)list_close;
        methods->EndQuery = (void *)list_stamp;
        methods->CopyResource = (void *)list_copy;
        it->tables[i][BEGIN_PASS_SLOT] = (void *)list_begin_pass;
        it->tables[i][END_PASS_SLOT] = (void *)list_end_pass;
    }
    change_table(it);
    return wines_device.CreateCommandList(device, nodes, type, allocator, state, id,
                                          (void **)&it->wines);
}

/* ---- Queues and devices --------------------------------------------------------------------- */

static void execute(ID3D12CommandQueue *queue, UINT count, ID3D12CommandList *const *lists)
{
    ID3D12CommandList *wines[MAX_BATCH];
    bool is_suspended = false;
    for (UINT i = 0; i < count; i++) {
        struct list *it = (struct list *)lists[i];
        REQUIRE(!is_suspended || !it->works_before_pass);
        is_suspended = it->has_pass ? it->is_suspended : is_suspended;
        wines[i] = (ID3D12CommandList *)it->wines;
        change_table(it);
    }
    wines_queue.ExecuteCommandLists(queue, count, wines);
}

static void *writable_table(void *object, size_t size)
{
    REQUIRE(VirtualProtect(*(void **)object, size, PAGE_READWRITE, &(DWORD){ 0 }));
    return *(void **)object;
}

static HRESULT make_queue(ID3D12Device *device, const D3D12_COMMAND_QUEUE_DESC *wanted, REFIID id,
                          void **made)
{
    REQUIRE(SUCCEEDED(wines_device.CreateCommandQueue(device, wanted, id, made)));
    if (!wines_queue.Release) {
        ID3D12CommandQueueVtbl *methods = writable_table(*made, sizeof *methods);
        wines_queue = *methods;
        methods->ExecuteCommandLists = execute;
    }
    return S_OK;
}

static HRESULT make_device(void *factory, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID id,
                           void **made)
{
    (void)factory;
    PFN_D3D12_CREATE_DEVICE make = (void *)GetProcAddress(
        LoadLibraryA("C:\\windows\\system32\\d3d12.dll"), "D3D12CreateDevice");
    REQUIRE(SUCCEEDED(make(adapter, level, id, made)));
    if (!wines_device.Release) {
        ID3D12DeviceVtbl *methods = writable_table(*made, sizeof *methods);
        wines_device = *methods;
        methods->CreateCommandList = make_list;
        methods->CreateCommandQueue = make_queue;
    }
    return S_OK;
}

/* ---- Factories, and the exports ------------------------------------------------------------- */

static struct factory factory;
static struct configuration configuration;

static HRESULT query(void *it, REFIID id, void **face)
{
    *face = IsEqualIID(id, it == &factory ? &factory_id : &configuration_id) ? it : NULL;
    return *face ? S_OK : E_NOINTERFACE;
}

static ULONG count(void)
{
    return 1;
}

static HRESULT make_factory(void *it, UINT version, const char *path, REFIID id, void **made)
{
    (void)it, (void)version, (void)path;
    return query(&factory, id, made);
}

static const struct factory_methods factory_methods = { { query, count, count },
                                                        .make_device = make_device };
static const struct configuration_methods configuration_methods = { { query, count, count },
                                                                    .make_factory = make_factory };
static struct factory factory = { &factory_methods };
static struct configuration configuration = { &configuration_methods };

HRESULT get_interface(const CLSID *class_id, REFIID id, void **made);
HRESULT create_device(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID id, void **made);

HRESULT get_interface(const CLSID *class_id, REFIID id, void **made)
{
    return query(IsEqualIID(class_id, &factory_class) ? (void *)&factory : &configuration, id,
                 made);
}

HRESULT create_device(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID id, void **made)
{
    return make_device(NULL, adapter, level, id, made);
}
