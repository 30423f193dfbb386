// A job is not judged or filed with a submodule's files that are not the commit's.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { gameRepo, repoAt } from "../support/game-repo.mjs";
import { ci, codes } from "./jobs.mjs";
import { frames } from "./recorded-game.mjs";

const FROM_FILES = ["-c", "protocol.file.allow=always"];
const REQUEST = ["--pull-request=7", "--base-branch=main"];

/** Adds a submodule that git is told to ignore. */
async function include(repo, submodule, path) {
  await repo.git(...FROM_FILES, "submodule", "--quiet", "add", submodule.folder, path);
  await repo.git("config", "--file=.gitmodules", `submodule.${path}.ignore`, "all");
  await repo.git("add", ".gitmodules");
  await repo.git("commit", "--quiet", "--message=Include");
}

async function move(repo, path, commit) {
  await repo.git("update-index", "--cacheinfo", `160000,${commit},${path}`);
  await repo.git("-c", "diff.ignoreSubmodules=none", "commit", "--allow-empty", "-qm", "Move");
  return repo.git("rev-parse", "HEAD");
}

/** A checkout of a branch that slows lib/engine/data down, with main's submodules. */
async function staleCheckout() {
  const [data, engine] = [await gameRepo({ "city.csv": frames(8) }), await gameRepo({ a: "" })];
  const command = "cp lib/engine/data/city.csv out.csv";
  const origin = await gameRepo({
    "framegate.yml": `benchmarks:\n  city: { command: ${command}, capture: out.csv }\n`,
  });
  await include(engine, data, "data");
  await include(origin, engine, "lib/engine");
  const repo = await origin.clone();
  await repo.git(...FROM_FILES, "submodule", "update", "--init", "--recursive");

  const slower = await data.commit("Slow it", { "city.csv": frames(16) });
  await repo.git("switch", "--quiet", "--create", "topic");
  await move(repo, "lib/engine", await move(engine, "data", slower));
  return repo;
}

/** Both kinds of job refuse, and what they advise is then done. */
async function refuseAndCure(repo, cause) {
  let message;
  for (const args of [REQUEST, ["--history"]]) {
    ({ message } = (await ci(repo, 2, { args })).error);
    assert.match(message, cause);
  }
  await repo.git(...FROM_FILES, ...message.match(/`git (.*)`/)[1].split(" "));
  await ci(repo, 1, { args: REQUEST });
}

test("a submodule that is behind, at any depth, or is edited stops a job", async () => {
  const repo = await staleCheckout();
  await refuseAndCure(repo, /submodule lib\/engine is at \w{12}, but the commit has it at/);

  const data = repoAt(join(repo.folder, "lib/engine/data"));
  await data.git("checkout", "--quiet", "HEAD~");
  await refuseAndCure(repo, /submodule lib\/engine\/data is at/);

  data.write({ "city.csv": frames(8) });
  await refuseAndCure(repo, /tracked files in submodule lib\/engine\/data differ/);

  data.write({ "built.o": "" });
  assert.ok(!codes(await ci(repo, 1, { args: REQUEST })).includes("uncommitted_changes"));
});

test("outside CI, or with --allow-dirty, it is an uncommitted change", async () => {
  const repo = await staleCheckout();
  await repo.git(...FROM_FILES, "submodule", "update", "lib/engine");
  for (const args of [["--base-branch=main"], [...REQUEST, "--allow-dirty"]])
    assert.ok(codes(await ci(repo, 0, { args })).includes("uncommitted_changes"));
});
