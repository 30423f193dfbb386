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
  const reader = await project.token("read");

  const scene = [sanitized("scene"), "--frames", "100000", "--width", "64"];
  const args = ["run", "--live", "--out", temporaryFolder(), "--", ...scene];
  const { child, done } = startFramegate(args, { env: collector.environment("game") });
  t.after(() => (child.kill(), done));
  await until(async () => (await project.get("/live")).live.length, "the run to announce itself");

  await browser.withPage(
    { expectedError: /ERR_CONNECTION_REFUSED|status of 401/ },
    async (page) => {
      await page.goto(`${collector.url}/#/p/game?token=${reader.token}`);
      await page.getByRole("region", { name: "Running now" }).getByRole("link").click();
      await page.locator(".lane", { hasText: "worker" }).first().waitFor();
      assert.ok((await tableOf(page, "Heaviest blocks")).length > 5);
      const frames = async () => /([\d,]+) frames/.exec(await page.locator(".meta").innerText())[1];
      const before = await frames();
      await until(async () => (await frames()) !== before, "more frames");
      assert.match(await page.locator(".meta").innerText(), /running run 1 of 10/);

      await page.route("**/live/*", (request) => request.abort("connectionrefused"));
      await page.getByRole("alert").getByText("not getting data").waitFor();
      await page.unroute("**/live/*");
      child.kill();
      await page.getByText("failed", { exact: true }).waitFor();
      assert.equal(await page.getByRole("alert").count(), 0);

      await project.must("DELETE", `/tokens/${reader.id}`);
      await page.getByRole("heading", { name: "Sign in" }).waitFor();
    },
  );

  const refused = await framegateJson(args, { env: collector.environment("game", "fg_wrong") });
  assert.match(refused.json.error.message, /^--live: .*token/);
});
