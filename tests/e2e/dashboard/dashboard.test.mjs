// One suite, because its collector, data and browser take longer to set up than a test to run.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { fgrun, projectOf } from "../collector/fixtures.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { PHONE, returnToTab, startBrowser, tableOf } from "./browser.mjs";
import { fillProject, MARKUP } from "./history.mjs";
import { startProxy } from "./proxy.mjs";

describe("the dashboard", () => {
  let browser, collector, results, readToken, tracks;

  before(async () => {
    collector = await startCollector();
    browser = await startBrowser();
    results = await fillProject(collector);
    await collector.api("PUT", "/projects/unused", { body: { public: true } });
    const body = { name: "browser", scope: "read" };
    readToken = (await collector.api("POST", "/projects/game/tokens", { body })).json.token;
    const listed = (await collector.api("GET", "/projects/game/tracks")).json.tracks;
    tracks = Object.fromEntries(listed.map(({ benchmark, id }) => [benchmark, id]));
  });

  after(async () => {
    await browser?.stop();
    await collector?.stop();
  });

  const at = (hash) => `${collector.url}/#${hash}`;
  const trendOf = (benchmark, query = "") => at(`/p/game/tracks/${tracks[benchmark]}${query}`);
  const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const tooltipOf = async (page) => (await page.getByRole("tooltip").innerText()).split("\n");

  const visit = (url, use, options = {}) =>
    browser.withPage(options, async (page) => {
      await page.goto(`${url}${url.includes("?") ? "&" : "?"}token=${readToken}`);
      await use(page);
    });

  it("leads from a failed check to the culprit and its history", () =>
    visit(results.regression.link, async (page) => {
      await heading(page, "Regression");
      const verdict = page.getByRole("region", { name: "Verdict" });
      assert.ok((await verdict.innerText()).includes(results.regression.reason));
      const [culprit] = await tableOf(page, "Where the time went");
      const expected = ["update/physics", "2.50 ms", "5.00 ms", "+2.50 ms", "+100%"];
      assert.deepEqual(culprit.slice(0, 5), expected);

      await verdict.getByRole("link", { name: "update/physics" }).click();
      const [latest] = await tableOf(page, "update/physics");
      assert.deepEqual(latest.slice(0, 2), ["110", "2.50 ms"]);
      assert.ok(await page.getByRole("radio", { name: "Self" }).isChecked());
    }));

  it("shows the rest of a result: caveats, hitches, counters and builds", () =>
    visit(results.regression.link, async (page) => {
      const [hitch] = await tableOf(page, "New stalls");
      assert.deepEqual([hitch[0], hitch[1], hitch.at(-1)], ["40", "streaming", "3 of 3"]);
      const counters = await tableOf(page, "Counters");
      assert.deepEqual(counters, [["draw_calls changed", "400", "1,200", "+200%"]]);
      assert.deepEqual((await tableOf(page, "Build and machine"))[0], ["Flags", "-O2", MARKUP]);
      await heading(page, "Warmup");
      const command = await page.getByRole("region", { name: "Reproduce it" }).innerText();
      assert.match(command, /framegate check --benchmark city .*--base 110/);

      const caveats = page.getByRole("list", { name: "Caveats" }).locator("span");
      const messages = results.regression.caveats.map((caveat) => caveat.message);
      assert.notEqual(messages.length, 0);
      assert.deepEqual(await caveats.allTextContents(), messages);
    }));

  it("draws an interval on the side of the threshold that its verdict says", async () => {
    const edges = async (page) => {
      const drawing = page.getByRole("region", { name: "What was gated" }).getByRole("img").first();
      const x = async (part, end) => parseFloat(await drawing.locator(part).getAttribute(end));
      return [await x(".span", "x1"), await x(".threshold", "x1"), await x(".span", "x2")];
    };
    await visit(results.regression.link, async (page) => {
      const [low, threshold, high] = await edges(page);
      assert.ok(threshold < low && low < high && high <= 100, `${[low, threshold, high]}`);
      await page.goto(results.pass.link);
      await heading(page, "Pass");
      const [passLow, passThreshold, passHigh] = await edges(page);
      assert.ok(passLow >= 0 && passLow < passHigh && passHigh < passThreshold);
    });
  });

  it("names the culprit of a gross regression that has no interval", () =>
    visit(results.shortHistory.link, async (page) => {
      const [[first]] = await tableOf(page, "Where the time went");
      assert.equal(first, "update/physics");
      const verdict = await page.getByRole("region", { name: "Verdict" }).innerText();
      assert.match(verdict, /Culprit: update\/physics, \+38\.00 ms.*interval unknown/s);
    }));

  it("shows only the head of a comparison without a baseline", () =>
    visit(results.noBaseline.link, async (page) => {
      await heading(page, "No baseline");
      const verdict = await page.getByRole("region", { name: "Verdict" }).innerText();
      assert.match(verdict, /This is not a pass\. Check it out and upload/);
      assert.deepEqual((await tableOf(page, "Frame times"))[0], ["Mean of all frames", "8.27 ms"]);
      await page.getByRole("link", { name: "See the trend" }).click();
      await heading(page, "No history yet");
    }));

  it("lists benchmarks and comparisons, and opens them", () =>
    visit(at("/p/game"), async (page) => {
      const city = (await tableOf(page, "Benchmarks")).find(([name]) => name.startsWith("city"));
      assert.deepEqual([city[2], city[4]], ["8.28 ms", "none"]);
      assert.match(city[5], /^110 .*10 commits$/);
      const verdicts = (await tableOf(page, "Recent comparisons")).map(([verdict]) => verdict);
      assert.deepEqual(verdicts.slice(-4), ["Regression", "Pass", "Regression", "No baseline"]);

      await page.getByRole("link", { name: "See all" }).click();
      await heading(page, "Comparisons");
      await page.getByRole("link", { name: "#41 fog" }).click();
      await heading(page, "Regression");
      assert.equal(page.url(), results.regression.link);
    }));

  it("shows a broken rule, and blames no block for it", async () => {
    const policy = { rules: [{ counter: "draw_*", max: 100 }], report_only: true };
    const body = { benchmark: "city", commit: "same", base: "110", policy };
    const { id, result } = (await collector.api("POST", "/projects/game/checks", { body })).json;
    await visit(at(`/p/game/comparisons/${id}`), async (page) => {
      assert.deepEqual(await tableOf(page, "Rules"), [[result.rules[0].message, "Regression"]]);
      const verdict = await page.getByRole("region", { name: "Verdict" }).innerText();
      assert.match(verdict, /^Regression \(report only\)/);
      assert.doesNotMatch(verdict, /culprit/);
    });
  });

  it("finds when a block got slower with the keyboard alone", () =>
    visit(trendOf("city"), async (page) => {
      await page.getByRole("tree").waitFor();
      await page.keyboard.type("/PHYS");
      await page.keyboard.press("Enter");
      await tableOf(page, "update/physics");
      assert.equal(await page.getByRole("treeitem").count(), 3);

      const keys = ["Tab", "Tab", "Tab", "Tab", "Home", "ArrowRight", "ArrowRight"];
      for (const key of keys) await page.keyboard.press(key);
      assert.deepEqual(await tooltipOf(page), [
        "103",
        "2.50 ms",
        "+25.0% from the commit before",
        "3 runs: 2.48 ms to 2.52 ms",
        "Changed: compiler",
      ]);
    }));

  it("walks, closes and opens the tree with the arrow keys", () =>
    visit(trendOf("city", "?block=update/physics"), async (page) => {
      const tree = page.getByRole("tree");
      const update = tree.getByRole("treeitem", { name: "update" });
      for (const key of ["ArrowLeft", "ArrowLeft", "Enter"]) await tree.press(key);
      await heading(page, "update");
      assert.equal(await update.getAttribute("aria-expanded"), "false");
      await tree.press("ArrowRight");
      await tree.getByRole("treeitem", { name: "physics" }).waitFor();
    }));

  it("restores each choice from its address", () =>
    visit(trendOf("city"), async (page) => {
      const latest = async (title) => (await tableOf(page, title))[0][1];
      await page.getByRole("treeitem", { name: "update" }).click();
      assert.equal(await latest("update"), "3.50 ms");
      await page.getByRole("radio", { name: "Self" }).click();
      await page.reload();
      assert.equal(await latest("update"), "1.00 ms");
      await page.getByRole("treeitem", { name: "draw_calls" }).click();
      assert.equal(await latest("draw_calls"), "400");
      await page.goBack();
      assert.equal(await latest("update"), "1.00 ms");
    }));

  it("does not take an absent block for zero", () =>
    visit(trendOf("city", "?block=audio"), async (page) => {
      const values = (await tableOf(page, "audio")).map((row) => row[1]);
      assert.deepEqual(values.slice(0, 2), ["0.010 ms", "absent"]);
      await page.goto(trendOf("city", "?block=never"));
      await heading(page, "Nothing to plot");
    }));

  it("plots a single commit, and keeps names with markup as text", () =>
    visit(trendOf(MARKUP), async (page) => {
      await heading(page, `${MARKUP} · ${MARKUP}`);
      await page.getByRole("treeitem", { name: MARKUP }).click();
      await page.reload();
      await heading(page, MARKUP);
      await page.locator("canvas").hover({ force: true });
      assert.deepEqual((await tooltipOf(page)).slice(0, 2), [MARKUP, "0.500 ms"]);
      assert.equal(await page.locator("img").count(), 0);
    }));

  it("paints the chart in the system's theme, until the reader picks the other", () => {
    const hasPixel = (colour) => {
      const canvas = globalThis.document.querySelector("canvas");
      const image = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return image?.data.join().includes(colour);
    };
    const [onDark, onLight] = ["126,166,255,255", "43,91,215,255"];
    const use = async (page) => {
      await page.waitForFunction(hasPixel, onDark);
      await page.getByRole("button", { name: "light theme" }).click();
      await page.waitForFunction(hasPixel, onLight);
      await page.reload();
      await page.waitForFunction(hasPixel, onLight);
    };
    return visit(trendOf(MARKUP), use, { colorScheme: "dark", viewport: PHONE });
  });

  it("says that a base was withdrawn", async () => {
    const project = projectOf(collector, "withdrawn");
    await project.must("PUT", "", { body: { public: true } });
    const base = await project.upload({ commit: "1" }, [fgrun()]);
    await project.upload({ commit: "2", pull_request: "5" }, [fgrun()]);
    const { id } = await project.check({ commit: "2", base: "1" });
    await project.must("DELETE", `/submissions/${base.id}`);
    await visit(at(`/p/withdrawn/comparisons/${id}`), async (page) => {
      await page.getByText("The base's runs were withdrawn.").waitFor();
      await page.locator("canvas").waitFor();
    });
    await project.must("PUT", "", { body: { public: false } });
  });

  it("tells an accepted slowdown from a pass", async () => {
    const policy = { accepted: { up_to_pct: 900, reason: "fog", allow: ["hitches"] } };
    const body = { benchmark: "city", commit: "slow", base: "110", policy };
    await collector.api("POST", "/projects/game/checks", { body });
    await visit(at("/p/game/comparisons"), async (page) => {
      assert.equal(await page.locator(".badge").first().innerText(), "Pass (accepted)");
    });
  });

  it("asks for a token, refuses a wrong one, and then shows the page that was asked for", () =>
    browser.withPage({ expectedError: /status of 401/ }, async (page) => {
      await page.goto(results.pass.link);
      const field = page.getByLabel("Token");
      for (const [wrong, problem] of [
        ["   ", /blank/],
        ["fg_wrong", /token/i],
        ["fg_…", /only ASCII/],
      ]) {
        await field.fill(wrong);
        await field.press("Enter");
        await page.getByRole("alert").filter({ hasText: problem }).waitFor();
      }
      await field.fill(` ${readToken} `);
      await field.press("Enter");
      await heading(page, "Pass");

      await page.getByRole("button", { name: "Sign out" }).click();
      await page.reload();
      await heading(page, "Sign in");
    }));

  it("takes a token from the address and removes it, under a path prefix too", async (t) => {
    const proxy = await startProxy(collector.url, "/tools/perf");
    t.after(proxy.stop);
    await browser.withPage({}, async (page) => {
      await page.goto(`${proxy.url}/#token=${adminToken}`);
      await page.getByRole("link", { name: "game Private" }).waitFor();
      assert.equal(page.url(), `${proxy.url}/#/`);

      await page.getByRole("link", { name: "unused" }).click();
      await page.getByText(`FRAMEGATE_URL=${proxy.url} FRAMEGATE_PROJECT=unused`).waitFor();
      await page.getByText("framegate upload").waitFor();
    });
  });

  it("says that it is loading, says why it failed, and tries again", () =>
    browser.withPage({ expectedError: /ERR_CONNECTION_REFUSED/ }, async (page) => {
      let hold;
      const held = new Promise((resolve) => (hold = resolve));
      await page.route("**/overview", hold, { times: 1 });
      await page.goto(at("/p/unused"));
      const request = await held;
      // A tab that is in sight would soon try again by itself.
      await page.evaluate("void Object.defineProperty(document, 'hidden', { value: true })");
      await page.getByRole("status").filter({ hasText: "Loading" }).waitFor();
      await request.abort("connectionrefused");
      await page.getByRole("alert").filter({ hasText: "did not answer" }).waitFor();
      await page.getByRole("button", { name: "Try again" }).click();
      await heading(page, "Nothing is measured yet");
    }));

  it("catches up when the reader comes back to the tab", () =>
    browser.withPage({}, async (page) => {
      await page.goto(at(`token=${adminToken}`));
      await heading(page, "Projects");
      await collector.api("PUT", "/projects/sequel", { body: {} });
      await returnToTab(page);
      await page.getByRole("link", { name: "sequel" }).waitFor();
    }));

  it("says what is wrong with an address", () => {
    const use = async (page) => {
      await heading(page, "Not found");
      for (const [hash, title] of [
        ["/p/game/tracks/999", "There is no such benchmark"],
        [`/p/game/tracks/${tracks.city}?branch=gone`, "No history on gone"],
        ["/p/%E0%A4", "No project named %E0%A4"],
        ["/elsewhere", "There is no such page"],
      ]) {
        await page.goto(at(hash));
        await heading(page, title);
      }
    };
    return visit(at("/p/game/comparisons/999"), use, { expectedError: /status of 404/ });
  });
});
