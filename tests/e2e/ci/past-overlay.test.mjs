// A benchmark that is written today, and measures a library's past.
import assert from "node:assert/strict";
import { chmodSync, readFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { clockedSource, librarySource, withProbe } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { succeed } from "../support/programs.mjs";
import { change, historyOf } from "./histories.mjs";

const library = (microseconds) => ({ "cost.c": librarySource(microseconds) });

/** Each build adds a line to `log`, with the files that it found in perf. */
const benchmark = async (log, top) => ({
  "perf/bench.c": clockedSource("cost()"),
  "perf/make.sh": `#!/bin/sh\necho $(find perf -type f | LC_ALL=C sort) >> ${log}\nmake -sf perf/rules\n`,
  "perf/rules": `perf/bench: perf/bench.c perf/cost.o
\tcc $^ ${await withProbe()} -o $@
perf/cost.o: perf/all.c
\tcc -MD -c $< -o $@
perf/all.c: cost.c
\tcp $< $@
`,
  "framegate.yml": `build: perf/make.sh
binary: perf/bench
runs: 2
${top}
benchmarks: { city: { command: perf/bench } }
`,
});

describe("an overlay", () => {
  let collector;
  before(async () => (collector = await startCollector()));
  after(() => collector.stop());

  async function start(slug) {
    const history = await historyOf(collector, slug, { ...library(1000), ".gitignore": "*.log\n" });
    const log = join(temporaryFolder({ log: "" }), "log");
    return {
      ...history,
      builds: () => readFileSync(log, "utf8").split("\n").slice(0, -1),
      async adopt(top) {
        history.repo.write(await benchmark(log, top));
        chmodSync(join(history.repo.folder, "perf/make.sh"), 0o755);
      },
      make: () => succeed("perf/make.sh", [], { cwd: history.repo.folder }),
    };
  }

  it("gives old revisions today's sources, and nothing that was built from them", async () => {
    const { repo, json, adopt, make, builds } = await start("library");
    const outside = temporaryFolder({ "bench.c": "untouched" });
    symlinkSync(outside, join(repo.folder, "perf"));
    const linked = await repo.commit("Link to elsewhere");
    rmSync(join(repo.folder, "perf"));
    const slow = await repo.commit("Slow down", { ...library(1100), "perf/old.c": "" });
    rmSync(join(repo.folder, "perf/old.c"));
    repo.write(library(5000));
    await adopt("overlay: [perf/bench.c, perf/, ./framegate.yml]");
    await make();

    assert.deepEqual((await json("backfill", `${repo.first}..`)).jobs.map(change), [undefined, 10]);
    const sources = "perf/all.c perf/bench.c perf/make.sh perf/rules";
    assert.deepEqual(builds().slice(1), [sources, sources]);
    assert.deepEqual(readdirSync(outside), ["bench.c"]);
    assert.equal(readFileSync(join(outside, "bench.c"), "utf8"), "untouched");

    const bisect = async () => (await json("bisect", linked, slow, "--explain=never")).culprit;
    rmSync(join(repo.folder, "perf/bench"));
    repo.write({ "perf/run.log": "", "perf/build/stamp": "", "perf/out/CMakeCache.txt": "" });
    assert.deepEqual([(await bisect()).commit, builds().length], [slow, 3]);
    repo.write({ "perf/bench.c": clockedSource("2 * cost()") });
    assert.deepEqual([(await bisect()).commit, builds().length], [slow, 5]);
  });

  it("works with fetch, where a link on the way leads nowhere", async () => {
    const { repo, json, adopt, make } = await start("fetched");
    rmSync(join(repo.folder, ".git"), { recursive: true });
    const outside = temporaryFolder();
    const share = temporaryFolder({
      "1/cost.c": librarySource(1000),
      "2/cost.c": librarySource(1100),
    });
    symlinkSync(outside, join(share, "2/perf"));
    await adopt(`overlay: [perf/bench.c, perf/make.sh, perf/rules]
fetch: cp -a ${share}/$FRAMEGATE_REVISION/. "$FRAMEGATE_DESTINATION"`);
    await make();
    assert.deepEqual((await json("backfill", "0..2")).jobs.map(change), [undefined, 10]);
    assert.deepEqual(readdirSync(outside), []);
  });

  it("builds as today's file says, and makes a break where the benchmark is edited", async () => {
    const { repo, project, json, adopt } = await start("edited");
    await repo.commit("Know nothing of it", {
      "framegate.yml": "build: exit 1\nbinary: game\nbenchmarks: { old: { command: ./game } }\n",
    });
    await adopt("overlay: [perf/bench.c, perf/make.sh, perf/rules]");
    await repo.commit("Add a benchmark");
    assert.deepEqual((await json("backfill", "HEAD~2..")).jobs.map(change), [undefined, 0]);
    await repo.commit("Do it twice", { "perf/bench.c": clockedSource("2 * cost()") });
    await json("backfill", "HEAD~1..");
    const { value, breaks } = await project.trend("metric=adjusted_mean_ms");
    assert.deepEqual([value.map(Math.round), breaks.map(({ index }) => index)], [[1, 1, 2], [2]]);
  });

  it("applies to a pin, and never to a pull request's base", async () => {
    const { repo, json, adopt } = await start("gate");
    await adopt(`overlay: [perf, framegate.yml]
explain: never
pin: { revision: ${repo.first}, threshold: 5% }`);
    await repo.commit("Add a benchmark");
    await repo.git("switch", "--quiet", "--create", "topic");
    await repo.commit("Do it twice", { "perf/bench.c": clockedSource("2 * cost()") });
    const { benchmarks } = await json("ci");
    assert.deepEqual(
      benchmarks.map(({ against, result }) => `${against} ${result.verdict}`),
      ["base regression", "pin pass"],
    );
  });

  it("refuses paths that cannot be copied", async () => {
    const { repo, json, adopt, make } = await start("refused");
    await adopt("");
    await make();
    symlinkSync("../cost.c", join(repo.folder, "perf/link.c"));
    const refusals = [
      ...[repo.folder, "perf/../..", ".", ".git"].map((path) => [path, /:4: .* paths below/]),
      ["pref/", /"overlay": there is no pref in /],
      ["perf/bench", /perf\/bench is the "binary"/],
      ["perf", /perf\/link.c is a symbolic link/],
    ];
    for (const [path, message] of refusals) {
      await adopt(`overlay: ${path}`);
      assert.match((await json("backfill", "HEAD~1..")).error.message, message);
    }
  });
});
