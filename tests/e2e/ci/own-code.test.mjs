// Each side runs its own code, built under today's settings, or the job refuses.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";

import { clockedSource, librarySource, withProbe } from "../support/clocked-game.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson, succeed, until } from "../support/programs.mjs";
import { branchOf, ci, codes } from "./jobs.mjs";

const PROBE = await withProbe();

const config = (build, command = "./game", more = "") =>
  `build: ${JSON.stringify(build)}\nbinary: game\nschedule: interleaved\n${more}
benchmarks:\n  city: { command: ${JSON.stringify(command)}, runs: 2 }\n`;

/** A repository whose head has made its library three times slower. */
async function slowerLibrary({ command, lib = "$PWD/lib" } = {}) {
  const build = `mkdir -p ${lib} && cc -shared -fPIC cost.c -o ${lib}/libcost.so &&
    cc game.c ${PROBE} -L${lib} -lcost -Wl,-rpath,${lib} -o game`;
  const repo = await branchOf({
    "game.c": clockedSource("cost()"),
    "cost.c": librarySource(1000),
    "framegate.yml": config(build, command),
    ".gitignore": "game\nlib\n",
  });
  await repo.commit("Slow it", { "cost.c": librarySource(3000) });
  return repo;
}

/** A repository whose head is 50% slower, and whose speed also follows -DSCALE. */
async function slowerGame(more = "") {
  const repo = await branchOf({
    "game.c": clockedSource("SCALE * 1000"),
    Makefile: `game: game.c\n\tcc $(CFLAGS) game.c ${PROBE} -o game\n`,
    "framegate.yml": config("make", "./game", more),
  });
  await repo.commit("Slow it", { "game.c": clockedSource("SCALE * 1500") });
  return repo;
}

async function job(repo, env) {
  const { json, stderr } = await framegateJson(["ci"], {
    cwd: repo.folder,
    env: { ...repo.env, ...env },
  });
  const { base_ms, head_ms } = json.benchmarks[0].result?.frame ?? {};
  return { times: [base_ms, head_ms], stderr, json };
}

