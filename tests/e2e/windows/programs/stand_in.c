/* Runs the case that its argument names on the stand-in for Direct3D. For each block that should
 * get a time, it prints the frame, the microseconds and the block. */
#include "stand_in.h"

#include "adapters/framegate_d3d11.h"
#include "adapters/framegate_d3d12.h"

enum {
    MAX_BLOCKS = 16,
    MAX_FRAMES = 400
};

struct queue {
    fg_d3d12 gpu;
    const char *role;
    struct object *object;
    size_t frame_ends[MAX_FRAMES];
};

/* A command list, and what we know to be in it. */
struct list {
    struct object object;
    struct {
        char path[32];
        int us;
    } blocks[MAX_BLOCKS];
    int count;
};

static struct queue queues[4];
static int frame;

static int below(int limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int)((state >> 33) % (uint64_t)limit);
}

/* Its clock wraps after some 20 ms of work. */
static bool queue_open(struct queue *it, const char *role, int type, uint64_t hz)
{
    it->role = role;
    it->object = calloc(1, sizeof *it->object);
    REQUIRE(it->object);
    *it->object = (struct object){ &queue_methods, 1, type, .value = 1 - hz / 50, .hz = hz };
    memset(it->frame_ends, 0, sizeof it->frame_ends);
    return fg_d3d12_open(&it->gpu, &device12, (ID3D12CommandQueue *)it->object);
}

static struct queue *direct_open(void)
{
    REQUIRE(queue_open(queues, "gpu", D3D12_COMMAND_LIST_TYPE_DIRECT, 25000000));
    return queues;
}

/* Afterwards the GPU is at most `behind` frames behind. */
static void queue_frame(struct queue *it, int behind)
{
    fg_d3d12_frame(&it->gpu);
    it->frame_ends[frame] = it->object->count;
    if (frame >= behind)
        gpu_run(it->object, it->frame_ends[frame - behind]);
}

static void queue_close(struct queue *it)
{
    fg_d3d12_close(&it->gpu);
    REQUIRE(it->object->references == 1);
    free(it->object);
}

static void next_frame(void)
{
    FG_FRAME();
    frame++;
}

static void list_start(struct list *it, const struct queue *queue)
{
    it->object.methods = &list_methods;
    it->object.type = queue->object->type;
    it->object.is_open = true;
    it->object.count = it->count = 0;
}

static void begin(struct queue *queue, struct list *list, const char *name)
{
    fg_d3d12_begin(&queue->gpu, (ID3D12GraphicsCommandList *)list, name);
}

static void end(struct queue *queue, struct list *list)
{
    fg_d3d12_end(&queue->gpu, (ID3D12GraphicsCommandList *)list);
}

/* Records a block with others inside, some of which take no time. Returns its microseconds. */
static int record_block(struct queue *queue, struct list *list, const char *outer)
{
    static const char *const names[] = { "a", "b", "c" };
    const char *name = names[below(3)];
    const int number = list->count++;
    char *path = list->blocks[number].path;
    int us = 10 * below(30);
    (void)snprintf(path, sizeof list->blocks->path, "%.20s%s%s", outer, *outer ? "/" : "", name);
    begin(queue, list, name);
    command_add(&list->object, (struct command){ WORK, .value = (uint64_t)us });
    while (list->count < MAX_BLOCKS && strlen(path) < 7 && below(2))
        us += record_block(queue, list, path);
    end(queue, list);
    return list->blocks[number].us = us;
}

static void record(struct queue *queue, struct list *list)
{
    list_start(list, queue);
    do
        record_block(queue, list, "");
    while (list->count < MAX_BLOCKS && below(2));
}

static void execute(struct queue *queue, struct list *list, bool is_timed)
{
    struct object *object = &list->object;
    object->is_open = false;
    queue_execute(queue->object, 1, &object);
    for (int i = 0; is_timed && i < list->count; i++)
        printf("%d %d %s:%s\n", frame, list->blocks[i].us, queue->role, list->blocks[i].path);
}

static void draw(struct queue *queue, bool is_timed)
{
    static struct list list;
    record(queue, &list);
    execute(queue, &list, is_timed);
}

/* Lists are recorded, given up inside a block, executed at once or much later, again, or never. Far
 * more blocks are recorded than the pool holds, and the first list is never recorded again. */
