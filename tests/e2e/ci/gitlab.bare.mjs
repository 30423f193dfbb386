// The GitLab examples from their first line to their last, in a Debian that has nothing installed.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { bareRoot, inside, needsRoot } from "../support/bare-root.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { startGitLab } from "../support/gitlab.mjs";
import { push } from "./jobs.mjs";
import { gitlabScripts } from "./many.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

it("gives both GitLab examples one way to install framegate", () =>
  assert.deepEqual(
    gitlabScripts("gitlab-ci-shards.yml", "before_script"),
    gitlabScripts("gitlab-ci.yml", "before_script"),
  ));

it("builds framegate and gates a merge request", needsRoot, async (t) => {
  const [folder, gitlab] = [await bareRoot(), await startGitLab()];
  t.after(gitlab.stop);
  const origin = await gameRepo(recordedGame());
  const head = await push(origin, "topic", "Add fog", { "city.csv": frames(12) });
  await origin.git("clone", "--quiet", "--branch=topic", origin.folder, join(folder, "game"));

  const env = {
    ...gitlab.mergeRequest({ number: 4, head, base: origin.first }),
    FRAMEGATE_SOURCE: "file:///source",
  };
  const script = ["before_script", "script"].map((key) => gitlabScripts("gitlab-ci.yml", key));
  const job = await inside(folder, script.join(""), { cwd: "/game", env });

  assert.deepEqual([job.code, gitlab.notes.length], [1, 1], job.output);
  assert.match(gitlab.notes[0].body, /1 regressed[^]*physics/);
  for (const library of ["hook", "sampler"]) {
    assert.ok(existsSync(join(folder, `opt/framegate/build/libframegate-${library}.so`)), library);
  }
});
