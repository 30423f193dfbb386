// Uploads that go on while servers are killed. KILLS says how often; `make test-faults` asks for 100.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { fgrun, projectOf, randomSource, sql } from "../collector/fixtures.mjs";
import { until } from "../support/programs.mjs";

const KILLS = Number(process.env.KILLS ?? 4);
const UPLOADERS = 6;
const BLOCKS = 20;

const blocks = Object.fromEntries(
  Array.from({ length: BLOCKS }, (_, i) => [`b${i}`, (frame) => 1 + (frame % 7)]),
);
export const runs = [200, 201, 202].map((frames) => fgrun({ frames, blocks }));

export const isReady = (collector) =>
  fetch(`${collector.url}/readyz`).then(
    ({ ok }) => ok,
    () => false,
  );

export async function killPostgres(collector) {
  const postmaster = () =>
    parseInt(readFileSync(join(collector.data, "postgres/cluster/postmaster.pid"), "utf8"));
  const killed = postmaster();
  process.kill(killed, "SIGKILL");
  await until(
    async () => (await isReady(collector)) && postmaster() !== killed,
    "PostgreSQL",
    60_000,
  );
}

/**
 * Calls the `kills` in turn, each of which kills a server and brings it back. `current` gives the
 * collector. `progress` counts the work that must have gone on before each kill; uploads by default.
 */
export async function uploadThrough(kills, current, { progress, pauseMs = 0 } = {}) {
  const acknowledged = [];
  let [next, resent, finished] = [0, 0, false];
  const keepUploading = async () => {
    for (; !finished; await sleep(pauseMs)) {
      const commit = `${++next}`;
      for (; ; resent++, await sleep(50)) {
        const sent = projectOf(current(), "game").tryUpload({ commit }, runs);
        const { status } = await sent.catch(() => ({ status: 503 }));
        if (status < 300) break;
        assert.equal(status, 503);
      }
      acknowledged.push(commit);
    }
  };
  const uploading = Promise.all(Array.from({ length: UPLOADERS }, keepUploading));

  const random = randomSource(1);
  const count = progress ?? (() => acknowledged.length);
  try {
    for (let kill = 0; kill < KILLS; kill++) {
      const before = await count();
      await until(async () => (await count()) > before, "work to go on", 120_000);
      await sleep(random.below(100));
      await kills[kill % kills.length]();
    }
  } finally {
    finished = true;
    await uploading;
  }
  return { acknowledged, resent };
}

/** Gives a line for the report. */
export function assertAllKept(collector, { acknowledged, resent }) {
  const count = (table) =>
    `(SELECT count(*) FROM ${table} WHERE project_id = s.project_id AND submission_id = s.id)`;
  const parts = ["runs", "run_pieces", "block_summaries"].map(count).join(", ");
  const stored = sql(
    collector,
    `SELECT revision, ${parts} FROM submissions s ORDER BY revision::int`,
  );
  const expected = acknowledged
    .sort((a, b) => a - b)
    .map((commit) => `${commit}|${runs.length}|${runs.length}|${BLOCKS}`);
  assert.deepEqual(stored.split("\n"), expected);
  return `${KILLS} kills: ${expected.length} submissions whole and single, ${resent} requests sent again`;
}