static void generated(void)
{
    enum {
        LISTS = 24
    };
    static struct list lists[4][LISTS];
    direct_open();
    REQUIRE(queue_open(&queues[1], "gpu.compute", D3D12_COMMAND_LIST_TYPE_COMPUTE, 1000000000));
    REQUIRE(queue_open(&queues[2], "gpu.copy", D3D12_COMMAND_LIST_TYPE_COPY, 19200000));
    REQUIRE(queue_open(&queues[3], "gpu.compute2", D3D12_COMMAND_LIST_TYPE_COMPUTE, 10000000));
    for (; frame < MAX_FRAMES; next_frame()) {
        for (int q = 0; q < 4; q++) {
            for (int i = 0; i < LISTS; i++) {
                if (frame > 0 && (i == 0 || below(2)))
                    continue;
                if (below(10) == 0) {
                    list_start(&lists[q][i], &queues[q]);
                    begin(&queues[q], &lists[q][i], "given up");
                }
                record(&queues[q], &lists[q][i]);
            }
            for (int i = 0, first = below(LISTS); i < LISTS; i++) {
                const int number = (first + 7 * i) % LISTS;
                if (number == 0 ? frame % 130 == 0 : below(4) == 0)
                    execute(&queues[q], &lists[q][number], true);
            }
            queue_frame(&queues[q], below(FG_GPU_FRAMES_ - 1));
        }
    }
    for (int q = 0; q < 4; q++)
        queue_close(&queues[q]);
}

/* No list is ever seen twice. */
static void new_lists(void)
{
    static struct list lists[MAX_FRAMES][10];
    struct queue *queue = direct_open();
    for (; frame < MAX_FRAMES; next_frame()) {
        for (int i = 0; i < 10; i++) {
            record(queue, &lists[frame][i]);
            execute(queue, &lists[frame][i], true);
        }
        queue_frame(queue, 2);
    }
    queue_close(queue);
}

/* Each frame has 1,400 blocks in 200 lists, and a list is used again only after 30 frames. */
static void seldom(void)
{
    static struct list lists[30][200];
    struct queue *queue = direct_open();
    for (; frame < 70; next_frame()) {
        for (int i = 0; i < 200; i++) {
            struct list *list = &lists[frame % 30][i];
            list_start(list, queue);
            for (int block = 0; block < 7; block++) {
                begin(queue, list, "small");
                command_add(&list->object, (struct command){ WORK, .value = 10 });
                end(queue, list);
                printf("%d 10 gpu:small\n", frame);
            }
            execute(queue, list, true);
        }
        queue_frame(queue, 3);
    }
    queue_close(queue);
}

/* The program collects between recording and executing, or after the mark, or not at all. */
static void untimely(void)
{
    static struct list list;
    struct queue *queue = direct_open();
    for (; frame < 30; next_frame()) {
        if (frame >= 10 && frame < 20)
            fg_d3d12_frame(&queue->gpu);
        record(queue, &list);
        if (frame < 10)
            fg_d3d12_frame(&queue->gpu);
        execute(queue, &list, true);
        gpu_run(queue->object, queue->object->count);
    }
    queue_close(queue);
}

/* One job takes from frame 2 to frame 20, and the queue has no other. */
static void long_job(void)
{
    struct queue *queue = direct_open();
    for (; frame < 30; next_frame()) {
        if (frame == 2)
            draw(queue, true);
        queue_frame(queue, frame >= 2 && frame < 20 ? MAX_FRAMES : 0);
    }
    queue_close(queue);
}

/* Frame 2 records 10,000 blocks, and frame 4 executes them. */
static void full(void)
{
    static struct list large;
    struct queue *queue = direct_open();
    for (; frame < 40; next_frame()) {
        if (frame == 2)
            list_start(&large, queue);
        for (int i = 0; frame == 2 && i < 10000; i++) {
            begin(queue, &large, "many");
            end(queue, &large);
        }
        if (frame == 4)
            execute(queue, &large, false);
        if (frame < 2 || frame >= 30)
            draw(queue, true);
        queue_frame(queue, 0);
    }
    queue_close(queue);
}

/* A list runs with a begin alone in frame 2, and with its end in frame 4. Frame 5 has a stray end.
 */
