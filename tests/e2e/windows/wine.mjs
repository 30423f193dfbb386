// The folder that `make windows` builds, under Wine, from a path with spaces and other alphabets.
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";

import { startDisplay } from "../support/display.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, root, succeed } from "../support/programs.mjs";

const built = join(root, "build/windows/framegate");

export const needsWindows = { skip: existsSync(built) ? false : "`make windows` takes micromamba" };
export const programs = join(root, "tests/e2e/windows/programs");
export const MINGW = "x86_64-w64-mingw32";
export const STRICT = ["-O2", "-Wall", "-Wextra", "-Werror", "-Iprobe"];

/** Call it inside `describe`. Each suite gets its own Wine and display, as suites run side by side. */
export function useWine() {
  const cwd = join(temporaryFolder(), "Игры é 游戏");
  const env = {
    WINEPREFIX: temporaryFolder(),
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree=;mshtml=",
    LC_ALL: "C.UTF-8",
    FRAMEGATE_LOCK: "",
  };
  const options = { cwd, env, timeout: 180_000 };
  let display;

  before(async () => {
    display = await startDisplay();
    env.DISPLAY = display.DISPLAY;
    cpSync(built, cwd, { recursive: true });
    // Left to the first test, the server and its services would hold that test's pipes open.
    await succeed("sh", ["-c", "(wineserver -p && wineboot) >/dev/null 2>&1"], options);
  });

  after(async () => {
    await execute("wineserver", ["-k"], options);
    await execute("wineserver", ["-w"], options);
    await display?.stop();
  });

  async function framegate([command, ...args], more = {}) {
    const ending = await execute("wine", ["framegate.exe", command, "--json", ...args], {
      ...options,
      env: { ...env, ...more },
    });
    assert.ok(ending.stdout, ending.stderr);
    return { ...ending, json: JSON.parse(ending.stdout) };
  }

  const compile = (...args) => succeed(`${MINGW}-gcc`, [...STRICT, ...args], { cwd });
  return { cwd, env, options, framegate, compile };
}
