import assert from "node:assert/strict";
import { it } from "node:test";

import { adminToken } from "../support/collector.mjs";
import { assertRefused, fgrun, projectOf, sql } from "./fixtures.mjs";

export function accessTests(collector) {
  const run = fgrun();

  it("lists public projects for anyone", async () => {
    const project = projectOf(collector, "public");
    await project.must("PUT", "", { body: {} });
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
          keep_raw_days: 0,
          keep_pull_request_days: 0,
          commit_url: null,
        },
      ],
    });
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
