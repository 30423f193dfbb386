/* Procedural textures with mipmaps. Baking them, one a frame, is the scene's warmup. */
#pragma once

#include "benchmarks/scene/draw_list.h"
#include "benchmarks/scene/regressions.h"

enum {
    TEXTURE_SIZE = 128,
    TEXTURE_LEVELS = 5
};

/* A texture repeats once a lot. */
#define TEXELS_PER_METRE (TEXTURE_SIZE / LOT_METRES)

struct texel {
    struct vec3 colour;
    float glow; /* light of its own, added to what falls on it */
};

/* Black until baked. Each level is half as wide as the last, and follows it in memory. */
struct texture {
    struct texel texels[TEXTURE_SIZE * TEXTURE_SIZE * 4 / 3];
};

/* Bakes whatever is due in this frame. */
void textures_stream(struct texture textures[MATERIAL_COUNT], int frame,
                     const struct regressions *regress);

/* Where a texel of a level is kept; x and y count that level's texels. */
static inline unsigned texel_index(int level, unsigned x, unsigned y)
{
    static const unsigned starts[TEXTURE_LEVELS] = { 0, 16384, 20480, 21504, 21760 };
    _Static_assert(TEXTURE_SIZE == 128, "starts holds running sums of 128², 64², ...");
    unsigned size = TEXTURE_SIZE >> level;
    return starts[level] + (y & (size - 1)) * size + (x & (size - 1));
}

/* The nearest texel to (u, v) for a pixel `footprint` wide, all in full-size texels. */
static inline struct texel texture_sample(const struct texture *texture, float u, float v,
                                          float footprint)
{
    int level = (footprint > 1.5f) + (footprint > 3) + (footprint > 6) + (footprint > 12);
    unsigned x = (unsigned)(int)u >> level, y = (unsigned)(int)v >> level;
    return texture->texels[texel_index(level, x, y)];
}
