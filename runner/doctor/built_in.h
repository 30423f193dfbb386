/* The programs that the checks measure. They are the runner itself, started as `framegate built-in
 * NAME`, so that they need no compiler and no file of their own.
 *
 *     game STEPS   frames of a fixed amount of arithmetic, a quarter of it in the light block
 *     clock        frames of one block, which a counter times again on the system's clock
 *     draw API     draws with one of runner/os/graphics.h, and never calls the probe
 */
#ifndef RUNNER_DOCTOR_BUILT_IN_H
#define RUNNER_DOCTOR_BUILT_IN_H

#include "core/base/base.h"

#define BUILT_IN_WORD "built-in"
#define BUILT_IN_FRAMES 100

#define BUILT_IN_HEAVY_BLOCK "heavy"
#define BUILT_IN_LIGHT_BLOCK "light"

/* The exit code of `draw` on a machine that lacks the API, or a device for it. */
#define BUILT_IN_NO_DEVICE 77

/* Takes the words after BUILT_IN_WORD, and gives the exit code. */
int built_in_main(int argc, char **argv);

#endif
