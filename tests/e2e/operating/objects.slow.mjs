import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { assertRefused, databaseOf, fgrun, projectOf, sql } from "../collector/fixtures.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, postgresProgram, sanitized, succeed, until } from "../support/programs.mjs";
import { credentials, objectsOf, skip, startObjectStore } from "./object-store.mjs";

const runOf = (ms) => fgrun({ blocks: { draw: 3, physics: (frame) => ms + (frame % 5) / 100 } });
const run = runOf(4);

describe("a collector with an object store", { skip }, () => {
  let host, store, url;
  before(async () => {
    host = await startCollector();
    store = await startObjectStore();
    url = await store.bucket("runs");
  });
  after(() => Promise.all([host?.stop(), store?.kill()]));

  /** A new database on the host's server, with the contents of a `dump` if one is given. */
  async function newDatabase(t, name, dump) {
    sql(host, `CREATE DATABASE ${name}`);
    const address = databaseOf(host, name);
    if (dump) await succeed(postgresProgram("pg_restore"), ["-Oe", "-d", address, dump]);
    const argsFor = (bucket) => ["--database", address, ...(bucket ? ["--objects", bucket] : [])];
    const objects = objectsOf(host, name);
    return {
      ...objects,
      inStore: () => store.list(`runs/${objects.folder()}`),
      async serve(bucket = url, env = {}) {
        const collector = await startCollector({
          args: argsFor(bucket),
          env: { ...credentials, ...env },
        });
        t.after(() => collector.stop());
        return { ...collector, ...projectOf(collector, "game") };
      },
      async refusal(bucket, env) {
        const args = ["--listen", "127.0.0.1:0", ...argsFor(bucket)];
        const { code, stderr } = await execute(sanitized("framegate-collector"), args, {
          env: { FRAMEGATE_ADMIN_TOKEN: adminToken, ...credentials, ...env },
          timeout: 30_000,
        });
        assert.equal(code, 2, stderr);
        assert.doesNotMatch(stderr, /key-id-of|secret\/of|hunter2/);
        return stderr;
      },
      async backUp() {
        const file = join(temporaryFolder(), "framegate.dump");
        await succeed(postgresProgram("pg_dump"), ["--format=custom", "--file", file, address]);
        return file;
      },
    };
  }

  const download = (collector, { id }) => collector.api("GET", `/submissions/${id}/runs/1`);
  const assertWhole = async (collector, submission, file = run) =>
    assert.ok((await download(collector, submission)).bytes.equals(file), collector.output.stderr);

  async function archive(collector, contents) {
    const sha256 = createHash("sha256").update(contents).digest("hex");
    await collector.must("PUT", `/archives/files/${sha256}`, { body: contents });
    const files = [{ role: "profile", name: "game", sha256, bytes: contents.length }];
    const body = { commit: "1", variant: "default", build: { profile_sha256: sha256 }, files };
    const { id } = await collector.must("POST", "/archives", { body });
    return { id, path: `/archives/files/${sha256}` };
  }

  it("moves old and new runs and builds, each once among several collectors", async (t) => {
    const database = await newDatabase(t, "moving");
    const plain = await database.serve(null);
    const counters = Object.fromEntries(
      Array.from({ length: 30 }, (_, i) => [`c${i}`, () => Math.random() * 1e9]),
    );
    const [large, build] = [fgrun({ frames: 40_000, counters }), randomBytes(2.5 * 2 ** 20)];
    assert.ok(large.length > 4 * 2 ** 20);
    const old = await plain.upload({ commit: "0" }, [large]);
    const { path } = await archive(plain, build);
    const size = await plain.get("/size");

    const pair = await Promise.all([database.serve(), database.serve()]);
    await database.moved();
    assert.deepEqual(await pair[0].get("/size"), size);
    const sent = await Promise.all(
      Array.from({ length: 40 }, (_, i) => pair[i % 2].upload({ commit: `${i + 1}` }, [run])),
    );
    await database.moved();
    assert.deepEqual(await database.inStore(), database.used());
    await assertWhole(pair[0], old, large);
    for (const submission of sent) await assertWhole(pair[1], submission);
    assert.ok((await pair[1].api("GET", path)).bytes.equals(build));

    assert.equal((await download(plain, old)).status, 500);
    await until(() => /give this one the same --objects/.test(plain.output.stderr), "the cause");
  });

  it("deletes what was withdrawn, expired or orphaned a week later, and nothing else", async (t) => {
    const [database, other] = [await newDatabase(t, "deleting"), await newDatabase(t, "other")];
    const [collector, neighbour] = await Promise.all([database.serve(), other.serve()]);
    const theirs = await neighbour.upload({ commit: "1" }, [run]);
    const kept = await collector.upload({ commit: "1" }, [run]);
    const withdrawn = await collector.upload({ commit: "2" }, [run]);
    const expired = await collector.upload({ commit: "3", pull_request: "1" }, [run]);
    const build = await archive(collector, randomBytes(100));
    await Promise.all([database.moved(), other.moved()]);

    const folder = `runs/${database.folder()}`;
    await store.write(`${folder}notes.txt`, "someone else's");
    for (let i = 0; i < 1100; i++) await store.write(folder + randomBytes(31).toString("hex"), "x");
    await collector.must("DELETE", `/submissions/${withdrawn.id}`);
    await collector.must("DELETE", `/archives/${build.id}`);
    database.query(`UPDATE submissions SET created_at = '2000-01-01' WHERE id = ${expired.id}`);
    await collector.must("PUT", "", { body: { keep_raw_days: 1 } });
    await until(() => database.used().length === 2, "the run to expire");

    const all = await database.inStore();
    await database.sweep();
    await database.sweep(6);
    assert.deepEqual(await database.inStore(), all);
    await database.sweep(2);
    assert.deepEqual(await database.inStore(), [...database.used(), "notes.txt"]);
    await assertWhole(collector, kept);
    await assertWhole(neighbour, theirs);

    await collector.upload({ commit: "3", pull_request: "1" }, [run]);
    await database.moved();
    await assertWhole(collector, expired);
  });

  it("restores a backup whole, and deletes nothing while two copies are in use", async (t) => {
    const original = await newDatabase(t, "original");
    const first = await original.serve();
    const [a, b] = [
      await first.upload({ commit: "a" }, [run]),
      await first.upload({ commit: "b" }, [run]),
    ];
    await original.moved();
    await original.sweep();
    const dump = await original.backUp();
    await first.must("DELETE", `/submissions/${a.id}`);
    const later = await first.upload({ commit: "later" }, [run]);
    await original.moved();
    await original.sweep();
    await original.sweep(6);

    const copy = await newDatabase(t, "copied", dump);
    const second = await copy.serve();
    await second.must("DELETE", `/submissions/${b.id}`);
    for (let round = 0; round < 3; round++) {
      await copy.sweep(8);
      await original.sweep(8);
    }
    await assertWhole(second, a);
    await assertWhole(first, b);
    await assertWhole(first, later);
    for (const { output } of [first, second])
      assert.match(output.stderr, /a copy of this database/);

    await first.stop();
    await copy.sweep(8);
    const all = await copy.inStore();
    copy.query(`UPDATE unused_objects SET since = '2000-01-01';
      UPDATE object_store SET sweep_at = now() - interval '8 days'`);
    await until(() => copy.query("SELECT sweep_at > now() FROM object_store") === "t", "a sweep");
    assert.deepEqual(await copy.inStore(), all, "a week without sweeps does not count");
    await copy.sweep(8);
    assert.equal(copy.used().length, 2);
    assert.deepEqual(await copy.inStore(), copy.used());
    await assertWhole(second, a);
  });

  it("starts only with the store that holds its objects, or a copy of it", async (t) => {
    const database = await newDatabase(t, "starting");
    const first = await database.serve(`${url}/a.b/c/`);
    const submission = await first.upload({ commit: "1" }, [run]);
    await database.moved();
    await first.stop();

    const spare = await store.bucket("spare");
    for (const [bucket, env, message] of [
      [null, {}, /in an object store; add --objects http:\S+\/runs\/a\.b\/c\n/],
      [spare, {}, /objects are in \S+\/runs\/a\.b\/c, .* is not in \S+\/spare/],
      [`${url}-missing`, {}, /404 NoSuchBucket/],
      [new URL(url).origin, {}, /is not a bucket/],
      [url, { AWS_SECRET_ACCESS_KEY: "hunter2" }, /403 SignatureDoesNotMatch/],
      [url, { AWS_SECRET_ACCESS_KEY: "" }, /needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY/],
      [url.replace("//", "//me:hunter2@"), {}, /without credentials/],
      ["s3://runs", {}, /takes https:\/\/HOST\/BUCKET/],
    ])
      assert.match(await database.refusal(bucket, env), message);

    const folder = database.folder();
    for (const name of await store.list(`runs/a.b/c/${folder}`))
      await store.write(`spare/${folder}${name}`, await store.read(`runs/a.b/c/${folder}${name}`));
    await assertWhole(await database.serve(spare), submission);
  });

  it("sweeps in a folder of a bucket, and names an object that is damaged or gone", async (t) => {
    const database = await newDatabase(t, "damaged");
    const collector = await database.serve(`${url}/studio`);
    const submission = await collector.upload({ commit: "1" }, [run]);
    await database.moved();
    const folder = `runs/studio/${database.folder()}`;
    await store.write(folder + "0".repeat(62), "x");
    await database.sweep();
    await database.sweep(8);
    assert.deepEqual(await store.list(folder), database.used());

    const path = folder + database.used()[0];
    await store.write(path, runOf(5));
    assert.equal((await download(collector, submission)).status, 500);
    await store.remove(path);
    assert.equal((await download(collector, submission)).status, 500);
    await until(() => /is damaged\n.* is not in /s.test(collector.output.stderr), "the causes");
  });

  it("uses no proxy, follows no redirect, and logs no credential that a store repeats", async (t) => {
    const asked = [];
    const server = createServer((request, reply) => {
      asked.push([request.url.split("?")[0], request.headers["x-amz-security-token"]]);
      reply.writeHead(307, { location: "/elsewhere" });
      reply.end(`<Code>TemporaryRedirect</Code>${JSON.stringify(request.headers)}`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close());
    const mock = `http://127.0.0.1:${server.address().port}`;
    const env = { http_proxy: mock, no_proxy: "", NO_PROXY: "", AWS_SESSION_TOKEN: "hunter2" };
    const database = await newDatabase(t, "redirected");
    assert.match(await database.refusal(`${mock}/runs`, env), /307 TemporaryRedirect\n/);
    assert.deepEqual(asked, [["/runs/", "hunter2"]]);
  });

  it("takes uploads and gives trends and verdicts while the store hangs or is down", async (t) => {
    const database = await newDatabase(t, "outage");
    let collector = await database.serve();
    const job = (ms) => [ms, ms + 0.002, ms + 0.004].map(runOf);
    let base;
    for (let i = 1; i <= 10; i++)
      base = await collector.upload({ commit: `m${i}`, parents: [`m${i - 1}`] }, job(4));
    const { path } = await archive(collector, randomBytes(100));
    await database.moved();

    const check = async () => {
      const request = { commit: "slow", base: "m10", policy: { gate: "physics" } };
      const { verdict, result } = await collector.check(request);
      return [verdict, result.caveats.some(({ message }) => /object store/.test(message))];
    };
    store.signal("SIGSTOP");
    const head = await collector.upload({ commit: "slow", pull_request: "1" }, job(5));
    assert.deepEqual(await check(), ["regression", true]);
    let answered = 0;
    const readers = Array.from({ length: 30 }, () =>
      download(collector, base).finally(() => answered++),
    );
    await until(() => answered >= 29, "all but one reader to be turned away");
    assert.equal((await collector.trend()).commit.length, 10);
    for (const reply of await Promise.all(readers)) assertRefused(reply, 503, /its storage/);

    await store.kill();
    await collector.stop();
    collector = await database.serve();
    assert.deepEqual(await check(), ["regression", true]);
    assertRefused(await collector.api("GET", path), 503, /its storage/);
    await assertWhole(collector, head, runOf(5));

    await store.start();
    await database.moved();
    await until(async () => (await download(collector, base)).status === 200, "the store");
    assert.deepEqual(await check(), ["regression", false]);
    assert.doesNotMatch(collector.output.stderr, /key-id-of|secret\/of/);
  });
});
