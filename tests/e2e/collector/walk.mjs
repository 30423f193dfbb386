// Tests that visit every route of the table, so that a new route cannot go untested.
import assert from "node:assert/strict";
import { it } from "node:test";

import { elfRelease, symbols } from "../symbols/programs.mjs";
import { fgrun, projectOf } from "./fixtures.mjs";
import { range, settledFindings, uploadHistory } from "./histories.mjs";
import { documentedRoutes, tableRoutes, undocumentedFields } from "./routes.mjs";

const SCOPES = ["read", "pull_request", "write", "admin"];

/** Gives a project one of everything, and returns their ids by the word before them in a path. */
async function furnish(collector, slug) {
  const project = projectOf(collector, slug);
  await uploadHistory(project, range(0, 14), (place) => ({ blocks: { ai: place < 10 ? 2 : 3 } }));
  const [finding] = await settledFindings(project);
  const base = await project.upload({ commit: "c13", variant: "pgo" }, [fgrun()]);
  const head = await project.upload({ commit: "c14", variant: "pgo" }, [fgrun()]);
  const live = { command: "game", run: 1, frames: 0, ms: [], blocks: [] };
  await project.must("PUT", "/live/7", { body: live });
  const { json } = await symbols(
    await elfRelease(3),
    collector.environment(slug),
    "game",
    "--commit=1",
  );
  const [archive] = (await project.get("/archives")).archives;
  return {
    tracks: finding.track,
    findings: finding.id,
    submissions: head.id,
    base: base.id,
    comparisons: (await project.check({ commit: "c10", base: "c9" })).id,
    builds: (await project.must("POST", "/builds", { body: { commit: "c13" } })).id,
    tokens: (await project.token("read")).id,
    live: 7,
    archives: archive.id,
    files: json.build.sha256,
    buildId: json.build.build_id,
  };
}

function addressOf(path, slug, ids) {
  return path
    .replace(":project/*", `:project/buildid/${ids.buildId}/executable`)
    .replace(/(\w+)\/(:id|\*)/, (_, kind) => `${kind}/${ids[kind]}`)
    .replace(/:number|:frame/g, "1")
    .replace(/\/comparison$/, `/comparison?base=${ids.base}`)
    .replace(":project", slug);
}

/** What a request that is let in gets, when it has no body and its ids name nothing. */
function admittedStatus({ method, path }) {
  if (["POST", "PUT"].includes(method) && !path.endsWith("/test")) return 400;
  return /:id|\*|webhook/.test(path) ? 404 : 200;
}

export function walkTests(collector) {
  const routes = tableRoutes().filter(({ path }) => path.includes(":project"));
  const [ours, theirs] = [projectOf(collector, "ours"), projectOf(collector, "theirs")];
  let ids, stranger;

  async function visit({ method, path }, slug, token, where = ids) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const reply = await fetch(collector.url + addressOf(path, slug, where), { method, headers });
    assert.equal(reply.headers.get("set-cookie"), null);
    return { status: reply.status, text: await reply.text() };
  }

  it("has exactly the routes and scopes of its OpenAPI file", () => {
    assert.deepEqual(tableRoutes(), documentedRoutes());
  });

  it("finds nothing of one project through another", async () => {
    await theirs.must("PUT", "", { body: {} });
    stranger = (await theirs.token("admin")).token;
    const reads = routes.filter(({ method }) => method === "GET");
    const before = await Promise.all(
      reads
        .filter(({ path }) => !/:id|\*|tokens/.test(path))
        .map(async (route) => [route, await visit(route, "theirs", stranger, {})]),
    );
    ids = await furnish(collector, "ours");
    for (const [route, reply] of before) {
      assert.deepEqual(await visit(route, "theirs", stranger), reply, route.path);
    }

    const { token } = await ours.token("read");
    for (const route of routes.filter(
      ({ method, path }) => method !== "PUT" && /:id|\*/.test(path),
    )) {
      assert.equal((await visit(route, "theirs", stranger)).status, 404, route.path);
      if (route.method !== "GET") continue;
      assert.equal((await visit(route, "ours", token)).status, 200, route.path);
    }
  });

  it("gives only fields that its OpenAPI file describes", async () => {
    const { token } = await ours.token("admin");
    for (const route of routes.filter(({ method }) => method === "GET")) {
      if (route.path.endsWith("/webhook")) continue; // the project has none
      const { text } = await visit(route, "ours", token);
      assert.deepEqual(undocumentedFields(route.path, text), []);
    }
  });

  it("admits nobody without the scope, to a private project or a public one", async () => {
    const tokens = await Promise.all(SCOPES.map(ours.token));
    const absent = Object.fromEntries(Object.keys(ids).map((kind) => [kind, 987654]));
    absent.files = "0".repeat(64);
    for (const isPublic of [false, true]) {
      await ours.must("PUT", "", { body: { public: isPublic } });
      for (const route of routes) {
        const expect = async (who, token, refusal) => {
          const { status, text } = await visit(route, "ours", token, absent);
          const name = `${who}: ${route.method} ${route.path}`;
          assert.equal(status, refusal ?? admittedStatus(route), name);
          assert.equal(
            text.includes("is not for a project"),
            who === "stranger" && !!refusal,
            name,
          );
        };
        const isOpen = isPublic && route.scope === "read" && !route.neverPublic;
        const strangersRefusal = isPublic ? 403 : 404;
        await expect("nobody", null, isOpen ? null : 401);
        await expect("stranger", stranger, isOpen ? null : strangersRefusal);
        await expect("wrong", "wrong", 401);
        for (const { scope, token } of tokens) {
          const isEnough = SCOPES.indexOf(scope) >= SCOPES.indexOf(route.scope);
          await expect(scope, token, isEnough ? null : 403);
        }
      }
    }
    await ours.must("PUT", "", { body: { public: false } });
    for (const { token } of tokens) assert.ok(!collector.output.stderr.includes(token));
  });
}
