// KILLS says how often to kill; `make test-faults` asks for 100.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { assertRefused, fgrun, projectOf, randomSource, sql } from "../collector/fixtures.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { until } from "../support/programs.mjs";

const KILLS = Number(process.env.KILLS ?? 4);
const UPLOADERS = 6;
const RUNS = 3;
const BLOCKS = 20;

const blocks = Object.fromEntries(
  Array.from({ length: BLOCKS }, (_, i) => [`b${i}`, (frame) => 1 + (frame % 7)]),
);
const run = fgrun({ frames: 200, blocks });

describe("a collector in trouble", () => {
  let collector;
  before(async () => {
    collector = await startCollector();
  });
  after(() => collector.stop());

  const isReady = () =>
    fetch(`${collector.url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  const postmaster = () =>
    parseInt(readFileSync(join(collector.data, "postgres/cluster/postmaster.pid"), "utf8"));

  it("keeps every acknowledged submission whole and single through kill -9", async (t) => {
    const acknowledged = [];
    let [next, resent, finished] = [0, 0, false];
    const keepUploading = async () => {
      while (!finished) {
        const commit = `${++next}`;
        for (; ; resent++, await sleep(50)) {
          const sent = projectOf(collector, "game").tryUpload({ commit }, Array(RUNS).fill(run));
          const { status } = await sent.catch(() => ({ status: 503 }));
          if (status < 300) break;
          assert.equal(status, 503);
        }
        acknowledged.push(commit);
      }
    };
    const uploading = Promise.all(Array.from({ length: UPLOADERS }, keepUploading));

    const random = randomSource(1);
    try {
      for (let kill = 0; kill < KILLS; kill++) {
        const before = acknowledged.length;
        await until(() => acknowledged.length > before, "uploads to go on", 60_000);
        await sleep(random.below(100));
        if (kill % 2 === 0) {
          await collector.stop("SIGKILL");
          collector = await startCollector({ data: collector.data });
        } else {
          const killed = postmaster();
          process.kill(killed, "SIGKILL");
          await until(
            async () => (await isReady()) && postmaster() !== killed,
            "PostgreSQL",
            60_000,
          );
        }
      }
    } finally {
      finished = true;
      await uploading;
    }

    const count = (table) =>
      `(SELECT count(*) FROM ${table} WHERE project_id = s.project_id AND submission_id = s.id)`;
    const parts = ["runs", "run_pieces", "block_summaries"].map(count).join(", ");
    const stored = sql(
      collector,
      `SELECT revision, ${parts} FROM submissions s ORDER BY revision::int`,
    );
    const expected = acknowledged
      .sort((a, b) => a - b)
      .map((commit) => `${commit}|${RUNS}|${RUNS}|${BLOCKS}`);
    assert.deepEqual(stored.split("\n"), expected);
    t.diagnostic(
      `${KILLS} kills: ${expected.length} submissions whole and single, ${resent} requests sent again`,
    );
  });

  function beginUpload(bytes) {
    const headers = {
      authorization: `Bearer ${adminToken}`,
      "content-length": bytes,
      expect: "100-continue",
    };
    const upload = request(`${collector.url}/api/v1/projects/game/submissions`, {
      method: "POST",
      headers,
    });
    return upload.on("error", () => undefined);
  }

  it("serves others while clients idle, trickle and hang up", async () => {
    const { port } = new URL(collector.url);
    const idle = Array.from({ length: 100 }, () => connect(port, "127.0.0.1"));
    const slow = Array.from({ length: 30 }, () => beginUpload(100_000));
    await Promise.all(slow.map((upload) => once(upload, "continue")));
    for (const upload of slow) upload.write("{");

    const project = projectOf(collector, "patient");
    await project.upload({ commit: "1" }, [run]);
    for (const client of [...idle, ...slow]) client.destroy();
    await until(() => /cut short/.test(collector.output.stderr), "the hang-ups to be logged");
    assert.deepEqual((await project.trend()).commit, ["1"]);
  });

  it("turns an overload away with Retry-After, and counts it", async () => {
    const first = beginUpload(2 ** 31);
    await once(first, "continue");
    const [reply] = await once(beginUpload(2 ** 30), "response");
    assert.deepEqual([reply.statusCode, reply.headers["retry-after"]], [503, "1"]);
    reply.resume();
    first.destroy();

    const line =
      /^framegate_requests_total\{method="POST",route="[^"]*submissions",status="5xx"\} [1-9]/m;
    await until(
      async () => line.test(await (await fetch(`${collector.url}/metrics`)).text()),
      "the count",
    );
  });

  it("is not ready while its database takes no writes", async () => {
    const reconnect =
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'framegate%'";
    sql(collector, "ALTER DATABASE postgres SET default_transaction_read_only = on", "template1");
    sql(collector, reconnect);
    await until(async () => !(await isReady()), "it to notice");
    assertRefused(
      await projectOf(collector, "game").tryUpload({ commit: "x" }, [run]),
      503,
      /cannot use its storage/,
    );
    sql(collector, "ALTER DATABASE postgres RESET default_transaction_read_only", "template1");
    await until(isReady, "it to recover");
  });
});
