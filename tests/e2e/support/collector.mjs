// A real collector with a private PostgreSQL, and requests to it.
import assert from "node:assert/strict";
import { join } from "node:path";

import { temporaryFolder } from "./folders.mjs";
import { sanitized, start, until } from "./programs.mjs";

export const adminToken = "admin-token-of-the-tests";

/**
 * Starts a collector on a free port. The caller ends it with `await collector.stop()`.
 *
 * `data` is its folder, unless `args` names a --database; other options go to `start`. The result
 * has what `start` gives, and `url`, `data`, `environment(project, token)` for the runner, and
 * `api(method, path, { body, token })`, which resolves to { status, headers, json, bytes }.
 */
export async function startCollector({
  data = join(temporaryFolder(), "data"),
  args = [],
  env,
  program = sanitized("framegate-collector"),
  ...options
} = {}) {
  const running = start(program, ["--listen", "127.0.0.1:0", "--data", data, ...args], {
    env: { FRAMEGATE_ADMIN_TOKEN: adminToken, ...env },
    timeout: 600_000,
    ...options,
  });
  const kill = () => running.child.kill("SIGKILL");
  process.once("exit", kill);

  const address = () => {
    assert.equal(running.child.exitCode, null, running.output.stderr);
    return /^Listening on (\S+)\n/m.exec(running.output.stdout)?.[1];
  };
  const url = await until(address, "the collector to listen", 120_000);

  return {
    ...running,
    url,
    data,
    environment: (project, token = adminToken) => ({
      FRAMEGATE_URL: url,
      FRAMEGATE_PROJECT: project,
      FRAMEGATE_TOKEN: token,
    }),
    api: (method, path, request) => send(method, `${url}/api/v1${path}`, request),
    async stop(signal = "SIGTERM") {
      running.child.kill(signal);
      const result = await running.done;
      process.off("exit", kill);
      if (signal !== "SIGKILL") assert.equal(result.code, 0, result.stderr.slice(-4000));
      return result;
    },
  };
}

/** A body that is not a Buffer is sent as JSON. A null token sends none. */
async function send(method, url, { body, token = adminToken } = {}) {
  const reply = await fetch(url, {
    method,
    headers: token === null ? {} : { authorization: `Bearer ${token}` },
    body: body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body),
  });
  const bytes = Buffer.from(await reply.arrayBuffer());
  const isJson = reply.headers.get("content-type") === "application/json" && bytes.length > 0;
  const json = isJson ? JSON.parse(bytes.toString()) : undefined;
  return { status: reply.status, headers: reply.headers, json, bytes };
}

/** The body of an upload: its labels, and then .fgrun files. */
export function submissionBody(labels, files) {
  const header = { run_bytes: files.map((file) => file.length), ...labels };
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...files]);
}
