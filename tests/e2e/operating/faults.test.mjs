import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { after, before, describe, it } from "node:test";

import { assertRefused, fgrun, projectOf, sql } from "../collector/fixtures.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { until } from "../support/programs.mjs";
import { assertAllKept, isReady, killPostgres, uploadThrough } from "./kills.mjs";

const run = fgrun();

describe("a collector in trouble", () => {
  let collector;
  before(async () => {
    collector = await startCollector();
  });
  after(() => collector.stop());

  it("keeps every acknowledged submission whole and single through kill -9", async (t) => {
    const restart = async () => {
      await collector.stop("SIGKILL");
      collector = await startCollector({ data: collector.data });
    };
    const sent = await uploadThrough([restart, () => killPostgres(collector)], () => collector);
    t.diagnostic(assertAllKept(collector, sent));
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
    await until(async () => !(await isReady(collector)), "it to notice");
    assertRefused(
      await projectOf(collector, "game").tryUpload({ commit: "x" }, [run]),
      503,
      /cannot use its storage/,
    );
    sql(collector, "ALTER DATABASE postgres RESET default_transaction_read_only", "template1");
    await until(() => isReady(collector), "it to recover");
  });
});
