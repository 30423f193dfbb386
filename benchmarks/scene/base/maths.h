/* Vectors, waves and hashes. Built from the operations that IEEE 754 rounds exactly, because
 * sinf and its kin differ between libraries, and between compile time and run time. */
#pragma once

#include <math.h>
#include <stdint.h>

struct vec3 {
    float x, y, z; /* y is up; as a colour, linear red, green and blue */
};

static inline struct vec3 vec3(float x, float y, float z)
{
    return (struct vec3){ x, y, z };
}

static inline struct vec3 add(struct vec3 a, struct vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline struct vec3 subtract(struct vec3 a, struct vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline struct vec3 multiply(struct vec3 a, struct vec3 b)
{
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline struct vec3 scale(struct vec3 a, float factor)
{
    return vec3(a.x * factor, a.y * factor, a.z * factor);
}

static inline struct vec3 mix(struct vec3 from, struct vec3 to, float share)
{
    return add(from, scale(subtract(to, from), share));
}

static inline float dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec3 cross(struct vec3 a, struct vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float length(struct vec3 a)
{
    return sqrtf(dot(a, a));
}

static inline struct vec3 normalise(struct vec3 a)
{
    return scale(a, 1 / length(a));
}

static inline float smaller(float a, float b)
{
    return a < b ? a : b;
}

static inline float larger(float a, float b)
{
    return a > b ? a : b;
}

static inline float clamp(float value, float low, float high)
{
    return smaller(larger(value, low), high);
}

/* Close to sin(2 pi turns): two parabolas. */
static inline float wave(float turns)
{
    float phase = turns - floorf(turns) - 0.5f;
    return 16 * phase * (fabsf(phase) - 0.5f);
}

/* A number in [0, 1) that depends only on the arguments. Unlike a generator it has no state, so
 * the order in which a compiler evaluates calls cannot change the scene. */
static inline float chance(uint32_t item, uint32_t property)
{
    uint32_t bits = item * 0x9e3779b1u + property * 0x85ebca77u + 1;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return (float)((bits ^ bits >> 16) >> 8) / (1 << 24);
}

static inline float between(float low, float high, uint32_t item, uint32_t property)
{
    return low + (high - low) * chance(item, property);
}
