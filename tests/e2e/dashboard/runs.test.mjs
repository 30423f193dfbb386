// The comparison and run views, served by a collector and written to a file.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { assertRefused, fgrun, projectOf, sql } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson, sanitized } from "../support/programs.mjs";
import { inaccessible, overflowing, PHONE, startBrowser, tableOf, touch } from "./browser.mjs";

const MARKUP = "<!--<script><img src=x onerror=alert(1)> &#?";
const CLOSING = `</script>${MARKUP}`;

/** In frame 45 the scene's head bakes a texture sixty times over, and logs why. */
const SCENE = `${sanitized("scene")} --workload storm --frames 50 --width 64`;
const REGRESSION = "--regress hitches=6000";
const CULPRIT = "render/textures/bake";

/** Frames take 6 ms, but for `hitchMs` more in frames 20 and 40. */
const madeRun = (hitchMs) =>
  fgrun({
    blocks: { draw: 4, [MARKUP]: (frame) => 1 + ([20, 40].includes(frame) ? hitchMs : 0) },
    counters: { [CLOSING]: (frame) => (frame === 20 ? 900 : 3) },
    logs: [{ frame: 20, time_ns: 121e6, thread: "main", text: CLOSING }],
  });

describe("the comparison and run views", () => {
  const folder = temporaryFolder();
  const file = (name) => pathToFileURL(join(folder, name)).href;
  let browser, collector, project, sceneLink, made, checked;

  async function compareScene() {
    const sides = ["--base", SCENE, "--head", `${SCENE} ${REGRESSION}`];
    const options = ["--pairs", "6", "--warmup", "16", "--out", "runs", "--html", "ab.html"];
    const { code, stdout } = await framegate(["ab", "--explain=never", ...sides, ...options], {
      cwd: folder,
    });
    assert.equal(code, 1, stdout);

    const upload = async (side) => {
      const names = readdirSync(join(folder, "runs", side)).sort();
      const runs = names.map((name) => readFileSync(join(folder, "runs", side, name)));
      return (await project.upload({ kind: "paired", commit: side, warmup: 16 }, runs)).id;
    };
    const body = { base: await upload("base"), head: await upload("head"), policy: { warmup: 16 } };
    return at(`comparisons/${(await project.must("POST", "/comparisons", { body })).id}`);
  }

  const uploadMade = (labels, hitchMs) =>
    project.upload({ benchmark: MARKUP, warmup: 0, ...labels }, Array(3).fill(madeRun(hitchMs)));

  const check = (commit, base, html, ...more) =>
    framegateJson(
      ["check", "--benchmark", MARKUP, "--commit", commit, "--base", base, "--html", html, ...more],
      { cwd: folder, env: collector.environment("game") },
    );

  before(async () => {
    collector = await startCollector();
    project = projectOf(collector, "game");
    await project.must("PUT", "", { body: { public: true } });
    sceneLink = await compareScene();
    // Hitches are judged only once there is a history to hold them against.
    for (let job = 1; job <= 8; job++) {
      await uploadMade({ commit: `job${job}`, parents: [`job${job - 1}`] }, 0);
    }
    await uploadMade({ commit: "old", parents: ["job8"] }, 0);
    made = await uploadMade({ commit: "new", pull_request: "7" }, 600);
    checked = (await check("new", "old", "check.html")).json;
    browser = await startBrowser();
  });

  after(async () => {
    await browser?.stop();
    await collector?.stop();
  });

  const at = (path) => `${collector.url}/#/p/game/${path}`;
  const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const region = (page, name) => page.getByRole("region", { name, exact: true });
  const visit = (url, use, options = {}) =>
    browser.withPage(options, async (page) => {
      await page.goto(url);
      await use(page);
    });

  async function followTheFailure(page) {
    await heading(page, "Regression");
    assert.ok((await region(page, "Verdict").innerText()).includes(`Culprit: ${CULPRIT}`));
    await region(page, "Frame by frame").locator("canvas").waitFor();
    await region(page, "Frame by frame").locator(".distribution path").nth(1).waitFor();
    await page.locator(`.bar.worse[aria-label^="${CULPRIT}:"]`).waitFor();

    await region(page, "New stalls").getByRole("link", { name: "45", exact: true }).click();
    const frame = region(page, "Frame 45");
    await frame.getByText("the street's texture was evicted").waitFor();
    const [first] = await tableOf(page, "What was different");
    assert.deepEqual([first[0], first[1], first.at(-1)], [CULPRIT, "0 ms", "0 → 1"]);
    assert.equal(await frame.locator(".lane").first().innerText(), "main");

    await frame.getByRole("link", { name: /^render\/textures:/ }).click();
    await page.reload();
    const blocks = (await tableOf(page, "What was different")).map(([name]) => name);
    assert.deepEqual(blocks, [CULPRIT, "render/textures"]);
  }

  it("say why a pull request failed, down to the block and the frame", () =>
    visit(sceneLink, async (page) => {
      await followTheFailure(page);
      assert.match(page.url(), /submissions\/\d+\?run=\d&frame=45&block=render%2Ftextures$/);
    }));

  it("say the same from a file, which asks for nothing else", () =>
    browser.withPage({ colorScheme: "dark" }, async (page) => {
      const requested = new Set();
      const note = (request) => requested.add(request.url().split("#")[0]);
      page.on("request", note);
      await page.goto(file("ab.html"));
      await followTheFailure(page);
      page.off("request", note);
      assert.deepEqual([...requested], [file("ab.html")]);

      await page.getByRole("link", { name: "Back to the comparison" }).click();
      assert.match(await region(page, "Reproduce it").innerText(), /framegate ab .*hitches=6000/);
    }));

  it("say which frames a file holds, and step among those", () =>
    visit(`${file("check.html")}#/1/head?frame=30`, async (page) => {
      await page.getByText("only the frames listed above").waitFor();
      await page.getByRole("button", { name: "Next frame" }).click();
      await region(page, "Frame 40").getByText("606 ms").waitFor();
      const held = page.getByRole("navigation", { name: "Frames in this file" });
      await held.getByRole("link", { name: "20 · 606 ms" }).click();
      await heading(page, "Frame 20");
    }));

  it("keep markup as text, served and in a file", async () => {
    for (const url of [checked.link, file("check.html")]) {
      await visit(url, async (page) => {
        await heading(page, `${MARKUP} · default`);
        await region(page, "New stalls").getByRole("link", { name: "20" }).click();
        const [first] = await tableOf(page, "What was different");
        assert.deepEqual(first, [MARKUP, "1.00 ms", "601 ms", "+600 ms", "1"]);
        assert.deepEqual(await tableOf(page, "Counters"), [[CLOSING, "", "3", "900"]]);
        assert.deepEqual(await tableOf(page, "Log"), [["20", `${CLOSING} main`]]);
        assert.equal(await page.locator("img").count(), 0);
      });
    }
  });

  it("give the time outside any block its own row and bar, served and in a file", async () => {
    const OUTSIDE = "(outside any block)";
    const stalled = fgrun({
      blocks: { update: 2, render: (frame) => (frame === 20 ? 4.5 : 4) },
      outsideMs: (frame) => (frame === 20 ? 41 : 1),
      spans: true,
    });
    await project.upload({ benchmark: MARKUP, warmup: 0, commit: "stall", pull_request: "8" }, [
      stalled,
    ]);
    await check("stall", "old", "stall.html", "--warmup", "0");
    const [{ id }] = (await project.get("/submissions?commit=stall")).submissions;
    const bar = (page, figure) =>
      page
        .getByRole("group", { name: "Flame graph" })
        .getByRole("link", { name: `${OUTSIDE}: ${figure} in all` });
    for (const url of [at(`submissions/${id}`), `${file("stall.html")}#/1/head`]) {
      await visit(url, async (page) => {
        await bar(page, "1.67 ms").waitFor();
        await page.goto(`${url}?frame=20`);
        assert.deepEqual((await tableOf(page, "What was different")).slice(0, 2), [
          [OUTSIDE, "1.00 ms", "41.00 ms", "+40.00 ms", ""],
          ["render", "4.00 ms", "4.50 ms", "+0.500 ms", "1"],
        ]);
        assert.match(await region(page, "Frame 20").innerText(), /added outside any block: \+40/);
        await bar(page, "41.00 ms").click();
        await page.getByRole("navigation", { name: "Drilled down to" }).first().waitFor();
        assert.equal((await tableOf(page, "What was different")).length, 1);
      });
    }
  });

  it("blame no block for a slow frame that it explains little of", async () => {
    const share = (frame) => (frame === 20 ? 2 : 1);
    const blocks = Object.fromEntries([..."abcdefgh"].map((name) => [name, share]));
    const { id } = await project.upload({ commit: "spread" }, [fgrun({ blocks })]);
    await visit(at(`submissions/${id}?frame=20`), async (page) => {
      await region(page, "Frame 20").getByText("17.00 ms").waitFor();
      assert.doesNotMatch(await region(page, "Frame 20").innerText(), /The most was added/);
    });
  });

  it("let a file run no script but its own", () => {
    const html = readFileSync(join(folder, "check.html"), "utf8");
    writeFileSync(join(folder, "edited.html"), `${html}<script>window.ran = true</script>`);
    const use = async (page) => {
      await heading(page, "Regression");
      assert.equal(await page.evaluate("window.ran"), undefined);
    };
    return visit(file("edited.html"), use, { expectedError: /Content Security Policy/ });
  });

  it("open a hitch, zoom and drill down with the keyboard alone", () =>
    visit(at(`submissions/${made.id}?run=2`), async (page) => {
      const chart = page.getByRole("application");
      for (const key of ["]", "]", "Enter"]) await chart.press(key);
      await heading(page, "Frame 40");
      await chart.press("+");
      await page.getByRole("button", { name: "Show all frames" }).waitFor();

      const flame = page.getByRole("group", { name: "Flame graph" });
      await flame.getByRole("link", { name: "Thread main" }).focus();
      for (const key of ["ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
      await page.waitForURL(/\?run=2&frame=40&from=20&to=50&block=draw$/);
    }));

  it("open the frame that is clicked", () =>
    visit(at(`submissions/${made.id}`), async (page) => {
      const area = page.locator(".u-over");
      const { width } = await area.boundingBox();
      await area.click({ position: { x: (width * 30.5) / 60, y: 50 } });
      await region(page, "Frame 30").getByText("there is no timeline").waitFor();
    }));

  it("keep the frame under the cursor through a zoom, and zoom by touch", () =>
    visit(at(`submissions/${made.id}`), async (page) => {
      const chart = page.getByRole("application");
      for (const key of ["]", "]", "+"]) await chart.press(key);
      await page.getByRole("button", { name: "Show all frames" }).waitFor();
      await page.waitForTimeout(100);
      await chart.press("Enter");
      await heading(page, "Frame 40");

      const { x, y, width } = await page.locator(".u-over").boundingBox();
      await touch(page, [
        [x + width / 2, y + 50],
        [x + width - 5, y + 50],
      ]);
      await page.waitForURL(/from=35&to=50/);
    }));

  it("lead from a run to its comparison, and back to the same place", () =>
    visit(at(`submissions/${made.id}`), async (page) => {
      await page.getByLabel("Search the log").fill("absent");
      await page.getByText("0 messages").waitFor();
      const link = region(page, "Comparisons that used these runs").locator(".row-link").last();
      await link.scrollIntoViewIfNeeded();
      const position = await page.evaluate("scrollY");
      assert.ok(position > 100);
      await link.click();
      await heading(page, "Regression");
      await page.goBack();
      await page.getByText("0 messages").waitFor();
      await page.waitForFunction((wanted) => globalThis.scrollY === wanted, position);
    }));

  it("search the whole of a long log in a file", async () => {
    const logs = Array.from({ length: 802 }, (_, index) => ({
      frame: 0,
      time_ns: index,
      thread: "main",
      text: `message ${index + 1}`,
    }));
    const labels = { benchmark: MARKUP, warmup: 0, commit: "wordy", pull_request: "9" };
    await project.upload(labels, [fgrun({ logs })]);
    await check("wordy", "old", "wordy.html");
    await visit(`${file("wordy.html")}#/1/head`, async (page) => {
      await page.getByLabel("Search the log").fill("message 802");
      await region(page, "Log").getByRole("cell", { name: "message 802" }).waitFor();
    });
  });

  it("open the nearest frame that a file holds", () =>
    visit(file("check.html"), async (page) => {
      const area = page.locator(".u-over");
      const { width } = await area.boundingBox();
      await area.click({ position: { x: (width * 36.5) / 60, y: 50 } });
      await page.getByRole("group", { name: "Flame graph" }).waitFor();
      await page.waitForURL(/frame=\d+/);
      assert.equal(await page.getByText("only the frames listed above").count(), 0);
    }));

  it("fit a phone, with enough contrast", () =>
    browser.withPage({ viewport: PHONE }, async (page) => {
      for (const url of [sceneLink, file("ab.html"), `${file("ab.html")}#/1/head?frame=45`]) {
        await page.goto(url);
        await tableOf(page, "Counters");
        await page.locator("canvas").waitFor();
        assert.deepEqual(await overflowing(page), [], url);
        assert.deepEqual(await inaccessible(page), [], url);
      }
    }));

  it("keep a timeline's last label inside a narrow window, wherever the frame ends", async () => {
    const lengthsMs = [251, 262, 276, 290, 2760, 27600];
    const blocks = { draw: (frame) => (lengthsMs[frame] ?? 5) - 1 };
    const { id } = await project.upload({ commit: "axis" }, [fgrun({ blocks, spans: true })]);
    await browser.withPage({ viewport: PHONE }, async (page) => {
      for (const [frame, length] of lengthsMs.entries()) {
        await page.goto(at(`submissions/${id}?frame=${frame}`));
        await region(page, `Frame ${frame}`).getByRole("group", { name: "Timeline" }).waitFor();
        assert.deepEqual(await overflowing(page), [], `${length} ms`);
      }
    });
  });

  it("say that a run or a frame does not exist", () =>
    browser.withPage({ expectedError: /status of 404/ }, async (page) => {
      await page.goto(at(`submissions/${made.id}?frame=60`));
      await page.getByRole("alert").getByText("the run has 0 to 59").waitFor();
      await page.goto(at(`submissions/${made.id}?run=4`));
      await page.getByRole("alert").getByText("run 4").waitFor();
      for (const path of ["0/overview", "-1/activity", "1/frames/-1", "9/frames/0"]) {
        assertRefused(await project.api("GET", `/submissions/${made.id}/runs/${path}`), 404, /./);
      }
    }));

  it("say that raw frames have expired, and show the summary", async () => {
    const { id } = await uploadMade({ commit: "aged", parents: ["old"] }, 30);
    sql(collector, `DELETE FROM run_pieces WHERE submission_id = ${id}`);
    await check("new", "aged", "aged.html");
    await visit(at(`submissions/${id}?frame=20`), async (page) => {
      await page.getByText("raw frames have expired").waitFor();
      await page.getByRole("link", { name: /^draw: 4.00 ms/ }).waitFor();
      await page.getByRole("link", { name: "(outside any block): 1.00 ms" }).waitFor();
      assert.deepEqual(await tableOf(page, "Counters"), [[CLOSING, "18"]]);
      await page.goto(`${file("aged.html")}#/1/base`);
      await page.getByText("raw frames had expired").waitFor();
    });
  });

  it("list a saved job's benchmarks, the worst first, and survive a damaged one", async () => {
    const convert = async (benchmarks) => {
      const job = { job_format: 1, name: "frames", caveats: [], benchmarks };
      writeFileSync(join(folder, "job.json"), JSON.stringify(job));
      const args = ["report", "job.json", "--html", "job.html"];
      assert.equal((await framegate(args, { cwd: folder })).code, 0);
    };
    await convert([
      { benchmark: "menu", error: { code: "input", message: CLOSING } },
      { benchmark: "city", result: checked, link: "javascript:alert(1)" },
    ]);
    await visit(file("job.html"), async (page) => {
      await heading(page, "frames");
      assert.deepEqual(await page.locator(".badge").allInnerTexts(), ["Regression", "Error"]);
      await page.getByRole("link", { name: "city" }).click();
      assert.equal((await tableOf(page, "New stalls")).length, 2);
      assert.equal(await page.getByRole("link", { name: "Open in the dashboard" }).count(), 0);
      await page.getByRole("link", { name: "All benchmarks" }).click();
      await page.getByRole("link", { name: "menu" }).click();
      await page.getByText(CLOSING).waitFor();
    });

    await convert([{ benchmark: "city", result: { verdict: "pass" } }]);
    await visit(file("job.html"), (page) => heading(page, "This report cannot be shown"));
  });
});
