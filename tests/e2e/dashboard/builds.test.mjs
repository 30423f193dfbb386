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
      await page.getByRole("link", { name: "lto on storm; pgo on city" }).click();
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

  const uploadAs = (labels, ms, more) =>
    project.upload(
      labels,
      [0.99, 1, 1.01].map((speed) => fgrun({ blocks: { update: ms * speed }, ...more })),
    );

  it("calls a build incorrect on every benchmark, unless its output may differ", async () => {
    for (const benchmark of ["city", "storm"]) {
      await uploadAs({ commit: "9", benchmark, variant: "o2" }, 9, { checksum: "01" });
      const checksum = benchmark === "city" ? "02" : "01";
      await uploadAs({ commit: "9", benchmark, variant: "fast" }, 4, { checksum });
    }
    const rows = async (more) => {
      const { table } = await project.must("POST", "/builds", { body: { commit: "9", ...more } });
      return table.benchmarks.map(({ variants: [, row] }) => `${row.status} ${row.output}`);
    };
    assert.deepEqual(await rows({}), ["incorrect other", "incorrect same"]);
    assert.deepEqual(await rows({ output_may_differ: ["fast"] }), [
      "faster may_differ",
      "faster may_differ",
    ]);
  });

  it("shows what retraining would gain beside the profile's age, in the order of commits", async () => {
    for (const age of [30, 10, 20]) {
      const commit = String(100 + age);
      const build = { pgo: true, profile_sha256: "ab".repeat(32), profile_age_commits: age };
      await uploadAs({ commit, variant: "pgo" }, 9, { build });
      await uploadAs({ commit, variant: "pgo-retrained" }, 9 - age / 10);
      const body = { commit, reference: "pgo", checks_profile: true };
      await project.must("POST", "/builds", { body });
    }
    await browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/game/builds`);
      assert.deepEqual(await tableOf(page, /^The profile of pgo/), [
        ["130", "abababab", "30 commits", "−30.0%"],
        ["120", "abababab", "20 commits", "−20.0%"],
        ["110", "abababab", "10 commits", "−10.0%"],
      ]);
    });
  });

  it("shows the command when there is no table yet", () =>
    browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/unused/builds`);
      await page.getByText("framegate builds", { exact: true }).waitFor();
    }));
});
