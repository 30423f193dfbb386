// Programs from Debian, as they are.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { startDisplay } from "../support/display.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, succeed } from "../support/programs.mjs";
import { assertSchedule } from "../support/schedule.mjs";

let display, options;
before(async () => {
  display = await startDisplay();
  options = {
    env: { DISPLAY: display.DISPLAY, HOME: temporaryFolder() },
    timeout: 130_000,
  };
});
after(() => display?.stop());

async function measure(flags, command) {
  const args = ["run", "--hook=gl", "--runs=1", "--out", temporaryFolder(), ...flags];
  const { json } = await framegateJson([...args, "--", ...command.split(" ")], options);
  assert.equal(json.error, undefined, json.error?.message);
  const blocks = json.blocks.filter(({ mean_ms }) => mean_ms > 0).map(({ path }) => path);
  for (const name of ["program", "draw", "swap", "frame"])
    assert.ok(blocks.includes(name), `${name} in ${blocks}`);
  return { frames: json.frames, blocks };
}

test("glxgears, which never exits", async () => {
  assert.equal((await measure(["--frames=200"], "glxgears")).frames, 200);
});

test("glmark2, which loads GL by itself and changes its context", async () => {
  const { frames } = await measure(
    [],
    "glmark2 -s 160x120 -b build:nframes=30 -b texture:nframes=20",
  );
  assert.equal(frames, 50);
});

test("Chocolate Doom's timedemo, through SDL", async () => {
  const game = "/usr/games/chocolate-doom -iwad /usr/share/games/doom/freedoom1.wad";
  const command = `${game} -nosound -nogui -window -geometry 320x240 -timedemo demo1`;
  const { frames, blocks } = await measure(["--accept-exit=255"], command);
  assert.ok(frames >= 1531 && blocks.includes("upload"), `${frames}`);
});

// Its runs are long enough that a busy machine's delays at their end do not look like hidden waits.
test("a heavier glmark2 setting fails the gate in lockstep", async () => {
  const steps = (count) => `glmark2 -s 160x120 -b loop:nframes=1500:fragment-steps=${count}`;
  const { code, json } = await framegateJson(
    ["ab", "--hook=gl", "--base", steps(5), "--head", steps(40)],
    options,
  );
  assertSchedule(json, "lockstep");
  assert.deepEqual([code, json.verdict], [1, "regression"]);
});

test("Godot, which stops drawing in a covered window, takes its turns", async () => {
  const project = temporaryFolder({
    "project.godot": `[application]\nrun/main_scene="res://main.tscn"
[display]\nwindow/size/width=160\nwindow/size/height=120\nwindow/vsync/use_vsync=false\n`,
    "main.tscn": `[gd_scene format=2]\n[ext_resource path="res://main.gd" type="Script" id=1]
[node name="Main" type="Node2D"]\nscript = ExtResource( 1 )\n`,
    "main.gd": `extends Node2D
func _process(_delta):
\tupdate()
func _draw():
\tfor i in int(OS.get_environment("CIRCLES")):
\t\tdraw_circle(Vector2(i % 160, i % 120), 12, Color.red)\n`,
  });
  const circles = (count) =>
    `CIRCLES=${count} godot3 --path ${project} --video-driver GLES2 --audio-driver Dummy`;
  const { code, json } = await framegateJson(
    [
      "ab",
      "--hook=gl",
      "--schedule=lockstep",
      "--frames=60",
      "--base",
      circles(30),
      "--head",
      circles(120),
    ],
    options,
  );
  assertSchedule(json, "lockstep");
  assert.deepEqual([code, json.verdict], [1, "regression"]);
});

test("a larger vkcube fails the gate, and the layer's own calls are valid", async () => {
  const cube = (size) => `vkcube --c 100 --width ${size} --height ${size}`;
  const { code, json } = await framegateJson(
    [
      "ab",
      "--hook=vulkan",
      "--schedule=lockstep",
      "--explain=never",
      "--base",
      cube(200),
      "--head",
      cube(600),
    ],
    options,
  );
  assert.deepEqual([code, json.schedule], [1, "lockstep"]);
  assert.ok(json.blocks.some(({ thread, path }) => thread === "gpu" && path === "frame"));

  const cwd = temporaryFolder();
  const validated = `VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer ${cube(200)} >log 2>&1`;
  await framegateJson(["run", "--hook=vulkan", "--runs=1", "--", "sh", "-c", validated], {
    ...options,
    cwd,
  });
  const log = (await succeed("cat", ["log"], { cwd })).stdout;
  assert.match(
    log,
    /<Application>.*VK_LAYER_FRAMEGATE_hook.*VK_LAYER_KHRONOS_validation.*<Drivers>/s,
  );
  assert.doesNotMatch(log, /Validation Error/);
});