static void left_open(void)
{
    static struct list faulty;
    struct queue *queue = direct_open();
    for (; frame < 6; next_frame()) {
        draw(queue, frame != 2 && frame != 4);
        list_start(&faulty, queue);
        if (frame == 2)
            begin(queue, &faulty, "left open");
        if (frame >= 4)
            end(queue, &faulty);
        execute(queue, &faulty, false);
        queue_frame(queue, 1);
    }
    queue_close(queue);
}

/* The GPU does nothing in frames 5 to 19. Seven of them fit, and frame 20's mark gets the first
 * free copy.
 */
static void behind(void)
{
    struct queue *queue = direct_open();
    for (; frame < 30; next_frame()) {
        draw(queue, frame < 12 || frame > 20);
        queue_frame(queue, frame >= 5 && frame < 20 ? MAX_FRAMES : 0);
    }
    queue_close(queue);
}

/* One list runs so often in frame 10 that copies run out, and the GPU catches up before its mark.
 */
static void often(void)
{
    static struct list list;
    struct queue *queue = direct_open();
    record(queue, &list);
    for (; frame < 30; next_frame()) {
        for (int i = 0; i < (frame == 10 ? 20 : 2); i++) {
            execute(queue, &list, frame != 10);
            fg_d3d12_frame(&queue->gpu);
        }
        gpu_run(queue->object, queue->object->count);
    }
    queue_close(queue);
}

/* The device goes in frame 20, with two frames in flight, and is made again during frame 25. */
static void removed(void)
{
    struct queue *queue = direct_open();
    for (; frame < 30; next_frame()) {
        stand_in.is_removed |= frame == 20;
        if (frame == 25) {
            queue_close(queue);
            stand_in.is_removed = false;
            direct_open();
        }
        draw(queue, frame < 17 || frame > 25);
        queue_frame(queue, 2);
    }
    queue_close(queue);
}

/* From frame 1's mark on, the queue waits for something until after the adapter is closed. */
static void stuck(void)
{
    struct queue *queue = direct_open();
    for (; frame < 4; next_frame()) {
        stand_in.is_stuck = frame >= 2;
        draw(queue, frame < 1);
        queue_frame(queue, 0);
    }
    fg_d3d12_close(&queue->gpu);
    stand_in.is_stuck = false;
    gpu_run(queue->object, queue->object->count);
    stand_in.objects = 0;
}

/* A copy queue has no timestamps. Then each object in turn cannot be made, until all can. */
static void refused(void)
{
    stand_in.lacks_copy_timestamps = true;
    for (bool opened = false; !opened; next_frame()) {
        stand_in.makes_until_failure = frame;
        opened = queue_open(
            queues, "gpu",
            frame == 0 ? D3D12_COMMAND_LIST_TYPE_COPY : D3D12_COMMAND_LIST_TYPE_DIRECT, 10000000);
        draw(queues, opened);
        queue_frame(queues, 0);
        queue_close(queues);
        REQUIRE(stand_in.objects == 0);
    }
    REQUIRE(frame > 10);
}

/* The clock changes speed in frame 3, and wraps in frame 5. The device goes in frame 8. */
static void d3d11(void)
{
    static fg_d3d11 gpu;
    static struct object device = { .methods = &device11_methods, .references = 1 };
    static struct object context = { .methods = &context_methods, .references = 1 };
    fg_d3d11_open(&gpu, (ID3D11Device *)&device, (ID3D11DeviceContext *)&context);
    for (; frame < 20; next_frame()) {
        stand_in.is_disjoint = frame == 3;
        stand_in.is_removed = frame >= 8;
        context.hz = frame < 3 ? 10000000 : 27000000;
        context.value = frame == 5 ? UINT64_MAX - 9 : context.value;
        fg_d3d11_begin(&gpu, "scene");
        context.value += context.hz / 1000;
        fg_d3d11_end(&gpu);
        fg_d3d11_frame(&gpu);
        if (!stand_in.is_disjoint && !stand_in.is_removed)
            printf("%d 1000 gpu:scene\n", frame);
    }
    fg_d3d11_close(&gpu);
    REQUIRE(device.references == 1 && context.references == 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        { "seldom", seldom },       { "untimely", untimely },   { "long_job", long_job },
        { "generated", generated }, { "new_lists", new_lists }, { "full", full },
        { "left_open", left_open }, { "behind", behind },       { "removed", removed },
        { "stuck", stuck },         { "refused", refused },     { "d3d11", d3d11 },
        { "often", often },
    };
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    REQUIRE(frame > 0 && stand_in.objects == 0);
    return 0;
}
