// Several collectors, a pooler and a replica, each a real process.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { fgrun, projectOf, sql } from "../collector/fixtures.mjs";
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

test("a full disk can be read and deleted from, and takes uploads again once there is room", async (t) => {
  const disk = join(temporaryFolder(), "disk");
  mkdirSync(disk);
  if (
    (await execute("mount", ["-t", "tmpfs", "-o", "size=150m,mode=755", "none", disk])).code !== 0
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
  const kept = await project.upload({ commit: "1" }, [large]);
  const unwanted = await project.upload({ commit: "0" }, [large]);

  assert.throws(() => writeFileSync(join(disk, "filler"), Buffer.alloc(150 << 20)), /ENOSPC/);
  for (const run of [large, fgrun({ frames: 2000, blocks: { c: (frame) => frame % 89 } })]) {
    const { status, json } = await project.tryUpload({ commit: "2" }, [run]);
    assert.equal(status, 503, JSON.stringify(json));
  }
  const run = `/submissions/${kept.id}/runs/1`;
  assert.deepEqual((await project.api("GET", run)).bytes, large);
  assert.equal((await project.get(`${run}/frames/5`)).frame, 5);
  assert.equal((await fetch(`${collector.url}/readyz`)).status, 503);
  sql(collector, "SELECT pg_switch_wal()"); // so that deleting needs a new segment of the log
  await project.must("DELETE", `/submissions/${unwanted.id}`);
  await project.must("PUT", "", { body: { keep_raw_days: 30 } });

  rmSync(join(disk, "filler"));
  await until(
    async () => (await project.tryUpload({ commit: "3" }, [large])).status < 300,
    "room",
    60_000,
  );
  assert.deepEqual((await project.trend()).commit, ["1", "3"]);
});

test("the Compose file needs its secrets only to start, and has no default for them", async (t) => {
  const PATH = `${process.env.PATH}:${root}/build/conda/docker-compose/bin`;
  const cwd = temporaryFolder({ "docker-compose.yml": readFileSync(`${root}/docker-compose.yml`) });
  const secrets = async () => {
    const { code, stdout, stderr } = await execute(
      "sh",
      ["-c", "docker-compose config --format json"],
      { cwd, env: { PATH } },
    );
    if (code === 127) return undefined;
    assert.equal(code, 0, stderr);
    const { PGPASSWORD, FRAMEGATE_ADMIN_TOKEN } = JSON.parse(stdout).services.collector.environment;
    return [PGPASSWORD, FRAMEGATE_ADMIN_TOKEN];
  };
  if (!(await secrets())) return t.skip("docker-compose takes micromamba");
  assert.deepEqual(await secrets(), ["", ""]);
  writeFileSync(join(cwd, ".env"), "POSTGRES_PASSWORD=a\nFRAMEGATE_ADMIN_TOKEN=b\n");
  assert.deepEqual(await secrets(), ["a", "b"]);
});
