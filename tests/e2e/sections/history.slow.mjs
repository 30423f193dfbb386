// Sections from a commit to the dashboard.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { ci } from "../ci/jobs.mjs";
import { projectOf } from "../collector/fixtures.mjs";
import { settledFindings } from "../collector/histories.mjs";
import { inaccessible, overflowing, PHONE, startBrowser, tableOf } from "../dashboard/browser.mjs";
import { withProbe } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegateJson } from "../support/programs.mjs";
import { sectionsSource } from "./game.mjs";

const FLIGHT = "<b>fly/by\\</b>'";
const STEP = 10; // the commit at which combat slows, by 1.3% of the whole
const game = (terms) => ({ "game.c": sectionsSource({ flight: FLIGHT, ...terms }) });

describe("a history with sections", () => {
  let collector, browser, project, repo, env;
  const commits = [];

  before(async () => {
    [collector, browser] = await Promise.all([startCollector(), startBrowser()]);
    project = projectOf(collector, "game");
    await project.must("PUT", "", { body: { public: true } });
    const config = `build: cc game.c ${await withProbe()} -o game
binary: game
runs: 2
cache_ignore: [LOAD]
benchmarks:
  city:
    command: ./game
    cooldown: 2
    rules:
      - { loading: harbour, max: 100 }
      - { section: combat, frame: mean_ms, max: 2 }
`;
    repo = await gameRepo({ ...game(), "framegate.yml": config });
    env = { ...repo.env, ...collector.environment("game") };
    for (let number = 0; number < STEP + 6; number++) {
      const terms = number < STEP ? {} : { combat: 1090, loading: 30 };
      commits.push(await repo.commit(`Change ${number}`, game(terms)));
      const LOAD = `${1 + 0.002 * (number % 3)}`;
      await ci(repo, 0, { args: ["--history"], env: { ...env, LOAD } });
    }
  });

  after(async () => {
    await browser?.stop();
    await collector?.stop();
  });

  async function stepOf(thread, path, metric) {
    const { tracks } = await project.get("/tracks");
    const { blocks } = await project.get(`/tracks/${tracks[0].id}/series`);
    const { id } = blocks.find((block) => block.thread === thread && block.path === path);
    const { value } = await project.trend(`block=${id}&metric=${metric}`);
    return Math.round(100 * (value.at(-1) / value[0] - 1));
  }

  it("has a trend for each section and loading, alone and adjusted", async () => {
    for (const metric of ["total_ms", "adjusted_total_ms"]) {
      assert.equal(await stepOf("(section)", "combat", metric), 9);
      assert.equal(await stepOf("(section)", "<b>fly\\/by\\\\<\\/b>'", metric), 0);
      assert.equal(await stepOf("(loading)", "harbour", metric), 48);
    }
  });

  it("finds a step in the short section, with its block", async () => {
    const findings = await settledFindings(project);
    assert.deepEqual(
      findings.map(({ commit, direction, culprit }) => [commit, direction, culprit.path]),
      [[commits[STEP], "slower", "enemies"]],
    );
    assert.ok(findings[0].changes.some(({ block }) => block?.path === "combat"));
  });

  it("judges each section against a stored baseline", async () => {
    const check = (head) =>
      framegateJson(
        [
          "check",
          "--benchmark",
          "city",
          "--cooldown",
          "2",
          "--commit",
          commits[head],
          "--base",
          commits[head - 1],
        ],
        { cwd: repo.folder, env },
      );
    const [clean, slower] = [await check(STEP - 1), await check(STEP)];
    assert.equal(clean.json.verdict, "pass", clean.json.reason);
    assert.deepEqual(
      [slower.code, slower.json.section, slower.json.culprit.path],
      [1, "combat", "enemies"],
    );
  });

  it("is bisected by the section that failed", async () => {
    const { json } = await framegateJson(
      ["bisect", commits[STEP - 3], commits[STEP + 2], "--benchmark", "city"],
      { cwd: repo.folder, env },
    );
    assert.equal(json.first_bad, commits[STEP], json.reason);
  });

  it("holds a pull request's loading to its rule", async () => {
    await repo.git("switch", "--quiet", "--create", "topic");
    await repo.commit("Load more", game({ combat: 1090, loading: 150 }));
    const { benchmarks } = await ci(repo, 1, { env });
    assert.match(benchmarks[0].result.reason, /^The time to load harbour, in ms, is 150.8;/);
  });

  it("shows a pull request's sections, with their names as text", async () => {
    await repo.commit("Add enemies", game({ combat: 1200, loading: 60 }));
    const job = {
      JENKINS_URL: "http://jenkins.invalid",
      CHANGE_ID: "4",
      CHANGE_BRANCH: "topic",
      CHANGE_TARGET: "main",
    };
    const { benchmarks } = await ci(repo, 1, { args: ["--base", "main"], env: { ...env, ...job } });
    await browser.withPage({}, async (page) => {
      await page.goto(benchmarks[0].link);
      const [flight, combat] = (await tableOf(page, "Sections")).map((row) => row.join("|"));
      assert.ok(flight.startsWith(`${FLIGHT}|197|0.800 ms|0.800 ms|0%`), flight);
      assert.match(combat, /^combat\|28\|1\.09 ms\|1\.20 ms\|\+10\.1%.*\|Regression$/);
      assert.match(
        (await tableOf(page, "Load times"))[0].join("|"),
        /^harbour\|30.80 ms\|60.80 ms/,
      );
      assert.match(
        (await tableOf(page, "Where the time went"))[0].join("|"),
        /^enemies.*1\.09 ms\|1\.20 ms/,
      );
      assert.deepEqual(await inaccessible(page), []);
      await page.setViewportSize(PHONE);
      assert.deepEqual(await overflowing(page), []);

      await page
        .getByRole("region", { name: "Sections" })
        .getByRole("link", { name: FLIGHT })
        .click();
      await page.getByText("The section's mean frame").waitFor();
    });
  });

  it("starts a new reference when the marks change", async () => {
    await repo.commit("Rename the flight", game({ flight: "tour" }));
    await ci(repo, 0, { args: ["--history"], env });
    await repo.commit("Add hills", game({ flight: "tour", loading: 40 }));
    const { benchmarks } = await ci(repo, 0, { args: ["--history"], env });
    assert.equal(benchmarks[0].measured.reference.commit, await repo.git("rev-parse", "HEAD~"));
  });

  it("compares builds section by section", async () => {
    const variant = (microseconds) =>
      `{ build: cc game.c ${probe} -o game && printf '#!/bin/sh\\nexec ./game ${microseconds}' > play }`;
    const probe = await withProbe();
    await repo.commit("Try a build", {
      "framegate.yml": `binary: game\nvariants:\n  plain: ${variant(1000)}\n  tuned: ${variant(800)}\nbenchmarks:\n  city: { command: sh play }\n`,
    });
    const { json } = await framegateJson(["builds", "--max-time", "3"], { cwd: repo.folder, env });
    assert.deepEqual(
      json.benchmarks[0].sections.map(({ path, variants: [{ status }] }) => [path, status]),
      [
        ["tour", "noise"],
        ["combat", "faster"],
      ],
    );
    await browser.withPage({}, async (page) => {
      await page.goto(json.link);
      assert.deepEqual((await tableOf(page, "Sections of city"))[1], [
        "combat",
        "1.00 ms",
        "−20.0%",
      ]);
    });
  });
});
