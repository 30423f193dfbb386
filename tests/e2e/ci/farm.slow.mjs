// docs/farms.md as it is printed there: finished builds of a few changelists, and no git.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { builtFolder, clockedSource } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, root } from "../support/programs.mjs";

const page = readFileSync(join(root, "docs/farms.md"), "utf8");
const config = `${/```yaml\n(.*?)```/s.exec(page)[1]}runs: 2\nexplain: never\n`;
const commands = [...page.matchAll(/\| `framegate (.*)` \|/g)].map((match) => match[1].split(" "));
const [record, gate, gateAtHand, backfill, bisect] = commands;

const FAST = [48100, 48177, 48362, 48493];
const SLOW = [48611, 48833, 48900];
const described = [...FAST, ...SLOW].map(
  (number) => `${number} physics ${number}0000 Change ${number}`,
);

let collector, farm;
before(async () => {
  collector = await startCollector();
  farm = await builtFolder(
    {
      "game.c": clockedSource("COST"),
      "framegate.yml": config,
      "described.yml": config.replace(/revisions: .*/, 'revisions: cat "$BUILDS/list"'),
      list: described.join("\n"),
    },
    `build() { mkdir $1; cc -DCOST=$2 game.c $PROBE -o $1/game; cp framegate.yml $1; }
    build fast 1000; build base 1200; build shelf 1500; cp -r base described
    cp described.yml described/framegate.yml
    for n in ${FAST.join(" ")}; do tar -cf $n.tar -C fast .; done
    for n in ${SLOW.join(" ")}; do tar -cf $n.tar -C base .; done`,
  );
});
after(() => collector.stop());

const run = (args, folder, project) =>
  framegateJson(args, {
    cwd: join(farm, folder),
    env: {
      ...collector.environment(project),
      BUILDS: farm,
      FRAMEGATE_CACHE: temporaryFolder(),
      FRAMEGATE_LOCK: "off",
    },
  });

test("bisect tries only the changelists that have builds", async () => {
  const { json } = await run(bisect, "described", "bisect");
  assert.deepEqual([json.outcome, json.last_good], ["found", "48493"]);
  assert.deepEqual(json.culprit, { commit: "48611", author: "physics", subject: "Change 48611" });
  assert.ok(json.steps.every(({ mark }) => mark !== "skipped"));
});

test("a history is recorded and back-filled, with its authors", async () => {
  assert.equal((await run(record, "described", "history")).code, 0);
  const project = projectOf(collector, "history");
  const [track] = (await project.get("/tracks")).tracks;
  const subjects = async () =>
    JSON.stringify(await project.get(`/tracks/${track.id}/trend?details=true`)).match(
      /Change \d+/g,
    );
  assert.deepEqual(await subjects(), ["Change 48611"]);

  const { json } = await run(backfill, "described", "history");
  assert.deepEqual([json.measured + json.already_measured, json.failed], [7, 0]);
  assert.deepEqual(
    await subjects(),
    [...FAST, ...SLOW].map((number) => `Change ${number}`),
  );
});

test("a shelved changelist is gated, and stays out of the history", async () => {
  for (const args of [gate, gateAtHand]) {
    const { code, json } = await run(args, "shelf", "shelves");
    assert.deepEqual([code, json.benchmarks[0].result.frame.change_pct], [1, 25]);
  }
  const { submissions } = await projectOf(collector, "shelves").get("/submissions");
  assert.ok(submissions.length > 0 && submissions.every(({ kind }) => kind === "paired"));
  assert.equal(
    (await run(["bisect", "48493", "48620"], "base", "shelves")).json.first_bad,
    "48611",
  );
});
