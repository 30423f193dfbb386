// Files that Microsoft's compiler built, which .ci/install-packages fetches.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { root } from "../support/programs.mjs";
import { assertFacts, identify } from "./builds.mjs";

const folder = join(root, "build/conda");
const options = {
  skip: existsSync(join(folder, "msvc-pgo")) ? false : "they take micromamba to fetch",
};
const msvc = { format: "pe", compiler: /^MSVC 14\.44\.\d+$/, instrumented: false, optimised: null };

test("a plain build", options, async () => {
  const facts = await identify(join(folder, "msvc-plain/Library/bin/zstd.dll"));
  assertFacts(facts, { ...msvc, lto: false, pgo: false, build_id: null });
});

test("an LTCG build", options, async () => {
  assertFacts(await identify(join(folder, "msvc-ltcg/python312.dll")), {
    ...msvc,
    lto: true,
    pgo: false,
  });
});

test("a PGO build, and its PDB", options, async () => {
  const facts = await identify(join(folder, "msvc-pgo/python314.dll"));
  assertFacts(facts, { ...msvc, lto: true, pgo: true, build_id: /^[0-9A-F]{33}$/ });
  assertFacts(await identify(join(folder, "msvc-pgo/python314.pdb")), { build_id: facts.build_id });
});
