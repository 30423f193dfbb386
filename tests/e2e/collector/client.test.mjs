// The runner against stand-in servers that misbehave.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { describe, it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate } from "../support/programs.mjs";

const token = "token-that-must-stay-secret";
const capture = join(temporaryFolder({ "run.csv": "frame_ms\n5\n5\n5\n" }), "run.csv");
const uploadOf = (file, commit) => ["upload", file, "--benchmark", "city", "--commit", commit];
const upload = uploadOf(capture, "a");
const check = ["check", "--benchmark", "city", "--commit", "b", "--base", "a"];

const answer = (status, headers, body) => (response) =>
  response.writeHead(status, headers).end(body);
const stored = answer(201, {}, '{"id":"1"}');

async function run(args, env, cwd) {
  const result = await framegate(args, { cwd, env: { FRAMEGATE_TOKEN: `${token}\r\n`, ...env } });
  assert.ok(!(result.stdout + result.stderr).includes(token));
  return result;
}

/** Runs a command against a server that gives the answers in turn, and then the last for ever. */
async function against(answers, args, cwd) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const pieces = [];
    for await (const piece of request) pieces.push(piece);
    requests.push({ headers: request.headers, body: Buffer.concat(pieces), at: Date.now() });
    (answers[requests.length - 1] ?? answers.at(-1))(response);
  });
  server.on("checkContinue", (...exchange) => server.emit("request", ...exchange));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const result = await run(args, { FRAMEGATE_URL: url }, cwd).finally(() => server.close());
  return { ...result, requests };
}

describe("the runner's client", { concurrency: true }, () => {
  it("sends the same again after throttling and a dropped connection", async () => {
    const drop = (response) => response.destroy();
    const answers = [answer(429, { "Retry-After": "1" }), drop, stored];
    const { code, stderr, requests } = await against(answers, upload);
    assert.equal(code, 0, stderr);
    assert.ok(requests[1].at - requests[0].at >= 950);
    assert.deepEqual(requests[2].body, requests[0].body);
    assert.equal(requests[2].headers.authorization, `Bearer ${token}`);
  });

  it("gives up on a server that stays busy, or asks for too long a wait", async () => {
    const busy = await against([answer(503, {}, `<p>Bearer ${token}</p>`)], upload);
    assert.deepEqual([busy.code, busy.requests.length], [2, 4]);
    assert.match(busy.stderr, /HTTP status 503/);
    const away = await against([answer(503, { "Retry-After": "3600" })], upload);
    assert.deepEqual([away.code, away.requests.length], [2, 1]);
  });

  it("sends a large body to a server that never says to continue", async () => {
    const noise = Array.from(
      { length: 60_000 },
      (_, i) => 5 + (Math.sin(i * i) + 1).toFixed(6) / 1,
    );
    const large = join(
      temporaryFolder({ "run.csv": `frame_ms\n${noise.join("\n")}\n` }),
      "run.csv",
    );
    const { code, requests } = await against([stored], uploadOf(large, "a"));
    assert.deepEqual([code, requests[0].headers.expect], [0, "100-continue"]);
  });

  it("tries four times when the TLS handshake fails", async () => {
    let tries = 0;
    const server = createTcpServer((socket) =>
      socket.on("error", () => {}).end(`not TLS ${++tries}`),
    );
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const { code } = await run(upload, {
      FRAMEGATE_URL: `https://127.0.0.1:${server.address().port}`,
    });
    assert.deepEqual([code, tries], [2, 4]);
  });

  it("stores HEAD as its commit, and a changelist as its number", async () => {
    const repo = await gameRepo();
    const sent = async (commit, cwd) => {
      const { requests, stderr } = await against([stored], uploadOf(capture, commit), cwd);
      return requests.length
        ? JSON.parse(requests[0].body.toString().split("\n")[0]).commit
        : stderr;
    };
    await repo.git("tag", "v1");
    const names = ["HEAD", "main", "v1", "1200"];
    const commits = await Promise.all(names.map((name) => sent(name, repo.folder)));
    assert.deepEqual(commits, [repo.first, repo.first, "v1", "1200"]);
    assert.match(await sent("HEAD", temporaryFolder()), /"HEAD" names no commit/);
  });

  it("does not follow a redirect", async () => {
    const moved = await against([answer(307, { Location: "/moved" }), stored], upload);
    assert.deepEqual([moved.code, moved.requests.length], [2, 1]);
    assert.match(moved.stderr, /redirects to \/moved/);
  });

  it("never takes a stranger for a collector that passed the check", async () => {
    assert.equal((await against([answer(200, {}, "<html>Sign in</html>")], check)).code, 2);
    assert.match((await against([stored], check)).stderr, /without a verdict/);
  });

  it("says that the collector is down", async () => {
    const gone = await against([(response) => response.destroy()], check);
    assert.equal(gone.code, 2);
    assert.match(gone.stderr, /cannot reach the collector at http:\/\/127\.0\.0\.1:\d+: /);
  });

  it("names a setting that is missing or wrong", async () => {
    const url = "http://127.0.0.1:0";
    const cases = [
      [{}, /set FRAMEGATE_URL/],
      [{ FRAMEGATE_URL: "127.0.0.1:0" }, /starts with http/],
      [{ FRAMEGATE_URL: `http://me:${token}@127.0.0.1:0` }, /cannot hold a user/],
      [{ FRAMEGATE_URL: url, FRAMEGATE_PROJECT: "../x" }, /FRAMEGATE_PROJECT: /],
      [{ FRAMEGATE_URL: url, FRAMEGATE_TOKEN: `${token}\nX: y` }, /line break/],
    ];
    for (const [env, message] of cases) {
      const { code, stderr } = await run(check, env);
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });
});
