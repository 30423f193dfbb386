// A real S3-compatible server, SeaweedFS, on loopback and without telemetry.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";

import { sql } from "../collector/fixtures.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { root, start, until } from "../support/programs.mjs";
import { freePort } from "./postgres.mjs";

const weed = [join(root, "build/conda/seaweedfs/bin"), ...process.env.PATH.split(":")]
  .map((folder) => join(folder, "weed"))
  .find(existsSync);

export const skip = !weed && "SeaweedFS is not installed";

export const credentials = {
  AWS_ACCESS_KEY_ID: "key-id-of-the-tests",
  AWS_SECRET_ACCESS_KEY: "secret/of+the:tests",
  AWS_SESSION_TOKEN: "",
};

const identity = {
  name: "collector",
  credentials: [
    { accessKey: credentials.AWS_ACCESS_KEY_ID, secretKey: credentials.AWS_SECRET_ACCESS_KEY },
  ],
  actions: ["Read", "Write", "List"],
};

/** Tests look into the buckets through the server's own file API, and so not as the collector does. */
export async function startObjectStore() {
  const cwd = temporaryFolder({ "s3.json": JSON.stringify({ identities: [identity] }) });
  const ports = {};
  for (const part of ["master", "volume", "filer", "s3"])
    for (const name of [`${part}.port`, `${part}.port.grpc`])
      do ports[name] = await freePort();
      while (Object.values(ports).filter((port) => port === ports[name]).length > 1);
  const args = [
    ...["-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"],
    ...["-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=200"],
    ...["-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms"],
    ...["-volume.minFreeSpace=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"],
    ...["-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"],
    ...Object.entries(ports).map(([name, port]) => `-${name}=${port}`),
  ];
  const url = `http://127.0.0.1:${ports["s3.port"]}`;
  const files = (path, options) =>
    fetch(`http://127.0.0.1:${ports["filer.port"]}/buckets/${path}`, options);
  const change = async (method, path, body) =>
    assert.ok((await files(path, { method, body })).ok, `${method} ${path}`);

  let running;
  const signal = (name) => running.child.kill(name);
  process.once("exit", () => signal("SIGKILL"));
  const store = {
    signal,
    async start() {
      running = start(weed, args, { cwd, timeout: 3_600_000 });
      const answers = () => {
        assert.equal(running.child.exitCode, null, running.output.stderr.slice(-2000));
        return fetch(url).catch(() => false);
      };
      await until(answers, "SeaweedFS", 120_000);
    },
    async kill() {
      signal("SIGKILL");
      await running.done;
    },
    /** Makes a bucket, and gives its URL. */
    async bucket(name) {
      await change("POST", `${name}/`);
      return `${url}/${name}`;
    },
    /** The names in "BUCKET/FOLDER/". */
    async list(folder) {
      const reply = await files(`${folder}?limit=1000000`, {
        headers: { accept: "application/json" },
      });
      const entries = reply.ok ? (await reply.json()).Entries : [];
      return (entries ?? []).map(({ FullPath }) => FullPath.split("/").at(-1)).sort();
    },
    read: async (path) => Buffer.from(await (await files(path)).arrayBuffer()),
    write: (path, body) => change("PUT", path, body),
    remove: (path) => change("DELETE", path),
  };
  await store.start();
  return store;
}

/** What a test asks of the database behind `collector`, or of another on its server. */
export function objectsOf(collector, database) {
  const query = (statement) => sql(collector, statement, database);
  const waiting = (table) => `(SELECT count(*) FROM ${table} WHERE data IS NOT NULL)`;
  const objects = {
    query,
    folder: () => query("SELECT folder FROM object_store"),
    waiting: () => Number(query(`SELECT ${waiting("run_pieces")} + ${waiting("archive_pieces")}`)),
    moved: () => until(() => objects.waiting() === 0, "everything to be moved", 300_000),
    /** The names in the folder, as `list` should give them once it is swept. */
    used: () =>
      [...query("SELECT split_part(object, '/', 2) FROM used_objects").split("\n"), "marker"]
        .filter(Boolean)
        .sort(),
    /** Has the whole folder swept, as if `days` had passed in which it was swept every hour. */
    async sweep(days = 0) {
      query(`UPDATE object_store SET sweep_at = now(), swept_to = NULL;
        UPDATE unused_objects SET since = since - interval '${days} days'`);
      const rests = "SELECT sweep_at > now() + interval '1 minute' FROM object_store";
      await until(() => query(rests) === "t", "a sweep", 300_000);
    },
  };
  return objects;
}
