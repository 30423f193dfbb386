// bisect with a real compiler, the probe and lockstep.
import assert from "node:assert/strict";
import { test } from "node:test";

import { gameRepo, gameSource } from "../support/game-repo.mjs";
import { framegateJson } from "../support/programs.mjs";

test("the planted commit is found among 16, past one that does not compile", async () => {
  const repo = await gameRepo();
  const commits = [repo.first];
  for (let number = 1; number <= 16; number++) {
    const source = number === 8 ? "not C" : gameSource({ physics: number >= 11 ? 2000 : 200 });
    commits.push(await repo.commit(`Change ${number}`, { "game.c": `${source}// ${number}\n` }));
  }

  const { code, json } = await framegateJson(["bisect", repo.first, "main", "--strict"], {
    cwd: repo.folder,
    env: repo.env,
    timeout: 600_000,
  });
  assert.equal(code, 0, JSON.stringify(json.steps ?? json));
  assert.deepEqual(json.culprit, { commit: commits[11], author: "Test", subject: "Change 11" });
  assert.equal(json.closest.base.commit, commits[10]);
  assert.equal(json.closest.blocks[0].path, "update/physics");
  assert.deepEqual([json.steps[1].head, json.steps[1].mark], [commits[8], "skipped"]);
  assert.match(json.steps[1].reason, /game\.c:1/);
});
