import assert from "node:assert/strict";
import { it } from "node:test";

import { assertRefused, fgrun, projectOf, randomSource } from "./fixtures.mjs";
import { adjustedCommit, outline, range, settledFindings, uploadHistory } from "./histories.mjs";

const rounded = (values) => values.map((value) => value && Number(value.toFixed(3)));

export function adjustedTests(collector) {
  async function adjusted(project, path, metric = "adjusted_self_ms") {
    if (!path) return rounded((await project.trend("metric=adjusted_mean_ms")).value);
    const [{ id }] = (await project.get("/tracks")).tracks;
    const block = (await project.get(`/tracks/${id}/series`)).blocks.find((it) => it.path === path);
    return rounded((await project.trend(`block=${block.id}&metric=${metric}`)).value);
  }

  it("follows the code through a chain of references, whatever the machine does", async () => {
    const project = projectOf(collector, "chain");
    const code = [{ ai: 4 }, { ai: 4 }, { ai: 2, fog: 7 }, { ai: 3, fog: 7 }, { ai: 3 }];
    const references = [null, 0, 0, 2, 2];
    const describe = (place) =>
      adjustedCommit(code, place, references[place], [3, 1, 1, 2, 1][place]);
    for (const place of [3, 0, 4, 2, 1]) await project.upload(...describe(place));

    assert.deepEqual(await adjusted(project), [5, 5, 10, 11, 4]);
    assert.deepEqual((await project.trend()).value, [13, 5, 10, 21, 4]);
    assert.deepEqual(await adjusted(project, "ai"), [4, 4, 2, 3, 3]);
    assert.deepEqual(await adjusted(project, "fog", "adjusted_total_ms"), [null, null, 7, 7, null]);
    const last = await project.trend("metric=adjusted_mean_ms&limit=1");
    assert.deepEqual(rounded([...last.low, ...last.value, ...last.high]), [3.95, 4, 4.05]);

    const [track] = (await project.get("/overview")).tracks;
    const { frame } = await project.get(`/tracks/${track.id}/sparklines?metric=adjusted_self_ms`);
    assert.deepEqual(
      [rounded(frame), rounded(track.recent_adjusted_mean_ms)],
      Array(2).fill([5, 5, 10, 11, 4]),
    );

    // The level is the median's, so a third commit on a busy machine raises it for all.
    const again = await project.upload(...adjustedCommit(code, 1, 0, 2.25));
    assert.deepEqual(
      await adjusted(project),
      rounded([5, 5, 10, 11, 4].map((ms) => (ms * 21) / 11)),
    );
    await project.must("DELETE", `/submissions/${again.id}`);
    assert.deepEqual(await adjusted(project), [5, 5, 10, 11, 4]);

    await project.must("DELETE", `/submissions/${(await project.trend()).submission[2]}`);
    const { value, breaks } = await project.trend("metric=adjusted_mean_ms");
    assert.deepEqual(rounded(value), [9, 9, 16, 5.818]);
    assert.deepEqual(
      breaks.map(({ index, changed }) => [index, changed]),
      [[2, ["reference"]]],
    );
  });

  it("makes a confirmed step a finding at once, and the machine's steps none", async () => {
    const project = projectOf(collector, "at-once");
    const code = range(0, 21).map((place) => ({
      ai: place < 19 ? 4 : 4.2,
      fog: place < 20 ? 1 : 0.5,
    }));
    for (const place of range(0, 21))
      await project.upload(...adjustedCommit(code, place, place ? 0 : null, place < 10 ? 2 : 1));

    const findings = (await settledFindings(project)).sort((a, b) =>
      a.commit.localeCompare(b.commit),
    );
    assert.deepEqual(
      findings.map((it) => [
        outline(it),
        it.culprit.path,
        ...rounded([it.culprit.change_ms, it.frame.after_ms]),
      ]),
      [
        ["step slower c18..c19", "ai", 0.2, 6.2],
        ["step faster c19..c20", "fog", -0.5, 5.7],
      ],
    );
    assert.equal(findings[0].changes[0].metric, "adjusted_mean_ms");
  });

  it("marks what changed for both sides, and finds it in the solo times", async () => {
    const project = projectOf(collector, "breaks");
    const code = Array(16).fill({ ai: 4 });
    for (const place of range(0, 16)) {
      const [labels] = adjustedCommit(code, place, place ? 0 : null, 1);
      labels.adjustment.reference_output = place < 12 ? "old" : "new";
      const build = { compiler: place < 8 ? "gcc 12" : "gcc 13" };
      await project.upload(labels, [
        fgrun({ frames: 20, blocks: { ai: place < 8 ? 4 : 5 }, build }),
      ]);
    }
    const { value, breaks } = await project.trend("metric=adjusted_mean_ms");
    assert.deepEqual(value, Array(16).fill(6));
    assert.deepEqual(breaks, [
      { index: 8, changed: ["compiler"], solo_change_pct: 20 },
      { index: 12, changed: ["content"], solo_change_pct: 0 },
    ]);
    const findings = await settledFindings(project);
    assert.deepEqual(
      findings.map((it) => [outline(it), it.changed]),
      [["step slower c7..c8", ["compiler"]]],
    );
  });

  it("keeps the findings from before, and finds a small step between confirmed ones", async () => {
    const project = projectOf(collector, "mixed");
    await uploadHistory(project, range(0, 12), (place) => ({ blocks: { ai: place < 6 ? 3 : 4 } }));
    const random = randomSource(3);
    const code = range(0, 32).map((place) => ({ ai: (place < 22 ? 4 : 4.08) + 0.004 * random() }));
    for (const place of range(12, 32))
      await project.upload(
        ...adjustedCommit(code, place, place > 12 ? 12 : null, place > 12 ? 1 + random() : 1),
      );
    assert.deepEqual((await settledFindings(project)).map(outline).sort(), [
      "step slower c21..c22",
      "step slower c5..c6",
    ]);
    const { value, solo } = await project.trend("metric=adjusted_mean_ms");
    assert.deepEqual([value[11], solo], [(await project.trend()).value[11], range(0, 12)]);
  });

  it("believes new runs that showed no step, and the ratios where there were none", async () => {
    const project = projectOf(collector, "denied");
    const code = [4, 4, 5, 5, 6].map((ai) => ({ ai }));
    for (const place of range(0, 5)) {
      const [labels, files] = adjustedCommit(code, place, place ? 0 : null, 1);
      Object.assign(labels.adjustment, { step: undefined, no_step: "c1" });
      await project.upload(labels, files);
    }
    assert.deepEqual((await settledFindings(project)).map(outline), ["step slower c3..c4"]);
  });

  it("keeps a commit's ratio when it comes again without one", async () => {
    const project = projectOf(collector, "again");
    const code = [4, 4, 9, 9].map((ai) => ({ ai }));
    for (const [place, reference] of [null, 0, 0, 2].entries())
      await project.upload(...adjustedCommit(code, place, reference, 1));
    await uploadHistory(project, [2], () => ({ blocks: { ai: 30 } }));
    await project.upload(...adjustedCommit(code, 1, null, 3));
    const { value, breaks } = await project.trend("metric=adjusted_mean_ms");
    assert.deepEqual([rounded(value), breaks], [[5, 5, 10, 10], []]);
  });

  it("connects commits through a reference that is not on their line", async () => {
    const project = projectOf(collector, "elsewhere");
    const code = [4, 9, 9].map((ai) => ({ ai }));
    await project.upload(...adjustedCommit(code, 0, null, 1));
    const [side, files] = adjustedCommit(code, 1, 0, 1);
    await project.upload({ ...side, branch: "side" }, files);
    const [merge] = adjustedCommit(code, 2, 1, 1);
    await project.upload({ ...merge, parents: ["c0", "c1"] }, files);
    assert.deepEqual((await project.trend("metric=adjusted_mean_ms")).breaks, []);
  });

  it("finds steps among uploaded commits, and where adjusted ones begin", async () => {
    const project = projectOf(collector, "among");
    const code = range(0, 23).map((place) => ({ ai: place < 6 ? 4 : place < 17 ? 7 : 11 }));
    await uploadHistory(project, range(0, 17), (place) => ({ blocks: code[place] }));
    for (const place of range(17, 23))
      await project.upload(...adjustedCommit(code, place, place > 17 ? 17 : null, 1));
    const steps = ["step slower c16..c17", "step slower c5..c6"];
    assert.deepEqual((await settledFindings(project)).map(outline).sort(), steps);

    await project.upload(...adjustedCommit(code, 0, null, 1));
    await project.upload(...adjustedCommit(code, 11, 0, 1));
    assert.deepEqual((await settledFindings(project)).map(outline).sort(), steps);
  });

  it("blames neither a renamed block nor the other side of a merge", async () => {
    const project = projectOf(collector, "sides");
    const code = [{ render: 4 }, { draw: 4, ai: 0.5 }, { render: 4 }, { draw: 4, ai: 0.5 }];
    const parents = [[], ["c0"], ["c0"], ["c1", "c2"]];
    for (const place of range(0, 4)) {
      const [labels, files] = adjustedCommit(code, place, place ? 0 : null, 1);
      await project.upload({ ...labels, parents: parents[place] }, files);
    }
    const findings = (await settledFindings(project)).map((it) => [outline(it), it.culprit.path]);
    assert.deepEqual(findings.sort(), [
      ["step slower c0..c1", "ai"],
      ["step slower c2..c3", "ai"],
    ]);
    const { gaps, ordered } = await project.trend();
    assert.deepEqual([gaps, ordered], [[2], true]);
  });

  it("refuses ratios that mean nothing, and survives references in a circle", async () => {
    const project = projectOf(collector, "bad-ratios");
    const upload = (commit, reference) =>
      project.tryUpload({ commit, adjustment: { reference } }, [fgrun()]);
    const block = { thread: "main", path: "update", head_self: 1, head_total: 1 };
    assertRefused(await upload("1", { base: "0", change_pct: -100 }), 400, /above -100/);
    assertRefused(await upload("1", { base: "1", change_pct: 0 }), 400, /own reference/);
    assertRefused(
      await upload("1", { base: "0", change_pct: 0, blocks: [block, block] }),
      400,
      /twice/,
    );
    assertRefused(
      await upload("1", { base: "0", change_pct: 0, blocks: [{ ...block, head_self: -1 }] }),
      400,
      /share/,
    );

    await upload("1", { base: "2", change_pct: 0, blocks: [{ ...block, head_self: 1e-300 }] });
    await upload("2", { base: "1", change_pct: 0, blocks: [block] });
    assert.deepEqual(await adjusted(project), [5, 5]);
  });
}
