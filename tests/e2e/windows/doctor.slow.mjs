// `framegate doctor` under Wine.
import assert from "node:assert/strict";
import { cpSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";

import { assertCheck, assertLockstepWorks, checksOf } from "../doctor/doctor.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { succeed } from "../support/programs.mjs";
import { MINGW, needsWindows, programs, useWine } from "./wine.mjs";

describe("the doctor on Windows", needsWindows, () => {
  const { cwd, env: wine, framegate, compile } = useWine();

  async function doctor(names, env) {
    const ending = await framegate(["doctor", ...names], env);
    const temporary = join(wine.WINEPREFIX, "drive_c/users", userInfo().username, "Temp");
    assert.deepEqual(readdirSync(temporary), []);
    return checksOf(ending);
  }

  it("tries all but the compiler on a machine that has none, in under a minute", async (t) => {
    const collector = await startCollector();
    t.after(() => collector.stop());
    const checks = await doctor([], collector.environment("game"));
    assertCheck(checks.compiler, "not_tried", /Developer Command Prompt/);
    assertCheck(checks.hook, "works", /Direct3D 11 gave frames.*\nDirect3D 12 gave frames/);
    for (const name of ["clock", "quota", "sampler", "collector", "token"]) {
      assertCheck(checks[name], "works");
    }
    await assertLockstepWorks(checks.lockstep, () => doctor(["lockstep"]));
    assert.ok(Object.values(checks).reduce((sum, check) => sum + check.elapsed_s, 0) < 60);

    const wrong = await doctor(["token"], collector.environment("game", "fg_not-a-token"));
    assertCheck(wrong.token, "fails", /not accepted/);
  });

  it("names the hook's DLL when it was not copied", async (t) => {
    const dll = join(cwd, "libframegate-hook.dll");
    renameSync(dll, `${dll}.away`);
    t.after(() => renameSync(`${dll}.away`, dll));
    assertCheck((await doctor(["hook"])).hook, "fails", /libframegate-hook.dll is missing/);
  });

  // No compiler for Windows runs here, so this cl.exe hands its work to clang outside Wine.
  it("builds with cl, and finds the busy line in its PDB", async () => {
    const libgcc = (await succeed(`${MINGW}-gcc`, ["-print-libgcc-file-name"])).stdout;
    const tools = temporaryFolder();
    await compile(`${programs}/cl.c`, "-o", join(tools, "cl.exe"));
    writeFileSync(
      join(tools, "cl.sh"),
      `clang --target=${MINGW} -O2 -g -gcodeview -static -fuse-ld=lld -Wl,--pdb= \\
        '-L${dirname(libgcc)}' '-I${cwd}/probe' game.c '${cwd}/probe/framegate.c' -lpthread -o game.exe
      touch done\n`,
    );
    const env = { WINEPATH: `Z:${tools}`, CL_SCRIPT: join(tools, "cl.sh"), CC: "" };
    const checks = await doctor(["compiler", "lines"], env);
    assertCheck(checks.compiler, "works", /`cl` \(MSVC 19\.44\.35228\)/);
    assertCheck(checks.lines, "works");

    const CC = `"Z:${tools}/my tools/cl.exe" /nologo`;
    cpSync(join(tools, "cl.exe"), join(tools, "my tools/cl.exe"));
    assertCheck((await doctor(["compiler"], { ...env, CC })).compiler, "works", /MSVC 19/);

    const broken = await doctor(["compiler"], { ...env, CL_SCRIPT: "" });
    assertCheck(broken.compiler, "fails", /C1034[^]*Developer Command Prompt/);
  });
});
