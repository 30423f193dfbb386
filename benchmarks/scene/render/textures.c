#include "benchmarks/scene/render/textures.h"

#include "framegate.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    NOISE_OCTAVES = 5,
    WINDOW_PITCH = 16
};
enum {
    FIRST_HITCH = 45,
    HITCH_INTERVAL = 30
};

/* Value noise on a lattice of `cell` texels, which tiles as the texture does. */
static float noise(int x, int y, int cell, int seed)
{
    int last = TEXTURE_SIZE / cell - 1;
    int left = x / cell, right = (left + 1) & last;
    int top = y / cell * TEXTURE_SIZE, bottom = ((y / cell + 1) & last) * TEXTURE_SIZE;
    float across = (float)(x % cell) / cell, down = (float)(y % cell) / cell;
    float upper = chance(top + left, seed) * (1 - across) + chance(top + right, seed) * across;
    float lower =
        chance(bottom + left, seed) * (1 - across) + chance(bottom + right, seed) * across;
    return upper * (1 - down) + lower * down;
}

/* Averages 1. */
static float grime(int x, int y, int material)
{
    float sum = 0;
    for (int octave = 0; octave < NOISE_OCTAVES; octave++)
        sum += noise(x, y, 2 << octave, material * NOISE_OCTAVES + octave);
    return 2 * sum / NOISE_OCTAVES;
}

/* Roads run along the texture's edges, with a lamp at each corner of the pavement. */
static struct texel street(int x, int y)
{
    enum {
        MIDDLE = TEXTURE_SIZE / 2,
        KERB = 45,
        CENTRE_LINE = 63
    };
    int out_x = abs(x - MIDDLE), out_y = abs(y - MIDDLE);
    int outer = out_x > out_y ? out_x : out_y, inner = out_x + out_y - outer;
    float from_lamp = length(vec3(out_x - KERB, out_y - KERB, 0));
    float lamplight = 2.5f / (1 + from_lamp * from_lamp / 25);
    if (outer < KERB)
        return (struct texel){ { 0.26f, 0.2f, 0.14f }, lamplight };
    if (outer >= CENTRE_LINE && inner < KERB && inner / 8 % 2)
        return (struct texel){ { 0.9f, 0.8f, 0.5f }, 0.4f };
    return (struct texel){ { 0.07f, 0.055f, 0.045f }, lamplight };
}

static struct texel facade(int x, int y, int material)
{
    static const struct vec3 concrete = { 0.4f, 0.33f, 0.28f }, steel = { 0.1f, 0.16f, 0.24f };
    static const struct vec3 tungsten = { 1, 0.55f, 0.16f }, fluorescent = { 0.4f, 0.8f, 1 };
    int across = x % WINDOW_PITCH, up = y % WINDOW_PITCH;
    int pier = material % 3 == 0 ? 0 : 4;
    bool glazed = across >= pier && across < WINDOW_PITCH - pier && up >= 4 && up < 12;
    if (!glazed)
        return (struct texel){ mix(concrete, steel, chance(material, 'w')), 0 };
    int window = y / WINDOW_PITCH * TEXTURE_SIZE + x / WINDOW_PITCH;
    if (chance(window, material) > 0.35f)
        return (struct texel){ { 0.04f, 0.06f, 0.1f }, 0 };
    return (struct texel){ material % 4 ? tungsten : fluorescent,
                           between(0.6f, 2.6f, window, 'g') };
}

static struct texel pattern(int x, int y, int material)
{
    switch (material) {
    case MATERIAL_STREET:
        return street(x, y);
    case MATERIAL_ROOF:
        return (struct texel){ { 0.14f, 0.14f, 0.16f }, 0 };
    case MATERIAL_PAINT:
        return (struct texel){ { 0.7f, 0.7f, 0.7f }, 0 };
    default:
        return facade(x, y, material);
    }
}

/* Wraps around when given more rows than the texture has. */
static void bake(struct texture *texture, int material, int rows)
{
    FG_BEGIN("bake");
    for (int row = 0; row < rows; row++) {
        int y = row % TEXTURE_SIZE;
        for (int x = 0; x < TEXTURE_SIZE; x++) {
            struct texel texel = pattern(x, y, material);
            texel.colour = scale(texel.colour, grime(x, y, material));
            texture->texels[texel_index(0, x, y)] = texel;
        }
    }
    FG_END();
}

static struct texel average_of_four(const struct texture *texture, int level, int left, int top)
{
    struct texel average = { 0 };
    for (int i = 0; i < 4; i++) {
        struct texel texel = texture->texels[texel_index(level, left + i % 2, top + i / 2)];
        average.colour = add(average.colour, scale(texel.colour, 0.25f));
        average.glow += texel.glow * 0.25f;
    }
    return average;
}

static void build_mipmaps(struct texture *texture)
{
    FG_BEGIN("mipmaps");
    for (int level = 1; level < TEXTURE_LEVELS; level++)
        for (int y = 0; y < TEXTURE_SIZE >> level; y++)
            for (int x = 0; x < TEXTURE_SIZE >> level; x++)
                texture->texels[texel_index(level, x, y)] =
                    average_of_four(texture, level - 1, 2 * x, 2 * y);
    FG_END();
}

static int rows_in(double percent)
{
    return (int)(TEXTURE_SIZE * percent / 100);
}

void textures_stream(struct texture textures[MATERIAL_COUNT], int frame,
                     const struct regressions *regress)
{
    FG_BEGIN("textures");
    if (frame < MATERIAL_COUNT) {
        FG_LOG("baking a texture for the first time");
        bake(&textures[frame], frame, rows_in(100 + regress->warmup));
        build_mipmaps(&textures[frame]);
    }
    bool evicted = frame >= FIRST_HITCH && (frame - FIRST_HITCH) % HITCH_INTERVAL == 0;
    if (evicted && regress->hitches > 0) {
        FG_LOG("the street's texture was evicted; baking it again");
        bake(&textures[MATERIAL_STREET], MATERIAL_STREET, rows_in(regress->hitches));
    }
    FG_END();
}
