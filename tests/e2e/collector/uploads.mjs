import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { it } from "node:test";

import { submissionBody } from "../support/collector.mjs";
import { assertRefused, fgrun, projectOf, sql } from "./fixtures.mjs";

export function uploadTests(collector) {
  const run = fgrun();

  it("stores runs with their figures, and gives the files back", async () => {
    const project = projectOf(collector, "stores");
    const files = [2, 3, 7].map((ms) =>
      fgrun({ blocks: { draw: 1, update: ms }, counters: { calls: ms * 10 } }),
    );
    const { id } = await project.upload({ commit: "a", warmup: 5 }, files);

    const stored = await project.get(`/submissions/${id}`);
    assert.deepEqual(
      [stored.kind, stored.variant, stored.machine, stored.warmup_frames],
      ["history", "default", "default", 5],
    );
    assert.equal(stored.frame.mean_ms, 5);
    assert.deepEqual(
      stored.runs.map(({ frame }) => frame.mean_ms),
      [4, 5, 9],
    );
    assert.deepEqual(
      stored.blocks.map((block) => [block.path, block.self_ms, block.calls]),
      [
        ["draw", 1, 1],
        ["update", 3, 1],
      ],
    );
    assert.equal(stored.counters[0].mean, 30);
    assert.deepEqual((await project.api("GET", `/submissions/${id}/runs/3`)).bytes, files[2]);
    assertRefused(await project.api("GET", `/submissions/${id}/runs/4`), 404, /no run 4/);
  });

  it("gives back a file of several pieces", async () => {
    const project = projectOf(collector, "pieces");
    const file = fgrun({ padding: randomBytes(5 << 19).toString("hex") });
    const { id } = await project.upload({ commit: "a" }, [file]);
    assert.ok(file.equals((await project.api("GET", `/submissions/${id}/runs/1`)).bytes));
  });

  it("stores once what is sent many times at once, into a new project", async () => {
    const project = projectOf(collector, "resend");
    const replies = await Promise.all(
      Array.from({ length: 12 }, () => project.tryUpload({ commit: "a" }, [run, run])),
    );
    assert.deepEqual(replies.map(({ status }) => status).sort(), [...Array(11).fill(200), 201]);
    assert.equal(new Set(replies.map(({ json }) => json.id)).size, 1);
  });

  it("counts a re-run, even after the first is sent again", async () => {
    const project = projectOf(collector, "rerun");
    await project.upload({ commit: "a" }, [run]);
    const rerun = await project.upload({ commit: "a" }, [fgrun({ blocks: { update: 6 } })]);
    await project.upload({ commit: "a" }, [run]);
    assert.deepEqual((await project.trend()).submission, [rerun.id]);
  });

  it("names what is wrong with an upload, and stores nothing", async () => {
    const project = projectOf(collector, "refused");
    const lockstep = fgrun({ schedule: "lockstep", side: "head", pair: 1 });
    const cases = [
      [{}, [run, run.subarray(0, -1)], 400, /^run 2: /],
      [{}, [], 400, /needs a run/],
      [{}, Array(201).fill(run), 413, /more than 200/],
      [{ run_bytes: [2 ** 28 + 1] }, [run], 413, /larger than 256 MiB/],
      [{ run_bytes: [run.length + 1] }, [run], 400, /ends inside run 1/],
      [{ run_bytes: [run.length] }, [run, run], 400, /after the last run/],
      [{}, [lockstep], 400, /lockstep.*must be paired/],
      [{ kind: "pull_request" }, [lockstep], 400, /lockstep.*must be paired/],
      [{ kind: "history", pull_request: "4" }, [run], 400, /cannot be history/],
      [{}, [run, fgrun({ machine: { name: "other" } })], 400, /--machine/],
      [{ warmup: 60 }, [run], 400, /warmup/],
      [{ parents: ["a"] }, [run], 400, /its own parent/],
      [{ branch: "two\nlines" }, [run], 400, /branch holds the control character/],
      [{ variant: "v".repeat(201) }, [run], 413, /variant is longer than 200/],
      [{ comit: "a" }, [run], 400, /unknown field "comit"/],
    ];
    for (const [labels, files, status, message] of cases) {
      assertRefused(await project.tryUpload({ commit: "a", ...labels }, files), status, message);
    }
    assertRefused(await project.api("GET", ""), 404, /no project/);
  });

  it("keeps nothing of an upload that the database fails, at whichever table", async () => {
    const project = projectOf(collector, "atomic");
    const file = fgrun({ counters: { calls: 1 } });
    const tables = ["commit_parents", "runs", "run_pieces", "series", "counter_summaries"];
    for (const table of tables) {
      sql(collector, `ALTER TABLE ${table} ADD CONSTRAINT broken CHECK (false) NOT VALID`);
      const reply = await project.tryUpload({ commit: "b", parents: ["a"] }, [file]);
      sql(collector, `ALTER TABLE ${table} DROP CONSTRAINT broken`);
      assertRefused(reply, 500, /its log has the cause/);
      assertRefused(await project.api("GET", ""), 404, /no project/);
    }
    assert.equal((await project.tryUpload({ commit: "b" }, [file])).status, 201);
  });

  it("keeps names as text", async () => {
    const project = projectOf(collector, "names");
    const name = `'); DROP TABLE runs; -- {"é",\\N} %2F <b>`;
    const path = `tab\there ${randomBytes(2000).toString("hex")}`;
    const body = submissionBody({ benchmark: name, commit: name, branch: name }, [
      fgrun({ blocks: { [path]: 1 }, counters: { [name]: 1 } }),
    ]);
    const { id, track } = await project.must("POST", "/submissions", { body });
    const found = await project.get(`/submissions?commit=${encodeURIComponent(name)}`);
    assert.deepEqual(
      found.submissions.map((item) => [item.id, item.benchmark, item.branch]),
      [[id, name, name]],
    );
    const series = await project.get(`/tracks/${track}/series`);
    assert.deepEqual([series.blocks[0].path, series.counters[0].name], [path, name]);
  });

  it("lists submissions a page at a time", async () => {
    const project = projectOf(collector, "pages");
    for (const commit of "abcde") await project.upload({ commit }, [run]);
    const pages = [];
    for (let query = "limit=2"; query;) {
      const { submissions, next } = await project.get(`/submissions?${query}`);
      pages.push(submissions.map(({ commit }) => commit).join(""));
      query = next && `limit=2&before=${next}`;
    }
    assert.deepEqual(pages, ["ed", "cb", "a"]);
  });
}
