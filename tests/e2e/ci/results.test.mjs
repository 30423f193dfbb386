// A pair is judged once: the runner sends its result, and the collector checks it and keeps it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";

import { assertRefused, fgrun, projectOf } from "../collector/fixtures.mjs";
import { startBrowser } from "../dashboard/browser.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson, root } from "../support/programs.mjs";
import { branchOf, ci, codes } from "./jobs.mjs";
import { benchmark, frames, recordedGame } from "./recorded-game.mjs";

const PULL_REQUEST = ["--pull-request", "7", "--base", "main"];

/** Two benchmarks, of which the city gets slower. Its rule needs runs made alone. */
async function slowBranch() {
  const rules = "    rules: [{ frame: max_ms, max: 11 }]\n";
  const repo = await branchOf({
    ...recordedGame("", rules + benchmark("storm")),
    "storm.csv": frames(9),
  });
  await repo.commit("Solve more contacts", { "city.csv": frames(12) });
  return repo;
}

/** Passes requests on to `target`, but for those that `refuse` gives [status, code, message] for. */
async function inFrontOf(target, refuse) {
  const refused = [];
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = await buffer(request);
    const [status, code, message] = refuse(url, body.toString()) ?? [];
    if (status) {
      refused.push(url);
      return response.writeHead(status).end(JSON.stringify({ error: { code, message } }));
    }
    const reply = await fetch(target + url, {
      method,
      headers: { authorization: headers.authorization },
      body: body.length ? body : undefined,
    });
    return response.writeHead(reply.status).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, refused };
}

/** The way to every member of a document, through the first entry of each list. */
function* pathsOf(value, above = []) {
  if (!value || typeof value !== "object") return;
  for (const key of Object.keys(value).slice(0, Array.isArray(value) ? 1 : Infinity)) {
    yield [...above, key];
    yield* pathsOf(value[key], [...above, key]);
  }
}

function withValue(document, path, value) {
  const copy = JSON.parse(JSON.stringify(document));
  const parent = path.slice(0, -1).reduce((object, key) => object?.[key], copy);
  if (parent && typeof parent === "object") parent[path.at(-1)] = value;
  return copy;
}

