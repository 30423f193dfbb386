// Pages that stay open, lists that are long, and the Back button.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { fgrun, projectOf, sql } from "../collector/fixtures.mjs";
import { range, settledFindings, uploadHistory } from "../collector/histories.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { until } from "../support/programs.mjs";
import { returnToTab, startBrowser, tableOf } from "./browser.mjs";

describe("browsing the dashboard", () => {
  let browser, collector, project, finding;
  const stepped = (place) => ({ blocks: { physics: place < 10 ? 2 : 3, render: 4 } });

  before(async () => {
    [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
    project = projectOf(collector, "game");
    await uploadHistory(project, range(0, 15), stepped);
    [finding] = await settledFindings(project);
  });
  after(() => Promise.all([browser.stop(), collector.stop()]));

  const region = (page, name) => page.getByRole("region", { name, exact: true });
  const visit = (path, use) =>
    browser.withPage({ expectedError: /status of 40[49]|CONNECTION_REFUSED/ }, async (page) => {
      await page.goto(`${collector.url}/#/p/game/${path}?token=${adminToken}`);
      await use(page);
    });
  const mark = (state, note) =>
    project.must("PUT", `/findings/${finding.id}/mark`, { body: { state, note } });

  it("refreshes all of an open page together, and says when it cannot", () =>
    visit("", async (page) => {
      await Promise.all([tableOf(page, "Open findings"), page.getByText("15 uploads").waitFor()]);
      await uploadHistory(project, [15], stepped);
      await page.getByText("16 commits").waitFor();
      await page.getByText("16 uploads").waitFor();

      await page.route("**/overview", (request) => request.abort("connectionrefused"));
      await returnToTab(page);
      await page.getByRole("alert").getByText("out of date").waitFor();
      assert.equal(await page.getByText("16 commits").count(), 1);
      await page.unroute("**/overview");
      await returnToTab(page);
      await page.getByRole("alert").waitFor({ state: "detached" });
    }));

  it("shows another's mark, and does not overwrite it unasked", () =>
    visit(`findings/${finding.id}`, async (page) => {
      await page.getByText("Nobody has marked it yet").waitFor();
      await mark("noise", "A busy machine");
      await returnToTab(page);
      await page.getByText("Marked as noise").waitFor();
      assert.ok(await page.getByRole("radio", { name: "Noise" }).isChecked());
      assert.equal(await page.getByLabel("Note").inputValue(), "A busy machine");

      await page.getByLabel("Note").fill("Mine");
      await mark("fixed");
      await returnToTab(page);
      await page.getByText("Marked as fixed").waitFor();
      await page.getByRole("button", { name: "Save" }).click();
      await page.getByRole("alert").waitFor();
      await page.getByRole("button", { name: "Save" }).click();
      const note = async () => (await project.get(`/findings/${finding.id}`)).note;
      await until(async () => (await note()) === "Mine", "the second attempt to be saved");
    }));

  it("keeps a trend's chart and its details through a refresh that brings nothing new", () =>
    visit(`tracks/${finding.track}`, async (page) => {
      await tableOf(page, "Findings");
      await page.getByRole("application").press("End");
      await projectOf(collector, "sequel").must("PUT", "", { body: {} });
      await returnToTab(page);
      await page.getByRole("option", { name: "sequel" }).waitFor({ state: "attached" });
      assert.match(await page.getByRole("tooltip").innerText(), /^c15/);
    }));

  it("lists all of a track's findings", async (t) => {
    await settledFindings(project);
    const columns =
      "project_id, track_id, kind, direction, base_revision, base_submission_id, revision," +
      " submission_id, evidence";
    const copies = `SELECT ${columns} FROM findings, generate_series(1, 1001)`;
    sql(collector, `INSERT INTO findings (${columns}) ${copies} WHERE id = ${finding.id}`);
    t.after(() => sql(collector, `DELETE FROM findings WHERE id > ${finding.id}`));
    await visit(`tracks/${finding.track}`, (page) =>
      region(page, "Findings").getByText("Show 100 of 902 more").waitFor(),
    );
  });

  it("leads to the oldest submission", async () => {
    const run = fgrun({ frames: 20 });
    for (const number of range(0, 43)) {
      await project.upload({ commit: `p${number}`, pull_request: "1" }, [run]);
    }
    await visit("settings", async (page) => {
      await page.getByRole("button", { name: "Show 45 more" }).click();
      await page.getByRole("link", { name: "Show older ones" }).click();
      await region(page, "Submissions").getByText("c0", { exact: true }).waitFor();
      assert.equal((await tableOf(page, "Submissions")).length, 9);

      const search = page.getByLabel("Find by commit");
      await search.fill("c3");
      await search.press("Enter");
      await until(async () => (await tableOf(page, "Submissions")).length === 1, "one row");
      await page.goBack();
      await until(async () => (await search.inputValue()) === "", "the search to be undone");
    });
  });

  /** Follows a link without scrolling to it, and expects Back to show the same place. */
  async function leaveAndReturn(page, link) {
    const position = await page.evaluate("scrollY");
    assert.ok(position > 100);
    await link.dispatchEvent("click");
    await page.waitForFunction((left) => globalThis.scrollY !== left, position);
    await page.goBack();
    await page.waitForFunction((wanted) => globalThis.scrollY === wanted, position);
  }

  it("goes back to the same place after a toggle and a search", () =>
    visit(`tracks/${finding.track}`, async (page) => {
      await tableOf(page, "Findings");
      await page.getByRole("searchbox").fill("phys");
      await page.evaluate("scrollTo(0, 150), new Promise(requestAnimationFrame)");
      await page.getByRole("radio", { name: "By change" }).dispatchEvent("click");
      await page.waitForURL(/sort=change/);
      await leaveAndReturn(page, region(page, "Findings").locator(".row-link"));
      assert.equal(await page.getByRole("searchbox").inputValue(), "phys");
    }));

  it("goes back to the rows that were unfolded", () =>
    visit("settings", async (page) => {
      await page.getByRole("button", { name: "Show 45 more" }).click();
      const link = region(page, "Submissions").getByRole("link", { name: "city" }).last();
      await link.scrollIntoViewIfNeeded();
      await leaveAndReturn(page, link);
    }));
});
