// PostgreSQL's own programs, for tests that need a server which is not the collector's.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { postgresProgram, succeed } from "../support/programs.mjs";

const idOf = (which) => Number(execFileSync("id", [which, "postgres"]));

/** Servers refuse to run as root. */
export const asServer =
  process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g"), cwd: "/" } : {};

export function serverFolder(files) {
  const folder = temporaryFolder(files);
  if (asServer.uid) chownSync(folder, asServer.uid, asServer.gid);
  chmodSync(folder, 0o700);
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A new server on a port of its own, or a streaming replica of `primary`. */
export async function startPostgres(primary) {
  const [folder, port] = [serverFolder(), await freePort()];
  const run = (name, ...args) => succeed(postgresProgram(name), ["-D", folder, ...args], asServer);
  if (primary)
    await run("pg_basebackup", "-d", primary.url, "--write-recovery-conf", "-c", "fast", "-N");
  else await run("initdb", "-U", "framegate", "-A", "trust", "-E", "UTF8", "--no-sync");
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=`;
  await run("pg_ctl", "start", "-l", join(folder, "log"), "-o", settings);

  const url = `postgresql://framegate@127.0.0.1:${port}/postgres`;
  return {
    port,
    url,
    query: async (sql) =>
      (await succeed(postgresProgram("psql"), ["-XAtq", url, "-c", sql])).stdout.trim(),
    promote: () => run("pg_ctl", "promote"),
    crash: () => run("pg_ctl", "stop", "-m", "immediate").catch(() => undefined),
  };
}
