// The views of a project's past: the overview, findings, and what a trend can be asked.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { adjustedCommit, range, settledFindings, uploadHistory } from "../collector/histories.mjs";
import { startCollector } from "../support/collector.mjs";
import { startBrowser, tableOf, touch } from "./browser.mjs";

const FORMULA = '=cmd|"<img src=x>",A1';
const STEP = 12;

/** In the page: which of the two colours of a finding the chart has drawn with. */
function triangleColours() {
  const canvas = globalThis.document.querySelector(".chart canvas");
  const context = canvas.getContext("2d");
  const pixels = new Uint32Array(
    context.getImageData(0, 0, canvas.width, canvas.height).data.buffer,
  );
  const has = (name) => {
    const sample = globalThis.document.createElement("i");
    sample.style.color = `var(--${name})`;
    canvas.after(sample);
    const rgb = globalThis.getComputedStyle(sample).color.match(/\d+/g).map(Number);
    return pixels.includes(new Uint32Array(Uint8Array.of(...rgb, 255).buffer)[0]);
  };
  return { better: has("better"), worse: has("worse") };
}

describe("the dashboard's history", () => {
  let browser, collector, project, finding, trend;

  /** In o2, physics goes from 2 ms to 3 ms at c12, and audio is gone after c15. */
  const o2 = (place) => ({
    blocks: {
      physics: place < STEP ? 2 : 3,
      render: 6,
      [FORMULA]: 0.5,
      ...(place < 16 && { audio: 0.001 }),
    },
    build: { compiler: place < STEP ? "gcc 12" : "gcc 13" },
    labels: { variant: "o2", policy: { budget_ms: 9 } },
  });

  before(async () => {
    collector = await startCollector();
    project = projectOf(collector, "game");
    const body = { public: true, commit_url: "https://git.invalid/c/{commit}" };
    await project.must("PUT", "", { body });
    await uploadHistory(project, range(0, 20), o2);
    await uploadHistory(project, range(0, 4), () => ({
      blocks: { physics: 1.5 },
      labels: { variant: "lto", policy: { budget_ms: 9 } },
    }));
    [finding] = await settledFindings(project);
    trend = `tracks/${finding.track}`;
    browser = await startBrowser();
  });

  after(async () => {
    await browser?.stop();
    await collector?.stop();
  });

  const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const chartOf = (page, commits) =>
    page.getByRole("application", { name: `Chart of ${commits} commits` });
  const visit = (path, use, options = {}) =>
    browser.withPage(options, async (page) => {
      await page.goto(`${collector.url}/#/p/game/${path}`);
      await use(page);
    });

  /** Where a commit is on the page, among `count` that are drawn. */
  async function spotOf(page, place, count) {
    const { x, y, width, height } = await page.locator(".u-over").boundingBox();
    return [x + (width * (place + 0.5)) / count, y + height / 2];
  }

  it("shows budgets, what stopped reporting, and links to commits", () =>
    visit("", async (page) => {
      const budgets = (await tableOf(page, "Benchmarks")).map((row) => row[4]);
      assert.match(budgets[0], /^Within Mean: 2\.5\d ms of 9\.00 ms$/);
      assert.match(budgets[1], /^Over Mean: 10\.5\d ms of 9\.00 ms$/);
      const silent = (await tableOf(page, "Stopped reporting")).map((row) => row[1]);
      assert.deepEqual(silent, ["Nothing for the last 16 commits.", "No longer reports audio."]);
      const link = page.getByRole("link", { name: "c19" });
      assert.equal(await link.getAttribute("href"), "https://git.invalid/c/c19");
    }));

  it("goes from 'it got slower' to the commit, the block and a frame", () =>
    visit("", async (page) => {
      await page.getByRole("region", { name: "Open findings" }).locator(".row-link").click();
      const words = await page.getByRole("region", { name: "Finding" }).innerText();
      assert.match(words, /After c11, by c12\. Also changed there: compiler\./);
      assert.match(words, /culprit: physics, \+(1\.0|0\.99)\d ms/);
      await chartOf(page, 20).waitFor();

      await page.getByRole("link", { name: "Compare the two commits" }).click();
      await heading(page, "Regression");
      assert.equal((await tableOf(page, "Where the time went"))[0][0], "physics");
      await page.locator(".u-over").click();
      await page.getByRole("heading", { name: /^Frame \d+$/ }).waitFor();
    }));

  it("sorts blocks by cost, or by their change over the commits shown", () =>
    visit(trend, async (page) => {
      const first = (pattern) => page.getByRole("treeitem").nth(2).getByText(pattern).waitFor();
      await first(/^render$/);
      await page.getByRole("radio", { name: "By change" }).click();
      await first(/^physics$/);
      await first(/^\+(1\.0|0\.99)\d ms$/);
      await page.goto(`${page.url()}&from=c13&to=c19`);
      await first(/^[+−]0\.0\d+ ms$/);
    }));

  it("zooms by dragging, and compares two commits that are clicked", () =>
    visit(`${trend}?block=physics`, async (page) => {
      await chartOf(page, 20).waitFor();
      await page.mouse.move(...(await spotOf(page, 10, 20)));
      await page.mouse.down();
      await page.mouse.move(...(await spotOf(page, 14, 20)), { steps: 4 });
      await page.mouse.up();
      await page.waitForURL(/from=c10&to=c14$/);
      await page.reload();
      await chartOf(page, 5).waitFor();

      await page.mouse.click(...(await spotOf(page, 3, 5)));
      await page.getByRole("status").getByText("c13").waitFor();
      await page.mouse.click(...(await spotOf(page, 0, 5)));
      await heading(page, "Regression");
      assert.match(await page.locator(".meta").innerText(), /c10 → c13/);
    }));

  it("zooms and picks with the keyboard", () =>
    visit(trend, async (page) => {
      for (const key of ["Home", "+"]) await chartOf(page, 20).press(key);
      for (const key of ["End", "Enter"]) await chartOf(page, 4).press(key);
      await page.getByRole("link", { name: "see its runs" }).waitFor();
      assert.match(page.url(), /from=c0&to=c3&pick=c3$/);
      await page.keyboard.press("-");
      await chartOf(page, 20).waitFor();
    }));

  it("overlays another variant at the commits that it has", () =>
    visit(`${trend}?block=physics`, async (page) => {
      await page.getByLabel("Overlay").selectOption({ label: "lto" });
      await page.reload();
      await page.getByRole("list", { name: "Legend" }).getByText("lto").waitFor();
      await chartOf(page, 20).press("Home");
      await page.getByText(/^lto: 1\.5\d ms$/).waitFor();
      await page.keyboard.press("End");
      await page.getByRole("tooltip").getByText("c19").waitFor();
      assert.doesNotMatch(await page.getByRole("tooltip").innerText(), /lto/);
    }));

  it("stacks where the frame goes, and exports names as text", () =>
    visit(trend, async (page) => {
      await page.getByLabel("Overlay").selectOption({ label: "lto" });
      await page.getByRole("radio", { name: "Stacked" }).click();
      const legend = page.getByRole("list", { name: "Legend" }).locator(".key-layer");
      await legend.first().waitFor();
      const names = ["render", "physics", FORMULA, "audio", "the rest"];
      assert.deepEqual(await legend.allInnerTexts(), names);
      assert.equal(await page.locator(".chip").count(), 0);
      await chartOf(page, 20).press("End");
      await page.getByText("the rest: 1.00 ms").waitFor();

      const saved = page.waitForEvent("download");
      await page.getByRole("button", { name: "Export CSV" }).click();
      const lines = readFileSync(await (await saved).path(), "utf8").split("\r\n");
      assert.equal(lines.length, 1 + 6 * 20 + 1);
      assert.match(lines[1 + STEP], /^"Frame time",,"c12",10\.5\d*,.*,1,"compiler",$/);
      assert.ok(lines[1 + 3 * 20].startsWith(`"'=cmd|""<img src=x>"",A1",,"c0",0.5`));
      assert.equal(lines[5 * 20], '"audio",,"c19",,,,1,,"main"');
      assert.match(lines.at(-2), /^"the rest",,"c19",(1|0\.99|1\.00)\d*,/);
    }));

  it("shows adjusted times with their commits, and solo ones a click away", async () => {
    const other = projectOf(collector, "adjusted");
    await other.must("PUT", "", { body: { public: true } });
    const code = [{ ai: 4 }, { ai: 4 }, { ai: 5 }];
    let track;
    for (const place of range(0, 3)) {
      const [labels, runs] = adjustedCommit(code, place, place ? 0 : null, 1 + place);
      const details = { subject: `<i>Change ${place}`, author: "Test", date_s: 1 };
      ({ track } = await other.upload(
        { ...labels, ...details, benchmark_version: place ? "2" : "1" },
        runs,
      ));
    }
    await browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/adjusted/tracks/${track}`);
      await page.getByRole("row", { name: /c2 <i>Change 2 Test, .* 10\.80 ms \+20\.0%/ }).waitFor();
      await page.getByText("break: benchmark version changed, solo time +80.0%").waitFor();
      await page.getByRole("radio", { name: "Solo" }).check();
      await page.getByRole("row", { name: /Change 2 .* 16\.00 ms/ }).waitFor();
    });
  });

  it("tells one story of a line that mixes uploaded and adjusted commits", async () => {
    const mixed = projectOf(collector, "mixed");
    await mixed.must("PUT", "", { body: { public: true } });
    const code = range(0, 10).map((place) =>
      place < 3 ? { sim: 4, "sim/ai": 1 } : { sim: 1.4, "sim/ai": 1.6 },
    );
    await uploadHistory(mixed, [0, 1], (place) => ({ blocks: code[place] }));
    for (const place of range(2, 10))
      await mixed.upload(...adjustedCommit(code, place, place > 2 ? 2 : null, place < 9 ? 1 : 3));
    const [{ track, id }] = await settledFindings(mixed);

    await browser.withPage({}, async (page) => {
      const open = (path) => page.goto(`${collector.url}/#/p/mixed/${path}`);
      await open("");
      assert.equal((await tableOf(page, "Benchmarks"))[0][2], "4.00 ms");
      await open(`tracks/${track}?to=c4`);
      await page.getByRole("row", { name: /^c1 solo time 6\.0\d ms/ }).waitFor();
      await page.getByText("solo times only").waitFor();
      await open(`tracks/${track}?from=c2`);
      await page.getByRole("radio", { name: "By change" }).click();
      await page.getByRole("treeitem").getByText("+0.600 ms").waitFor();

      // The parent fell while the block inside it rose.
      await open(`tracks/${track}?block=sim`);
      await tableOf(page, "sim");
      await page.locator(".key-finding").waitFor();
      assert.deepEqual(await page.evaluate(triangleColours), { better: true, worse: false });

      await open(`findings/${id}`);
      await page.getByRole("link", { name: "Compare the two commits" }).click();
      await heading(page, "Improvement");
      await page.getByText("from 6.00 ms").waitFor();
      await page.getByRole("link", { name: "Compare their solo runs" }).click();
      await page.locator(".meta").getByText("solo runs").waitFor();
    });
  });

  it("keeps a pick that a zoom leaves out", () =>
    visit(`${trend}?pick=c10&from=c13&to=c17`, async (page) => {
      await page.getByRole("status").getByText("c10").waitFor();
      await page.mouse.click(...(await spotOf(page, 0, 5)));
      await heading(page, "Regression");
      assert.match(await page.locator(".meta").innerText(), /c10 → c13/);
    }));

  it("zooms in with a finger, and out with two", () =>
    visit(trend, async (page) => {
      await chartOf(page, 20).waitFor();
      await touch(page, [await spotOf(page, 10, 20), await spotOf(page, 14, 20)]);
      await chartOf(page, 5).waitFor();
      const at = await Promise.all(range(0, 5).map((place) => spotOf(page, place, 5)));
      await touch(page, [at[0], at[1]], [at[4], at[3]]);
      await chartOf(page, 20).waitFor();
    }));

  it("opens a finding's trend at its commit, however few commits are fetched", () =>
    visit(`findings/${finding.id}`, async (page) => {
      await page.getByRole("link", { name: "See the trend" }).click();
      await page.getByRole("status").getByText("c12").waitFor();
      await page.goto(`${page.url()}&limit=4`);
      await chartOf(page, 4).waitFor();
      const commits = (await tableOf(page, "physics")).map(([commit]) => commit.slice(0, 3));
      assert.deepEqual(commits, ["c13", "c12", "c11", "c10"]);
      await page.getByRole("button", { name: "Go to the latest commits" }).click();
      await page.getByRole("cell", { name: "c19" }).waitFor();
    }));

  it("marks a finding only on what moved", () =>
    visit("", async (page) => {
      for (const [query, title, marks] of [
        ["block=physics", "physics", 1],
        ["block=render", "render", 0],
        ["", "Frame time", 1],
        ["metric=hitch_pct", "Frame time", 0],
      ]) {
        await page.goto("about:blank");
        await page.goto(`${collector.url}/#/p/game/${trend}?${query}`);
        await Promise.all([tableOf(page, title), tableOf(page, "Findings")]);
        assert.equal(await page.locator(".key-finding").count(), marks, query);
      }
    }));

  it("puts first what changed at the newest commit, and finds names as they are shown", async () => {
    const other = projectOf(collector, "late");
    await other.must("PUT", "", { body: { public: true } });
    await uploadHistory(other, range(0, 8), (place) => ({
      blocks: { big: 5, "in\\/out": place < 7 ? 1 : 2 },
      counters: { agents: 1000 + place, draws: place < 4 ? 10 : 20 },
    }));
    const [{ track }] = await settledFindings(other);
    await browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/late/tracks/${track}?sort=change`);
      await page.getByRole("treeitem").getByText("+100%").waitFor();
      const labels = () => page.locator(".tree-label").allInnerTexts();
      assert.deepEqual((await labels()).slice(2), ["in/out", "big", "Counters", "draws", "agents"]);
      await page.getByRole("searchbox").fill("in/out");
      assert.deepEqual(await labels(), ["main thread", "in/out"]);
      assert.match((await tableOf(page, "Findings")).join(), /default default.*draws 10 → 20/);
    });
  });

  it("marks a finding, given a token that may write", async () => {
    const [reader, writer] = await Promise.all([project.token("read"), project.token("write")]);
    const use = async (page) => {
      await page.getByRole("link", { name: "Sign in to mark it" }).click();
      await page.getByLabel("Token").fill(reader.token);
      await page.keyboard.press("Enter");
      await page.getByText("takes a token with the write scope").waitFor();
      assert.equal(await page.getByLabel("Note").count(), 0);

      await page.getByRole("button", { name: "Sign out" }).click();
      await page.goto(`${page.url()}?token=${writer.token}`);
      await page.getByRole("radio", { name: "Accepted" }).click();
      await page.getByLabel("Note").fill(FORMULA);
      await page.keyboard.press("Enter");
      await page.getByText("Marked as accepted by write").waitFor();
      assert.equal((await project.get(`/findings/${finding.id}`)).note, FORMULA);

      await page.getByRole("link", { name: "Findings" }).click();
      await page.getByRole("link", { name: "city o2 accepted" }).getByText(FORMULA).waitFor();
      await page.getByRole("radio", { name: "Open" }).click();
      await heading(page, "No findings");
    };
    await visit(`findings/${finding.id}`, use);
  });
});
