/* Embers or rain, blown about inside a volume that wraps around at its faces. */
#include "benchmarks/scene/world/world.h"
#include "framegate.h"

#define VOLUME_METRES 80.0f
#define CEILING_METRES 45.0f

void particles_start(struct particles *particles, enum workload workload)
{
    if (workload == WORKLOAD_STORM) {
        particles->look = (struct sprite){ .colour = { 0.04f, 0.06f, 0.08f },
                                           .radius = 0.7f,
                                           .shape = SPRITE_STREAK };
        particles->count = MAX_PARTICLES;
        particles->rise_speed = -24;
        particles->wind_speed = 6;
    } else {
        particles->look =
            (struct sprite){ .colour = { 3, 1.1f, 0.2f }, .radius = 0.16f, .shape = SPRITE_SPARK };
        particles->count = 300;
        particles->rise_speed = 2;
        particles->wind_speed = 1;
    }
    for (int i = 0; i < particles->count; i++)
        particles->positions[i] =
            vec3(VOLUME_METRES * between(-0.5f, 0.5f, i, 'X'), CEILING_METRES * chance(i, 'Y'),
                 VOLUME_METRES * between(-0.5f, 0.5f, i, 'Z'));
}

static float wrap(float value, float low, float span)
{
    if (value < low)
        return value + span;
    return value > low + span ? value - span : value;
}

void particles_step(struct particles *particles, float seconds)
{
    FG_BEGIN("particles");
    for (int i = 0; i < particles->count; i++) {
        struct vec3 at = particles->positions[i];
        float gust = 1 + wave((at.y + at.z) / 30 + seconds / 3);
        float swirl = wave((at.x - at.y) / 20 + seconds / 5);
        struct vec3 velocity = vec3(particles->wind_speed * gust, particles->rise_speed,
                                    particles->wind_speed * swirl);
        at = add(at, scale(velocity, STEP_SECONDS));
        particles->positions[i] =
            vec3(wrap(at.x, -VOLUME_METRES / 2, VOLUME_METRES), wrap(at.y, 0, CEILING_METRES),
                 wrap(at.z, -VOLUME_METRES / 2, VOLUME_METRES));
    }
    FG_END();
}
