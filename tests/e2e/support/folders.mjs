// Files for a test to work in.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const made = [];
process.on("exit", () => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

/** A new folder holding `files` ({ 'a/b.csv': contents }). It goes when the suite ends. */
export function temporaryFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "framegate-test-"));
  made.push(folder);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** The folder of real recordings, and the options of a test that needs it. */
export const dataFolder = process.env.FRAMEGATE_DATA;
export const needsData = { skip: dataFolder ? false : "FRAMEGATE_DATA is not set" };
