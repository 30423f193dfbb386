import assert from "node:assert/strict";
import { it } from "node:test";

import { assertRefused, projectOf, randomSource } from "./fixtures.mjs";
import { outline, range, settledFindings, uploadHistory } from "./histories.mjs";

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not about ${expected}`);

export function findingTests(collector) {
  it("gathers what one commit changed, with its culprit, build and machine", async () => {
    const project = projectOf(collector, "found");
    await uploadHistory(project, randomSource(1).shuffled(range(0, 20)), (place) => ({
      blocks: { physics: place < 10 ? 2 : 3, render: place < 10 ? 4 : 4.2, audio: 1 },
      counters: { draw_calls: place < 10 ? 400 : 500 },
      build: { compiler: place < 10 ? "gcc 12" : "gcc 13" },
      machine: { host: place < 10 ? "old" : "new" },
    }));
    const [finding, ...others] = await settledFindings(project);
    assert.deepEqual([outline(finding), others], ["step slower c9..c10", []]);
    assert.deepEqual([finding.state, finding.changed], ["open", ["compiler", "machine"]]);
    assert.equal(finding.culprit.path, "physics");
    near(finding.culprit.change_ms, 1, 0.02);
    near(finding.frame.change_pct, 15, 0.3);

    const names = finding.changes.map((it) => it.block?.path ?? it.counter?.name ?? it.metric);
    assert.deepEqual(
      [names[0], ...names.slice(-3)],
      ["mean_ms", "physics", "render", "draw_calls"],
    );
    assert.equal(finding.change_count, names.length);
    const trend = await project.trend(`block=${finding.culprit.id}&metric=self_ms`);
    assert.deepEqual(trend.submission.slice(9, 11), [finding.base_submission, finding.submission]);

    assert.deepEqual(await project.get(`/findings/${finding.id}`), finding);
    assert.deepEqual(await settledFindings(project, "direction=faster"), []);
    assert.deepEqual(await settledFindings(project, `state=open&track=${finding.track}`), [
      finding,
    ]);
  });

  it("keeps a mark while the finding narrows, moves, goes and returns", async () => {
    const project = projectOf(collector, "marked");
    const stepAt = (step) => (place) => ({ blocks: { physics: place < step ? 2 : 3 } });
    await uploadHistory(project, [...range(0, 9), ...range(10, 15)], stepAt(10));
    // The unmeasured c9 still has to connect its neighbours.
    const ancestry = [{ commit: "c9", parents: ["c8"] }];
    await uploadHistory(project, [0], () => ({ blocks: { physics: 2 }, labels: { ancestry } }));
    const [first] = await settledFindings(project);
    assert.equal(outline(first), "step slower c8..c10");

    const body = { state: "accepted", note: "<b>Cloth</b> '); --" };
    const { token } = await project.token("write");
    const marked = await project.must("PUT", `/findings/${first.id}/mark`, { body, token });
    assert.deepEqual(
      [marked.state, marked.note, marked.marked_by],
      [...Object.values(body), "write"],
    );

    const after = async (places, describe) => {
      await uploadHistory(project, places, describe);
      const [finding, ...others] = await settledFindings(project);
      assert.deepEqual([finding.id, finding.note, others], [first.id, body.note, []]);
      return [outline(finding), finding.withdrawn];
    };
    assert.deepEqual(await after([9], stepAt(10)), ["step slower c9..c10", false]);
    assert.deepEqual(await after([10], stepAt(11)), ["step slower c10..c11", false]);
    assert.deepEqual(await after([12, 13, 14], stepAt(99)), ["step slower c10..c11", true]);
    assert.deepEqual(await after([12, 13, 14], (place) => ({ ...stepAt(0)(place), frames: 21 })), [
      "step slower c10..c11",
      false,
    ]);
  });

  it("follows renames, and looks only at the main branch", async () => {
    const project = projectOf(collector, "renamed-findings");
    await project.must("PUT", "", { body: { main_branch: "main" } });
    const renames = [{ from: "sim", to: "physics" }];
    await uploadHistory(project, range(0, 14), (place) => ({
      blocks: place < 7 ? { sim: 2 } : { physics: 1 },
      labels: { branch: "develop", renames },
    }));
    assert.deepEqual(await settledFindings(project), []);

    await project.must("PUT", "", { body: { main_branch: "develop" } });
    const [finding] = await settledFindings(project);
    assert.deepEqual([outline(finding), finding.culprit.path], ["step faster c6..c7", "physics"]);
    near(finding.culprit.change_ms, -1, 0.02);

    await project.must("PUT", "", { body: { main_branch: "main" } });
    assert.deepEqual(await settledFindings(project), []);
    assert.equal((await project.get(`/findings/${finding.id}`)).withdrawn, true);
  });

  it("refuses a bad mark or filter, and another project's finding", async () => {
    const project = projectOf(collector, "found");
    const [{ id }] = await settledFindings(project);
    const mark = (body, token) => project.api("PUT", `/findings/${id}/mark`, { body, token });
    assertRefused(await mark({ state: "done" }), 400, /one of: open, accepted, fixed, noise/);
    assertRefused(await mark({ state: "noise", note: "x".repeat(2001) }), 413, /2000 bytes/);
    const { token } = await project.token("pull_request");
    assertRefused(await mark({ state: "noise" }, token), 403, /write/);
    assertRefused(await project.api("GET", "/findings?state=new"), 400, /"state" must be/);

    const other = projectOf(collector, "marked");
    const body = { state: "noise" };
    assertRefused(await other.api("PUT", `/findings/${id}/mark`, { body }), 404, /no finding/);
    assert.equal((await project.get(`/findings/${id}`)).state, "open");
  });
}
