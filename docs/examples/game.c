/* A game without the probe, for following first-gate.md: sparks bounce, and leave fading trails. */
#include <stdio.h>

#define FRAMES 300
#define SPARKS 50000
#define SUBSTEPS 8
#define SIDE 512

static struct spark {
    float height, speed;
} sparks[SPARKS];

static unsigned char screen[SIDE][SIDE];

static void step_physics(void)
{
    const float seconds = 1.0F / 60 / SUBSTEPS;
    for (int step = 0; step < SUBSTEPS; step++) {
        for (int i = 0; i < SPARKS; i++) {
            sparks[i].speed -= 400 * seconds;
            sparks[i].height += sparks[i].speed * seconds;
            if (sparks[i].height <= 0)
                sparks[i] = (struct spark){ .speed = (float)(200 + i % 400) };
        }
    }
}

static void render(void)
{
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            screen[y][x] /= 2;
    for (int i = 0; i < SPARKS; i++)
        screen[(int)sparks[i].height][i % SIDE] = 255;
}

int main(void)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        step_physics();
        render();
    }
    printf("The middle pixel ends at %d.\n", screen[SIDE / 2][SIDE / 2]);
}
