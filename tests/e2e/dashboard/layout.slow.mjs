// Every kind of page on a phone, and against WCAG's level AA in both themes.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { fgrun, projectOf } from "../collector/fixtures.mjs";
import { range, settledFindings, uploadHistory } from "../collector/histories.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { inaccessible, overflowing, PHONE, startBrowser } from "./browser.mjs";

const NAMES = { benchmark: "downtown_flythrough_at_night", machine: "ci-runner-large-eu-west-07" };
const BLOCK = "SimulationThread::UpdateRigidBodyIslands";
const FLAGS = "-O2 -fno-semantic-interposition -fprofile-update=prefer-atomic";

describe("every page", () => {
  let browser, collector, pages;

  before(async () => {
    [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
    const project = projectOf(collector, "game");
    const run = (ms, name) =>
      fgrun({
        blocks: { [BLOCK]: ms, render: 3 },
        counters: { draw_calls_of_the_shadow_pass: 1_000_000 * ms },
        checksum: "9f".repeat(16),
        build: { flags: `${FLAGS} -D${name}`, sha256: Buffer.alloc(32, name).toString("hex") },
      });
    await uploadHistory(project, range(0, 16), (place) => ({
      blocks: { [BLOCK]: place < 10 ? 2 : 3, render: 3 },
      labels: { ...NAMES, policy: { budget_ms: 6.5 } },
    }));
    const [finding] = await settledFindings(project);
    const head = await project.upload({ ...NAMES, commit: "f".repeat(40), pull_request: "12" }, [
      run(9, "head"),
    ]);
    const policy = { report_only: true };
    const check = await project.check({ ...NAMES, commit: head.commit, base: "c15", policy });
    for (const [index, variant] of ["o2", "lto", "pgo", "pgo-and-lto"].entries()) {
      const runs = [0.99, 1, 1.01].map((speed) => run((8 - index) * speed, variant));
      await project.upload({ ...NAMES, commit: "b", variant }, runs);
    }
    const builds = await project.must("POST", "/builds", { body: { commit: "b" } });
    await project.token("pull_request");
    pages = [
      ...["", "findings", "comparisons", "builds", "settings"],
      ...[`findings/${finding.id}`, `comparisons/${check.id}`, `builds/${builds.id}`],
      ...[`tracks/${finding.track}?chart=stacked`, `submissions/${head.id}?frame=3`],
    ];
  });
  after(() => Promise.all([browser.stop(), collector.stop()]));

  for (const options of [{ viewport: PHONE }, { colorScheme: "dark" }]) {
    it(`fits and can be read, with ${JSON.stringify(options)}`, () =>
      browser.withPage({ ...options, expectedError: /status of 404/ }, async (page) => {
        const faults = [];
        for (const [index, path] of pages.entries()) {
          await page.goto("about:blank");
          const token = `${path.includes("?") ? "&" : "?"}token=${adminToken}`;
          await page.goto(`${collector.url}/#/p/game/${path}${token}`, {
            waitUntil: "networkidle",
          });
          await page.locator("tbody tr").first().waitFor();
          if (process.env.SCREENSHOTS) {
            const name = `${options.colorScheme ?? "phone"}-${index}.png`;
            await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}`, fullPage: true });
          }
          const found = [...(await overflowing(page)), ...(await inaccessible(page))];
          faults.push(...found.map((fault) => `${path}: ${fault}`));
        }
        assert.deepEqual(faults, []);
      }));
  }
});
