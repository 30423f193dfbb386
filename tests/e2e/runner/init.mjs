import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, root, succeed } from "../support/programs.mjs";

export const MAIN = "int main(void) { return 0; }";

/** A command looks for a benchmark only in a file that it has accepted. */
export async function assertValid(cwd) {
  const { json } = await framegateJson(["bisect", "1", "2", "--benchmark", "?"], { cwd });
  assert.equal(json.error.message, 'there is no benchmark "?"; choose from: main');
}

/** Runs init in a folder of these files. `build` and `binary` are undefined if they are left open. */
export async function init(files, ...args) {
  const cwd = temporaryFolder(files);
  const { json } = await framegateJson(["init", ...args], { cwd });
  assert.equal(json.file, "framegate.yml", json.error?.message);
  const text = readFileSync(join(cwd, json.file), "utf8");
  const [build, binary] = ["build", "binary"].map((key) => {
    const value = new RegExp(`^${key}: (.*)`, "m").exec(text)?.[1];
    return value?.startsWith('"') ? JSON.parse(value) : value;
  });
  return { cwd, text, build, binary, found: json.found, left: json.left.join("\n") };
}

/** The file is valid, its build works, and the program that it names then runs. */
export async function assertWorks({ cwd, build, binary }) {
  await assertValid(cwd);
  await succeed("sh", ["-c", build], { cwd, env: { FRAMEGATE_PROBE: join(root, "probe") } });
  await succeed(join(cwd, binary), [], { cwd });
}
