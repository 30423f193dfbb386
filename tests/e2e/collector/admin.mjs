// `framegate token` and `framegate project`.
import assert from "node:assert/strict";
import { it } from "node:test";

import { adminToken } from "../support/collector.mjs";
import { framegate } from "../support/programs.mjs";
import { fgrun, projectOf } from "./fixtures.mjs";
import { startChannel } from "./webhook.mjs";

export function adminTests(collector) {
  const text = (slug, line, token = adminToken) =>
    framegate(line.split(" "), { env: collector.environment(slug, token) });
  const json = async (slug, line, token) =>
    JSON.parse((await text(slug, `${line} --json`, token)).stdout);

  it("makes, lists and revokes tokens, and the project with the first", async () => {
    const made = await json("keys", "token create --name ci --scope write");
    const caller = () => collector.api("GET", "/caller", { token: made.token });
    assert.deepEqual((await caller()).json, { scope: "write", name: "ci", project: "keys" });
    assert.match((await json("keys", "token list", made.token)).error.message, /"admin"/);

    const { stdout } = await text("other", "token list --project keys");
    assert.match(stdout, new RegExp(`${made.id} +ci +write`));
    assert.ok(!stdout.includes(made.token));

    assert.ok((await json("keys", `token revoke ${made.id}`)).revoked_at);
    assert.equal((await caller()).status, 401);
    assert.match((await json("keys", "token revoke ../webhook")).error.message, /not an id/);
    assert.equal(JSON.parse((await text("keys", "token --json list")).stdout).tokens.length, 1);
  });

  it("says who calls without a token, and with the collector's", async () => {
    const caller = async (token) => (await collector.api("GET", "/caller", { token })).json;
    assert.deepEqual(await caller(null), { scope: null, name: null, project: null });
    assert.deepEqual(await caller(), { scope: "admin", name: "collector", project: null });
  });

  it("makes a project once, and changes only the settings given", async () => {
    await json("x", "project create made --keep-raw-days 7 --commit-url https://g.test/{commit}");
    assert.match((await json("x", "project create made")).error.message, /exists/);
    assert.match((await json("mdae", "project set --public yes")).error.message, /no project/);

    await json("made", "project set --public-badges yes --main-branch trunk --commit-url none");
    assert.deepEqual(await json("made", "project show"), {
      slug: "made",
      main_branch: "trunk",
      public: false,
      public_badges: true,
      commit_url: null,
      keep_raw_days: 7,
      keep_pull_request_days: 0,
    });
    assert.match((await text("made", "project list")).stdout, /made +trunk +no/);
  });

  it("gives a badge that opens, and withdraws a submission", async () => {
    const project = projectOf(collector, "tidied");
    await project.upload({ commit: "1" }, [fgrun()]);
    await project.upload({ commit: "2" }, [fgrun()]);
    await json("tidied", "project set --public-badges yes");
    const [, picture] = /!\[.*?\]\((.*?)\)/.exec((await text("tidied", "project badges")).stdout);
    assert.match(await (await fetch(picture)).text(), /<svg.*city/s);

    const [newest] = (await json("tidied", "project submissions --limit 1")).submissions;
    assert.equal((await text("tidied", `project withdraw ${newest.id}`)).code, 0);
    assert.deepEqual((await project.trend()).commit, ["1"]);
  });

  it("sets, tests and removes the webhook, and never shows its address", async (t) => {
    const channel = await startChannel();
    t.after(() => channel.close());
    await json("x", "project create hooked");
    const { stdout } = await text("hooked", `project webhook --url ${channel.url}`);
    assert.match(stdout, /host +127.0.0.1/);
    assert.ok(!stdout.includes(channel.url));

    assert.equal((await json("hooked", "project webhook --test")).delivered, true);
    assert.match(channel.received[0].text, /a test.*`hooked`/);
    channel.replies.push([410]);
    const refused = await text("hooked", "project webhook --test");
    assert.deepEqual([refused.code, /HTTP 410/.test(refused.stderr)], [2, true]);

    await json("hooked", "project webhook --remove");
    assert.match((await json("hooked", "project webhook --test")).error.message, /no webhook/);
  });
}
