/* How processes start, multiply and end. */
#include "tests/e2e/probe/programs/cases/cases.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

CASE(plain)
{
    errno = EDOM;
    play(arguments[0], (int)strtol(arguments[1], NULL, 10));
    REQUIRE(errno == EDOM);
}

CASE(no_frames)
{
    FG_SCOPE("tool");
}

CASE(killed)
{
    play("tick", 25);
    FG_BEGIN("fatal");
    raise(SIGKILL);
}

static void reap(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

CASE(forks)
{
    play("parent", 3);
    pid_t child = fork();
    if (child == 0) {
        play("child", 3);
        exit(0);
    }
    reap(child);
    play("parent", 3);
}

CASE(starts_another)
{
    play("parent", 3);
    pid_t child = fork();
    if (child == 0) {
        execl("/proc/self/exe", "probe-cases", "plain", "child", "3", (char *)NULL);
        abort();
    }
    reap(child);
    play("parent", 3);
}

CASE(explicit_start)
{
    play("before", 2);
    REQUIRE(fg_start(&(fg_options){ .output = arguments[0] }));
    play("during", 3);
    fg_stop();
    play("after", 2);
    REQUIRE(!fg_start(&(fg_options){ .output = arguments[0] }));
}