describe("whose code runs", { concurrency: 2 }, () => {
  it("leads a search path in the checkout to each side's own library", async () => {
    const repo = await slowerLibrary();
    const { times, json } = await job(repo, { LD_LIBRARY_PATH: `${repo.folder}/lib` });
    assert.deepEqual(times, [1, 3]);
    assert.ok(!codes(json.benchmarks[0].result).includes("identical_binaries"));
  });

  it("refuses a base that loads head's library by an absolute path", async () => {
    const repo = await slowerLibrary({ command: 'LD_LIBRARY_PATH="$TOP/lib" ./game' });
    const { error } = await ci(repo, 2, { env: { TOP: repo.folder } });
    assert.match(error.message, /base ran .*libcost.so in place of its own/);
  });

  it("refuses builds that write one library, also when the base would be cached", async () => {
    const repo = await slowerLibrary({ lib: temporaryFolder() });
    for (let attempt = 0; attempt < 2; attempt++)
      assert.match((await ci(repo, 2)).error.message, /which each side's build writes/);
  });

  it("builds both sides again after a change of flags, and leaves the tree alone", async () => {
    const repo = await slowerGame();
    assert.deepEqual((await job(repo, { CFLAGS: "-DSCALE=1" })).times, [1, 1.5]);
    const before = readFileSync(join(repo.folder, "game"));
    const { times, stderr } = await job(repo, { CFLAGS: "-DSCALE=2" });
    assert.deepEqual(times, [2, 3]);
    assert.match(stderr, /Head is built apart: CFLAGS changed/);
    assert.match(stderr, /Cached builds do not fit, since CFLAGS changed/);
    assert.deepEqual(readFileSync(join(repo.folder, "game")), before);

    repo.write({ Makefile: `game: game.c\n\tcc $(CFLAGS) game.c ${PROBE} -o game # edited\n` });
    const env = { CFLAGS: "-DSCALE=2" };
    assert.match((await ci(repo, 2, { env })).error.message, /CFLAGS changed since .*game was/);
    await repo.git("clean", "-fdxq");
    assert.deepEqual((await job(repo, env)).times, [2, 3]);
  });

  it("keeps the cache across jobs, and drops it with the compiler", async () => {
    const repo = await slowerGame("cache_ignore: NONCE_*");
    const bin = temporaryFolder();
    const real = (await succeed("sh", ["-c", "command -v cc"])).stdout.trim();
    const install = (scale) => {
      const script = `#!/bin/sh\necho "$*" >>${bin}/log\nexec ${real} -DSCALE=${scale} "$@"\n`;
      writeFileSync(join(bin, "cc"), script);
      chmodSync(join(bin, "cc"), 0o755);
    };
    const compilations = () => readFileSync(join(bin, "log"), "utf8").match(/game\.c/g).length;
    const PATH = `${bin}:${process.env.PATH}`;

    install(2);
    await job(repo, { PATH, NONCE_A: "1", BUILD_NUMBER: "1" });
    await job(repo, { PATH, NONCE_A: "2", BUILD_NUMBER: "2" });
    assert.equal(compilations(), 2);
    install(1);
    const { times, stderr } = await job(repo, { PATH });
    assert.deepEqual(times, [1, 1.5]);
    assert.match(stderr, /since the compiler cc changed/);
  });

  it("has two jobs in one checkout take turns", async () => {
    const variant = (scale) =>
      `{ build: touch started && sleep 0.5 && make -B CFLAGS=-DSCALE=${scale} }`;
    const repo = await slowerGame(`variants:\n  a: ${variant(3)}\n  b: ${variant(1)}`);
    const run = (name) => ci(repo, 1, { args: ["--variant", name, "--out", temporaryFolder()] });
    const first = run("a");
    await until(() => existsSync(join(repo.folder, "started")), "the first build");
    const reports = await Promise.all([first, run("b")]);
    assert.deepEqual(
      reports.map(({ benchmarks }) => benchmarks[0].result.frame.head_ms),
      [4.5, 1.5],
    );
  });

  it("refuses to store a tree under another commit's name", async () => {
    const repo = await slowerGame();
    const { error } = await ci(repo, 2, { args: ["--history", "--commit", "main"] });
    assert.match(error.message, /--commit names \w+, but \w+ is checked out/);
  });

  it("shows the blocks of a first job", async () => {
    const repo = await branchOf({ "framegate.yml": "" });
    await repo.git("rm", "--quiet", "framegate.yml");
    const base = await repo.commit("Drop the file");
    repo.write({ "game.c": clockedSource(2000), "framegate.yml": config("sh build.sh") });
    const { stdout } = await framegate(["ci", "--base", base], { cwd: repo.folder, env: repo.env });
    assert.match(stdout, /largest blocks +2\.00 ms in update/);
  });

  it("quotes a failed build's command whole in the comment", async () => {
    const repo = await branchOf();
    repo.write({ "framegate.yml": config("echo `date` *a*\nexit 3") });
    await ci(repo, 2);
    const { stdout } = await succeed("cmark-gfm", ["framegate-results/report.md"], {
      cwd: repo.folder,
    });
    assert.match(stdout, /<code>echo `date` \*a\* ↵ exit 3<\/code> exited with code 3/);
  });

  it("removes and replaces only its own files in --out", async () => {
    const repo = await slowerGame();
    const options = { args: ["--out", "."], env: { CFLAGS: "-DSCALE=1" } };
    repo.write({ "local-runs/notes.txt": "mine" });
    await ci(repo, 1, options);
    await ci(repo, 1, options);
    repo.write({ "report.md": "# framegate: my notes\n" });
    assert.match((await ci(repo, 2, options)).error.message, /report.md is not framegate's/);
    assert.equal(readFileSync(join(repo.folder, "report.md"), "utf8"), "# framegate: my notes\n");
    assert.equal(readFileSync(join(repo.folder, "local-runs/notes.txt"), "utf8"), "mine");
  });
});
