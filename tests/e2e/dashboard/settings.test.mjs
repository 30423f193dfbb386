// Setting a collector up in the browser, and who is signed in.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { fgrun, projectOf, sql } from "../collector/fixtures.mjs";
import { startChannel } from "../collector/webhook.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { until } from "../support/programs.mjs";
import { inaccessible, returnToTab, startBrowser, tableOf } from "./browser.mjs";

describe("the dashboard's settings", () => {
  let browser, collector, project;
  before(async () => {
    [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
    project = projectOf(collector, "game");
  });
  after(() => Promise.all([browser.stop(), collector.stop()]));

  const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const press = (page, name) => page.getByRole("button", { name }).first().click();
  const doubleClick = (page, name) =>
    page.getByRole("button", { name }).first().dblclick({ delay: 100 });
  const answer = (page, name) => press(page.getByRole("dialog"), name);
  const visit = (path, token, use) =>
    browser.withPage({ expectedError: /status of 40[0149]/ }, async (page) => {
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
      await doubleClick(page, "Make a token");
      const token = await page.getByRole("status").locator("pre").innerText();

      await page.getByRole("link", { name: "Benchmarks" }).click();
      await heading(page, "Nothing is measured yet");
      assert.equal((await project.tryUpload({ commit: "1" }, [fgrun()], token)).status, 201);
      await returnToTab(page);
      assert.match((await tableOf(page, "Benchmarks"))[0][0], /^city/);

      await page.getByRole("link", { name: "Settings" }).click();
      await doubleClick(page, "Revoke");
      await page.getByRole("dialog", { name: "Revoke the token ci?" }).waitFor();
      const { tokens } = await project.get("/tokens");
      assert.deepEqual(
        tokens.map(({ revoked_at }) => revoked_at),
        [null],
      );
      await answer(page, "Revoke");
      await page.getByText("revoked").waitFor();
      assert.equal((await project.api("GET", "", { token })).status, 401);
    }));

  it("save what was edited and no more, and say what is wrong", () =>
    visit("p/game/settings", adminToken, async (page) => {
      await page.getByLabel("Link to a commit").fill("https://git.invalid/");
      await press(page, "Save");
      await page
        .getByRole("alert")
        .getByText(/^“Link to a commit” must .*{commit}/)
        .waitFor();
      await page.getByLabel("Days to keep raw frames").fill("99999");
      await press(page, "Save");
      await page.getByRole("alert").getByText("“Days to keep raw frames” must").waitFor();

      await project.must("PUT", "", { body: { keep_pull_request_days: 9 } });
      await page.getByLabel("Link to a commit").fill("https://git.invalid/{commit}");
      await page.getByLabel("Days to keep raw frames").fill("30");
      await page.getByLabel("Anyone may see its badges").check();
      await press(page, "Save");
      await answer(page, "Save and delete");
      await page.getByText("Saved.").waitFor();
      const saved = await project.get("");
      assert.deepEqual(
        [saved.commit_url, saved.keep_raw_days, saved.keep_pull_request_days, saved.public],
        ["https://git.invalid/{commit}", 30, 9, false],
      );
      const [[, markdown]] = await tableOf(page, "Badges");
      assert.equal((await fetch(/\((.*?)\)/.exec(markdown)[1])).status, 200);
    }));

  it("show what another admin has changed, before and after saving", () =>
    visit("p/game", adminToken, async (page) => {
      await heading(page, "game");
      await project.must("PUT", "", { body: { public: true } });
      await page.getByRole("link", { name: "Settings" }).click();
      const box = page.getByLabel("Anyone may read it");
      await until(() => box.isChecked(), "the box to be checked");

      await box.uncheck();
      await project.must("PUT", "", { body: { keep_raw_days: 40 } });
      await press(page, "Save");
      await page.getByText("Saved.").waitFor();
      assert.equal((await project.get("")).public, false);
      assert.equal(await page.getByLabel("Days to keep raw frames").inputValue(), "40");

      await page.getByLabel("Main branch").fill("unsaved");
      await page.getByText("Saved.").waitFor({ state: "detached" });
      await project.must("PUT", "", { body: { public_badges: false } });
      await returnToTab(page);
      await page.getByText("once anyone may see the project's badges").waitFor();
      assert.equal(await page.getByLabel("Anyone may see its badges").isChecked(), false);
      assert.equal(await page.getByLabel("Main branch").inputValue(), "unsaved");
    }));

  it("ask before keeping data for less time, and say what that deletes", async () => {
    const aging = projectOf(collector, "aging");
    const run = fgrun();
    await aging.upload({ commit: "1" }, [run]);
    for (const commit of ["2", "3"]) await aging.upload({ commit, pull_request: commit }, [run]);
    await aging.check({ commit: "2", base: "1" });
    const ours = "project_id = (SELECT id FROM projects WHERE slug = 'aging')";
    for (const table of ["submissions", "comparisons"]) {
      sql(collector, `UPDATE ${table} SET created_at = now() - interval '9 days' WHERE ${ours}`);
    }
    await aging.upload({ commit: "4", pull_request: "4" }, [run]);

    await visit("p/aging/settings", adminToken, async (page) => {
      const days = page.getByLabel("Days to keep pull requests");
      await page.getByLabel("Days to keep raw frames").fill("5");
      await days.fill("7");
      await doubleClick(page, "Save");
      assert.match(
        await page.getByRole("dialog").innerText(),
        /5 days\. Those of 2 submissions go.*7 days\. 2 submissions and 1 comparison go/s,
      );
      assert.deepEqual(await inaccessible(page), []);
      await answer(page, "Cancel");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      assert.equal((await aging.get("")).keep_pull_request_days, 0);

      await press(page, "Save");
      await answer(page, "Save and delete");
      await until(async () => (await aging.get("/size")).submissions === 2, "the old ones to go");
      await page.getByText("Saved.").waitFor();
      await days.fill("8");
      await press(page, "Save");
      await until(async () => (await aging.get("")).keep_pull_request_days === 8, "the change");
    });
  });

  it("say that a project's name is taken", () =>
    visit("p/game/settings", adminToken, async (page) => {
      await page.getByLabel("Project name").fill("game");
      await press(page, "Make the project");
      await page.getByRole("alert").getByText("That name is taken").waitFor();
      assert.match(page.url(), /settings$/);
    }));

  it("set, test and remove a webhook, and keep its address of the dashboard", async (t) => {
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
      assert.equal((await project.get("/webhook")).dashboard_url, collector.url);

      const dashboard_url = "https://perf.invalid";
      await project.must("PUT", "/webhook", { body: { url: channel.url, dashboard_url } });
      await page.reload();
      await page.getByLabel("Another URL").fill(`${channel.url}2`);
      await Promise.all([
        page.waitForResponse((reply) => reply.request().method() === "PUT"),
        press(page, "Set the webhook"),
      ]);
      assert.equal((await project.get("/webhook")).dashboard_url, dashboard_url);

      await doubleClick(page, "Remove");
      await page.getByRole("dialog").waitFor();
      await project.get("/webhook");
      await answer(page, "Remove");
      await page.getByLabel("URL", { exact: true }).waitFor();
      assert.equal((await project.api("GET", "/webhook")).status, 404);
    });
  });

  it("withdraw a submission, after asking", async () => {
    await project.upload({ commit: "2" }, [fgrun()]);
    await visit("p/game/settings", adminToken, async (page) => {
      await doubleClick(page, "Withdraw");
      await page.getByRole("dialog", { name: "Withdraw city · default at 2?" }).waitFor();
      assert.equal((await project.get("/submissions")).submissions.length, 2);
      await answer(page, "Withdraw");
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

  it("offer a link's token that may do more than the saved one", async () => {
    await visit("p/game", (await project.token("read")).token, async (page) => {
      await heading(page, "game");
      await page.goto(`${collector.url}/#/p/game/settings?token=${adminToken}`);
      await heading(page, "Settings are for admins");
      await press(page, "Use the link's token");
      await heading(page, "Settings of game");
      await page.reload();
      await heading(page, "Settings of game");
    });
  });

  it("forget a link's token in every tab on signing out", async () => {
    const own = await project.token("read");
    const linked = await projectOf(collector, "linked").token("read");
    await visit("p/game", own.token, async (page) => {
      await heading(page, "game");
      const tab = await page.context().newPage();
      await tab.goto(`${collector.url}/#/p/linked?token=${linked.token}`);
      await heading(tab, "linked");
      await press(page, "Sign out");
      await heading(tab, "Sign in");
      await page.getByLabel("Token").fill(own.token);
      await press(page, "Sign in");
      await heading(tab, "No project named linked");
      assert.ok(!(await tab.evaluate("JSON.stringify(sessionStorage)")).includes(linked.token));
      await tab.close();
    });
  });

  it("do without a saved token that was revoked, and say so", async () => {
    const { id, token } = await project.token("read");
    await projectOf(collector, "open").must("PUT", "", { body: { public: true } });
    await project.must("DELETE", `/tokens/${id}`);
    await visit("p/open", token, async (page) => {
      await heading(page, "open");
      await page.getByRole("alert").getByText("saved token is unknown or was revoked").waitFor();
      await page.goto(`${collector.url}/#/p/game`);
      await heading(page, "Sign in");
      await page.goto(`${collector.url}/#/p/game/settings?token=${adminToken}`);
      await heading(page, "Settings of game");
      await press(page, "Forget it");
      await page.getByRole("alert").waitFor({ state: "detached" });
      assert.ok(!(await page.evaluate("JSON.stringify(localStorage)")).includes(token));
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
