// How large the dashboard is, and how soon Chromium has drawn its heaviest views.
//
// Each file of cases/ exports `async function prepare(collector)`. It uploads what it needs to a
// public project, and returns its views as [{ name, address, drawn }]: the address after `#`, and a
// selector that matches once the view is drawn. One with `limit: Infinity` is only reported.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { startBrowser } from "../../tests/e2e/dashboard/browser.mjs";
import { startCollector } from "../../tests/e2e/support/collector.mjs";
import { root } from "../../tests/e2e/support/programs.mjs";

const MAX_BUNDLE_KB = 150;
const MAX_DRAW_MS = 500;
const LOADS = 7;

function report(name, value, limit, unit, note = "") {
  const figures = `${value.toFixed(0).padStart(5)} ${unit}   limit ${limit === Infinity ? "none" : limit}`;
  console.log(`${value <= limit ? "ok  " : "OVER"} ${name.padEnd(44)}${figures}${note}`);
  if (value > limit) process.exitCode = 1;
}

async function bundleKb(collector) {
  let bytes = 0;
  for (const file of ["", "app.js", "app.css"]) {
    const reply = await fetch(`${collector.url}/${file}`);
    bytes += gzipSync(await reply.arrayBuffer()).length;
  }
  return bytes / 1000;
}

/** Runs in the page: the time from the start of navigation until the view has been painted. */
async function paintedAt(selector) {
  const nextFrame = () => new Promise((resolve) => globalThis.requestAnimationFrame(resolve));
  const deadline = performance.now() + 60_000;
  while (!globalThis.document.querySelector(selector)) {
    if (performance.now() > deadline) throw new Error(`nothing matched ${selector}`);
    await nextFrame();
  }
  await nextFrame();
  return performance.now();
}

async function timeView(browser, collector, { name, address, drawn, limit = MAX_DRAW_MS }) {
  const times = [];
  for (let load = 0; load < LOADS; load++) {
    await browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#${address}`, { waitUntil: "commit" });
      times.push(await page.evaluate(paintedAt, drawn));
    });
  }
  times.sort((a, b) => a - b);
  const spread = `   (${LOADS} loads, ${times[0].toFixed(0)} to ${times.at(-1).toFixed(0)})`;
  report(name, times[Math.floor(LOADS / 2)], limit, "ms", spread);
}

const [only = ""] = process.argv.slice(2);
const files = readdirSync(new URL("cases", import.meta.url)).filter((file) => file.includes(only));
const collector = await startCollector({ program: join(root, "build/framegate-collector") });
const browser = await startBrowser();
try {
  report("the bundle, gzipped", await bundleKb(collector), MAX_BUNDLE_KB, "KB");
  for (const file of files) {
    const { prepare } = await import(`./cases/${file}`);
    for (const view of await prepare(collector)) await timeView(browser, collector, view);
  }
} catch (error) {
  console.error(collector.output.stderr.slice(-4000));
  throw error;
} finally {
  await browser.stop();
  await collector.stop();
}
