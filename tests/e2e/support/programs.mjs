// Running framegate and other programs from a test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** The top of the repository. */
export const root = join(dirname(fileURLToPath(import.meta.url)), "../../..");

/** The path of a program built with the sanitizers. */
export const sanitized = (name) => join(root, "build/sanitized", name);

/** One of PostgreSQL's programs: where Debian keeps them, or else on the PATH. */
export function postgresProgram(name) {
  const versions = "/usr/lib/postgresql";
  return existsSync(versions) ? join(versions, readdirSync(versions).at(-1), "bin", name) : name;
}

// Settings of the developer's shell or of a CI system must not reach the program under test.
const foreign =
  /^(FRAMEGATE_|GITHUB_|GH_|RUNNER_|GITLAB_|JENKINS_|TEAMCITY_|BUILDKITE|TF_BUILD$|CI$|CI_|DATABASE_URL$|NO_COLOR$)/;
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !foreign.test(name)),
);

const SANITIZER_REPORT = /^(==\d+==ERROR|WARNING): \w+Sanitizer|: runtime error: /m;

/**
 * Starts a program. `done` resolves to { code, signal, stdout, stderr }, and rejects if a sanitizer
 * spoke. `env` adds to the environment; other options go to spawn.
 */
export function start(program, args, { env, input, ...options } = {}) {
  const child = spawn(program, args, {
    timeout: 120_000,
    killSignal: "SIGKILL",
    env: { ...inherited, FRAMEGATE_LOCK: "off", ...env },
    ...options,
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  child.stdin.on("error", () => {}).end(input);

  const done = once(child, "close").then(([code, signal]) => {
    assert.doesNotMatch(output.stderr, SANITIZER_REPORT);
    return { code, signal, ...output };
  });
  return { child, output, done };
}

export const execute = (program, args, options) => start(program, args, options).done;

/** Like execute, but the program must exit with 0. */
export async function succeed(program, args, options) {
  const result = await execute(program, args, options);
  assert.equal(result.code, 0, `${program} ${args.join(" ")}\n${result.stdout}${result.stderr}`);
  return result;
}

export const startFramegate = (args, options) => start(sanitized("framegate"), args, options);
export const framegate = (args, options) => startFramegate(args, options).done;

/** Runs a command under --json, and adds the one document it printed as `json`. */
export async function framegateJson([command, ...args], options) {
  const result = await framegate([command, "--json", ...args], options);
  assert.notEqual(result.stdout, "", result.stderr);
  return { ...result, json: JSON.parse(result.stdout) };
}

/** Polls until `condition` gives something true, and returns that. */
export async function until(condition, what, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await condition();
    if (value) return value;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(20);
  }
}

/** Whether a process exists, running or stopped. */
export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
