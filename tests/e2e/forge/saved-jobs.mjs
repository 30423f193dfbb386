// Jobs as `framegate ci` saves them, around the results of real comparisons.
import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";

export const COMMITS = { merge: "c".repeat(40), head: "d".repeat(40), base: "b".repeat(40) };

/** The arguments of a `compare` in which each of these blocks goes from 1 ms to `ms`. */
export function comparison(names, ms = 2) {
  const header = names.map((name) => `"${name.replaceAll('"', '""')}_ms"`);
  const capture = (times) => {
    const row = [times.reduce((sum, time) => sum + time), ...times];
    return `frame_ms,${header}\n${`${row}\n`.repeat(12)}`;
  };
  const sides = { base: capture(names.map(() => 1)), head: capture(names.map(() => ms)) };
  const files = Object.entries(sides).flatMap(([side, text]) =>
    [1, 2, 3].map((run) => [`${side}/${run}.csv`, text]),
  );
  const folder = temporaryFolder(Object.fromEntries(files));
  return ["compare", "--base", join(folder, "base"), "--head", join(folder, "head")];
}

export const resultOf = async (names, ms) => (await framegateJson(comparison(names, ms))).json;

export const jobOf = (benchmarks, facts) => ({
  job_format: 1,
  name: "frames",
  commit: COMMITS.merge,
  pull_request: "7",
  caveats: [],
  benchmarks,
  ...facts,
});

/** Runs `framegate report` on the job, in a folder that the result names. */
export async function report(job, args, env) {
  const cwd = temporaryFolder({ "report.json": JSON.stringify(job) });
  return { ...(await framegate(["report", "report.json", ...args], { cwd, env })), folder: cwd };
}

export const publish = (job, env) => report(job, ["--publish"], env);
