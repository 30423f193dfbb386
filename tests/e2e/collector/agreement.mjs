// The overview, the tree, the chart, a finding, a badge and a comparison, held against each other.
import assert from "node:assert/strict";
import { it } from "node:test";

import { fgrun, projectOf } from "./fixtures.mjs";
import { adjustedCommit, range, settledFindings, uploadHistory } from "./histories.mjs";

function assertNear(actual, expected) {
  assert.equal(actual.length, expected.length);
  for (const [index, value] of expected.entries())
    assert.ok(Math.abs(actual[index] - value) <= 1e-4 * Math.abs(value), `${actual} ${expected}`);
}

/** `ai` rises from the commit at `step - 1` to that at `step`, by 10% of the frame. */
async function assertOneStory(project, step) {
  const [finding, ...others] = await settledFindings(project);
  const chart = await project.trend("metric=adjusted_mean_ms");
  const block = await project.trend(`metric=adjusted_self_ms&block=${finding.culprit.id}`);
  const around = ({ value }) => value.slice(step - 1, step + 1);
  assert.deepEqual([finding.commit, finding.culprit.path, others], [`c${step}`, "ai", []]);
  assertNear([finding.frame.before_ms, finding.frame.after_ms], around(chart));
  assertNear([finding.changes[1].before, finding.changes[1].after], around(block));
  assertNear([finding.frame.change_pct], [10]);

  const [track] = (await project.get("/overview")).tracks;
  assertNear(track.recent_adjusted_mean_ms, chart.value);
  const badge = await project.api("GET", `/tracks/${track.id}/badge.svg`);
  assert.ok(badge.bytes.includes(`>${chart.value.at(-1).toFixed(2)} ms<`), `${badge.bytes}`);

  const tree = await project.get(`/tracks/${track.id}/sparklines?metric=adjusted_self_ms`);
  const sampled = ({ value }) => tree.commit.map((commit) => value[chart.commit.indexOf(commit)]);
  assertNear(tree.frame, sampled(chart));
  assertNear(tree.series[finding.culprit.id], sampled(block));
  for (const [place, commit] of chart.commit.entries()) {
    const one = await project.trend(`metric=adjusted_mean_ms&limit=1&around=${commit}`);
    assertNear(one.value, [chart.value[place]]);
  }

  const between = (base, head, more = "") =>
    project.get(
      `/submissions/${chart.submission[head]}/comparison?base=${chart.submission[base]}${more}`,
    );
  const { times, result } = await between(step - 1, step);
  assert.deepEqual([times, result.verdict, result.culprit.path], ["adjusted", "regression", "ai"]);
  assertNear([result.frame.base_ms, result.frame.head_ms], around(chart));
  assertNear([result.culprit.change_ms], [finding.culprit.change_ms]);
  assert.ok(result.frame.low_pct > 9 && result.frame.high_pct < 11);
  assert.equal((await between(step - 2, step - 1)).result.verdict, "pass");
  assert.equal((await between(step, step - 2)).result.verdict, "improvement");
  assert.equal((await between(step - 1, step, "&times=solo")).times, "solo");
  return chart;
}

export function agreementTests(collector) {
  const code = range(0, 24).map((place) => ({ ai: place < 8 ? 3 : 3.5, fog: 1 }));

  it("tells one story where solo and adjusted times differ", async () => {
    const project = projectOf(collector, "one-story");
    const load = (place) => (place < 12 ? 0.4 + (place % 3) : place === 23 ? 3 : 1);
    const reference = (place) => (place === 0 ? null : 5 * Math.floor((place - 1) / 5));
    for (const place of range(0, 24)) {
      await project.upload(...adjustedCommit(code, place, reference(place), load(place)));
      if (place === 9) await settledFindings(project); // The level has yet to change.
    }
    const { value } = await assertOneStory(project, 8);
    assertNear([value[0], value[23]], [5, 5.5]);
  });

  it("tells one story where uploaded and adjusted commits are mixed", async () => {
    const project = projectOf(collector, "mixed-story");
    await uploadHistory(project, [0, 1, 2, 10, 13], (place) => ({ blocks: code[place] }));
    for (const place of [3, 4, 5, 6, 7, 8, 9, 11, 12])
      await project.upload(...adjustedCommit(code, place, place > 3 ? 3 : null, 2));
    const { solo, value } = await assertOneStory(project, 8);
    assert.deepEqual([solo, value[13]], [[0, 1, 2, 10, 13], (await project.trend()).value[13]]);
  });

  it("counts every kind of limit in a badge", async () => {
    const project = projectOf(collector, "least");
    const rules = [
      { counter: "*", min: 10, max: 100 },
      { block: "update", min: 3 },
    ];
    const badge = async (commit, enemies) => {
      const run = fgrun({ counters: { enemies, trees: 50 } });
      const { track } = await project.upload({ commit, policy: { rules } }, [run]);
      return `${(await project.api("GET", `/tracks/${track}/badge.svg`)).bytes}`;
    };
    assert.match(await badge("1", 10), /within budget/);
    assert.match(await badge("2", (frame) => (frame === 40 ? 9 : 20)), /over budget/);
  });

  it("checks a landed commit by its history, whatever a pull request sends", async () => {
    const project = projectOf(collector, "landed");
    await uploadHistory(project, range(0, 12), (place) => ({ blocks: { ai: place < 11 ? 3 : 8 } }));
    for (const machine of ["default", "other"])
      await project.upload({ commit: "c11", kind: "pull_request", pull_request: "7", machine }, [
        fgrun({ frames: 20, blocks: { ai: 3 } }),
      ]);
    assert.equal((await project.check({ commit: "c11", base: "c10" })).verdict, "regression");
  });
}
