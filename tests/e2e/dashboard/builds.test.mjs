import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { builds, MARKUP, recordedVariants } from "../builds/recorded.mjs";
import { fgrun, projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { startBrowser, tableOf } from "./browser.mjs";

describe("the dashboard's builds", () => {
  let browser, collector, project;

  before(async () => {
    [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
    project = projectOf(collector, "game");
    await project.must("PUT", "", { body: { public: true } });
    await collector.api("PUT", "/projects/unused", { body: { public: true } });
  });

  after(async () => {
    await browser?.stop();
    await collector?.stop();
  });

  const headline = (page) => page.getByRole("region", { name: "Result" }).innerText();

  it("answers which build is fastest, and in which block", async () => {
    const args = ["--commit", "7", "--variant", "*o*"];
    const { json } = await builds(recordedVariants(), args, collector.environment("game"));

    await browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/game`);
      await page.getByRole("link", { name: "pgo on city; lto on storm" }).click();
      assert.match(await headline(page), /pgo helps city but hurts storm/);
      assert.equal(page.url(), json.link);

      const [reference, , winner] = await tableOf(page, /^city$/);
      assert.deepEqual([reference[0], reference.at(-1)], ["o2", "reference"]);
      assert.match(
        winner.join("|"),
        /^pgo ?fastest trained on it\|−30\.0% .*7\.00 ms\|–\|faster output unchecked$/,
      );

      const blocks = await tableOf(page, "Blocks of city");
      assert.deepEqual(blocks[0], ["physics", "6.00 ms", "−16.7%", "−50.0%"]);
      assert.match(blocks[1].join("|"), /^render\|3\.00 ms\|≈ /);
      assert.ok(blocks.some(([name]) => name === MARKUP));

      const identities = await tableOf(page, "Identities");
      const flags = identities.find(([label]) => label === "Flags");
      assert.deepEqual(flags, ["Flags", "-O2", "-O2 -flto", "-O2 -flto"]);
      await page.locator("mark", { hasText: "-flto" }).first().waitFor();
    });
  });

  it("shows code sizes, and no speed for an incorrect build, in a narrow window", async () => {
    const upload = (variant, ms, checksum, code_bytes) => {
      const run = (speed) =>
        fgrun({ blocks: { update: ms * speed }, checksum, build: { sha256: variant, code_bytes } });
      return project.upload({ commit: "8", variant }, [0.99, 1, 1.01].map(run));
    };
    await upload("o2", 9, "01", 20480);
    await upload("fast-math", 4, "02", 10240);
    const { id } = await project.must("POST", "/builds", { body: { commit: "8" } });

    const options = { viewport: { width: 380, height: 800 }, colorScheme: "dark" };
    await browser.withPage(options, async (page) => {
      await page.goto(`${collector.url}/#/p/game/builds/${id}`);
      assert.match(await headline(page), /^Incorrect output/);
      const [, wrong] = await tableOf(page, /^city$/);
      assert.equal(wrong.at(-1), "incorrect other output");
      assert.doesNotMatch(wrong[1], /%/);
      const [, size] = await tableOf(page, "Identities");
      assert.deepEqual(size, ["Code size", "20 KiB", "10 KiB −50.0%"]);
      const checksums = (await tableOf(page, "Identities"))[3];
      assert.deepEqual(checksums, ["Output checksum of city", "01", "02"]);
      assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
    });
  });

  it("shows the command when there is no table yet", () =>
    browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/unused/builds`);
      await page.getByText("framegate builds", { exact: true }).waitFor();
    }));
});
