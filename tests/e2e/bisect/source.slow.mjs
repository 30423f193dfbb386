// Where other revisions are built: worktrees, the cache and `fetch`. bisect is the way in.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { isAlive, startFramegate, until } from "../support/programs.mjs";
import { bisect, bisectAll, config, history, slow } from "./history.mjs";

const lines = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);
const cached = (repo) =>
  readdirSync(join(repo.env.FRAMEGATE_CACHE, "builds")).filter((name) => !name.includes("."));
const withEnv = (repo, env) => ({ ...repo, env: { ...repo.env, ...env } });

/** A history whose builds note their commit in `log`, and then run `more`. */
async function loggedHistory(more, ...changes) {
  const log = join(temporaryFolder(), "log");
  const build = `git rev-parse HEAD >>${log}; ${more}; cp frames.csv game.csv`;
  return { ...(await history({ "framegate.yml": config(build) }, ...changes)), log };
}

async function stateOf(repo) {
  return {
    files: readdirSync(repo.folder),
    status: await repo.git("--no-optional-locks", "status", "--porcelain=2", "--branch"),
    index: readFileSync(join(repo.folder, ".git/index")),
    worktrees: await repo.git("worktree", "list", "--porcelain"),
    refs: await repo.git("for-each-ref"),
  };
}

test("builds leave the user's checkout alone, even from a hook, and are made once", async () => {
  const repo = await loggedHistory("git add --all", slow);
  repo.write({ "frames.csv": "staged", untracked: "" });
  await repo.git("add", "frames.csv");
  const marker = join(temporaryFolder(), "hook-ran");
  writeFileSync(join(repo.folder, ".git/hooks/post-checkout"), `#!/bin/sh\ntouch ${marker}\n`, {
    mode: 0o755,
  });
  const before = await stateOf(repo);

  const inHook = withEnv(repo, { GIT_INDEX_FILE: join(repo.folder, ".git/index") });
  assert.equal((await bisectAll(inHook)).json.outcome, "found");
  assert.deepEqual(await stateOf(repo), before);
  assert.ok(!existsSync(marker));

  const clone = { ...(await repo.clone("--depth=1")), env: repo.env };
  assert.equal((await bisect(clone, ...repo.commits)).json.outcome, "found");
  assert.deepEqual(lines(repo.log), repo.commits);

  await bisectAll(withEnv(repo, { CFLAGS: "-O3 -DOTHER" }));
  assert.deepEqual(lines(repo.log), [...repo.commits, ...repo.commits]);
});

test("each revision is built its own way, in a subfolder and with its submodules", async () => {
  const content = await history({}, slow);
  const repo = await history({ "game/framegate.yml": config("cp content/frames.csv game.csv") });
  const allowFiles = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "protocol.file.allow",
    GIT_CONFIG_VALUE_0: "always",
  };
  await repo.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    content.folder,
    "game/old",
  );
  await repo.git("-C", "game/old", "checkout", "--quiet", content.commits[0]);
  const good = await repo.commit("Add content", {
    "game/framegate.yml": config("cp old/frames.csv game.csv"),
  });
  await repo.git("mv", "game/old", "game/new");
  await repo.git("-C", "game/new", "checkout", "--quiet", content.commits[1]);
  const bad = await repo.commit("Move it", {
    "game/framegate.yml": config("cp new/frames.csv game.csv"),
  });
  const before = await stateOf(repo);

  const inside = { ...withEnv(repo, allowFiles), folder: join(repo.folder, "game") };
  const { json } = await bisect(inside, good, bad);
  assert.equal(json.culprit?.commit, bad, JSON.stringify(json));
  assert.deepEqual(await stateOf(repo), before);
  assert.equal(await repo.git("-C", "game/new", "status", "--porcelain"), "");
});

test("the cache drops what was used longest ago, but nothing in use or foreign", async () => {
  const repo = await loggedHistory("true", slow, {});
  const [first, second, third] = repo.commits;
  const builds = join(repo.env.FRAMEGATE_CACHE, "builds");
  const limited = (entries) => withEnv(repo, { FRAMEGATE_CACHE_ENTRIES: entries });

  assert.equal((await bisect(limited("1"), first, second)).json.outcome, "found");
  for (const name of cached(repo))
    writeFileSync(join(builds, name, "used"), "2001-01-01T00:00:00Z");
  writeFileSync(join(builds, "mine.claim"), "");

  assert.equal((await bisect(limited("2"), second, third)).code, 0);
  assert.equal(cached(repo).length, 2);
  assert.deepEqual(lines(repo.log), repo.commits);
  assert.ok(existsSync(join(builds, "mine.claim")));

  const { json } = await bisectAll(limited("none"));
  assert.match(json.error.message, /FRAMEGATE_CACHE_ENTRIES takes a number/);
});

test("jobs that want the same revisions share one build of each", async () => {
  const repo = await loggedHistory("sleep 0.3", slow);
  const locked = withEnv(repo, { FRAMEGATE_LOCK: join(temporaryFolder(), "lock") });
  const results = await Promise.all([1, 2, 3].map(() => bisectAll(locked)));
  assert.deepEqual(
    results.map(({ json }) => json.outcome),
    ["found", "found", "found"],
  );
  assert.deepEqual(lines(repo.log), repo.commits);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`after ${signal} in a build, nothing runs on and nothing half-made is used`, async () => {
    const hang = `if [ "$FRAMEGATE_TEST_HANG" ]; then touch game.csv; echo $$ >"$FRAMEGATE_TEST_HANG"; exec sleep 100; fi`;
    const repo = await loggedHistory(hang, slow);
    const before = await stateOf(repo);
    const HANG = join(temporaryFolder(), "pid");
    const { child, done } = startFramegate(["bisect", ...repo.commits], {
      cwd: repo.folder,
      env: { ...repo.env, FRAMEGATE_TEST_HANG: HANG },
    });
    const pid = await until(() => Number(lines(HANG)[0]), "the build");
    child.kill(signal);
    assert.equal((await done).signal, signal);
    await until(() => !isAlive(pid), "the build to end");
    if (signal === "SIGINT") {
      assert.deepEqual(cached(repo), []);
      assert.deepEqual(await stateOf(repo), before);
    }

    assert.equal((await bisectAll(repo)).json.outcome, "found");
    assert.deepEqual(await stateOf(repo), before);
  });
}
