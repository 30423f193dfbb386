/* Post-processing: bloom, vignette and tone mapping. */
#include "benchmarks/scene/render/passes.h"
#include "framegate.h"

#define BLOOM_THRESHOLD 0.5f
#define BLOOM_STRENGTH 0.55f

enum {
    STRETCH_START = 60,
    STRETCH_FRAMES = 15,
    STRETCH_INTERVAL = 120
};

static struct vec3 excess(struct vec3 colour)
{
    return vec3(larger(colour.x - BLOOM_THRESHOLD, 0), larger(colour.y - BLOOM_THRESHOLD, 0),
                larger(colour.z - BLOOM_THRESHOLD, 0));
}

/* Averages the brightest light under one cell of the bloom. */
static struct vec3 gather(const struct renderer *renderer, int column, int row)
{
    int left = column * renderer->width / BLOOM_COLUMNS;
    int right = (column + 1) * renderer->width / BLOOM_COLUMNS;
    int top = row * renderer->height / BLOOM_ROWS;
    int bottom = (row + 1) * renderer->height / BLOOM_ROWS;
    struct vec3 sum = { 0 };
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            sum = add(sum, excess(renderer->radiance[y * renderer->width + x]));
    return scale(sum, BLOOM_STRENGTH / ((right - left) * (bottom - top)));
}

static void extract_bloom(struct renderer *renderer)
{
    FG_BEGIN("bloom");
    int phase = renderer->list->frame % STRETCH_INTERVAL - STRETCH_START;
    double wasted = phase >= 0 && phase < STRETCH_FRAMES ? renderer->regress.stretch : 0;
    for (int row = 0; row < BLOOM_ROWS; row++)
        for (int passes = 1 + repeats(wasted, row); passes > 0; passes--)
            for (int column = 0; column < BLOOM_COLUMNS; column++)
                renderer->bloom[row][column] = gather(renderer, column, row);
    FG_END();
}

static void blend_into(struct vec3 *cell, struct vec3 neighbour)
{
    /* The faint floor keeps the tails from decaying into denormal numbers, which are slow. */
    *cell = add(mix(*cell, neighbour, 0.5f), vec3(1e-9f, 1e-9f, 1e-9f));
}

/* A recursive filter, run both ways along each axis. */
static void blur_bloom(struct vec3 bloom[BLOOM_ROWS][BLOOM_COLUMNS])
{
    FG_BEGIN("blur");
    for (int column = 1; column < BLOOM_COLUMNS; column++)
        for (int row = 0; row < BLOOM_ROWS; row++)
            blend_into(&bloom[row][column], bloom[row][column - 1]);
    for (int column = BLOOM_COLUMNS - 2; column >= 0; column--)
        for (int row = 0; row < BLOOM_ROWS; row++)
            blend_into(&bloom[row][column], bloom[row][column + 1]);
    for (int row = 1; row < BLOOM_ROWS; row++)
        for (int column = 0; column < BLOOM_COLUMNS; column++)
            blend_into(&bloom[row][column], bloom[row - 1][column]);
    for (int row = BLOOM_ROWS - 2; row >= 0; row--)
        for (int column = 0; column < BLOOM_COLUMNS; column++)
            blend_into(&bloom[row][column], bloom[row + 1][column]);
    FG_END();
}

void post_bloom(struct renderer *renderer)
{
    extract_bloom(renderer);
    blur_bloom(renderer->bloom);
}

/* Bilinear, at a position given as fractions of the screen below 1. */
static struct vec3 bloom_at(const struct renderer *renderer, float across, float down)
{
    float x = across * (BLOOM_COLUMNS - 1), y = down * (BLOOM_ROWS - 1);
    int column = (int)x, row = (int)y;
    const struct vec3 *upper = &renderer->bloom[row][column];
    const struct vec3 *lower = &renderer->bloom[row + 1][column];
    return mix(mix(upper[0], upper[1], x - column), mix(lower[0], lower[1], x - column), y - row);
}

/* Reinhard's curve, then a gamma of 2. */
static uint8_t tone_map(float light)
{
    light = larger(light, 0);
    return (uint8_t)(255 * sqrtf(light / (light + 0.6f)));
}

void post_tile(void *context, int index)
{
    FG_BEGIN("composite");
    const struct renderer *renderer = context;
    struct rectangle area = renderer->tiles[index].bounds;
    float pixel_width = 1.0f / renderer->width, pixel_height = 1.0f / renderer->height;
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            int at = y * renderer->width + x;
            float across = x * pixel_width, down = y * pixel_height;
            float vignette = 0.3f + 1.4f * (across * (1 - across) + down * (1 - down));
            struct vec3 light = add(renderer->radiance[at], bloom_at(renderer, across, down));
            uint8_t *pixel = &renderer->target->pixels[3 * at];
            pixel[0] = tone_map(light.x * vignette);
            pixel[1] = tone_map(light.y * vignette);
            pixel[2] = tone_map(light.z * vignette);
        }
    }
    FG_END();
}
