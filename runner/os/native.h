/* Between the code in this folder, which every system shares, and that in each system's own. */
#ifndef RUNNER_OS_NATIVE_H
#define RUNNER_OS_NATIVE_H

#include "runner/os/process.h"

#include <stdio.h>

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#else
#define PATH_SEPARATORS "/"
#endif

/* Each system provides these. They set errno, and no child inherits their files. */

enum open_mode {
    OPEN_READ,
    OPEN_APPEND,
    OPEN_NEW,
    OPEN_NEW_PROGRAM,
};
FILE *native_open(const char *path, enum open_mode mode);
bool native_is_seekable(FILE *file);
bool native_sync(FILE *file);
bool native_move(const char *from, const char *to, bool replace);
bool native_make_folder(const char *path);
bool native_may_write_in(const char *folder);

/* How much of the path is a drive or a share, which cannot be made. */
size_t native_root_size(const char *path);

/* And each may use these. */

/* Describes errno, and yields false. */
bool fail_to(struct error *err, const char *action, const char *path);

/* Whether a wait is over, and else how long it may block before it looks again. */
bool must_give_up(double deadline);
int wait_ms(double deadline);

/* How often the size of launch.limited_file is looked at. */
#define FILE_WATCH_MS 100

/* Whether "NAME=value" holds a token. */
bool variable_is_secret(struct arena *arena, const char *variable);

/* Ours with the changes of a launch, and without tokens. */
const char *const *child_environment(struct arena *arena, char **ours, const char *const *changes);

#define TAIL_BYTES ((size_t)64 << 10)

/* The last `capacity` bytes of a stream. */
struct ring {
    char *data;
    size_t capacity, written;
};

void outcome_add_output(struct arena *arena, struct outcome *outcome, const struct ring *tail,
                        const struct ring *captured);

#endif
