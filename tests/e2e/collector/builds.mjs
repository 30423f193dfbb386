import assert from "node:assert/strict";
import { it } from "node:test";

import { builds, named, recordedVariants, statuses } from "../builds/recorded.mjs";
import { framegateJson } from "../support/programs.mjs";
import { assertRefused, fgrun, projectOf } from "./fixtures.mjs";

const runs = (ms, more) =>
  [0.99, 1, 1.01].map((speed) => fgrun({ blocks: { update: ms * speed }, ...more }));

export function buildsTests(collector) {
  it("makes the table that the runner would, and keeps its runs out of history", async () => {
    const cwd = recordedVariants();
    const args = ["--commit", "7", "--variant", "*o*", "--benchmark", "city"];
    const local = (await builds(cwd, args)).json;
    const { code, json } = await builds(cwd, args, collector.environment("tables"));
    assert.equal(code, 0);
    assert.deepEqual([json.summary, json.benchmarks], [local.summary, local.benchmarks]);

    const project = projectOf(collector, "tables");
    const [listed] = (await project.get("/builds?commit=7")).builds;
    assert.deepEqual([listed.fastest, listed.variants], [["pgo"], ["o2", "lto", "pgo"]]);
    const { link, ...table } = json;
    assert.equal(link, `${collector.url}/#/p/tables/builds/${listed.id}`);
    assert.deepEqual((await project.get(`/builds/${listed.id}`)).table, table);
    assert.deepEqual((await project.get("/builds?commit=8")).builds, []);
    assert.deepEqual((await project.trend()).commit, []);
    assert.equal((await project.api("GET", `/builds/${listed.id}`, { token: null })).status, 401);
  });

  it("compares the variants that were uploaded at a commit", async () => {
    const project = projectOf(collector, "uploaded");
    await project.upload({ commit: "a", variant: "o2" }, runs(9, { checksum: "01" }));
    await project.upload({ commit: "a", variant: "ltcg" }, runs(4, { checksum: "01" }));
    await project.upload({ commit: "a", variant: "wrong" }, runs(1, { checksum: "02" }));

    const env = collector.environment("uploaded");
    const { code, json } = await framegateJson(["builds", "--uploaded", "--commit", "a"], { env });
    assert.equal(code, 1);
    assert.deepEqual(statuses(json.variants), {
      o2: "reference",
      ltcg: "faster",
      wrong: "incorrect",
    });
    assert.equal(json.summary, "ltcg is the fastest correct build on city.");
    assert.equal(Math.round(named(json.benchmarks[0].variants, "ltcg").change_pct), -50);

    const ask = (body, token) => project.api("POST", "/builds", { body, token });
    assert.equal((await ask({ commit: "a" })).status, 200);
    assert.equal((await ask({ commit: "a" }, (await project.token("read")).token)).status, 403);
    assertRefused(await ask({ commit: "b" }), 404, /nothing of that kind/);
    assertRefused(await ask({ commit: "a", reference: "o3" }), 404, /both in "o3" and/);
    assertRefused(await ask({ commit: "a", pairings: [] }), 400, /is empty/);
    await project.upload({ commit: "a", variant: "o2", machine: "other" }, runs(9));
    assertRefused(await ask({ commit: "a" }), 400, /choose with --machine/);
  });

  const tableOf = async (slug, ...uploads) => {
    const project = projectOf(collector, slug);
    for (const [labels, files] of uploads) await project.upload({ commit: "a", ...labels }, files);
    return (await project.must("POST", "/builds", { body: { commit: "a" } })).table;
  };

  it("does not call unchecked output correct", async () => {
    const { summary } = await tableOf(
      "unchecked",
      [{ variant: "o2" }, runs(9, { checksum: "01" })],
      [{ variant: "ltcg" }, runs(4)],
      [{ variant: "wrong" }, runs(1, { checksum: "02" })],
    );
    assert.equal(summary, "ltcg is the fastest build not shown to be incorrect on city.");
  });

  it("names no winner over a build that was not measured, or is not comparable", async () => {
    const table = await tableOf(
      "gaps",
      [{ variant: "o2" }, runs(9)],
      [{ variant: "ltcg" }, runs(4)],
      [{ variant: "pgo" }, runs(2, { frames: 30 })],
      [{ variant: "o2", benchmark: "storm" }, runs(9)],
      [{ variant: "ltcg", benchmark: "storm" }, runs(4)],
    );
    assert.deepEqual(table.fastest, []);
    assert.match(table.summary, /pgo is not comparable on city and pgo was not measured on storm/);
  });

  it("shows times that agree with the change beside them, and memory", async () => {
    const spread = (times, more) => times.map((ms) => fgrun({ blocks: { update: ms }, ...more }));
    const table = await tableOf(
      "agreeing",
      [{ variant: "o2" }, spread([9, 9.1, 12])],
      [{ variant: "pgo" }, spread([6, 8, 8.1], { peak_memory_bytes: 2 ** 28 })],
    );
    const [o2, pgo] = table.benchmarks[0].variants;
    assert.ok(Math.abs((pgo.mean_ms / o2.mean_ms - 1) * 100 - pgo.change_pct) < 0.01);
    assert.equal(pgo.alone.peak_memory_mib, 256);
  });

  it("lets a PGO variant fail a pull request only if both sides were retrained", async () => {
    const project = projectOf(collector, "stale");
    const trainedAt = (commit) => ({ build: { pgo: true, profile_commit: commit } });
    await project.upload({ commit: "a" }, runs(1, trainedAt("a")));
    const check = async (commit, trained, labels) => {
      await project.upload({ commit, ...labels }, runs(20, trainedAt(trained)));
      const args = ["check", "--benchmark", "city", "--commit", commit, "--base", "a"];
      const { code, json } = await framegateJson(args, { env: collector.environment("stale") });
      assert.equal(json.verdict, code === 1 ? "regression" : "inconclusive");
      return [code, json.caveats.some((caveat) => caveat.code === "not_retrained")];
    };
    assert.deepEqual(await check("b", "a", { pull_request: "1" }), [3, true]);
    assert.deepEqual(await check("c", "c", { pull_request: "1" }), [1, false]);
    assert.deepEqual(await check("d", "a", { parents: ["a"] }), [1, false]);
  });
}
