import assert from "node:assert/strict";
import { test } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, sanitized, startFramegate, until } from "../support/programs.mjs";
import { startBrowser, tableOf } from "./browser.mjs";

test("a run shows its frames, lanes and heaviest blocks while it lasts", async (t) => {
  const [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
  t.after(() => Promise.all([collector.stop(), browser.stop()]));
  const project = projectOf(collector, "game");
  await project.must("PUT", "", { body: { public: true } });

  const scene = [sanitized("scene"), "--frames", "100000", "--width", "64"];
  const args = ["run", "--live", "--out", temporaryFolder(), "--", ...scene];
  const { child, done } = startFramegate(args, { env: collector.environment("game") });
  t.after(() => child.kill() && done);
  await until(async () => (await project.get("/live")).live.length, "the run to announce itself");

  await browser.withPage({}, async (page) => {
    await page.goto(`${collector.url}/#/p/game`);
    await page.getByRole("region", { name: "Running now" }).getByRole("link").click();
    await page.locator(".lane", { hasText: "worker" }).first().waitFor();
    assert.ok((await tableOf(page, "Heaviest blocks")).length > 5);
    const frames = async () => /([\d,]+) frames/.exec(await page.locator(".meta").innerText())[1];
    const before = await frames();
    await until(async () => (await frames()) !== before, "more frames");
  });

  const refused = await framegateJson(args, { env: collector.environment("game", "fg_wrong") });
  assert.match(refused.json.error.message, /^--live: .*token/);
});
