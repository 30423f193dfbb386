import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";

import { dataFolder, needsData, temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { projectOf } from "./fixtures.mjs";

function runsFolder(physicsMs) {
  const csv = (run) => {
    const rows = Array.from({ length: 60 }, (_, frame) => {
      const physics = physicsMs + ((frame + run) % 5) / 100 + run / 1000;
      return `${physics + 2},1,${physics}\n`;
    });
    return `frame_ms,draw_ms,physics_ms\n${rows.join("")}`;
  };
  return temporaryFolder({ "1.csv": csv(1), "2.csv": csv(2), "3.csv": csv(3) });
}

export function commandTests(collector) {
  const named = (commit) => ["--benchmark", "city", "--commit", commit];

  it("fail a slow commit, name its block and link to the comparison", async () => {
    const options = { env: { ...collector.environment(""), FRAMEGATE_URL: `${collector.url}/` } };
    const upload = ["upload", runsFolder(2), ...named("a"), "--compiler", "gcc 12"];
    const first = await framegate(upload, options);
    assert.match(first.stdout, /^Uploaded 3 runs of city · default · default at a as history/);
    const again = await framegateJson(upload, options);
    assert.deepEqual([again.json.created, again.json.build.compiler], [false, "gcc 12"]);

    await framegate(["upload", runsFolder(20), ...named("b"), "--parent", "a"], options);
    const checked = await framegate(["check", ...named("b"), "--base", "a"], options);
    assert.equal(checked.code, 1, checked.stderr);
    assert.match(checked.stdout, /regression[^]*physics/);
    const [{ id }] = (await projectOf(collector, "default").get("/comparisons")).comparisons;
    assert.ok(checked.stdout.includes(`${collector.url}/#/p/default/comparisons/${id}`));

    const undecided = ["check", ...named("b"), "--base", "unknown"];
    const lenient = await framegateJson(undecided, options);
    assert.deepEqual([lenient.code, lenient.json.verdict], [0, "no_baseline"]);
    assert.equal((await framegate([...undecided, "--strict"], options)).code, 3);
  });

  it("pass on the collector's refusal, without the token", async () => {
    const env = collector.environment("default", "not-a-real-token");
    const refused = await framegateJson(["upload", runsFolder(2), ...named("a")], { env });
    assert.deepEqual([refused.code, refused.json.error.code], [2, "unauthorized"]);
    assert.match(refused.json.error.message, /check FRAMEGATE_TOKEN/);
    assert.doesNotMatch(refused.stdout + refused.stderr, /not-a-real-token/);
  });

  it("upload a real capture", needsData, async () => {
    const capture = join(dataFolder, "captures/ocat/metro_exodus.csv");
    const env = collector.environment("capture");
    const shown = await framegateJson(["show", capture, "--warmup", "0"]);
    await framegate(["upload", capture, ...named("a"), "--warmup", "0"], { env });
    const { value } = await projectOf(collector, "capture").trend();
    assert.deepEqual(value, [shown.json.frame.mean_ms]);
  });
}
