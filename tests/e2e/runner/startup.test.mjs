// The time before the first frame's end, and after the last's.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { builtFolder } from "../support/clocked-game.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";

const source = ({ top = "", before = "", after = "" }) => `#include "framegate.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static int64_t now;
static int64_t ticks(void) { return now; }
static void wait_long(void) { usleep(500000); }
${top}
int main(void) {
    ${before}
    for (int frame = 0; frame < 5; frame++) { now += 2000; FG_FRAME(); }
    ${after}
}`;
const OWN_CLOCK = "fg_start(&(fg_options){ .clock = ticks, .ticks_per_second = 1000000 });";

const built = (parts) => builtFolder({ "game.c": source(parts) }, "cc game.c $PROBE -o game");

async function figures(cwd, args = ["--", "./game"]) {
  const { json } = await framegateJson(["run", "--runs=1", "--warmup=0", ...args], { cwd });
  return json.frame;
}

/** Which of the two figures hold the long wait. */
const waits = ({ startup_ms, shutdown_ms }) => {
  assert.ok(startup_ms > 0 && shutdown_ms > 0);
  return [startup_ms >= 490, shutdown_ms >= 490];
};

describe("start-up and shut-down", { concurrency: 4 }, () => {
  const destructor = "__attribute__((destructor)) static void end(void) { wait_long(); }";
  for (const [what, parts, expected] of [
    ["before the probe's first call", { before: "wait_long();" }, [true, false]],
    ["in the first frame", { before: 'FG_LOG("a"); wait_long();' }, [true, false]],
    ["after the last frame", { after: "wait_long();" }, [false, true]],
    ["after fg_stop", { after: "fg_stop(); wait_long();" }, [false, true]],
    ["before fg_stop and _exit", { after: "wait_long(); fg_stop(); _exit(0);" }, [false, true]],
    ["in an early exit handler", { before: "atexit(wait_long);" }, [false, true]],
    ["in a destructor", { top: destructor }, [false, true]],
  ])
    it(`hold a wait ${what}`, async () => {
      assert.deepEqual(waits(await figures(await built(parts))), expected);
    });

  it("hold a wait in a library's destructor", async () => {
    const cwd = await builtFolder(
      { "game.c": source({}), "end.c": source({ top: destructor }).split("int main")[0] },
      `cc -shared -fPIC end.c $PROBE -o libend.so
       cc game.c $PROBE -Wl,--no-as-needed,-rpath,$PWD -L. -lend -o game`,
    );
    assert.deepEqual(waits(await figures(cwd)), [false, true]);
  });

  it("hold what a launcher does first, but not what it does afterwards", async () => {
    const args = ["--", "sh", "-c", "sleep 0.5; ./game; sleep 0.5"];
    assert.deepEqual(waits(await figures(await built({}), args)), [true, false]);
  });

  it("go by the program's own clock", async () => {
    const before = `${OWN_CLOCK} now += 60000000;`;
    const after = "now += 3000; fg_stop(); now += 4000; wait_long();";
    const { startup_ms, shutdown_ms } = await figures(await built({ before, after }));
    assert.deepEqual([startup_ms > 60_002, shutdown_ms], [true, 7]);
    assert.equal((await figures(await built({ before }))).shutdown_ms, 1e-6);
  });

  it("leave the shut-down unknown if the probe sees no end of the program's own", async () => {
    const forks = "if (fork() == 0) exit(0); wait(NULL); _exit(0);";
    const cwd = await built({ after: forks });
    for (const args of [[], ["--frames=3"]]) {
      const { startup_ms, shutdown_ms } = await figures(cwd, [...args, "--", "./game"]);
      assert.deepEqual([startup_ms > 0, shutdown_ms], [true, null]);
    }
  });

  it("are unknown for a stream that was brought from elsewhere", async () => {
    const script = 'FRAMEGATE_STREAM=there ./game; cp there "$FRAMEGATE_STREAM"';
    const { startup_ms, shutdown_ms } = await figures(await built({}), ["--", "sh", "-c", script]);
    assert.deepEqual([startup_ms, shutdown_ms], [null, null]);
  });

  it("are stored and shown", async () => {
    const cwd = await built({ before: OWN_CLOCK, after: "now += 7000;" });
    const measured = await figures(cwd);
    const { json } = await framegateJson(["show", "framegate-runs", "--warmup=0"], { cwd });
    assert.deepEqual(json.frame, measured);
    const { stdout } = await framegate(["show", "framegate-runs"], { cwd });
    assert.match(stdout, /start-up +[\d.]+ ms.*\n +shut-down +7(\.0+)? ms/);
  });
});
