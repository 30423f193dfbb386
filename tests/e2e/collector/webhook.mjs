import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { after, before, it } from "node:test";

import { until } from "../support/programs.mjs";
import { assertRefused, projectOf, sql } from "./fixtures.mjs";
import { range, settledFindings, uploadHistory } from "./histories.mjs";

const SECRET = "T0-secret-of-the-channel";

/** A channel on loopback. It answers from `replies`, and then with 200. */
export async function startChannel() {
  const channel = { received: [], replies: [] };
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    channel.received.push({ url, type: headers["content-type"], ...(await json(request)) });
    response.writeHead(...(channel.replies.shift() ?? [200])).end(url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/${SECRET}`;
  return Object.assign(channel, { url, close: () => server.close() });
}

/** As if all the waiting were over. */
export const SKIP_WAITS =
  "UPDATE findings SET announce_at = now() WHERE announce_at IS NOT NULL;" +
  "UPDATE webhooks SET due_at = now()";

export function webhookTests(collector) {
  const project = projectOf(collector, "announced");
  const set = (body, token) => project.api("PUT", "/webhook", { body, token });
  const shown = () => project.get("/webhook");
  const secondsToRetry = () =>
    Number(sql(collector, "SELECT extract(epoch FROM due_at - now()) FROM webhooks"));
  let channel;
  before(async () => (channel = await startChannel()));
  after(() => channel.close());

  it("is set by an admin, to an http(s) URL", async () => {
    assertRefused(await project.api("GET", "/webhook"), 404, /project/);
    await project.must("PUT", "", { body: {} });
    assertRefused(await project.api("GET", "/webhook"), 404, /no webhook/);
    assertRefused(
      await set({ url: channel.url }, (await project.token("write")).token),
      403,
      /admin/,
    );
    for (const url of [
      channel.url.replace("http", "ftp"),
      channel.url.slice(7),
      `${channel.url} x`,
    ]) {
      const reply = await set({ url });
      assertRefused(reply, 400, /^"url" must be an http:\/\/ or https:\/\/ URL$/);
    }
    const dashboard_url = `${collector.url}/|<!here>`;
    assertRefused(await set({ url: channel.url, dashboard_url }), 400, /plain address/);

    const reply = await set({ url: channel.url, dashboard_url: collector.url });
    const expected = { host: "127.0.0.1", dashboard_url: collector.url, waiting: 0 };
    assert.deepEqual(reply.json, { ...expected, last_error: null });
  });

  it("keeps quiet about old history, and retries news until it arrives", async () => {
    const describe = (place) => ({
      blocks: { "a`*b* & <@U1>": place < 6 ? 2 : place < 36 ? 3 : 4 },
      labels: { benchmark: "<!channel>" },
    });
    await uploadHistory(project, range(0, 42), describe);
    assert.equal((await settledFindings(project)).length, 2);
    assert.equal((await shown()).waiting, 1);

    channel.replies.push([302, { location: "/elsewhere" }], [429, { "retry-after": "1800" }]);
    for (const failure of ["HTTP 302; redirects are not followed", "HTTP 429", null]) {
      sql(collector, SKIP_WAITS);
      await until(async () => (await shown()).last_error === failure, failure ?? "the delivery");
      if (failure === "HTTP 429") assert.ok(secondsToRetry() > 1000);
    }
    assert.deepEqual(
      channel.received.map(({ url }) => url),
      Array(3).fill(`/${SECRET}`),
    );

    const { type, text } = channel.received[2];
    const [{ id }] = await settledFindings(project);
    assert.equal(type, "application/json");
    const [heading, , where, figures] = text.split("\n");
    assert.equal(heading, "1 new finding in `announced`");
    assert.equal(
      figures.replace(/\d+\.\d+/g, Math.round),
      "Frame time 4 → 5 ms (+25%); `a'*b* &amp; &lt;@U1&gt;` +1 ms",
    );
    assert.equal(
      where,
      "`&lt;!channel&gt;` · `default` · `default` *got slower* between `c35` and `c36` " +
        `<${collector.url}/#/p/announced/findings/${id}|Open the finding>`,
    );

    await uploadHistory(project, [42], describe);
    await settledFindings(project);
    assert.equal((await shown()).waiting, 0);
  });

  it("never shows or logs its URL, and can be deleted", async () => {
    const replies = [await shown(), await project.must("DELETE", "/webhook")];
    assert.match(collector.output.stderr, /the webhook of announced failed: HTTP 429/);
    assert.ok(!JSON.stringify([replies, collector.output]).includes(SECRET));
    assertRefused(await project.api("DELETE", "/webhook"), 404, /no webhook/);
  });
}
