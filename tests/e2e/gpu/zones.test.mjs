// Other profilers' zones for the GPU.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { root, succeed } from "../support/programs.mjs";
import { assertNear, measure, MESA, namesOn, STAND_INS } from "./scripts.mjs";

/** One of the script players, whose word Z is this C++. It gets the buffer that is being recorded. */
async function withZones(player, libraries, zones) {
  const source = readFileSync(join(root, `tests/e2e/gpu/programs/${player}.c`), "utf8");
  const call = `case 'Z': zones(${player === "gl" ? "NULL" : "recording"}, play); break;\n    default:`;
  const cwd = temporaryFolder({
    "player.c": `void zones(void *, void (*)(const char *));\n${source.replace("default:", call)}`,
    "zones.cpp": `#include "Remotery.h"
      #include "tracy/TracyOpenGL.hpp"
      #include "tracy/TracyVulkan.hpp"
      extern "C" void zones(void *commands, void (*play)(const char *)) { ${zones} }`,
  });
  const includes = `-I${root}/probe -I${root}/probe/compat -I${root}/tests/e2e/gpu/programs`;
  await succeed(
    "sh",
    [
      "-c",
      `cc -D_GNU_SOURCE -DTRACY_ENABLE ${includes} player.c zones.cpp ${root}/build/obj/probe/framegate.o ${libraries} -lstdc++ -o game`,
    ],
    { cwd },
  );
  return join(cwd, "game");
}

test("Tracy's Vulkan zones become blocks, and one with a label's name is that block", async () => {
  const game = await withZones(
    "vulkan",
    "-lvulkan",
    `TracyVkCtx context = TracyVkContext(0, 0, 0, 0);
    TracyVkZone(context, commands, "scene");
    play("(scene w100 )");
    { TracyVkZoneTransient(context, zone, commands, "sky", true); play("w300"); }
    { TracyVkNamedZone(context, zone, commands, "off", false); play("w50"); }
    TracyVkCollect(context, commands);`,
  );
  const command = [game, "9", "B0 Z e", "+0 s F"];
  const run = await measure(command, STAND_INS);
  assert.deepEqual(namesOn(run, "gpu"), ["gpu:frame", "gpu:scene", "gpu:scene/sky"]);
  assertNear(run.block["gpu:scene"].self_ms, 0.15, 0.001);
  assertNear(run.block["gpu:scene/sky"].self_ms, 0.3, 0.001);
  const { notes } = await measure(command, STAND_INS, "--hook=none");
  assert.match(notes[0].message, /^GPU zones were left out/);
});

test("Tracy's and Remotery's GL zones become blocks", async () => {
  const game = await withZones(
    "gl",
    "-lEGL -lOpenGL",
    `TracyGpuContext;
    { TracyGpuZone("tracy"); rmt_ScopedOpenGLSample(scoped); play("d1"); }
    rmt_BeginOpenGLSampleDynamic("made"); play("d1"); rmt_EndOpenGLSample();
    TracyGpuCollect;`,
  );
  assert.deepEqual(namesOn(await measure([game, "9", "", "Z S F"], MESA), "gpu"), [
    "gpu:frame",
    "gpu:made",
    "gpu:tracy",
    "gpu:tracy/scoped",
  ]);
});
