// `with` for the compilers of Windows: stand-ins for MSVC's tools, and the real clang-cl, whose
// programs run under Wine.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { clockedSource, withProbe } from "../support/clocked-game.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegateJson, root, succeed } from "../support/programs.mjs";

async function builds(files, env) {
  const repo = await gameRepo(files);
  const options = { cwd: repo.folder, env: { ...repo.env, ...env }, timeout: 600_000 };
  return (await framegateJson(["builds", "--pairs=1", "--schedule=interleaved"], options)).json;
}

const facts = (table) =>
  table.variants?.map(({ build }) => [Boolean(build.lto), Boolean(build.pgo)]) ?? table;
const USUAL = [
  [false, false],
  [true, false],
  [true, true],
];

// They keep the rules that Microsoft documents. The program is gcc's, and records what was asked.
const standIns = async () => ({
  cl: `[ $# = 0 ] && echo 'Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35228 for x64' >&2 && exit
echo "$_CL_" >game.obj`,
  link: `set -e
flags=
case $_LINK_ in *PROFILE*) case $_LINK_ in */LTCG*) grep -q /GL game.obj ;; *) exit 1 ;; esac ;; esac
case $_LINK_ in */LTCG*) grep -q /GL game.obj && flags=-flto ;; esac
case $_LINK_ in
*/GENPROFILE:EXACT*) echo empty >game.pgd; flags="$flags -DCOUNTS" ;;
*/USEPROFILE*) grep -q counts game.pgd; flags="$flags -fprofile-use -Wno-missing-profile" ;;
esac
gcc -O2 -frecord-gcc-switches $flags game.c ${await withProbe()} -o game.exe`,
  pgomgr: `[ "$1" = /merge ] && cat "\${2%.pgd}"!*.pgc >>"$2"`,
});

test("MSVC's flags go through _CL_ and _LINK_, and only the link is repeated", async () => {
  const tools = Object.entries(await standIns());
  const bin = temporaryFolder(
    Object.fromEntries(tools.map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const [name] of tools) chmodSync(join(bin, name), 0o755);
  const counts = `\n#ifdef COUNTS\nif (system("echo counts >'game!1.pgc'")) return 1;\n#endif\n`;
  const files = {
    "game.c": clockedSource("1000", counts),
    Makefile: "game.exe: game.obj\n\tlink game.obj\ngame.obj: game.c\n\t$(CC) /c game.c\n",
    "framegate.yml":
      "build: make CC=cl\nbinary: game.exe\nbenchmarks: { city: { command: ./game.exe } }",
  };
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const table = await builds(files, env);
  assert.deepEqual(facts(table), USUAL);
  assert.equal(table.variants[2].build.flags, "/GL /LTCG /USEPROFILE");

  const deaf = { ...files, Makefile: files.Makefile.replace("link", "_LINK_= link") };
  assert.match((await builds(deaf, env)).error.message, /shows no sign of MSVC's LTCG/);
});

const runtime = join(
  root,
  "build/conda/clang-runtime/lib/clang/22/lib/windows/clang_rt.profile-x86_64.lib",
);
const skip = existsSync(runtime) ? false : "clang's runtime for Windows takes micromamba";

// There is no Windows SDK here, so MinGW's headers and libraries stand in for it.
const clangClScript = `set -e
mingw=/usr/x86_64-w64-mingw32
libgcc=$(dirname "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)")
options="/nologo /O2 /Z7 /GS- /Zl /w /imsvc$mingw/include -Xclang -fgnuc-version=12 -U_MSC_VER
    -D__MINGW32__ -D__MINGW64__ -D_UCRT -D__declspec(x)=__attribute__((x))"
_CL_= $CC $options /c support.c
$CC $options /c game.c framegate.c
case $_CL_ in *profile-generate*) set -- '${runtime}' ;; esac
lld-link-22 -lldmingw /debug /opt:ref /nodefaultlib /libpath:$mingw/lib "/libpath:$libgcc" \\
    /alternatename:__image_base__=__ImageBase \\
    $mingw/lib/crt2.o support.obj game.obj framegate.obj "$@" /out:game.exe \\
    libmingw32.a libgcc.a libmoldname.a libmingwex.a libucrt.a libkernel32.a libadvapi32.a
`;

// What clang's code and runtime expect of Microsoft's.
const support = `int _fltused;
unsigned long long __security_cookie = 1;
__attribute__((naked)) void __security_check_cookie(void) { __asm__("ret"); }
__attribute__((naked)) void __chkstk(void) { __asm__("jmp ___chkstk_ms"); }
int __GSHandlerCheck(void) { return 1; }
void __report_rangecheckfailure(void) { __builtin_trap(); }
`;

test("clang-cl makes a plain, an LTO and a PGO build", { skip }, async () => {
  const probe = (name) => readFileSync(join(root, "probe", name), "utf8");
  const files = {
    "game.c": clockedSource("1000"),
    "framegate.c": probe("framegate.c"),
    "framegate.h": probe("framegate.h"),
    "support.c": support,
    "build.sh": clangClScript,
    "framegate.yml":
      "build: sh build.sh\nbinary: game.exe\nbenchmarks: { city: { command: wine game.exe } }",
  };
  const env = {
    CC: "clang-cl-22",
    WINEPREFIX: join(root, "build/windows/wine"),
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree=;mshtml=",
  };
  await succeed("sh", ["-c", "mkdir -p $WINEPREFIX && wineboot -i >/dev/null 2>&1"], { env });
  const table = await builds(files, env);
  assert.deepEqual(facts(table), USUAL);
  assert.equal(table.variants[2].build.instrumented, null);

  const deaf = { ...files, "build.sh": `unset _CL_\n${clangClScript}` };
  assert.match((await builds(deaf, env)).error.message, /no LTO took place/);
});
