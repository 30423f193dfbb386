// The collector with years of history, beside bare PostgreSQL doing the same in the same run.
//
// PostgreSQL alone has less to do. An upload is also hashed, and each of its cells is
// unpacked, checked and summarised. A trend also reads its commits, and writes everything as JSON.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

import { fgrun, projectOf } from "../../tests/e2e/collector/fixtures.mjs";
import { adminToken, startCollector } from "../../tests/e2e/support/collector.mjs";
import { temporaryFolder } from "../../tests/e2e/support/folders.mjs";
import { root, sanitized } from "../../tests/e2e/support/programs.mjs";
import { BLOCKS, fillHistory, FRAMES, HOUR_MS, sql, TRACKS, typicalRun } from "./fill.mjs";

// QUICK is for testing this program: little data, and the tests' builds, whose times mean nothing.
const QUICK = Boolean(process.env.QUICK);
const built = (name) => (QUICK ? sanitized(name) : join(root, "build", name));

const COMMITS = Number(process.env.COMMITS ?? (QUICK ? 100 : 10_000));
const UPLOADS = `uploads-${Date.now()}`;
const REPEATS = QUICK ? 1 : 21;
const UPLOADERS = QUICK ? 2 : 64;
const UPLOADS_EACH = 4;
const READERS = 4;
/** "No slower" leaves this much for noise. */
const SAME_SPEED = 1.25;

const quantile = (numbers, share) =>
  [...numbers].sort((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];

async function timeOnce(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The median time of each action. They take turns, so that all meet the same noise. */
async function medians(...actions) {
  const times = actions.map(() => []);
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [index, action] of actions.entries())
      times[index].push(await timeOnce(() => action(repeat)));
  }
  return times.map((own) => quantile(own, 0.5));
}

/** The median time of a statement in psql, which fetches its rows and throws them away. */
async function bareMs(collector, statement) {
  const repeated = Array(REPEATS).fill(statement);
  const printed = await sql(collector, "\\timing on", "\\o /dev/null", ...repeated);
  const times = [...printed.matchAll(/Time: ([\d.]+)/g)].map(([, ms]) => Number(ms));
  return quantile(times, 0.5);
}

function report(name, value, limit, unit, note = "") {
  const figures = `${value.toFixed(1).padStart(7)} ${unit.padEnd(5)} limit ${`${limit}`.padEnd(6)}`;
  console.log(`${value <= limit ? "ok  " : "OVER"} ${name.padEnd(46)}${figures}${note}`);
  if (value > limit) process.exitCode = 1;
}

const reportRatio = (name, ours, other, limit) =>
  report(name, ours / other, limit, "x", `${ours.toFixed(1)} ms beside ${other.toFixed(1)}`);

async function measureStoring(collector, run) {
  const project = projectOf(collector, UPLOADS);
  const file = join(temporaryFolder({ run }), "run");
  await sql(
    collector,
    "CREATE TABLE IF NOT EXISTS bare (data bytea)",
    "ALTER TABLE bare ALTER data SET STORAGE EXTERNAL",
    `\\lo_import ${file}`,
    `\\copy (SELECT lo_get(max(oid)) FROM pg_largeobject_metadata) TO '${file}.copy' (FORMAT binary)`,
  );
  const bare = await bareMs(collector, `\\copy bare FROM '${file}.copy' (FORMAT binary)`);
  const [ours] = await medians((repeat) =>
    project.upload({ commit: `${repeat}`, pull_request: "1" }, [run]),
  );
  reportRatio(`storing a run of ${FRAMES} frames, ${BLOCKS} blocks`, ours, bare, 3);
  report("its size", run.length / (FRAMES * BLOCKS), 3, "B/cell");
}

async function measureTrend(collector, project) {
  const [track] = (await project.get("/tracks")).tracks;
  const [block] = (await project.get(`/tracks/${track.id}/series`)).blocks;
  const bare = await bareMs(
    collector,
    `SELECT submission_id, total_ms, total_low_ms, total_high_ms FROM block_summaries
    WHERE project_id = (SELECT id FROM projects WHERE slug = 'studio') AND track_id = ${track.id} AND series_id = ${block.id} AND history;`,
  );
  // Like psql, it does not parse what comes. The collector remembers nothing between requests.
  const [ours] = await medians(async () => {
    const path = `/projects/studio/tracks/${track.id}/trend?block=${block.id}&limit=${COMMITS}`;
    const reply = await fetch(`${collector.url}/api/v1${path}`, {
      headers: { authorization: `Bearer ${adminToken}` },
    });
    assert.ok(reply.ok && (await reply.arrayBuffer()).byteLength > COMMITS);
  });
  reportRatio(`a trend of ${COMMITS} points`, ours, bare, 3);
}

