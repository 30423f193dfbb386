import assert from "node:assert/strict";
import { it } from "node:test";

import { framegateJson, sanitized, succeed } from "../support/programs.mjs";
import { assertRefused, fgrun, projectOf } from "./fixtures.mjs";

export function gateTests(collector) {
  const run = fgrun();

  it("records an acceptance with the token's name", async () => {
    const project = projectOf(collector, "accepting");
    await project.must("PUT", "", { body: {} });
    const { token } = await project.token("write");
    const terms = { pull_request: "7", benchmark: "city", up_to_pct: 4.5, reason: "Fog'; --" };
    const accept = (body) => project.api("POST", "/acceptances", { body, token });
    const { json } = await accept(terms);
    assert.deepEqual(json, { ...json, ...terms, token_name: "write" });

    await accept({ ...terms, pull_request: "8" });
    assert.deepEqual((await project.get("/acceptances?pull_request=7")).acceptances, [json]);
    assertRefused(await accept({ ...terms, reason: "" }), 400, /reason/);
    assertRefused(await accept({ ...terms, allow: ["everything"] }), 400, /choose from: hitches/);
  });

  it("records what `accept` allows", async () => {
    const project = projectOf(collector, "allowing");
    await project.must("PUT", "", { body: {} });
    const terms = ["accept", "--pull-request=7", "--benchmark=city", "--reason=New fog"];
    const accept = (...more) =>
      framegateJson([...terms, ...more], { env: collector.environment("allowing") });
    assert.match((await accept()).json.error.message, /--up-to, --allow or both/);
    await accept("--allow", "checksum", "--allow", "hitches");
    const [record] = (await project.get("/acceptances?pull_request=7")).acceptances;
    assert.deepEqual([record.up_to_pct, record.allow], [0, ["hitches", "checksum"]]);
  });

  it("holds a stored counter's largest value to its limit", async () => {
    const project = projectOf(collector, "counting");
    const job = (most) => [fgrun({ counters: { draws: (frame) => (frame === 30 ? most : 100) } })];
    await project.upload({ commit: "1" }, job(100));
    await project.upload({ commit: "head", pull_request: "1" }, job(900));
    const policy = { rules: [{ counter: "draws", max: 500 }] };
    const { result } = await project.check({ commit: "head", base: "1", policy });
    assert.equal(result.verdict, "regression");
    assert.match(result.reason, /draws reaches 900; the rule allows 500/);
  });

  it("keeps trends of memory, CPU time and start-up", async () => {
    const project = projectOf(collector, "holding");
    const figures = { peak_memory_bytes: 206 * 2 ** 20, cpuMs: 8, startup_ns: 600e6 };
    await project.upload({ commit: "1" }, [run]);
    await project.upload({ commit: "2" }, [fgrun(figures)]);
    assert.deepEqual((await project.trend("metric=startup_ms")).value, [null, 600]);
    assert.deepEqual((await project.trend("metric=peak_memory_mib")).value, [null, 206]);
    assert.deepEqual((await project.trend("metric=cpu_ms")).value, [null, 8]);
  });

  it("names the revision that was never measured", async () => {
    const project = projectOf(collector, "lacking");
    await project.upload({ commit: "head", pull_request: "1" }, [run]);
    const { result } = await project.check({ commit: "head", base: "release-9" });
    assert.equal(result.verdict, "no_baseline");
    assert.match(result.reason, /release-9/);
    assert.match(result.next_step, /framegate upload/);
  });

  it("gives a command that makes a check again", async () => {
    const project = projectOf(collector, "again");
    const benchmark = "it's $(fog)";
    await project.upload({ benchmark, commit: "1" }, [run]);
    await project.upload({ benchmark, commit: "2", pull_request: "1" }, [run]);
    const policy = { threshold_pct: 7 };
    const first = await project.check({ benchmark, commit: "2", base: "1", policy });
    const command = first.reproduce.replace(/^framegate/, sanitized("framegate"));
    const { stdout } = await succeed("sh", ["-c", `${command} --json`], {
      env: collector.environment("again"),
    });
    const { link, ...result } = JSON.parse(stdout);
    assert.deepEqual(result, first.result);
    assert.ok(link.endsWith(`/comparisons/${first.id}`));
  });

  it("continues a trend across renames, and notes pins", async () => {
    const project = projectOf(collector, "renaming");
    const renames = [
      { from: "sim", to: "step" },
      { from: "step", to: "physics" },
    ];
    const job = (name, ms) => [fgrun({ blocks: { [name]: 1, [`${name}/solve`]: ms } })];
    await project.upload({ commit: "3", renames, pinned: "1" }, job("physics", 3));
    await project.upload({ commit: "2", renames: renames.slice(0, 1) }, job("step", 2));
    const { track } = await project.upload({ commit: "1" }, job("sim", 1));

    const { blocks } = await project.get(`/tracks/${track}/series`);
    assert.deepEqual(
      blocks.map(({ path }) => path),
      ["physics", "physics/solve"],
    );
    assert.deepEqual((await project.trend(`block=${blocks[1].id}`)).value, [1, 2, 3]);
    const [pin] = (await project.get("/pins")).pins;
    assert.deepEqual([pin.track, pin.commit], [track, "1"]);
    for (const labels of [{ renames }, { pinned: "2" }]) {
      const reply = await project.tryUpload({ commit: "4", pull_request: "1", ...labels }, [run]);
      assertRefused(reply, 400, /only history/);
    }
  });

  it("follows a check's own ancestry without keeping it", async () => {
    const project = projectOf(collector, "lent");
    await project.upload({ commit: "a" }, [run]);
    await project.upload({ commit: "head", pull_request: "1" }, [run]);
    const ancestry = [
      { commit: "c", parents: ["b"] },
      { commit: "b", parents: ["a"] },
    ];
    const found = await project.check({ commit: "head", base: "c", ancestry });
    assert.deepEqual([found.base_commit, found.baseline_distance], ["a", 2]);
    assert.equal((await project.check({ commit: "head", base: "c", ancestry })).id, found.id);
    assert.equal((await project.check({ commit: "head", base: "c" })).verdict, "no_baseline");
  });

  it("learns a gated block's spread from that block", async () => {
    const project = projectOf(collector, "gated");
    const job = (physics, draw) =>
      [0, 1, 2].map((i) => fgrun({ blocks: { physics: physics + i / 1000, draw } }));
    for (let i = 1; i <= 10; i++) {
      await project.upload({ commit: `${i}` }, job(2 + (i % 3) / 500, i % 2 ? 3 : 12));
    }
    await project.upload({ commit: "head", pull_request: "1" }, job(2.4, 12));
    for (const gate of ["physics", "main:physics"]) {
      const check = await project.check({ commit: "head", base: "10", policy: { gate } });
      assert.equal(check.verdict, "regression");
    }
    const ruled = (block) => ({ rules: [{ block, threshold_pct: 10 }] });
    const { result } = await project.check({ commit: "head", base: "10", policy: ruled("phys*") });
    assert.match(result.reason, /^physics rose by .*the rule allows 10%/);
  });

  it("does not fail a rule's block for what it does from job to job", async () => {
    const project = projectOf(collector, "ruled");
    const job = (stream) => Array(3).fill(fgrun({ blocks: { draw: 9 - stream, stream } }));
    for (let i = 1; i <= 10; i++) await project.upload({ commit: `${i}` }, job(i % 2 ? 1.5 : 1));
    await project.upload({ commit: "head", pull_request: "1" }, job(1.5));
    const policy = { rules: [{ block: "stream", threshold_pct: 10 }] };
    const { result } = await project.check({ commit: "head", base: "10", policy });
    assert.deepEqual([result.verdict, result.rules.length], ["inconclusive", 1]);
  });

  it("holds head's solo runs to a budget", async () => {
    const project = projectOf(collector, "solo");
    const upload = (commit, manifest) =>
      project.upload(
        { commit, kind: "paired" },
        [0, 1, 2, 3, 4, 5].map((i) => fgrun({ blocks: { update: 4 + i / 1000 }, ...manifest })),
      );
    const paired = (side) => upload(side, { schedule: "lockstep", side, pair: 1 });
    const [base, head] = [await paired("base"), await paired("head")];
    const policy = { rules: [{ frame: "p99_ms", max: 2 }] };
    const compare = (solo) =>
      project.api("POST", "/comparisons", { body: { base: base.id, head: head.id, solo, policy } });

    assert.equal((await compare()).json.verdict, "inconclusive");
    assert.equal((await compare((await upload("head")).id)).json.verdict, "regression");
    assertRefused(await compare((await upload("other")).id), 400, /solo runs must be/);
    assertRefused(await compare(head.id), 400, /lockstep/);
  });
}
