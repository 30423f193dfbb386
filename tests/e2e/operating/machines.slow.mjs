// Several collectors, a pooler and a replica, each a real process.
import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { fgrun, projectOf } from "../collector/fixtures.mjs";
import { range, settledFindings, uploadHistory } from "../collector/histories.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, framegateJson, root, start, succeed, until } from "../support/programs.mjs";
import { asServer, freePort, serverFolder, startPostgres } from "./postgres.mjs";

const step = (place) => ({ blocks: { physics: place < 10 ? 2 : 3 } });

test("two collectors start at once behind PgBouncer, and do background work once", async (t) => {
  const [postgres, port] = await Promise.all([startPostgres(), freePort()]);
  const cwd = serverFolder({
    users: '"framegate" ""\n',
    "pool.ini": `[databases]\npostgres = host=127.0.0.1 port=${postgres.port}\n[pgbouncer]
listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users
pool_mode = transaction\ndefault_pool_size = 3\n`,
  });
  const pooler = start("/usr/sbin/pgbouncer", ["pool.ini"], { ...asServer, cwd });
  await until(() => pooler.output.stderr.includes("process up"), "PgBouncer");
  const args = ["--database", `postgresql://framegate@127.0.0.1:${port}/postgres`];
  const pair = await Promise.all([startCollector({ args }), startCollector({ args })]);
  t.after(async () => {
    await Promise.all(pair.map((collector) => collector.stop()));
    pooler.child.kill();
    await Promise.all([pooler.done, postgres.crash()]);
  });

  const projects = pair.map((collector) => projectOf(collector, "game"));
  await Promise.all(
    projects.map((project, half) =>
      uploadHistory(
        project,
        range(0, 10).map((i) => 2 * i + half),
        step,
      ),
    ),
  );
  await settledFindings(projects[0]);
  assert.equal(await postgres.query("SELECT count(*), min(revision) FROM findings"), "1|c10");
  assert.equal((await projects[1].check({ commit: "c10", base: "c9" })).verdict, "regression");
  const logs = pair.map(({ output }) => output.stderr).join();
  assert.equal(logs.match(/applying migration 001/g).length, 1);
  assert.doesNotMatch(logs, /error/);
});

test("a collector fails over to a replica once that is promoted", async (t) => {
  const primary = await startPostgres();
  const replica = await startPostgres(primary);
  const hosts = [replica, primary].map(({ port }) => `127.0.0.1:${port}`).join();
  const collector = await startCollector({
    args: ["--database", `postgresql://framegate@${hosts}/postgres`],
  });
  t.after(() => Promise.all([collector.stop(), primary.crash(), replica.crash()]));
  const project = projectOf(collector, "game");
  await project.upload({ commit: "1" }, [fgrun()]);
  await until(
    async () => (await replica.query("SELECT count(*) FROM submissions").catch(() => 0)) === "1",
    "replication",
  );

  await primary.crash();
  assert.equal((await fetch(`${collector.url}/readyz`)).status, 503);
  const folder = temporaryFolder({ "run.fgrun": fgrun() });
  const upload = framegateJson(["upload", folder, "--benchmark=city", "--commit=2"], {
    env: collector.environment("game"),
  });
  await until(() => /submissions 503/.test(collector.output.stderr), "a refusal");
  await replica.promote();
  assert.equal((await upload).code, 0);
  assert.deepEqual((await project.trend()).commit, ["1", "2"]);
});

test("a full disk stores nothing in part, and uploads go on once there is room", async (t) => {
  const disk = join(temporaryFolder(), "disk");
  mkdirSync(disk);
  if (
    (await execute("mount", ["-t", "tmpfs", "-o", "size=100m,mode=755", "none", disk])).code !== 0
  ) {
    return t.skip("making a small disk takes root");
  }
  const collector = await startCollector({ data: join(disk, "data") });
  t.after(() => collector.stop().finally(() => succeed("umount", ["--lazy", disk])));
  const project = projectOf(collector, "game");
  const large = fgrun({
    frames: 100_000,
    blocks: { a: (frame) => 1 + (frame % 97), b: (frame) => frame % 89 },
  });
  await project.upload({ commit: "1" }, [large]);

  assert.throws(() => writeFileSync(join(disk, "filler"), Buffer.alloc(100 << 20)), /ENOSPC/);
  for (const run of [large, fgrun({ frames: 2000, blocks: { c: (frame) => frame % 89 } })]) {
    const { status, json } = await project.tryUpload({ commit: "2" }, [run]);
    assert.equal(status, 503, JSON.stringify(json));
  }
  rmSync(join(disk, "filler"));
  await until(
    async () => (await project.tryUpload({ commit: "3" }, [large])).status < 300,
    "room",
    60_000,
  );
  assert.deepEqual((await project.trend()).commit, ["1", "3"]);
});

test("the Compose file is valid, and has no default secret", async (t) => {
  const PATH = `${process.env.PATH}:${root}/build/conda/docker-compose/bin`;
  const config = (env) =>
    execute("sh", ["-c", "docker-compose config -q"], { cwd: root, env: { PATH, ...env } });
  const valid = await config({ POSTGRES_PASSWORD: "a", FRAMEGATE_ADMIN_TOKEN: "b" });
  if (valid.code === 127) return t.skip("docker-compose takes micromamba");
  assert.equal(valid.code, 0, valid.stderr);
  assert.match((await config({ POSTGRES_PASSWORD: "a" })).stderr, /choose an admin token/);
  assert.match((await config({ FRAMEGATE_ADMIN_TOKEN: "b" })).stderr, /choose a password/);
});
