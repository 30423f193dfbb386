import assert from "node:assert/strict";
import { it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { sanitized, startFramegate, until } from "../support/programs.mjs";
import { projectOf, sql } from "./fixtures.mjs";

export function liveTests(collector) {
  const start = (slug, command) =>
    startFramegate(["run", "--live", "--runs=2", "--out", temporaryFolder(), "--", ...command], {
      env: collector.environment(slug),
    });
  const listed = async (slug) => (await projectOf(collector, slug).api("GET", "/live")).json.live;

  it("makes a new project, and ends as finished", async () => {
    await start("first-live", [sanitized("scene"), "--frames", "30", "--width", "64"]).done;
    const [{ id, state, run, runs }] = await listed("first-live");
    assert.deepEqual([state, run, runs], ["finished", 2, 2]);
    assert.equal((await projectOf(collector, "first-live").get(`/live/${id}`)).frames, 30);
  });

  it("ends as failed with its program", async () => {
    await start("failed-live", ["false"]).done;
    assert.equal((await listed("failed-live"))[0].state, "failed");
  });

  it("is running while no frame comes, and lost once the runner is silent", async () => {
    const { child, done } = start("lost-live", ["sleep", "20"]);
    const state = async () => (await listed("lost-live"))?.[0]?.state;
    const age = () => sql(collector, "UPDATE live SET updated_at = now() - interval '11 s'");
    await until(state, "the run");
    age();
    await until(async () => (await state()) === "running", "a sign of life");
    child.kill("SIGKILL");
    await done;
    age();
    assert.equal(await state(), "lost");
    assert.equal((await listed("first-live"))[0].state, "finished");
  });
}
