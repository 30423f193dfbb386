// Chromium, and pages that fail their test if anything goes wrong in them.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";

import { root } from "../support/programs.mjs";

const require = createRequire(join(root, "dashboard/package.json"));
const { chromium } = require("playwright-core");

const WIDE = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 800 };

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const path = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(path, "chromium is not on PATH; install it, or set CHROMIUM to a browser's path");
  return path;
}

/**
 * Starts Chromium with one tab, which the tests take in turns because a new one is slow to open.
 *
 * `withPage(options, use)` calls `use` with that tab, blank and signed out. An exception in it or
 * an error on its console, where breaches of the content security policy land too, fails the call
 * unless it matches `expectedError`.
 */
export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await (await browser.newContext()).newPage();
  page.setDefaultTimeout(20_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(message.text());
  });

  async function withPage({ expectedError, viewport = WIDE, colorScheme = "light" }, use) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    try {
      await use(page);
    } finally {
      // A page that never loaded has no storage.
      await page.evaluate("localStorage.clear(), sessionStorage.clear()").catch(() => undefined);
      await page.goto("about:blank");
      const unexpected = errors.splice(0).filter((error) => !expectedError?.test(error));
      assert.deepEqual(unexpected, []);
    }
  }
  return { withPage, stop: () => browser.close() };
}

/** Has the page refresh now, as it does when the reader comes back to its tab. */
export function returnToTab(page) {
  return page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
}

/** The texts of a card's table, as an array of cells for each row. */
export async function tableOf(page, title) {
  const rows = page.getByRole("region", { name: title }).locator("tbody tr");
  await rows.first().waitFor();
  return rows.evaluateAll((found) =>
    found.map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, " ").trim())),
  );
}

/** The first words of each box that is narrower than what it holds. */
export function overflowing(page) {
  return page
    .locator("html, .card, .table")
    .evaluateAll((boxes) =>
      boxes
        .filter((box) => box.scrollWidth > box.clientWidth)
        .map((box) => box.innerText.slice(0, 40)),
    );
}

/** Where the page breaks WCAG's level AA, as axe finds it. */
export async function inaccessible(page) {
  await page.evaluate(require("axe-core").source);
  const { violations } = await page.evaluate(
    `axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21aa"], resultTypes: ["violations"] })`,
  );
  return violations.map(({ id, nodes: [{ html, failureSummary }] }) => [id, html, failureSummary]);
}

/** Fingers move at once, each from one [x, y] to another. */
export async function touch(page, ...strokes) {
  const session = await page.context().newCDPSession(page);
  const send = (type, fingers, part) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: fingers.map(([[x, y], [endX]], id) => ({ id, x: x + (endX - x) * part, y })),
    });
  await send("touchStart", strokes, 0);
  for (const part of [0.25, 0.5, 0.75, 1]) await send("touchMove", strokes, part);
  await send("touchEnd", []);
  await session.detach();
}
