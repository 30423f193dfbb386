/* The programs here play a script: `program FRAMES SET-UP FRAME`. Each of the last two is a list of
 * words, whose first letter says what to do. These are the same in all of them:
 *
 *     F       marks a frame, if the probe is compiled in
 *     cN zN   works on the CPU for N microseconds; sleeps for as long
 *     LN      sleeps until N microseconds after the last time
 *     {NAME } begins a block of the probe; ends it
 *     ?NAME !NAME  marks a loading; a section
 *     ^N      skips the rest of the script, except in frame N
 *     ~N      skips the rest of the script, except from N milliseconds after the first such word
 *     %N      skips the rest of the script, except in every Nth frame
 */
#ifndef TESTS_GPU_SCRIPT_H
#define TESTS_GPU_SCRIPT_H

#include "../drivers/clock.h"
#include "framegate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

static long frame_number;

static void play_word(char letter, const char *text, long number);

static inline int64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* By CPU time, or a busy machine would make it less work. */
static inline void work_for(int64_t ns)
{
    for (int64_t end_ns = thread_cpu_ns() + ns; thread_cpu_ns() < end_ns;)
        continue;
}

static inline void play(const char *script)
{
    static int64_t deadline_ns, first_ns;
    char *words = strdup(script), *rest = words;
    for (char *word; (word = strtok_r(rest, " \n", &rest)) != NULL;) {
        long number = strtol(word + 1, NULL, 10);
        int64_t end_ns = now_ns() + number * 1000;
        if (*word == '%' && frame_number % number != 0)
            break;
        if (*word == '^' && frame_number != number)
            break;
        if (*word == '~' && !first_ns)
            first_ns = now_ns();
        if (*word == '~' && now_ns() < first_ns + number * 1000000)
            break;
        if (*word == 'F')
            FG_FRAME();
        else if (*word == '?')
            FG_LOADING(word + 1);
        else if (*word == '!')
            FG_SECTION(word + 1);
        else if (*word == '{')
            fg_begin(word + 1);
        else if (*word == '}')
            fg_end();
        else if (*word == 'z')
            sleep_until(end_ns);
        else if (*word == 'L')
            sleep_until(deadline_ns = later(deadline_ns + number * 1000, now_ns()));
        else if (!strchr("c%^~", *word))
            play_word(*word, word + 1, number);
        if (*word == 'c')
            work_for(number * 1000);
    }
    free(words);
}

static inline void play_all(char **argv)
{
    play(argv[2]);
    for (; frame_number < strtol(argv[1], NULL, 10); frame_number++)
        play(argv[3]);
}

#endif
