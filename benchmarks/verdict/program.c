#include "benchmarks/verdict/program.h"

#include <math.h>

const char *const change_names[CHANGE_COUNT] = {
    "none",         "up to 1% more", "less work",          "a fixed cost gone", "spikes smoothed",
    "stalls moved", "work moved",    "a helper does more", "more work",         "a slow stretch",
    "a new stall",  "a stall grows", "longer pauses",
};

const char *const helper_names[HELPER_COUNT] = { "one thread", "a pool",        "a render thread",
                                                 "a GPU",      "an open queue", "a loader" };

static double between(struct random *random, double low, double high)
{
    return low + (high - low) * random_unit(random);
}

static double log_between(struct random *random, double low, double high)
{
    return low * pow(high / low, random_unit(random));
}

static bool one_in(struct random *random, size_t count)
{
    return random_below(random, count) == 0;
}

double program_scene(const struct program *program, size_t frame)
{
    double factor = 1 + program->wave * sin(2 * M_PI * (double)frame / program->wave_frames);
    if (frame >= program->step_frame)
        factor *= program->step;
    if (frame < program->warmup_frames)
        factor *= pow(program->warmup, 1 - (double)frame / (double)program->warmup_frames);
    if (frame >= program->stretch_first && frame < program->stretch_end)
        factor *= program->stretch;
    return factor;
}

double program_stalls_ms(const struct program *program)
{
    double ms = 0;
    for (size_t i = 0; i < program->stall_count; i++)
        ms += program->stalls[i].ms * program->stalls[i].chance * (double)program->stalls[i].length;
    return ms;
}

/* About the longest frame without a stall. */
static double heavy_frame_ms(const struct program *program)
{
    return (program->main_ms + program->helper_ms * fmax(program->helper_step, 1)) *
               (1 + program->wave) * fmax(program->step, 1) +
           program->outside_ms + program->tick_ms;
}

/* A frame after the warmup that every run plays, with room for `length` more. */
static size_t any_frame(struct random *random, const struct program *program, size_t length)
{
    size_t first = program->warmup_frames + 2;
    size_t end = (size_t)((double)program->frames * (1 - program->length_spread)) - length - 3;
    return first + random_below(random, end - first);
}

static void draw_stalls(struct random *random, struct program *program, bool always_come)
{
    double chance = always_come || one_in(random, 2) ? 1 : between(random, 0.2, 0.8);
    program->stall_count = 1 + random_below(random, 12);
    for (size_t i = 0; i < program->stall_count; i++)
        program->stalls[i] =
            (struct planted_stall){ any_frame(random, program, 1), 1,
                                    heavy_frame_ms(program) * between(random, 0.5, 4), chance };
}

static void draw_helper(struct random *random, struct program *program)
{
    program->helper = (enum helper)(1 + random_below(random, HELPER_COUNT - 1));
    program->helper_ms = program->main_ms * log_between(random, 0.4, 2.5);
    program->helper_step = one_in(random, 3) ? log_between(random, 0.3, 3) : 1;
    program->hides_helper = program->helper != HELPER_GPU && one_in(random, 4);

    /* Nothing but the shut-down shows what a queue holds, and only the probe records that. */
    if (program->helper == HELPER_QUEUE)
        program->record = RECORD_ALL;
}

void program_scale_work(struct program *program, double factor)
{
    program->main_ms *= factor;
    program->helper_ms *= factor;
    program->outside_ms *= factor;
    program->tick_ms *= factor;
}

/* Frame times alone can tell a cap from steady work only by its rate, so those caps are a
 * display's. So are the caps that spin and jitter, as a driver does. */
static void draw_cap(struct random *random, struct program *program)
{
    static const double displays_hz[] = { 30, 59.94, 60, 75, 120, 144 };
    bool is_display = program->record == RECORD_FRAMES || one_in(random, 2);
    program->cap_ms = 1000 / (is_display ? displays_hz[random_below(random, COUNT(displays_hz))]
                                         : log_between(random, 15, 250));
    program->cap_spins = one_in(random, 3);
    program->cap_catches_up = one_in(random, 2);
    program->cap_skips = is_display && one_in(random, 2);
    if (is_display || !program->cap_spins)
        program->cap_jitter_ms = program->cap_ms * log_between(random, 0.001, 0.03);

    /* Under a cap, a disk or a GPU that has slack and no blocks leaves no trace at all. */
    program->hides_helper &= program->helper == HELPER_POOL || program->helper == HELPER_RENDER;

    /* The frames with a fixed step may overrun the cap. */
    double load_ms = heavy_frame_ms(program) - program->tick_ms;
    program_scale_work(program, program->cap_ms * log_between(random, 0.1, 0.8) / load_ms);
}

struct program program_draw(struct random *random, enum change change)
{
    struct program program = { .frames = 300 + random_below(random, 600),
                               .step = 1,
                               .helper_step = 1 };
    program.length_spread = one_in(random, 10) ? between(random, 0.02, 0.15) : 0;
    program.main_ms = log_between(random, 0.2, 16);
    program.outside_ms = program.main_ms * (one_in(random, 2) ? between(random, 0.05, 0.4) : 0);
    program.wave = one_in(random, 2) ? between(random, 0.02, 0.3) : 0;
    program.wave_frames = log_between(random, 30, 400);
    program.step_frame = random_below(random, program.frames);
    program.step = one_in(random, 3) ? log_between(random, 0.6, 1.8) : 1;
    program.warmup_frames = one_in(random, 2) ? 1 + random_below(random, 40) : 0;
    program.warmup = log_between(random, 1.3, 10);
    program.frame_noise = log_between(random, 0.003, 0.03);
    program.run_noise = log_between(random, 0.0005, 0.005);
    program.waits = (enum waits)random_below(random, WAITS_COUNT);
    program.record = one_in(random, 3) ? (enum record)(1 + random_below(random, 2)) : RECORD_ALL;

