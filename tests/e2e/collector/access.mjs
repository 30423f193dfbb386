import assert from "node:assert/strict";
import { it } from "node:test";

import { adminToken } from "../support/collector.mjs";
import { assertRefused, fgrun, projectOf, sql } from "./fixtures.mjs";

const scopes = ["read", "pull_request", "write", "admin"];

export function accessTests(collector) {
  const run = fgrun();

  /** Every route of a project, with the scope it needs. */
  async function routesOf(project) {
    const { id, track } = await project.upload({ commit: "a" }, [run]);
    const later = await project.upload({ commit: "later" }, [run]);
    const comparison = await project.check({ commit: "a", base: "unknown" });
    const spare = await project.token("read");
    const reads = [
      ...["", "/tracks", `/tracks/${track}/series`, `/tracks/${track}/trend`],
      ...["/overview", `/tracks/${track}/sparklines`, `/tracks/${track}/badge.svg`],
      `/submissions/${later.id}/comparison?base=${id}`,
      ...["/submissions", `/submissions/${id}`, `/submissions/${id}/runs/1`],
      ...["/comparisons", `/comparisons/${comparison.id}`, "/acceptances", "/pins"],
    ];
    return [
      ...reads.map((path) => ["GET", path, "read"]),
      ["POST", "/submissions", "pull_request"],
      ["POST", "/checks", "pull_request"],
      ["POST", "/comparisons", "pull_request"],
      ["POST", "/acceptances", "write"],
      ["PUT", "", "admin"],
      ["GET", "/tokens", "admin"],
      ["POST", "/tokens", "admin"],
      ["DELETE", `/tokens/${spare.id}`, "admin"],
    ];
  }

  it("holds every route to its scope and its project", async () => {
    const [ours, theirs] = [projectOf(collector, "ours"), projectOf(collector, "theirs")];
    const routes = await routesOf(ours);
    await theirs.must("PUT", "", { body: {} });
    const stranger = (await theirs.token("admin")).token;
    const tokens = await Promise.all(scopes.map(ours.token));

    for (const [method, path, needed] of routes) {
      const status = async (token) => (await ours.api(method, path, { token })).status;
      assert.equal(await status(null), 401, path);
      assert.equal(await status("wrong"), 401, path);
      assert.equal(await status(stranger), 404, path);
      for (const { scope, token } of tokens) {
        const enough = scopes.indexOf(scope) >= scopes.indexOf(needed);
        const admitted = ["POST", "PUT"].includes(method) ? 400 : 200; // there is no body
        assert.equal(await status(token), enough ? admitted : 403, `${scope} ${path}`);
      }
      if (/\d/.test(path)) {
        assert.equal((await theirs.api(method, path, { token: stranger })).status, 404);
      }
    }
  });

  it("lets anyone read a public project, and no more", async () => {
    const project = projectOf(collector, "public");
    const routes = await routesOf(project);
    const visible = async () => (await collector.api("GET", "/projects", { token: null })).json;
    assert.deepEqual(await visible(), { projects: [] });

    await project.must("PUT", "", { body: { public: true } });
    await project.must("PUT", "", { body: { main_branch: "dev" } });
    assert.deepEqual(await visible(), {
      projects: [
        {
          slug: "public",
          public: true,
          main_branch: "dev",
          public_badges: false,
          commit_url: null,
        },
      ],
    });
    for (const [method, path, needed] of routes) {
      const { status } = await project.api(method, path, { token: null });
      assert.equal(status, needed === "read" ? 200 : 401, path);
    }
  });

  it("keeps a pull_request token away from history and ancestry", async () => {
    const project = projectOf(collector, "forks");
    await project.upload({ commit: "a" }, [run]);
    const { token } = await project.token("pull_request");
    const upload = (labels) => project.tryUpload({ commit: "b", ...labels }, [run], token);
    assertRefused(await upload({}), 403, /cannot write history/);
    assertRefused(await upload({ pull_request: "1", parents: ["a"] }), 403, /ancestry/);
    assert.equal((await upload({ pull_request: "1" })).status, 201);
    assert.deepEqual((await project.trend()).commit, ["a"]);
  });

  it("shows a token once, keeps only its hash, and revokes it", async () => {
    const project = projectOf(collector, "tokens");
    await project.must("PUT", "", { body: {} });
    const { id, token } = await project.token("admin");
    const elsewhere = await projectOf(collector, "new").tryUpload({ commit: "a" }, [run], token);
    assertRefused(elsewhere, 404, /not for a project called "new"/);

    await project.must("DELETE", `/tokens/${id}`);
    assertRefused(await project.api("GET", "", { token }), 401, /revoked/);
    const { tokens } = await project.get("/tokens");
    assert.match(tokens[0].revoked_at, /^\d{4}-.*Z$/);

    const stored = sql(collector, "SELECT t::text, encode(sha256, 'escape') FROM tokens t");
    const traces = JSON.stringify(tokens) + stored + collector.output.stderr;
    assert.ok(!traces.includes(token) && !traces.includes(adminToken));
  });

  it("serves the dashboard under a strict policy", async () => {
    const types = { "/": "text/html", "/app.js": "text/javascript", "/app.css": "text/css" };
    for (const [path, type] of Object.entries(types)) {
      const reply = await fetch(collector.url + path);
      assert.equal(reply.headers.get("content-type"), `${type}; charset=utf-8`);
      assert.match(
        reply.headers.get("content-security-policy"),
        /script-src 'self'; style-src 'self';/,
      );
      assert.notEqual(await reply.text(), "");
    }
  });
}
