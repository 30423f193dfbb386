import assert from "node:assert/strict";
import { it } from "node:test";

import { until } from "../support/programs.mjs";
import { assertRefused, fgrun, projectOf, sql } from "./fixtures.mjs";
import { range, settledFindings, uploadHistory } from "./histories.mjs";

export function retentionTests(collector) {
  it("expires raw frames and old pull requests, but keeps pins and the newest baselines", async () => {
    const project = projectOf(collector, "aging");
    const labels = { pinned: "c1" };
    await uploadHistory(project, [6, 5, 4, 0, 1, 3, 2], () => ({ blocks: { ai: 1 }, labels }));
    await project.upload({ commit: "old", pull_request: "1" }, [fgrun()]);
    await project.check({ commit: "old", base: "c6" });
    await settledFindings(project);
    const ours = "project_id = (SELECT id FROM projects WHERE slug = 'aging')";
    for (const table of ["submissions", "comparisons"]) {
      sql(collector, `UPDATE ${table} SET created_at = now() - interval '100 days' WHERE ${ours}`);
    }
    await project.upload({ commit: "new", pull_request: "2" }, [fgrun()]);

    const state = async () => {
      const { submissions } = await project.get("/submissions");
      const details = await Promise.all(
        submissions.map(({ id }) => project.api("GET", `/submissions/${id}`)),
      );
      const found = details.filter(({ status }) => status === 200).map(({ json }) => json);
      assert.ok(found.every(({ blocks }) => blocks.length === 1));
      return found
        .map(({ commit, runs }) => (runs[0].expired ? `(${commit})` : commit))
        .sort()
        .join(" ");
    };
    await project.must("PUT", "", { body: { keep_pull_request_days: 0, keep_raw_days: 99 } });
    await until(async () => (await state()).includes("("), "raw frames to expire");
    assert.equal(await state(), "(c0) (c3) (old) c1 c2 c4 c5 c6 new");

    await project.must("PUT", "", { body: { keep_pull_request_days: 99 } });
    await until(async () => (await project.get("/comparisons")).comparisons.length === 0, "expiry");
    assert.equal(await state(), "(c0) (c3) c1 c2 c4 c5 c6 new");
    assert.equal((await project.check({ commit: "new", base: "c3" })).base_commit, "c3");
  });

  it("withdraws a submission, and the finding that rested on it", async () => {
    const project = projectOf(collector, "withdrawn");
    await uploadHistory(project, range(0, 14), (place) => ({ blocks: { ai: place < 10 ? 2 : 3 } }));
    const [finding] = await settledFindings(project);
    const path = `/submissions/${finding.submission}`;
    assert.equal((await project.must("DELETE", path)).commit, "c10");
    assertRefused(await project.api("GET", path), 404, /no submission/);

    assert.deepEqual((await project.trend()).commit.slice(9, 11), ["c9", "c11"]);
    assert.deepEqual(await settledFindings(project), []);
    assert.equal((await project.get("/overview")).tracks[0].commits, 13);
    const left = `SELECT count(*) FROM block_summaries WHERE submission_id = ${finding.submission}`;
    assert.equal(sql(collector, left), "0");
  });

  it("answers from the end of a long history as from the whole", async () => {
    const project = projectOf(collector, "long");
    const ancestry = range(1, 2000).map((place) => ({
      commit: `c${place}`,
      parents: [`c${place - 1}`],
    }));
    await uploadHistory(project, range(0, 64), (place) => ({
      blocks: { ai: 1 },
      labels: place ? {} : { ancestry },
    }));
    await settledFindings(project);
    await uploadHistory(project, [63, 64, 65], () => ({ blocks: { ai: 1.001 } }));
    const [{ commits, latest }] = (await project.get("/overview")).tracks;
    assert.deepEqual([commits, latest.commit], [66, "c65"]);

    await project.upload({ commit: "far", pull_request: "1" }, [fgrun()]);
    const { base_commit, baseline_distance } = await project.check({
      commit: "far",
      base: "c1999",
    });
    assert.deepEqual([base_commit, baseline_distance], ["c65", 1934]);
  });
}
