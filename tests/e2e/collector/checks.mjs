import assert from "node:assert/strict";
import { it } from "node:test";

import { assertRefused, fgrun, projectOf, randomSource, sql } from "./fixtures.mjs";

const codes = ({ result }) => result.caveats.map(({ code }) => code);

export function checkTests(collector) {
  const run = fgrun();
  const random = randomSource(7);
  const noisy = (ms) => () => ms * (1 + 0.004 * random());
  const job = (physics = noisy(4), manifest = {}, count = 3) =>
    Array.from({ length: count }, () =>
      fgrun({ blocks: { draw: noisy(3), physics }, ...manifest }),
    );
  const expire = (submission) =>
    sql(collector, `DELETE FROM run_pieces WHERE submission_id = ${submission}`);

  it("learns the spread from the ancestors, and needs no raw data for it", async () => {
    const project = projectOf(collector, "learnt");
    for (let i = 10; i > 0; i--) {
      await project.upload({ commit: `m${i}`, parents: [`m${i - 1}`] }, job());
    }
    await project.upload({ commit: "clean", pull_request: "1" }, job());
    await project.upload({ commit: "slow", pull_request: "2" }, job(noisy(5)));
    assert.equal((await project.check({ commit: "clean", base: "m10" })).verdict, "pass");

    const early = await project.check({ commit: "slow", base: "m3" });
    assert.equal(early.verdict, "inconclusive");
    assert.ok(codes(early).includes("short_history"));

    const slow = await project.check({ commit: "slow", base: "m10" });
    assert.deepEqual([slow.verdict, slow.result.blocks[0].path], ["regression", "physics"]);
    assert.ok(Math.abs(slow.change_pct - 12.5) < 0.2);
    const lenient = { commit: "slow", base: "m10", policy: { threshold_pct: 20 } };
    assert.equal((await project.check(lenient)).verdict, "pass");
    const gated = { ...lenient, policy: { gate: "physics" } };
    assert.ok(Math.abs((await project.check(gated)).change_pct - 25) < 0.5);

    const steady = noisy(4);
    const hitching = job((frame) => (frame === 40 ? 60 : steady()), {}, 8);
    await project.upload({ commit: "hitch", pull_request: "3" }, hitching);
    const [hitch] = (await project.check({ commit: "hitch", base: "m10" })).result.hitches;
    assert.deepEqual([hitch.frame, hitch.path], [40, "physics"]);

    expire(slow.base_submission);
    expire(slow.head_submission);
    assert.deepEqual((await project.check({ commit: "slow", base: "m10" })).result, slow.result);
    const byMeans = await project.check(gated);
    assert.ok(Math.abs(byMeans.change_pct - 25) < 0.5 && codes(byMeans).includes("gate_expired"));
    assert.equal(byMeans.verdict, "regression");
    assert.ok((await project.get(`/submissions/${slow.base_submission}`)).runs[0].expired);

    assert.deepEqual(await project.get(`/comparisons/${slow.id}`), slow);
    const listed = await project.get("/comparisons?pull_request=2&verdict=inconclusive");
    assert.deepEqual(
      listed.comparisons.map(({ id }) => id),
      [early.id],
    );
  });

  it("takes the nearest measured ancestor, never a pull request's push", async () => {
    const project = projectOf(collector, "nearest");
    const ancestry = [
      { commit: "push", parents: ["c"] },
      { commit: "c", parents: ["b"] },
      { commit: "b", parents: ["a"] },
    ];
    await project.upload({ commit: "a", ancestry }, [run]);
    await project.upload({ commit: "later", parents: ["c"] }, [run]);
    await project.upload({ commit: "c", kind: "paired" }, [run]);
    await project.upload({ commit: "push", pull_request: "1" }, [run]);
    await project.upload({ commit: "head", pull_request: "1" }, [run]);

    const found = await project.check({ commit: "head", base: "push" });
    assert.deepEqual([found.base_commit, found.baseline_distance], ["a", 3]);
    assert.ok(codes(found).includes("distant_baseline"));
    const none = await project.check({ commit: "head", base: "unknown" });
    assert.deepEqual([none.verdict, none.base_commit], ["no_baseline", null]);
    const body = { benchmark: "city", commit: "a", base: "a" };
    assertRefused(await project.api("POST", "/checks", { body }), 400, /very upload/);
  });

  it("looks revision numbers up on the base's branch", async () => {
    const project = projectOf(collector, "changelists");
    for (const commit of ["105", "99", "120"]) await project.upload({ commit }, [run]);
    for (const commit of ["108", "110"]) await project.upload({ commit, branch: "rel" }, [run]);
    const main = await project.check({ commit: "110", base: "109" });
    assert.deepEqual([main.base_commit, main.baseline_distance], ["105", 4]);
    const release = await project.check({ commit: "110", base: "109", base_branch: "rel" });
    assert.equal(release.base_commit, "108");
  });

  it("does not compare across machines or benchmark versions", async () => {
    const project = projectOf(collector, "machines");
    const verdict = async (fields) => (await project.check({ base: "a", ...fields })).verdict;
    await project.upload({ commit: "a", machine: "big" }, [run]);
    await project.upload({ commit: "b", machine: "small" }, [run]);
    await project.upload({ commit: "c", machine: "big", benchmark_version: "2" }, [run]);
    assert.equal(await verdict({ commit: "b" }), "incomparable");
    assert.equal(await verdict({ commit: "c" }), "incomparable");

    await project.upload({ commit: "b", machine: "big" }, [run]);
    assert.equal(await verdict({ commit: "b", machine: "big" }), "inconclusive");
    const [filed, other] = ["agent-1", "agent-2"].map((name) => fgrun({ machine: { name } }));
    await project.upload({ commit: "d", machine: "pool" }, [filed]);
    await project.upload({ commit: "e", machine: "pool" }, [other]);
    assert.equal(await verdict({ commit: "e", base: "d" }), "inconclusive");

    const ask = (fields) =>
      project.api("POST", "/checks", { body: { benchmark: "city", base: "a", ...fields } });
    assertRefused(await ask({ commit: "b" }), 400, /"big" and on "small"/);
    assertRefused(await ask({ commit: "x" }), 404, /nothing was uploaded for commit x/);
    assertRefused(await ask({ commit: "c", variant: "o2" }), 404, /variant "default"/);
    assertRefused(await ask({ commit: "c", policy: { typo: 1 } }), 400, /"typo"/);
  });

  it("judges and keeps an A/B comparison for a pull_request token", async () => {
    const project = projectOf(collector, "paired");
    const history = await project.upload({ commit: "a" }, [run]);
    const side = (name, ms) =>
      project.upload(
        { commit: name, kind: "paired", pull_request: "5" },
        job(noisy(ms), { schedule: "lockstep", side: name, pair: 1 }, 6),
      );
    const [base, head] = [await side("base", 4), await side("head", 4.5)];
    const { token } = await project.token("pull_request");
    const compare = (fields) =>
      project.api("POST", "/comparisons", { body: { head: head.id, ...fields }, token });

    const caveats = [{ code: "noisy_host", message: "The host was busy." }];
    const { json } = await compare({ base: base.id, sequential: true, caveats });
    assert.deepEqual(
      [json.verdict, json.schedule, json.pull_request, json.result.blocks[0].path],
      ["regression", "lockstep", "5", "physics"],
    );
    assert.ok(codes(json).includes("noisy_host"));
    assertRefused(await compare({ base: history.id }), 400, /not paired/);
    assertRefused(await compare({ base: head.id }), 400, /same submission/);
  });
}
