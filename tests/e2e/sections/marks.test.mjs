import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { compileWithProbe } from "../support/compile.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";
import { sectionsSource } from "./game.mjs";

const MARKERS = ["--section-marker", "Play *", "--loading-marker", "Load *"];
const sections = ({ sections }) => sections.map((one) => [one.name, one.measured_frames]);
const record = (game, ...options) =>
  framegateJson(["run", "--runs", "2", "--out", temporaryFolder(), ...options, "--", game]);

test("runs that load for any number of frames have the same frames and output", async () => {
  const { json } = await record(await compileWithProbe(sectionsSource()));
  assert.deepEqual(sections(json), [
    ["flight", 199],
    ["combat", 30],
  ]);
  assert.deepEqual(json.loadings, [{ name: "harbour", ms: 20.8 }]);
  assert.deepEqual([json.runs.map((run) => run.frames), json.notes], [[230, 230], []]);
  assert.deepEqual(
    json.blocks.map((block) => [block.path, block.calls]),
    [
      ["enemies", 30],
      ["spinner", 0],
      ["terrain", 199],
    ],
  );
});

test("messages that match are marks, and a loading that never ends is named", async () => {
  const game = await compileWithProbe(`#include "framegate.h"
    #include <unistd.h>
    static void play(const char *message, int frames) {
        FG_LOG(message);
        usleep(*message == 'R' ? 200000 : 0);
        while (frames--)
            FG_FRAME();
    }
    int main(void) { play("Load cave", 7); play("Play cave", 4); play("Replay", 2); play("Load exit", 3); }`);
  const { json } = await record(game, ...MARKERS);
  assert.deepEqual(sections(json), [["Play cave", 5]]);
  assert.deepEqual(
    json.loadings.map(({ name, ms }) => [name, ms > 0]),
    [
      ["Load cave", true],
      ["Load exit", true],
    ],
  );
  assert.equal(json.frame.shutdown_ms, null);

  const endless = await record(game, "--loading-marker", "Load c*");
  assert.match(endless.json.error.message, /the loading "Load cave" never ends/);
  const late = await record(game, "--loading-marker", "Play cave");
  assert.match(late.json.error.message, /the loading "Play cave" never ends/);
});

test("builds heeds each section, and export drops a loading", async () => {
  const game = await compileWithProbe(`#include "framegate.h"
    #include <stdlib.h>
    static int64_t now;
    static int64_t ticks(void) { return now; }
    static void play(const char *section, int frames, int microseconds) {
        FG_LOADING("level");
        now += 100 * microseconds;
        FG_SECTION(section);
        for (; frames--; FG_FRAME())
            now += microseconds;
    }
    int main(void) {
        fg_start(&(fg_options){ .clock = ticks, .ticks_per_second = 1000000 });
        int is_b = *getenv("FRAMEGATE_VARIANT") == 'b';
        play("walk", 200, is_b ? 900 : 1000);
        play("fight", 20, is_b ? 1500 : 1000);
    }`);
  const cwd = temporaryFolder({
    "framegate.yml": `benchmarks: { city: { command: ${game} } }\nvariants: { a, b }\n`,
  });
  const { json } = await framegateJson(["builds", "--pairs=2"], { cwd });
  assert.equal(json.variants[1].note, "b helps city but hurts the section fight of city.");
  assert.match(json.advice, /^Keep a/);
  assert.equal(json.benchmarks[0].sections.at(-1).path, "level #2");

  const options = { cwd, env: { FRAMEGATE_VARIANT: "a" } };
  await framegateJson(["run", "--runs=1", "--out=runs", "--", game], options);
  await framegateJson(["export", "runs", "--out=a.csv"], options);
  assert.equal((await framegateJson(["show", "a.csv"], options)).json.frame.max_ms, 1);
});

test("Unreal's events are marks, and a marker that matches none says so", async () => {
  const events = { 0: "Load city##0.1", 3: "Spawn;Play city##0.5", 8: "Play boss" };
  const rows = Array.from(
    { length: 10 },
    (_, frame) => `${events[frame] ?? ""},${frame < 3 ? 50 : 10}`,
  );
  const folder = temporaryFolder({
    "ue.csv": `EVENTS,FrameTime\n${rows.join("\n")}\nEVENTS,FrameTime\n`,
  });
  const show = async (...options) =>
    (await framegateJson(["show", join(folder, "ue.csv"), ...options])).json;

  const shown = await show(...MARKERS);
  assert.deepEqual(sections(shown), [
    ["Play city", 4],
    ["Play boss", 2],
  ]);
  assert.deepEqual([shown.loadings, shown.frame.mean_ms], [[{ name: "Load city", ms: 160 }], 10]);
  const { notes } = await show("--section-marker", "Level *");
  assert.ok(notes.some(({ code }) => code === "marker_unmatched"));
});
