// A game with a place for each kind of slowdown, each far too large to miss.
import { builtFolder } from "../support/clocked-game.mjs";
import { framegateJson } from "../support/programs.mjs";

const SPIN = (steps) =>
  `for (unsigned long n = ${steps}, x = 1; n--;) { x = x * 6364136223846793005u + 1; __asm__ volatile("" : "+r"(x)); }`;

const SLOWDOWNS = {
  inlined: SPIN(1500000),
  worker: SPIN(1500000),
  library: "for (volatile int n = 0; n < 400; n++) memmove(buffer + 1, buffer, size);",
};

/** C that is also C++. `slow` names the place that gets one more line. */
export function gameSource(slow, frames = 30) {
  const at = (place) => (place === slow ? `${SLOWDOWNS[place]} /* guilty */\n` : "");
  return `#include "framegate.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>
char buffer[1 << 18];
volatile size_t size = sizeof buffer - 1;
#ifdef __cplusplus
namespace engine {
#endif
inline __attribute__((always_inline)) void collide(int bodies)
{
${at("inlined")}${SPIN("bodies * 1000ul")}
}
__attribute__((noinline)) void upload(void)
{
${at("library")}${SPIN(200000)}
}
void *decode(void *unused)
{
#ifndef _WIN32
sigset_t all;
sigfillset(&all);
pthread_sigmask(SIG_BLOCK, &all, NULL);
#endif
FG_THREAD("audio");
${at("worker")}${SPIN(400000)}
return unused;
}
#ifdef __cplusplus
}
using namespace engine;
#endif
int main(void)
{
for (int frame = 0; frame < ${frames}; frame++) {
pthread_t thread;
FG_BEGIN("physics");
collide(300);
FG_END();
upload();
pthread_create(&thread, NULL, decode, NULL);
pthread_join(thread, NULL);
FG_FRAME();
}
}
`;
}

export const guiltyLine = (slow) =>
  gameSource(slow)
    .split("\n")
    .findIndex((line) => line.includes("guilty")) + 1;

/** A folder with old/game and new/game. `build` runs in each of them, beside game.c. */
export const builtSides = (slow, build = "cc -O2 -g game.c $PROBE -o game") =>
  builtFolder(
    { "old/game.c": gameSource(), "new/game.c": gameSource(slow) },
    `for side in old new; do (cd $side; ${build}); done`,
  );

export const SIDES = ["--base", "old/game", "--head", "new/game", "--pairs=10", "--warmup=2"];

export const compareSides = (cwd, args = [], env = {}) =>
  framegateJson(["ab", ...SIDES, ...args], { cwd, env });

/** The first function, as "NAME FILE:LINE". */
export const firstOf = ({ functions: [first] }) =>
  `${first?.name} ${first?.file}:${first?.lines[0]?.line}`;
