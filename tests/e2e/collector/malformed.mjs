import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { it } from "node:test";

import { adminToken } from "../support/collector.mjs";
import { until } from "../support/programs.mjs";
import { assertRefused } from "./fixtures.mjs";

export function malformedTests(collector) {
  function open(path, headers) {
    const socket = connect(new URL(collector.url).port, "127.0.0.1");
    socket.write(`POST /api/v1/projects/raw${path} HTTP/1.1\r\nHost: collector\r\n`);
    socket.write(`Authorization: Bearer ${adminToken}\r\n${headers.join("\r\n")}\r\n\r\n`);
    return socket.setEncoding("utf8");
  }

  async function firstLine(socket) {
    const [text] = await once(socket, "data");
    return text.split("\r\n")[0];
  }

  async function answerTo(path, headers) {
    const socket = open(path, headers);
    return firstLine(socket).finally(() => socket.destroy());
  }

  it("get JSON for a wrong path or method", async () => {
    assertRefused(await collector.api("GET", "/nothing"), 404, /nothing at/);
    assertRefused(await collector.api("GET", "/projects/a%20b"), 400, /project's name/);
    const reply = await collector.api("DELETE", "/projects/game");
    assertRefused(reply, 405, /takes GET, PUT/);
    assert.equal(reply.headers.get("allow"), "GET, PUT");
  });

  it("are refused on their headers, before any body is sent", async () => {
    const asking = (bytes) => [`Content-Length: ${bytes}`, "Expect: 100-continue"];
    assert.match(await answerTo("/checks", asking(2 ** 20 + 1)), / 413 /);
    assert.match(await answerTo("/submissions", asking(2 ** 40)), / 413 /);
    assert.match(await answerTo("/submissions", ["Transfer-Encoding: chunked"]), / 411 /);

    const large = open("/submissions", asking(2 ** 31));
    assert.match(await firstLine(large), / 100 /);
    assert.match(await answerTo("/submissions", asking(2 ** 30)), / 503 /);
    assert.match(await answerTo("/submissions", asking(1000)), / 100 /);
    large.destroy();
    const admitted = async () => / 100 /.test(await answerTo("/submissions", asking(2 ** 30)));
    await until(admitted, "the abandoned upload to give its share back");
  });
}
