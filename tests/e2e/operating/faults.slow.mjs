import assert from "node:assert/strict";
import { test } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { assertAllKept, killPostgres, runs, uploadThrough } from "./kills.mjs";
import { credentials, objectsOf, skip, startObjectStore } from "./object-store.mjs";

test("no run is lost on its way to the object store through kill -9", { skip }, async (t) => {
  const store = await startObjectStore();
  t.after(() => store.kill());
  const options = {
    args: ["--objects", await store.bucket("runs")],
    env: credentials,
    timeout: 3_600_000,
  };
  let collector = await startCollector(options);
  t.after(() => collector.stop());
  const objects = objectsOf(collector);
  const inStore = () => store.list(`runs/${objects.folder()}`);

  const kills = [
    async () => {
      await collector.stop("SIGKILL");
      collector = await startCollector({ ...options, data: collector.data });
    },
    async () => {
      await store.kill();
      await store.start();
    },
    () => killPostgres(collector),
  ];
  const progress = () => Number(objects.query("SELECT count(*) FROM used_objects"));
  const sent = await uploadThrough(kills, () => collector, { progress, pauseMs: 1500 });
  await objects.moved();
  const report = assertAllKept(collector, sent);

  await objects.sweep();
  const orphans = (await inStore()).length - objects.used().length;
  await objects.sweep(8);
  assert.deepEqual(await inStore(), objects.used());

  const project = projectOf(collector, "game");
  for (const id of objects.query("SELECT id FROM submissions").split("\n")) {
    for (const [index, run] of runs.entries()) {
      const { bytes } = await project.api("GET", `/submissions/${id}/runs/${index + 1}`);
      assert.ok(
        bytes.equals(run),
        `run ${index + 1} of ${id}: ${collector.output.stderr.slice(-500)}`,
      );
    }
  }
  t.diagnostic(`${report}, ${orphans} orphans swept`);
});
