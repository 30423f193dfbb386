// The recipes in docs/builds.md, as they are printed there.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameSource } from "../support/game-repo.mjs";
import { framegateJson, root } from "../support/programs.mjs";

const read = (path) => readFileSync(join(root, path), "utf8");
const page = read("docs/builds.md");
const yamlUnder = (heading) => /```yaml\n(.*?)```/s.exec(page.split(`# ${heading}\n`)[1])[1];
const example = yamlUnder("Comparing builds");
const recipe = (compiler) =>
  compiler === "gcc" ? example : example.split("variants:")[0] + yamlUnder(compiler);

function builds(config, args = [], source = gameSource()) {
  const cwd = temporaryFolder({
    "framegate.yml": config,
    "game.c": source,
    "framegate.c": read("probe/framegate.c"),
    "framegate.h": read("probe/framegate.h"),
  });
  return framegateJson(["builds", "--pairs", "2", ...args], { cwd, timeout: 600_000 });
}

for (const compiler of ["gcc", "clang"]) {
  test(`the recipe for ${compiler} makes a plain, an LTO and a PGO build`, async () => {
    const { code, json } = await builds(recipe(compiler));
    assert.equal(code, 0, JSON.stringify(json));
    const facts = json.variants.map(({ build }) => [build.lto, build.pgo, build.instrumented]);
    assert.deepEqual(facts, [
      [false, false, false],
      [true, false, false],
      [true, true, false],
    ]);
  });
}

test("the recipes for Windows are valid files", async () => {
  for (const config of [recipe("clang-cl"), recipe("MSVC")]) {
    const { json } = await builds(config, ["--no-build"]);
    assert.match(json.error.message, /^variant "o2": the binary/);
  }
});

test("a training that writes no profile makes no PGO build", async () => {
  const source = gameSource().replace(/}\n$/, "void _exit(int); _exit(0);\n}\n");
  const lenient = recipe("gcc").replace("-Werror=missing-profile", "");
  assert.match((await builds(lenient, [], source)).json.error.message, /pgo holds no \.gcda/);
  const empty = recipe("clang").replace("llvm-profdata", "touch pgo/a.profraw && llvm-profdata");
  assert.match((await builds(empty, [], source)).json.error.message, /describes no function/);
});