describe("a result that the runner has judged", () => {
  let browser, collector, repo;
  before(async () => {
    [collector, browser, repo] = await Promise.all([
      startCollector(),
      startBrowser(),
      slowBranch(),
    ]);
  });
  after(() => Promise.all([browser.stop(), collector.stop()]));

  const resultsOf = ({ benchmarks }) => benchmarks.map(({ result }) => result);
  const job = async (code, env, args = PULL_REQUEST) => {
    const out = temporaryFolder();
    return { out, report: await ci(repo, code, { env, args: [...args, "--out", out] }) };
  };
  const deliver = (out, env) => framegateJson(["upload", "--saved", out], { env });

  async function storedResults(slug) {
    const project = projectOf(collector, slug);
    const { comparisons } = await project.get("/comparisons");
    comparisons.sort((a, b) => a.benchmark.localeCompare(b.benchmark));
    const whole = await Promise.all(comparisons.map(({ id }) => project.get(`/comparisons/${id}`)));
    return whole.map(({ result }) => result);
  }

  it("is stored as the job reported it, with only the runs that it shows", async () => {
    const { report } = await job(1, collector.environment("direct"));
    assert.equal(resultsOf(report)[0].rules.length, 1);
    assert.deepEqual(await storedResults("direct"), resultsOf(report));
    const { submissions } = await projectOf(collector, "direct").get("/submissions");
    assert.equal(submissions.length, 4);
  });

  it("is delivered later as it was saved, and not judged again", async () => {
    const { out, report } = await job(1, {});
    const reason = "No engine gives this reason.";
    for (const name of readdirSync(join(out, "saved"))) {
      const path = join(out, "saved", name, "parcel.json");
      const labels = JSON.parse(readFileSync(path, "utf8"));
      writeFileSync(path, JSON.stringify(withValue(labels, ["result", "reason"], reason)));
    }
    const env = collector.environment("later");
    assert.deepEqual((await deliver(out, env)).json, (await deliver(out, env)).json);
    assert.deepEqual(
      await storedResults("later"),
      resultsOf(report).map((result) => ({ ...result, reason })),
    );
  });

  it("stands when the collector is too old, which is said once", async () => {
    // These are the words of the released collectors.
    const old = await inFrontOf(collector.url, (url, body) => {
      if (url.endsWith("/reference")) return [404, "not_found", `there is nothing at ${url}`];
      const field = /"(result|subject)":/.exec(body)?.[1];
      return field && [400, "input", `unknown field "${field}"`];
    });
    const env = { ...collector.environment("old"), FRAMEGATE_URL: old.url };
    const tooOld = /the collector at \S+ is too old for this runner; upgrade it/;
    const assertSaidOnce = (report) => {
      assert.deepEqual([codes(report), old.refused.splice(0).length], [["not_uploaded"], 1]);
      assert.match(report.caveats[0].message, tooOld);
    };

    const history = await job(0, env, ["--history"]);
    assertSaidOnce(history.report);
    const { out, report } = await job(1, env);
    assertSaidOnce(report);
    for (const folder of [out, history.out]) {
      const { code, stderr } = await framegate(["upload", "--saved", folder], { env });
      assert.deepEqual([code, old.refused.splice(0).length], [2, 1]);
      assert.match(stderr.replace(/\s+/g, " "), tooOld);
      assert.equal((await deliver(folder, collector.environment("old"))).json.stored.length, 2);
    }
    assert.deepEqual(await storedResults("old"), resultsOf(report));
  });

  it("does not take a wrong address for an old collector", async () => {
    const env = { ...collector.environment("game"), FRAMEGATE_URL: `${collector.url}/api/v1` };
    const { report } = await job(1, env);
    assert.match(report.caveats.at(-1).message, /answered: there is nothing at/);
    assert.doesNotMatch(JSON.stringify(report.caveats), /too old/);
  });

  /** A result with blocks, hitches, rules and functions, and requests that send one like it. */
  async function sample(slug) {
    const path = join(root, "tests/e2e/operating/kept/release-2/report.json");
    const [result] = resultsOf(JSON.parse(readFileSync(path, "utf8")));
    result.base.commit = result.head.commit = "c1";
    result.caveats = [{ code: "noisy_host", message: "The host was busy." }];
    result.accepted = { up_to_pct: 5, reason: "Cloth" };
    result.cap = { rate_hz: 60, base_ms: 1, head_ms: 2, thread: "render" };

    const project = projectOf(collector, slug);
    const upload = async (variant, schedule, count) => {
      const runs = Array(count).fill(fgrun({ schedule }));
      return (await project.upload({ commit: "c1", kind: "paired", variant }, runs)).id;
    };
    const pair = {
      base: await upload("plain", "lockstep", result.base.runs),
      head: await upload("default", "lockstep", result.head.runs),
    };
    const alone = {
      base_solo: await upload("plain", "unpaired", 1),
      head_solo: await upload("default", "unpaired", 1),
    };
    const { token } = await project.token("pull_request");
    const post = (route, body) => project.api("POST", route, { body, token });
    const senders = {
      comparisons: (sent, more) => post("/comparisons", { ...pair, result: sent, ...more }),
      builds: (sent, more) =>
        post("/builds", { commit: "c1", pairings: [{ ...pair, ...alone, result: sent, ...more }] }),
    };
    return { result, senders };
  }

  it("must fit its submissions and the limits", async () => {
    const { result, senders } = await sample("fit");
    const cases = [
      ["benchmark", "storm", 400, /its benchmark is "storm", but the submission's is "city"/],
      ["variant", "o2", 400, /its variant is "o2"/],
      ["base.commit", "c2", 400, /base: its commit is "c2"/],
      ["head.commit", "c2", 400, /head: its commit is "c2"/],
      ["head.runs", 60, 400, /head: it has 60 runs, but the submission has 6/],
      ["schedule", "stored", 400, /its schedule is stored, but the submission's is lockstep/],
      ["verdict", "fine", 400, /"verdict" must be one of/],
      ["engine", 2 ** 40, 400, /"engine" must be a whole number/],
      ["blocks.0.path", "a/".repeat(300) + "a", 413, /blocks, entry 1/],
      ["calls", Array(1501).fill({}), 413, /more than 1500 entries/],
      ["functions.0.lines", Array(200_000).fill({}), 413, /entries together/],
    ];
    for (const send of Object.values(senders)) {
      for (const [path, value, status, message] of cases) {
        assertRefused(await send(withValue(result, path.split("."), value)), status, message);
      }
      assertRefused(await send(result, { caveats: [] }), 400, /"result" goes only with/);
    }

    const many = Array.from({ length: 10_000 }, (_, i) => ({ ...result.blocks[0], path: `b${i}` }));
    const { json } = await senders.comparisons({ ...result, blocks: many, stranger: 1 });
    assert.deepEqual([json.result.blocks.length, "stranger" in json.result], [10_000, false]);
    const { table } = (await senders.builds(withValue(result, ["frame", "change_pct"], 77))).json;
    assert.equal(table.benchmarks[0].variants[1].change_pct, 77);
  });

  it("is refused or can be shown, whichever members it lacks", async () => {
    const { result, senders } = await sample("shape");
    const isObject = (path) => typeof path.reduce((at, key) => at[key], result) === "object";
    const paths = [...pathsOf(result)];
    for (const [route, send] of Object.entries(senders)) {
      const assertShown = async (document) => {
        const { id } = (await send(document)).json;
        await browser.withPage({}, async (page) => {
          await page.goto(`${collector.url}/#/p/shape/${route}/${id}?token=${adminToken}`);
          await page.locator(".card").first().waitFor();
          assert.doesNotMatch(await page.locator("body").innerText(), /undefined|NaN|null/);
        });
      };
      // Plain members go first, while the objects that hold them are still there to be shown.
      let bare = result;
      for (const group of [paths.filter((path) => !isObject(path)), paths.filter(isObject)]) {
        for (const path of group) {
          const tried = withValue(bare, path, null);
          const { status } = await send(tried);
          assert.ok(status < 500, path.join("."));
          if (status < 300) bare = tried;
        }
        await assertShown(bare);
      }
    }
  });
});