async function measureHistory(studio, older) {
  const check = (project, commits) => (repeat) =>
    project.check({
      benchmark: "scene 0",
      commit: "change",
      base: `c${commits}`,
      policy: { threshold_pct: 2 + repeat },
    });
  const ofTrack = (route) =>
    Promise.all(
      [studio, older].map(async (project) => {
        const [{ id }] = (await project.get("/tracks")).tracks;
        return () => project.must("GET", `/tracks/${id}/${route}`);
      }),
    );
  const next = (project, commits) => (repeat) =>
    project.upload(
      {
        benchmark: "scene 1",
        commit: `c${commits + repeat + 1}`,
        parents: [`c${commits + repeat}`],
      },
      [small],
    );
  const small = fgrun();
  for (const [name, actions] of [
    ["a verdict against a stored baseline", [check(studio, COMMITS), check(older, 10 * COMMITS)]],
    ["the overview", [() => studio.get("/overview"), () => older.get("/overview")]],
    ["the track list", [() => studio.get("/tracks"), () => older.get("/tracks")]],
    ["sparklines of the last 100 commits", await ofTrack("sparklines?limit=100")],
    ["a badge", await ofTrack("badge.svg")],
    ["adding a commit to history", [next(studio, COMMITS), next(older, 10 * COMMITS)]],
  ]) {
    const [usual, tenfold] = await medians(...actions);
    report(name, usual, 100, "ms");
    reportRatio("  at ten times the history", tenfold, usual, SAME_SPEED);
  }
}

/** The worst case, in the last track: each commit is the reference of the next. */
async function measureReferences(collector, studio, older) {
  const last = `track_id IN (SELECT id FROM tracks WHERE benchmark = 'scene ${TRACKS - 1}')`;
  await sql(
    collector,
    `UPDATE submissions SET adjusted = true, change_pct = '{0, -0.5, 0.5}',
       reference = nullif('c' || substr(revision, 2)::int - 1, 'c-1')
     WHERE kind = 'history' AND NOT adjusted AND ${last}`,
    `UPDATE lines SET adjusted = true WHERE ${last}`,
    "VACUUM ANALYZE submissions",
  );
  const [usual, tenfold] = await medians(
    () => studio.get("/overview"),
    () => older.get("/overview"),
  );
  report(`the overview with ${COMMITS} chained references`, usual, 100, "ms");
  reportRatio("  at ten times the history", tenfold, usual, SAME_SPEED);
}

async function measureLoad(collector, studio, run) {
  const [{ id }] = (await studio.get("/submissions?kind=history&limit=1")).submissions;
  const paths = [`/submissions/${id}`, "/comparisons", "/findings", "/overview"];
  const times = [];
  let finished = false;
  const keepReading = async () => {
    while (!finished)
      times.push(await timeOnce(() => studio.get(paths[times.length % paths.length])));
  };
  const url = `${collector.url}/api/v1/projects/${UPLOADS}/submissions`;
  const workerData = { url, run, clients: UPLOADERS, uploadsEach: UPLOADS_EACH };
  const upload = () =>
    once(new Worker(new URL("uploaders.mjs", import.meta.url), { workerData }), "exit");
  const reading = Promise.all(Array.from({ length: READERS }, keepReading));
  const ms = await timeOnce(upload);
  finished = true;
  await reading;
  const rate = ((1000 * UPLOADERS * UPLOADS_EACH) / ms).toFixed(0);
  const note = `median ${quantile(times, 0.5).toFixed(0)} ms of ${times.length}; ${rate} uploads a second`;
  report(`reads at p99 while ${UPLOADERS} clients upload`, quantile(times, 0.99), 150, "ms", note);
}

const collector = await startCollector({
  program: built("framegate-collector"),
  data: process.env.KEEP,
  timeout: HOUR_MS,
});
try {
  console.log(
    `Filling ${COMMITS} commits x ${TRACKS} tracks x ${BLOCKS} blocks, and ten times the commits`,
  );
  const run = await typicalRun(built("framegate"), collector, UPLOADS);
  const older = await fillHistory(collector, "older", 10 * COMMITS, 100);
  const studio = await fillHistory(collector, "studio", COMMITS, COMMITS);
  await sql(collector, "CHECKPOINT");
  console.log(`${await sql(collector, "SELECT count(*) FROM block_summaries")} summaries`);

  await measureStoring(collector, run);
  await measureTrend(collector, studio);
  await measureHistory(studio, older);
  await measureReferences(collector, studio, older);
  await measureLoad(collector, studio, run);
  const [, peakKb] = /VmHWM:\s*(\d+)/.exec(
    readFileSync(`/proc/${collector.child.pid}/status`, "utf8"),
  );
  report("the collector's peak memory", peakKb / 1000, 512, "MB");
} finally {
  await collector.stop();
}
