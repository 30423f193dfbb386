// A small program, built in many ways.
import assert from "node:assert/strict";
import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, succeed } from "../support/programs.mjs";

const sources = {
  "main.c": `int work(int n);
    int main(int argc, char **argv) { (void)argv; return work(argc) == 42; }`,
  "work.c": `int work(int n) {
      int sum = 0;
      for (int i = 0; i < n * 1000; i++) sum += n > 1 && i % 7 ? i : 1;
      return sum;
    }`,
};

/** Runs a shell script beside main.c and work.c, and returns the path of its `game`. */
export async function build(script) {
  const cwd = temporaryFolder(sources);
  await succeed("sh", ["-ec", script], { cwd });
  return join(cwd, "game");
}

export async function identify(path, ...options) {
  const { code, json } = await framegateJson(["identify", path, ...options]);
  assert.equal(code, 0, JSON.stringify(json));
  return json;
}

/** Checks the members that `expected` names. A pattern stands for any text that it matches. */
export function assertFacts(facts, expected) {
  for (const [name, value] of Object.entries(expected)) {
    if (value instanceof RegExp) assert.match(facts[name] ?? "", value, name);
    else assert.deepEqual({ [name]: facts[name] }, { [name]: value });
  }
}
