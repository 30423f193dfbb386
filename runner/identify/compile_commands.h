/* The compile_commands.json of CMake, Meson, Ninja or Unreal Build Tool. */
#ifndef RUNNER_IDENTIFY_COMPILE_COMMANDS_H
#define RUNNER_IDENTIFY_COMPILE_COMMANDS_H

#include "core/base/error.h"
#include "core/run/run.h"

/* Sets the flags of all its commands, and what they prove. `path` is the file or its folder. */
MUST_USE bool compile_commands_read(struct arena *arena, const char *path, struct build *build,
                                    struct error *err);

#endif
