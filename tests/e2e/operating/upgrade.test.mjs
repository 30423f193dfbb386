// kept/ holds what each version of each format looked like. Its files never change. All are of the
// same four frames of the example scene, whose figures are in scene.csv, except history-8.*: a longer
// history under schema 8, and what that release answered about it. release-N/ has one pull request as
// that release reported, stored and saved it: a regression in lockstep, with a hitch and two broken
// rules. saved-2/ has the same pull request in the second format of saved uploads.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import { databaseOf, projectOf, sql } from "../collector/fixtures.mjs";
import { settledFindings } from "../collector/histories.mjs";
import { startBrowser, tableOf } from "../dashboard/browser.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson, postgresProgram, root, succeed } from "../support/programs.mjs";

const kept = (ending) => {
  const folder = join(root, "tests/e2e/operating/kept");
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  assert.notEqual(names.length, 0);
  return names.map((name) => join(folder, name));
};

describe("what was stored", () => {
  let browser, collector;
  before(async () => {
    collector = await startCollector();
    browser = await startBrowser();
  });
  after(async () => {
    await browser?.stop();
    await collector?.stop();
  });

  it("opens: raw streams and runs", async () => {
    for (const path of [...kept(".fgraw"), ...kept(".fgrun")]) {
      const exported = async (format) =>
        (await framegate(["export", path, "--format", format])).stdout;
      assert.equal(await exported("csv"), readFileSync(kept(".csv")[0], "utf8"), path);
      const { traceEvents } = JSON.parse(await exported("trace"));
      assert.equal(traceEvents.filter(({ ph }) => ph === "X").length, 693, path);
    }
  });

  async function restore(dump, database) {
    sql(collector, `CREATE DATABASE ${database}`);
    const address = databaseOf(collector, database);
    await succeed(postgresProgram("pg_restore"), [
      "--no-owner",
      "--exit-on-error",
      "-d",
      address,
      dump,
    ]);
    return { address, restored: await startCollector({ args: ["--database", address] }) };
  }

  async function assertRestores(dump, database) {
    const { address, restored } = await restore(dump, database);
    try {
      const project = projectOf(restored, "game");
      assert.deepEqual((await project.trend()).value, [5.4791415]);
      assert.deepEqual((await project.trend("metric=startup_ms")).value, [null]);
      const [{ id, verdict }] = (await project.get("/comparisons")).comparisons;
      assert.deepEqual(
        [verdict, (await project.get(`/comparisons/${id}`)).base_commit],
        ["inconclusive", "1"],
      );
      await browser.withPage({}, async (page) => {
        await page.goto(`${restored.url}/#/p/game/comparisons/${id}?token=${adminToken}`);
        await page.getByRole("heading", { name: "Inconclusive", exact: true }).waitFor();
        assert.deepEqual((await tableOf(page, "Frame times"))[0].slice(1), ["5.48 ms", "5.48 ms"]);
        assert.doesNotMatch(await page.locator("body").innerText(), /undefined|NaN/);
      });
      const [{ latest }] = (await project.get("/overview")).tracks;
      const { bytes } = await project.api("GET", `/submissions/${latest.id}/runs/1`);
      assert.deepEqual(bytes, readFileSync(kept("run-1.fgrun")[0]));
      await projectOf(restored, "other").upload({ commit: "2" }, [bytes]);
    } finally {
      await restored.stop();
    }
    return address;
  }

  it("opens: databases, and a backup of each once it is migrated", async () => {
    for (const [index, dump] of kept(".dump").entries()) {
      const address = await assertRestores(dump, `kept${index}`);
      const backup = join(temporaryFolder(), "backup.dump");
      await succeed(postgresProgram("pg_dump"), ["--format=custom", "--file", backup, address]);
      await assertRestores(backup, `restored${index}`);
    }
  });

  /** Later releases may add members. Blocks' times are stored to seven digits. */
  function assertHolds(actual, expected, where) {
    if (typeof expected === "number")
      return assert.ok(Math.abs(actual - expected) <= 1e-5 * Math.abs(expected), where);
    if (!expected || typeof expected !== "object") return assert.equal(actual, expected, where);
    assert.equal(actual.length, expected.length, where);
    for (const key of Object.keys(expected))
      assertHolds(actual[key], expected[key], `${where} ${key}`);
  }

  it("keeps a history's order, renames, pins and marks, and stops the default expiry", async () => {
    const { restored } = await restore(kept("history-8.backup")[0], "history");
    try {
      const project = projectOf(restored, "game");
      await settledFindings(project);
      for (const [path, reply] of Object.entries(
        JSON.parse(readFileSync(kept(".json")[0], "utf8")),
      )) {
        assertHolds(await project.get(path), reply, path);
      }
      const [{ marks }] = await settledFindings(project);
      const { keep_raw_days, keep_pull_request_days } = await project.get("");
      assert.deepEqual([marks[0].note, keep_raw_days, keep_pull_request_days], ["Cloth", 0, 14]);
    } finally {
      await restored.stop();
    }
  });

  const releases = [...kept("release-1"), ...kept("release-2")];
  const resultIn = (release) =>
    JSON.parse(readFileSync(join(release, "report.json"), "utf8")).benchmarks[0].result;

  /** What a reader of that regression must find, in whichever form it is shown. */
  function assertTells(text, result) {
    const facts = [
      result.reason,
      ...result.rules.map(({ message }) => message),
      ...(result.functions ?? [])
        .filter(({ status }) => status === "slower")
        .map(({ name }) => name),
      `${result.frame.head_ms.toFixed(2)} ms`,
      "6 of 6", // runs with the hitch
      "update/physics",
      "draw_calls",
    ];
    for (const fact of facts)
      assert.ok(text.replace(/\s+/g, " ").includes(fact), `${fact}\n${text}`);
    assert.doesNotMatch(text, /undefined|\bnan\b|\bnull\b/i);
  }

  async function assertPageTells(page, result) {
    await page.getByRole("heading", { name: "Regression", exact: true }).waitFor();
    await page.locator(".bar.worse").first().waitFor();
    assert.equal((await tableOf(page, "New stalls"))[0][0], "30");
    assertTells(await page.locator("body").innerText(), result);
  }

  it("shows each release's comparison in the dashboard, down to a frame", async () => {
    for (const [index, release] of releases.entries()) {
      const { restored } = await restore(join(release, "database.backup"), `release${index}`);
      try {
        await browser.withPage({}, async (page) => {
          await page.goto(`${restored.url}/#/p/game/comparisons?token=${adminToken}`);
          await page.locator(".row-link").first().click();
          await assertPageTells(page, resultIn(release));
          await page.getByRole("link", { name: "30", exact: true }).click();
          assert.equal((await tableOf(page, "What was different"))[0][0], "render");
        });
      } finally {
        await restored.stop();
      }
    }
  });

  it("shows each release's job in the terminal, as Markdown and as a page", async () => {
    for (const release of releases) {
      const cwd = temporaryFolder();
      const forms = ["--markdown", "job.md", "--html", "job.html"];
      const { code, stdout } = await framegate(["report", join(release, "report.json"), ...forms], {
        cwd,
      });
      assert.equal(code, 0);
      assertTells(stdout, resultIn(release));
      assert.match(readFileSync(join(cwd, "job.md"), "utf8"), /update\/physics/);
      await browser.withPage({}, async (page) => {
        await page.goto(pathToFileURL(join(cwd, "job.html")).href);
        await assertPageTells(page, resultIn(release));
      });
    }
  });

  it("is delivered: saved uploads, with a result or without", async () => {
    const deliver = async (name) => {
      const env = collector.environment(name);
      const { json } = await framegateJson(["upload", "--saved", kept(name)[0]], { env });
      const { verdict, rules } = json.stored[0].result;
      assert.deepEqual(
        [verdict, ...rules.map((rule) => rule.verdict)],
        Array(3).fill("regression"),
      );
      return json.stored[0].result;
    };
    await deliver("saved-2");
    assert.deepEqual((await deliver("release-2")).functions, resultIn(releases[1]).functions);
  });

  it("travels over TLS, to a runner that trusts the certificate", async () => {
    const cwd = temporaryFolder();
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert";
    const names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
    await succeed("openssl", [...request.split(" "), ...names], { cwd });
    const args = ["--database", databaseOf(collector), "--tls-cert", "cert", "--tls-key", "key"];
    const secure = await startCollector({ args, cwd });
    const upload = ["upload", kept(".fgrun")[0], "--benchmark=city", "--commit=1"];
    const env = secure.environment("secure");
    const stranger = await framegateJson(upload, { env });
    const trusting = await framegateJson(upload, {
      env: { ...env, CURL_CA_BUNDLE: join(cwd, "cert") },
    });
    await secure.stop();
    assert.match(secure.url, /^https:/);
    assert.match(stranger.json.error.message, /certificate/);
    assert.equal(trusting.code, 0, trusting.stdout);
  });
});
