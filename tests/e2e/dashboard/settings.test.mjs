// Setting a collector up in the browser, and who is signed in.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { fgrun, projectOf } from "../collector/fixtures.mjs";
import { startChannel } from "../collector/webhook.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { startBrowser, tableOf } from "./browser.mjs";

describe("the dashboard's settings", () => {
  let browser, collector, project;
  before(async () => {
    [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
    project = projectOf(collector, "game");
  });
  after(() => Promise.all([browser.stop(), collector.stop()]));

  const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const press = (page, name) => page.getByRole("button", { name }).first().click();
  const visit = (path, token, use) =>
    browser.withPage({ expectedError: /status of 40[014]/ }, async (page) => {
      await page.goto(`${collector.url}/#/${path}?token=${token}`);
      await use(page);
    });

  it("lead from an empty collector to a project, a token and the first upload", () =>
    visit("", adminToken, async (page) => {
      await page.getByLabel("Project name").fill("game");
      await press(page, "Make the project");
      await page.getByRole("link", { name: "Make a token" }).click();
      await page.getByLabel("Name", { exact: true }).fill("ci");
      await page.getByLabel("Scope").selectOption("write");
      await press(page, "Make a token");
      const token = await page.getByRole("status").locator("pre").innerText();

      await page.getByRole("link", { name: "Benchmarks" }).click();
      await heading(page, "Nothing is measured yet");
      assert.equal((await project.tryUpload({ commit: "1" }, [fgrun()], token)).status, 201);
      assert.match((await tableOf(page, "Benchmarks"))[0][0], /^city/);

      await page.getByRole("link", { name: "Settings" }).click();
      await press(page, "Revoke");
      await press(page, "Revoke for good?");
      await page.getByText("revoked").waitFor();
      assert.equal((await project.api("GET", "", { token })).status, 401);
    }));

  it("save what was edited and no more, and say what is wrong", () =>
    visit("p/game/settings", adminToken, async (page) => {
      await page.getByLabel("Link to a commit").fill("https://git.invalid/");
      await press(page, "Save");
      await page.getByRole("alert").getByText("{commit}").waitFor();

      await project.must("PUT", "", { body: { keep_pull_request_days: 9 } });
      await page.getByLabel("Link to a commit").fill("https://git.invalid/{commit}");
      await page.getByLabel("Days to keep raw frames").fill("30");
      await page.getByLabel("Anyone may see its badges").check();
      await press(page, "Save");
      await page.getByText("Saved.").waitFor();
      const saved = await project.get("");
      assert.deepEqual(
        [saved.commit_url, saved.keep_raw_days, saved.keep_pull_request_days, saved.public],
        ["https://git.invalid/{commit}", 30, 9, false],
      );
      const [[, markdown]] = await tableOf(page, "Badges");
      assert.equal((await fetch(/\((.*?)\)/.exec(markdown)[1])).status, 200);
    }));

  it("set and test a webhook", async (t) => {
    const channel = await startChannel();
    t.after(() => channel.close());
    await visit("p/game/settings", adminToken, async (page) => {
      await page.getByLabel("URL").fill(channel.url);
      await press(page, "Set the webhook");
      channel.replies.push([500]);
      await press(page, "Send a test");
      await page.getByRole("alert").getByText("HTTP 500").waitFor();
      await press(page, "Send a test");
      await page.getByText("The test was delivered.").waitFor();
      assert.equal(channel.received.length, 2);
    });
  });

  it("withdraw a submission, after asking", async () => {
    await project.upload({ commit: "2" }, [fgrun()]);
    await visit("p/game/settings", adminToken, async (page) => {
      await press(page, "Withdraw");
      assert.equal((await project.get("/submissions")).submissions.length, 2);
      await press(page, "Withdraw for good?");
      await page.getByRole("link", { name: "2", exact: true }).waitFor({ state: "detached" });
      assert.deepEqual((await project.trend()).commit, ["1"]);
    });
  });

  it("keep the saved token, and use a link's only for what that cannot open", async () => {
    const [own, reader] = [await project.token("admin"), await project.token("read")];
    const other = await projectOf(collector, "other").token("read");
    await visit("p/game", own.token, async (page) => {
      await heading(page, "game");
      await page.goto(`${collector.url}/#/p/game/settings?token=${reader.token}`);
      await heading(page, "Settings of game");
      await page.goto(`${collector.url}/#/p/other/settings?token=${other.token}`);
      await heading(page, "Settings are for admins");
      await page.reload();
      await heading(page, "Settings are for admins");
      await page.goto(`${collector.url}/#/p/game/settings`);
      await heading(page, "Settings of game");
    });
  });

  it("find a project that was made after the page was opened", () =>
    visit("p/game", adminToken, async (page) => {
      await heading(page, "game");
      await collector.api("PUT", "/projects/later", { body: {} });
      await page.goto(`${collector.url}/#/p/later`);
      await heading(page, "later");
    }));
});
