import assert from "node:assert/strict";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { branchOf, ci } from "./jobs.mjs";
import { NAMES, sixBenchmarks } from "./many.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

const inFolder = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`client/${name}`, text]));

const config = sixBenchmarks(
  "build: sh tools/compile.sh cfg/$FRAMEGATE_VARIANT.txt\npaths: ../engine/\n",
  {
    city: "    paths: [levels/city, '*.hlsl']\n",
    cave: "    inputs: cave.pak\n",
    menu: `    setup: sh ./flash.sh && cd perf && cat "$PWD/two words.cfg"\n`,
  },
);
const others = ["tools/compile.sh", "levels/city/map", "a/sky.hlsl", "cave.pak", "flash.sh"];

describe("paths", () => {
  let repo, cwd;
  before(async () => {
    const files = { ...config, ...Object.fromEntries(others.map((name) => [name, `# ${name}`])) };
    repo = await branchOf({ ...inFolder(files), "engine/core.c": "" });
    cwd = join(repo.folder, "client");
    await repo.git("switch", "--quiet", "main");
    symlinkSync("../../../shared", join(cwd, "levels/city/shared"));
    await repo.commit("Share", { "shared/textures/wall": "" });
    await repo.git("switch", "--quiet", "-");
  });

  async function measuredAfter(change, args = []) {
    await repo.git("reset", "--quiet", "--hard", "main");
    await change();
    const { measures } = await ci(repo, 0, { cwd, args: ["--dry-run", ...args] });
    return measures.map((name) => name.split(" ")[0]);
  }

  const edit =
    (name, text = "# new") =>
    () =>
      repo.commit("Edit", { [join("client", name)]: text });

  for (const [file, expected] of Object.entries({
    "README.md": [],
    "levels/city-old/map": [],
    "levels/city/new ü\n.map": ["city"],
    "b/c/sea.hlsl": ["city"],
    "cave.pak": ["cave"],
    "flash.sh": ["menu"],
    "race.csv": ["race"],
    "../shared/textures/wall": ["city"],
    "perf/two words.cfg": ["menu"],
    "cfg/default.txt": NAMES,
    "../engine/core.c": NAMES,
    "tools/compile.sh": NAMES,
    "../other/CMakeLists.txt": NAMES,
  })) {
    it(`run ${expected.length} for ${JSON.stringify(file)}`, async () =>
      assert.deepEqual(await measuredAfter(edit(file)), expected));
  }

  it("are the base's, and a change to them runs everything", async () => {
    const own = sixBenchmarks("paths: flash.sh\n")["framegate.yml"];
    assert.deepEqual(await measuredAfter(edit("framegate.yml", own)), NAMES);
  });

  it("see a new file that is not committed, and skip nothing against an unknown base", async () => {
    assert.deepEqual(await measuredAfter(edit("README.md"), ["--base-dir", cwd]), NAMES);
    const add = async () => {
      await edit("README.md")();
      repo.write({ "client/levels/city/new": "" });
    };
    assert.deepEqual(await measuredAfter(add), ["city"]);
    rmSync(join(cwd, "levels/city/new"));
  });

  it("see a file that is moved out of them", async () => {
    const move = async () => {
      await repo.git("mv", "client/levels/city/map", "map");
      await repo.commit("Move");
    };
    assert.deepEqual(await measuredAfter(move), ["city"]);
  });

  it("skip nothing for a submodule, for uncommitted changes or when asked by name", async () => {
    const addSubmodule = async () => {
      await repo.git("clone", "--quiet", repo.folder, "library");
      await repo.commit("Add a library");
    };
    assert.deepEqual(await measuredAfter(edit("README.md"), ["--benchmark", "port"]), ["port"]);
    const uncommitted = async () => {
      await edit("README.md")();
      repo.write({ "client/README.md": "more" });
    };
    assert.deepEqual(await measuredAfter(uncommitted), NAMES);
    assert.deepEqual(await measuredAfter(addSubmodule), NAMES);
  });
});

it("lists what was skipped, which fails not even a strict job", async () => {
  const repo = await branchOf(sixBenchmarks("strict: true\npaths: game.c\n"));
  await repo.commit("Write", { "README.md": "" });
  const { benchmarks } = await ci(repo, 0);
  assert.deepEqual(
    benchmarks.map((entry) => entry.skipped && entry.benchmark),
    NAMES,
  );
  const saved = (name) => readFileSync(join(repo.folder, "framegate-results", name), "utf8");
  assert.match(saved("report.md"), /framegate: 6 skipped\n[^]*`snow[^\n]*skipped/);
  assert.match(saved("junit.xml"), /skipped="6"/);

  await repo.commit("Slow down", { "snow.csv": frames(12) });
  assert.equal((await ci(repo, 1)).benchmarks.filter((entry) => entry.skipped).length, 5);
});

it("never skips for a path that matches nothing", async () => {
  const repo = await branchOf(recordedGame("paths: scr\n"));
  await repo.commit("Write", { "README.md": "" });
  const { verdict, caveats } = await ci(repo, 0);
  assert.equal(verdict, "pass");
  assert.match(caveats[0].message, /"scr" in "paths" matches no file of the base/);
});
