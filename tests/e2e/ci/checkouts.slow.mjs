// The base of checkouts as CI systems make them, from a git server that wants credentials.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { basename, dirname } from "node:path";
import { after, test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo, repoAt } from "../support/game-repo.mjs";
import { succeed } from "../support/programs.mjs";
import { ci, push } from "./jobs.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

const SECRET = "bearer made-up";

/** Serves every temporary repository through git's own CGI program. */
const server = createServer((request, response) => {
  const given = request.rawHeaders.filter((_, i, all) => /^authorization$/i.test(all[i - 1]));
  if (given.join() !== SECRET) return response.writeHead(401).end();
  const url = new URL(request.url, "http://server");
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: dirname(temporaryFolder()),
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers["git-protocol"],
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
  };
  const backend = spawn("git", ["http-backend"], { env });
  request.pipe(backend.stdin.on("error", () => {}));
  response.socket.write("HTTP/1.0 200 OK\r\n");
  backend.stdout.pipe(response.socket);
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close());
const host = `http://127.0.0.1:${server.address().port}`;
const urlOf = (repo) => `${host}/${basename(repo.folder)}`;
const header = [`http.${host}/.extraheader`, `AUTHORIZATION: ${SECRET}`];

async function shallowCheckout(origin, branch) {
  const repo = repoAt(temporaryFolder());
  const options = ["--quiet", "--depth=1", "--recurse-submodules", "--shallow-submodules"];
  await repo.git("-c", header.join("="), "clone", ...options, "-b", branch, urlOf(origin), ".");
  return repo;
}

/** Each side's time for physics. */
const times = ({ benchmarks: [{ result }] }) =>
  [result.frame.base_ms, result.frame.head_ms].map((ms) => Math.round(ms - 1));
const reading = (path) => ({
  "framegate.yml": `benchmarks:\n  city: { command: cp ${path} out.csv, capture: out.csv }\n`,
});

async function pointAt(origin, submodule, commit, branch) {
  await origin.git("switch", "--quiet", ...(branch === "main" ? [] : ["--create"]), branch);
  await origin.git("update-index", "--add", "--cacheinfo", `160000,${commit},content`);
  origin.write({ ".gitmodules": `[submodule "c"]\npath = content\nurl = ${urlOf(submodule)}\n` });
  await origin.git("add", ".gitmodules");
  await origin.git("commit", "--quiet", "--message", "Move the content");
}

test("a private submodule is fetched with the checkout's credentials", async () => {
  const content = await gameRepo({ "city.csv": frames(8) });
  const slower = await content.commit("Slow it", { "city.csv": frames(16) });
  const origin = await gameRepo(reading("content/city.csv"));
  await pointAt(origin, content, content.first, "main");
  await pointAt(origin, content, slower, "topic");

  const repo = await shallowCheckout(origin, "topic");
  await repo.git("config", ...header);
  const args = ["--base-branch", "main"];
  assert.deepEqual(times(await ci(repo, 1, { args })), [8, 16], "with no credentials of its own");

  const inner = repoAt(`${repo.folder}/content`);
  await inner.git("config", ...header);
  const env = { FRAMEGATE_CACHE: temporaryFolder() };
  assert.deepEqual(times(await ci(repo, 1, { args, env })), [8, 16]);
  assert.equal((await inner.git("worktree", "list")).split("\n").length, 1);

  await inner.git("checkout", "--quiet", content.first);
  await repo.git("config", "submodule.c.ignore", "all");
  assert.match(
    (await ci(repo, 2, { args: ["--history"] })).error.message,
    /submodule content is at/,
  );
});

test("on Azure the job's token fetches the base, and without it the message says how", async () => {
  const origin = await gameRepo({ ...recordedGame(), "city.csv": frames(8) });
  await push(origin, "topic", "Slow it", { "city.csv": frames(16) });
  const repo = await shallowCheckout(origin, "topic");
  const env = {
    TF_BUILD: "True",
    BUILD_REPOSITORY_PROVIDER: "TfsGit",
    BUILD_REPOSITORY_URI: urlOf(origin),
    SYSTEM_PULLREQUEST_PULLREQUESTID: "7",
    SYSTEM_PULLREQUEST_TARGETBRANCH: "refs/heads/main",
  };
  assert.match((await ci(repo, 2, { env })).error.message, /SYSTEM_ACCESSTOKEN: \$\(System/);
  env.SYSTEM_ACCESSTOKEN = "made-up";
  assert.deepEqual(times(await ci(repo, 1, { env })), [8, 16]);
});

test("LFS files are content on both sides, or pointers on both", async () => {
  const origin = await gameRepo({
    "small.csv": frames(8),
    "large.csv": frames(16),
    ...reading("$(grep -q git-lfs level.bin && echo small.csv || echo large.csv)"),
  });
  await origin.git("lfs", "install", "--local");
  await origin.git("lfs", "track", "*.bin");
  await origin.commit("Add a level", { "level.bin": "one" });
  await push(origin, "topic", "Change the level", { "level.bin": "two" });

  const repo = await origin.clone("--branch", "topic");
  await repo.git("lfs", "install", "--local");
  const args = ["--base", "origin/main"];
  assert.deepEqual(times(await ci(repo, 0, { args })), [8, 8]);
  await repo.git("lfs", "pull");
  assert.deepEqual(times(await ci(repo, 0, { args })), [16, 16]);
});

test(
  "a job works in another user's checkout",
  { skip: process.getuid() !== 0 && "needs root" },
  async () => {
    const repo = await gameRepo({ ...recordedGame(), "city.csv": frames(8) });
    await repo.commit("Slow it", { "city.csv": frames(16) });
    await succeed("chown", ["-R", "nobody", repo.folder]);
    const args = ["--base", repo.first];
    assert.match((await ci(repo, 2, { args })).error.message, /dubious ownership/);
    assert.deepEqual(times(await ci(repo, 1, { args, env: { GITLAB_CI: "true" } })), [8, 16]);
  },
);
