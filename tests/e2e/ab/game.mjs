// The programs that the tests of ab compare. Frames sleep, so a loaded machine hardly changes them.
import { readFileSync } from "node:fs";

import { compileWithProbe } from "../support/compile.mjs";
import { framegateJson } from "../support/programs.mjs";

/** Its first argument is a habit, and its second a file that the habit may use. */
export const compileGame = () =>
  compileWithProbe(`
    #include "framegate.h"
    #include <fcntl.h>
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/epoll.h>
    #include <sys/eventfd.h>
    #include <sys/file.h>
    #include <time.h>
    #include <unistd.h>

    static const char *habit;
    static int has(const char *name) { return strcmp(habit, name) == 0; }
    static void *spin(void *unused) { for (;;) { } return unused; }

    static _Atomic int is_polling;
    static int quit;

    static void *poll_events(void *unused)
    {
        struct epoll_event event = { EPOLLIN };
        int events = epoll_create1(0);
        epoll_ctl(events, EPOLL_CTL_ADD, quit, &event);
        is_polling = 1;
        if (epoll_wait(events, &event, 1, -1) < 0)
            abort();
        return unused;
    }

    static long now_us(void)
    {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        return now.tv_sec * 1000000 + now.tv_nsec / 1000;
    }

    int main(int argc, char **argv)
    {
        habit = argc > 1 ? argv[1] : "";
        int file = argc > 2 ? open(argv[2], O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
        if (has("single") && flock(file, LOCK_EX | LOCK_NB) != 0)
            return puts("already running");
        dprintf(file, "%d\\n", getpid());

        int in_lockstep = getenv("FRAMEGATE_LOCKSTEP") != NULL;
        pthread_t worker;
        if (has("spin") || has("spin+epoll"))
            pthread_create(&worker, NULL, spin, NULL);
        if (has("epoll") || has("spin+epoll")) {
            quit = eventfd(0, 0);
            pthread_create(&worker, NULL, poll_events, NULL);
            while (!is_polling)
                usleep(100);
        }

        long deadline_us = now_us();
        int frames = has("spin") || has("hang") || has("exclusive") || has("limiter") ? 36 : 12;
        frames += has("longer") || (has("timed") && in_lockstep);
        for (int frame = 0; frame < frames; frame++) {
            if (has("exclusive") && frame == 5)
                flock(file, LOCK_EX);
            FG_BEGIN("physics");
            if (has("limiter"))
                for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; clock() < end;) { }
            else
                usleep(has("slow") ? 12000 : 2000);
            FG_END();
            if (has("stall") && frame == 5)
                usleep(50000);
            long left_us = (deadline_us += 10000) - now_us();
            if (has("limiter") && left_us > 0)
                usleep(left_us);
            if (in_lockstep && frame == 5 && has("crash"))
                abort();
            if (in_lockstep && frame == 5 && has("hang")) {
                dprintf(file, "hanging\\n");
                pause();
            }
            int state = has("other") && frame >= 7;
            FG_CHECKSUM(&state, sizeof state);
            FG_FRAME();
        }
        if (is_polling && eventfd_write(quit, 1) == 0)
            pthread_join(worker, NULL);
    }`);

/** A shell command without the probe, which reports 30 frames of `ms` each. */
export const reporter = (ms, file = '"$FRAMEGATE_STREAM"') =>
  `{ echo frame_ms; yes ${ms} | head -n 30; } > ${file}`;

export const ab = (base, head, options = [], launch = {}) =>
  framegateJson(["ab", "--base", base, "--head", head, ...options], launch);

export const caveat = (result, wanted) =>
  result.caveats.find(({ code }) => code === wanted)?.message;

export const lines = (file) => readFileSync(file, "utf8").split("\n").filter(Boolean);
