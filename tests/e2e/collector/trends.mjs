import assert from "node:assert/strict";
import { it } from "node:test";

import { fgrun, projectOf, randomSource } from "./fixtures.mjs";

export function trendTests(collector) {
  const run = fgrun();

  it("orders any history by ancestry, however its uploads race", async () => {
    for (let seed = 1; seed <= 3; seed++) {
      const random = randomSource(seed);
      const project = projectOf(collector, `shuffled-${seed}`);
      const names = random.shuffled(Array.from({ length: 20 }, (_, i) => `c${i}`));
      const ancestry = names.slice(1).map((commit, i) => ({
        commit,
        parents: [...new Set([names[i], names[random.below(i + 1)]])],
      }));
      const measured = names.filter(() => random() < 0.7);
      await Promise.all(
        random.shuffled(measured).map((commit) => {
          const known = random.shuffled(ancestry.slice(0, names.indexOf(commit)));
          return project.upload({ commit, ancestry: known }, [run]);
        }),
      );

      const trend = await project.trend();
      assert.deepEqual([trend.commit, trend.ordered], [measured, true]);
      assert.deepEqual((await project.trend("limit=2")).commit, measured.slice(-2));
      const [{ latest, previous }] = (await project.get("/tracks")).tracks[0].branches;
      assert.deepEqual([previous.commit, latest.commit], measured.slice(-2));
    }
  });

  it("reorders a trend when another benchmark brings the missing parents", async () => {
    const project = projectOf(collector, "late-parents");
    for (const commit of ["a", "b"]) await project.upload({ commit }, [fgrun()]);
    assert.deepEqual((await project.trend()).commit, ["a", "b"]);
    await project.upload({ benchmark: "other", commit: "a", parents: ["b"] }, [fgrun()]);
    assert.deepEqual((await project.trend()).commit, ["b", "a"]);
  });

  it("orders revision numbers without parents", async () => {
    const project = projectOf(collector, "numbers");
    for (const commit of ["100", "9", "1000", "20"]) await project.upload({ commit }, [run]);
    const trend = await project.trend();
    assert.deepEqual([trend.commit, trend.ordered], [["9", "20", "100", "1000"], true]);
  });

  it("leaves force-pushed commits where they branched off, and survives a cycle", async () => {
    const project = projectOf(collector, "rewritten");
    const link = (commit, parent) => project.upload({ commit, parents: [parent] }, [run]);
    await Promise.all([link("c", "b"), link("z", "a"), link("b", "a"), link("a", "root")]);
    const trend = await project.trend();
    assert.deepEqual([trend.commit, trend.ordered], [["a", "z", "b", "c"], false]);

    await link("root", "c");
    assert.deepEqual((await project.trend()).commit.sort(), ["a", "b", "c", "root", "z"]);
    assert.equal((await project.check({ commit: "z", base: "a" })).base_commit, "a");
  });

  it("keeps other branches and kinds out of the main trend", async () => {
    const project = projectOf(collector, "branches");
    const other = fgrun({ blocks: { experiment: 9 } });
    await project.upload({ commit: "f", parents: ["a"], branch: "feature" }, [run]);
    await project.upload({ commit: "a" }, [run]);
    await project.upload({ commit: "b", parents: ["a"], branch: "master" }, [run]);
    await project.upload({ commit: "b", kind: "paired", branch: "master" }, [other]);
    const { track } = await project.upload({ commit: "p", pull_request: "1" }, [other]);

    const trend = await project.trend();
    assert.deepEqual([trend.branch, trend.commit, trend.value], ["master", ["a", "b"], [5, 5]]);
    assert.deepEqual((await project.trend("branch=feature")).commit, ["f"]);
    const { branches } = (await project.get("/tracks")).tracks[0];
    assert.deepEqual(
      branches.map(({ name, commits }) => `${name} ${commits}`),
      ["master 2", "feature 1"],
    );
    const { blocks } = await project.get(`/tracks/${track}/series`);
    assert.deepEqual(
      blocks.map(({ path }) => path),
      ["update"],
    );
  });

  it("follows frames, blocks and counters with their spread, and marks new builds", async () => {
    const project = projectOf(collector, "figures");
    const files = [2, 7, 3].map((ms) =>
      fgrun({ blocks: { fog: ms }, counters: { calls: ms }, build: { compiler: "gcc 13" } }),
    );
    await project.upload({ commit: "1" }, [run]);
    const { track } = await project.upload({ commit: "2" }, files);
    const { blocks, counters } = await project.get(`/tracks/${track}/series`);

    const figures = async (query) => {
      const { value, low, high } = await project.trend(query);
      return value.map((_, i) => `${low[i]} ${value[i]} ${high[i]}`);
    };
    const series = ["null null null", "2 3 7"];
    assert.deepEqual(await figures("metric=p99_ms"), ["5 5 5", "3 4 8"]);
    assert.deepEqual(await figures(`block=${blocks[0].id}`), series);
    assert.deepEqual(await figures(`block=${blocks[0].id}&metric=self_ms`), series);
    assert.deepEqual(await figures(`counter=${counters[0].id}`), series);
    assert.deepEqual((await project.trend()).marks, [{ index: 1, changed: ["compiler"] }]);
  });
}
