// Starting, stopping and dying, with a private PostgreSQL and with somebody else's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chownSync, copyFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { adminToken, startCollector, submissionBody } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, sanitized, until } from "../support/programs.mjs";
import { databaseOf, fgrun, projectOf, sql } from "./fixtures.mjs";

const NOBODY = 65534;
const run = fgrun();

const lockFile = (data) => join(data, "postgres/cluster/postmaster.pid");
const commits = async (collector) => (await projectOf(collector, "game").trend()).commit;

async function assertWillNotStart(args, message) {
  const result = await execute(sanitized("framegate-collector"), args);
  assert.equal(result.code, 2);
  assert.match(result.stderr, message);
  return result;
}

describe("the collector's life", () => {
  let collector;
  before(async () => {
    collector = await startCollector();
    await projectOf(collector, "game").upload({ commit: "1" }, [run]);
  });
  after(() => collector.stop());

  it("keeps its database off the network and its token to itself", () => {
    assert.equal(sql(collector, "SHOW listen_addresses"), "");
    assert.equal(statSync(join(collector.data, "postgres")).mode & 0o777, 0o700);
    sql(collector, "COPY (SELECT) TO PROGRAM 'env > ../environment'");
    const environment = readFileSync(join(collector.data, "postgres/environment"), "utf8");
    assert.ok(environment.includes("PATH=") && !environment.includes(adminToken));
  });

  it("says why it cannot start", async () => {
    const taken = new URL(collector.url).host;
    const folder = ["--data", collector.data];
    await assertWillNotStart(["--listen", ":0", ...folder], /another collector is using/);
    await assertWillNotStart(["--listen", taken, ...folder], /already in use/);
    await assertWillNotStart(["--listen", "nowhere", ...folder], /takes HOST:PORT/);
    const broken = ["--listen", ":0", "--database", "postgresql://me:secret@[x"];
    const { stderr } = await assertWillNotStart(broken, /address is not like/);
    assert.doesNotMatch(stderr, /secret/);
  });

  it("shares a database with a collector that starts at once, unless it is newer", async () => {
    sql(collector, "CREATE DATABASE shared");
    const args = ["--database", databaseOf(collector, "shared")];
    const pair = await Promise.all([startCollector({ args }), startCollector({ args })]);
    try {
      await projectOf(pair[0], "game").upload({ commit: "7" }, [run]);
      assert.deepEqual(await commits(pair[1]), ["7"]);
    } finally {
      await Promise.all([pair[0].stop("SIGINT"), pair[1].stop()]);
    }
    sql(collector, "INSERT INTO migrations VALUES (999, 'future')", "shared");
    await assertWillNotStart(["--listen", ":0", ...args], /schema 999.*run a newer/);
  });

  it("finishes an upload that is under way when it is told to stop", async () => {
    const body = submissionBody({ benchmark: "city", commit: "2" }, [run]);
    const upload = request(`${collector.url}/api/v1/projects/game/submissions`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${adminToken}`,
        "content-length": body.length,
        expect: "100-continue",
      },
    });
    await once(upload, "continue");
    const stopped = collector.stop();
    await until(() => /stopping/.test(collector.output.stderr), "the signal to arrive");
    const [response] = await once(upload.end(body), "response");
    assert.equal(response.resume().statusCode, 201);
    await stopped;
    assert.ok(!existsSync(lockFile(collector.data)));
  });

  it("runs as an ordinary user, in a deep folder, with a token of its own", async () => {
    const home = temporaryFolder();
    const program = join(home, "framegate-collector");
    copyFileSync(sanitized("framegate-collector"), program);
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    if (user.uid) chownSync(home, NOBODY, NOBODY);

    const data = join(home, "it's deep, é".repeat(12), "data");
    const env = { FRAMEGATE_ADMIN_TOKEN: "" };
    const own = await startCollector({ data, program, env, cwd: home, ...user });
    try {
      const [, path] = /^The admin token is in (.*)$/m.exec(own.output.stdout);
      assert.equal(statSync(path).mode & 0o777, 0o600);
      const token = readFileSync(path, "utf8").trim();
      const reply = await projectOf(own, "game").tryUpload({ commit: "1" }, [run], token);
      assert.equal(reply.status, 201);
    } finally {
      await own.stop();
    }
  });
});
