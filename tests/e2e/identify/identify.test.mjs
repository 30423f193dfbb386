import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { repoAt } from "../support/game-repo.mjs";
import { framegate, framegateJson, succeed } from "../support/programs.mjs";
import { assertFacts, build, identify } from "./builds.mjs";

const gcc = "gcc -frecord-gcc-switches main.c work.c -o game";
const clang = "clang -frecord-command-line main.c work.c -o game";
const plain = { lto: false, pgo: false, instrumented: false, sanitizers: [] };
const unknown = { flags: null, optimised: null, lto: null, pgo: null };

for (const [script, expected] of [
  [gcc, { ...plain, optimised: false, compiler: /^GCC/ }],
  [`${gcc} -O2 -s`, { ...plain, optimised: true, flags: /-O2/, libraries: ["libc.so.6"] }],
  [`${gcc} -O2 -flto`, { lto: true, optimised: true }],
  ["gcc -O2 -s main.c work.c -o game", { ...unknown, instrumented: null, sanitizers: null }],
  ["gcc -O2 -fprofile-generate main.c work.c -o game", { ...unknown, instrumented: true }],
  [
    "gcc -g -fsanitize=address main.c work.c -o game",
    { optimised: false, sanitizers: ["address"] },
  ],
  ["gcc -s -fsanitize=undefined main.c work.c -o game", { sanitizers: ["undefined"] }],
  [`${clang} -O2 -g`, { ...plain, flags: "-O2 -g", compiler: /^[^;]*clang[^;]*$/ }],
  ["clang -O2 -flto -fuse-ld=lld main.c work.c -o game", { lto: true, linker: /LLD/, pgo: null }],
  ["clang -g -s -fprofile-generate main.c work.c -o game", { ...unknown, instrumented: true }],
  ["clang -fsanitize=address main.c work.c -o game", { sanitizers: ["address"] }],
]) {
  test(script, async () => assertFacts(await identify(await build(script)), expected));
}

const game = build("gcc -O2 main.c work.c -o game");

test("the hash, build id and code size agree with binutils", async () => {
  const path = await game;
  const { stdout } = await succeed("readelf", ["-nSW", path]);
  const sizes = [...stdout.matchAll(/ (\w+) \w\w +AX /g)].map(([, size]) => parseInt(size, 16));
  assertFacts(await identify(path), {
    sha256: createHash("sha256").update(readFileSync(path)).digest("hex"),
    build_id: stdout.match(/Build ID: (\w+)/)[1],
    code_bytes: sizes.reduce((sum, size) => sum + size),
  });
  assert.match((await framegate(["identify", path])).stdout, /LTO +unknown.*To fill the gaps/s);
});

test("a PE file from lld-link has the GUID and age of its PDB", async () => {
  const path = await build(`clang --target=x86_64-windows-msvc -O2 -g -gcodeview -c main.c work.c
    lld-link /entry:main /subsystem:console /debug /out:game /pdb:game.pdb main.o work.o`);
  const { stdout } = await succeed("llvm-pdbutil", ["dump", "-summary", `${path}.pdb`]);
  const pdb = { name: "game.pdb", guid: stdout.match(/GUID: {(.*)}/)[1], age: 1 };
  const facts = await identify(path);
  assertFacts(facts, { ...unknown, format: "pe", linker: "LLD", compiler: null, pdb });
  assertFacts(await identify(`${path}.pdb`), { format: "pdb", build_id: facts.build_id });
});

const trainings = {
  gcc: (args) => `gcc -O2 -fprofile-generate -c main.c work.c
    gcc -fprofile-generate main.o work.o -o train; ./train ${args}
    gcc -O2 -frecord-gcc-switches -fprofile-use -Werror=missing-profile -c main.c work.c
    gcc main.o work.o -o game`,
  clang: (args) => `clang -O2 -fprofile-generate main.c work.c -o train
    LLVM_PROFILE_FILE=t.profraw ./train ${args}; llvm-profdata merge -o t.profdata t.profraw
    ${clang} -O2 -fprofile-use=$PWD/t.profdata`,
};
for (const [compiler, script] of Object.entries(trainings)) {
  test(`${compiler}: a profile's identity follows the training, not the rebuild`, async () => {
    const trained = async (args) => {
      const path = await build(script(args));
      assertFacts(await identify(path), { pgo: true, instrumented: false, profile_sha256: null });
      return identify(path, "--profile", dirname(path));
    };
    const [first, again, other] = await Promise.all(["", "", "other"].map(trained));
    assert.match(first.profile_sha256, /^[0-9a-f]{64}$/);
    assert.equal(again.profile_sha256, first.profile_sha256);
    assert.equal(other.flags, first.flags);
    assert.notEqual(other.profile_sha256, first.profile_sha256);
  });
}

test("git tells how old a profile is", async () => {
  const repo = repoAt(temporaryFolder({ "game.profdata": "counts" }));
  await repo.git("init", "--quiet");
  const trained = await repo.commit("Train");
  await repo.commit("Edit");
  await repo.commit("Edit again");

  const path = await game;
  for (const [commit, profile_commit, profile_age_commits] of [
    [trained.slice(0, 10), trained, 2],
    ["HEAD", await repo.git("rev-parse", "HEAD"), 0],
    ["change-41", "change-41", null],
  ]) {
    const args = ["identify", path, "--profile=game.profdata", `--profile-commit=${commit}`];
    const { json } = await framegateJson(args, { cwd: repo.folder, env: repo.env });
    assertFacts(json, { profile_commit, profile_age_commits });
  }
});

test("compile_commands.json supplies the flags, however it was saved", async () => {
  const text = JSON.stringify([
    { file: "a.c", command: "cc -O2 -flto -I/src -c a.c" },
    { file: "b.cpp", arguments: ["c++", "-O2", "-ffast-math", "-c", "b.cpp"] },
    { file: "level.pak", command: "cp level.pak out" },
  ]);
  for (const encoding of ["utf8", "utf16le"]) {
    const saved = Buffer.from(`\ufeff${text}\r\n`, encoding);
    const folder = temporaryFolder({ "compile_commands.json": saved });
    const facts = await identify(await game, "--compile-commands", folder);
    assertFacts(facts, { flags: "-O2 -flto -ffast-math", optimised: true, lto: true, pgo: false });
  }
});

test("what cannot be identified is refused with the reason", async () => {
  const path = await game;
  const cwd = temporaryFolder({
    "play.sh": "#!/bin/sh\n",
    "raw/default.profraw": "x",
    renamed: Buffer.from("8172666f72706cff", "hex"),
    "none/a.o": "x",
    "commands.json": '[{ "file": "a.c" }]',
  });
  writeFileSync(join(cwd, "cut"), readFileSync(path).subarray(0, 4000));
  for (const [args, message] of [
    [["play.sh"], /play.sh: not an ELF, PE or PDB file/],
    [["cut"], /cut short/],
    [["missing"], /cannot read missing/],
    [[path, "--profile", "raw"], /llvm-profdata merge/],
    [[path, "--profile", "renamed"], /llvm-profdata merge/],
    [[path, "--profile", "none"], /holds no .gcda/],
    [[path, "--profile-age", "old"], /number of commits/],
    [[path, "--compile-commands", "commands.json"], /commands.json: entry 1: it has neither/],
  ]) {
    const { code, json } = await framegateJson(["identify", ...args], { cwd });
    assert.equal(code, 2);
    assert.match(json.error.message, message);
  }
});
