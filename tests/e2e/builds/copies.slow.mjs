// A variant's own tree has all that the working tree has.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { clockedSource, withProbe } from "../support/clocked-game.mjs";
import { gameRepo, repoAt } from "../support/game-repo.mjs";
import { framegateJson } from "../support/programs.mjs";

test("edits of every kind reach it, from above its folder and from submodules too", async () => {
  const library = await gameRepo({ "parts/a.txt": "1\n" });
  const repo = await gameRepo({
    "game/game.c": clockedSource("TOTAL"),
    "parts/edited.txt": "1\n",
    "parts/deleted.txt": "5000\n",
    ".gitignore": "game/assets\n",
    "game/build.sh": `total=$(cat ../parts/*.txt ../lib/parts/*.txt assets/*.txt | paste -sd+)
cc -O2 "-DTOTAL=$total" game.c ${await withProbe()} -o game\n`,
    "game/framegate.yml": `build: sh build.sh\nbinary: game\noverlay: assets
benchmarks: { city: { command: ./game } }\nvariants: { a: { with: lto }, b: { with: lto } }\n`,
  });
  const allowed = ["-c", "protocol.file.allow=always"];
  await repo.git(...allowed, "submodule", "--quiet", "add", library.folder, "lib");
  await repo.commit("Add the library");

  await repoAt(join(repo.folder, "lib")).commit("Move on", { "parts/committed.txt": "100\n" });
  rmSync(join(repo.folder, "parts/deleted.txt"));
  repo.write({
    "parts/edited.txt": "200\n",
    "parts/untracked.txt": "400\n",
    "parts/announced.txt": "800\n",
    "lib/parts/a.txt": "1600\n",
    "lib/parts/untracked.txt": "3200\n",
    "game/assets/ignored.txt": "6400\n",
  });
  await repo.git("add", "--intent-to-add", "parts/announced.txt");

  const options = { cwd: join(repo.folder, "game"), env: repo.env };
  const { json } = await framegateJson(["builds", "--pairs=1"], options);
  assert.equal(json.benchmarks?.[0].variants[0].mean_ms ?? json, 12.7);
});