    if (one_in(random, 6)) {
        program.tick_frames = log_between(random, 1.5, 12);
        program.tick_frames = one_in(random, 2) ? round(program.tick_frames) : program.tick_frames;
        program.tick_ms = program.main_ms * log_between(random, 0.3, 4);
    }
    if (change == CHANGE_FIXED_COST_GONE)
        program.outside_ms = program.main_ms * between(random, 0.2, 3);
    if (change == CHANGE_WORK_MOVED || change == CHANGE_HELPER_WORK || one_in(random, 3))
        draw_helper(random, &program);
    if (one_in(random, 4))
        draw_cap(random, &program);

    bool needs_stalls = change == CHANGE_STALL_GROWS || change == CHANGE_STALLS_MOVED;
    if (needs_stalls || one_in(random, 2) || (change == CHANGE_SMOOTHED && one_in(random, 2)))
        draw_stalls(random, &program, change == CHANGE_STALL_GROWS);
    if (change == CHANGE_LONGER_PAUSES || one_in(random, 5) ||
        (change == CHANGE_SMOOTHED && !program.stall_count)) {
        program.pause_chance = log_between(random, 0.01, 0.06);
        program.pause_ms = heavy_frame_ms(&program) * between(random, 0.5, 5);
    }
    return program;
}

void program_divide(struct random *random, struct program *program)
{
    double shortest = (double)program->frames * (1 - program->length_spread);
    program->second_section = (size_t)(shortest * between(random, 0.7, 0.85));
    size_t ways = 1 + random_below(random, 3);
    for (size_t i = 0; i < 2; i++)
        program->loadings_ms[i] = ways >> i & 1 ? log_between(random, 20, 2000) : 0;
}

/* Some of the time of the stalls and pauses is spread over all frames, and the rest is saved. */
static void smooth(struct random *random, struct program *program)
{
    double ms = program->pause_chance * program->pause_ms +
                program_stalls_ms(program) / (double)program->frames;
    program->outside_ms += ms * between(random, 0.1, 0.8);
    program->stall_count = 0;
    program->pause_chance = 0;
}

/* From the busier of the two to the other. */
static void move_work(struct random *random, struct program *program)
{
    double ms = (program->main_ms - program->helper_ms) * between(random, 0.1, 0.5);
    program->main_ms -= ms;
    program->helper_ms += ms / (program->helper == HELPER_POOL ? POOL_THREADS : 1);
}

/* Long enough to be felt: several frames' time, and some milliseconds however short they are. */
static double felt_stall_ms(struct random *random, const struct program *program)
{
    return 4 + heavy_frame_ms(program) * log_between(random, 2, 20);
}

void program_add_stall(struct random *random, struct program *program)
{
    size_t length = one_in(random, 2) ? 1 : 2 + random_below(random, 7);
    struct planted_stall stall = { any_frame(random, program, length), .length = length };
    stall.ms = felt_stall_ms(random, program);
    stall.chance = one_in(random, 4) ? 0.9 : 1;
    program->stalls[program->stall_count++] = stall;
}

struct program program_change(struct random *random, struct program base, enum change change)
{
    struct program head = base;
    switch (change) {
    case CHANGE_SLIGHT:
        program_scale_work(&head, between(random, 1, 1.01));
        break;
    case CHANGE_LESS_WORK:
        program_scale_work(&head, between(random, 0.4, 0.99));
        head.tick_frames *= base.main_ms / head.main_ms;
        head.tick_ms = base.tick_ms;
        break;
    case CHANGE_FIXED_COST_GONE:
        head.outside_ms = 0;
        break;
    case CHANGE_SMOOTHED:
        smooth(random, &head);
        break;
    case CHANGE_STALLS_MOVED:
        for (size_t i = 0, shift = 1 + random_below(random, MOST_SHIFT); i < head.stall_count; i++)
            head.stalls[i].frame += shift;
        break;
    case CHANGE_WORK_MOVED:
        move_work(random, &head);
        break;
    case CHANGE_HELPER_WORK:
        head.helper_ms *= log_between(random, 1.05, 2);
        break;
    case CHANGE_MORE_WORK:
        program_scale_work(&head, 1 + log_between(random, 0.045, one_in(random, 4) ? 2 : 0.15));
        break;
    case CHANGE_STRETCH: {
        size_t length = (size_t)((double)head.frames * between(random, 0.08, 0.3));
        head.stretch_first = any_frame(random, &head, length);
        head.stretch_end = head.stretch_first + length;
        head.stretch = 1 + between(random, 0.05, 0.15) * (double)head.frames / (double)length;
        break;
    }
    case CHANGE_NEW_STALL:
        program_add_stall(random, &head);
        break;
    case CHANGE_STALL_GROWS:
        head.stalls->ms = 2 * head.stalls->ms + felt_stall_ms(random, &head);
        head.stalls->frame += random_below(random, 3);
        break;
    case CHANGE_LONGER_PAUSES:
        head.pause_ms *= between(random, 1.3, 3);
        break;
    default:
        break;
    }
    return head;
}

bool change_adds_stall(enum change change)
{
    return change == CHANGE_NEW_STALL || change == CHANGE_STALL_GROWS;
}
