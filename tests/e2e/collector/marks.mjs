import assert from "node:assert/strict";
import { it } from "node:test";

import { assertRefused, projectOf } from "./fixtures.mjs";
import { outline, range, settledFindings, uploadHistory } from "./histories.mjs";

export function markTests(collector) {
  const stepTo = (ms) => (place) => ({ blocks: { ai: place < 10 ? 9 : ms } });

  it("opens a finding again once it outgrows its mark", async () => {
    const project = projectOf(collector, "outgrown");
    await uploadHistory(project, range(0, 16), stepTo(9.23));
    const [{ id, size_pct }] = await settledFindings(project);
    const mark = (body) => project.api("PUT", `/findings/${id}/mark`, { body });
    await mark({ state: "accepted", note: "Expected" });

    const after = async (ms) => {
      await uploadHistory(project, range(10, 16), stepTo(ms));
      const [finding] = await settledFindings(project);
      return [finding.id, finding.state, finding.note];
    };
    assert.deepEqual(await after(9.28), [id, "accepted", "Expected"]);
    assert.deepEqual(await after(10.75), [id, "open", "Expected"]);
    assertRefused(await mark({ state: "accepted", seen_size_pct: size_pct }), 409, /has grown/);
  });

  it("takes a reopened finding off the open ones once nothing shows it", async () => {
    const project = projectOf(collector, "reopened");
    await uploadHistory(project, range(0, 16), stepTo(11));
    const [{ id }] = await settledFindings(project);
    for (const state of ["noise", "open"])
      await project.must("PUT", `/findings/${id}/mark`, { body: { state } });
    await uploadHistory(project, range(10, 16), stepTo(9));
    assert.deepEqual(await settledFindings(project, "state=open"), []);
    assert.equal((await settledFindings(project))[0].withdrawn, true);
  });

  it("loses no note to a stale form, a mark without one, or a withdrawal", async () => {
    const project = projectOf(collector, "kept-notes");
    await uploadHistory(project, range(0, 16), stepTo(11));
    const [{ id, submission, base_submission }] = await settledFindings(project);
    const mark = (body) => project.api("PUT", `/findings/${id}/mark`, { body });
    const racing = await Promise.all(
      ["A", "B"].map((note) => mark({ state: "noise", note, seen_marks: 0 })),
    );
    assert.deepEqual(racing.map(({ status }) => status).sort(), [200, 409]);
    const { note } = racing.find(({ status }) => status === 200).json;
    assert.equal((await mark({ state: "accepted" })).json.note, note);
    await mark({ state: "accepted", note: "Cloth" });

    for (const each of [submission, base_submission])
      await project.must("DELETE", `/submissions/${each}`);
    const findings = await settledFindings(project);
    assert.deepEqual(
      findings.map((it) => [
        it.id,
        outline(it),
        it.state,
        it.withdrawn,
        it.marks.map((each) => each.note),
      ]),
      [[id, "step slower c8..c11", "accepted", false, [note, note, "Cloth"]]],
    );
  });

  it("gives each of two steps in quick succession its own figures", async () => {
    const project = projectOf(collector, "neighbours");
    await uploadHistory(project, range(0, 24), (place) => ({
      blocks: { ai: place < 10 ? 4 : 5, fog: place < 12 ? 5 : 8 },
    }));
    const described = (it) =>
      `${outline(it)} ${it.culprit.path} ${it.frame.before_ms.toFixed(1)} ${it.frame.after_ms.toFixed(1)}`;
    assert.deepEqual((await settledFindings(project)).map(described).sort(), [
      "step slower c11..c12 fog 11.0 14.0",
      "step slower c9..c10 ai 10.0 11.0",
    ]);
  });
}
