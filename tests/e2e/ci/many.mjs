// A game with six benchmarks, and what the example workflows say to run.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { root } from "../support/programs.mjs";
import { benchmark, frames } from "./recorded-game.mjs";

export const NAMES = ["city", "cave", "menu", "port", "race", "snow"];

/** `settings` are top-level keys, and `more` has indented ones by benchmark. */
export const sixBenchmarks = (settings = "", more = {}) => ({
  "framegate.yml": `${settings}benchmarks:\n${NAMES.map((name) => benchmark(name, more[name])).join("")}`,
  ...Object.fromEntries(NAMES.map((name) => [`${name}.csv`, frames(9)])),
  ".gitignore": "capture.csv\n",
});

export const example = (name) => readFileSync(join(root, "docs/examples", name), "utf8");

/** Each list under that key of a GitLab example, as a script that stops at a failure. */
export const gitlabScripts = (name, key) =>
  [...example(name).matchAll(new RegExp(`^  ${key}:.*\\n((?:    - .*\\n)+)`, "gm"))].map(
    ([, lines]) => `set -e\n${lines.replace(/^ {4}- /gm, "")}`,
  );
