// Files that Microsoft's compiler built. FRAMEGATE_MSVC_FILES names a folder that holds these, from
// conda-forge's win-64 packages. Whether a package uses PGO varies from release to release.
//
//   zstd.dll                        zstd 1.5.7
//   python312.dll, python312.pdb    python 3.12.14
//   python314.dll, python314.pdb    python 3.14.6
import { join } from "node:path";
import { test } from "node:test";

import { assertFacts, identify } from "./builds.mjs";

const folder = process.env.FRAMEGATE_MSVC_FILES;
const options = { skip: folder ? false : "FRAMEGATE_MSVC_FILES is not set" };
const msvc = { format: "pe", compiler: /^MSVC 14\.44\.\d+$/, instrumented: false, optimised: null };

test("a plain build", options, async () => {
  const facts = await identify(join(folder, "zstd.dll"));
  assertFacts(facts, { ...msvc, lto: false, pgo: false, build_id: null });
});

test("an LTCG build", options, async () => {
  assertFacts(await identify(join(folder, "python312.dll")), { ...msvc, lto: true, pgo: false });
});

test("a PGO build, and its PDB", options, async () => {
  const facts = await identify(join(folder, "python314.dll"));
  assertFacts(facts, { ...msvc, lto: true, pgo: true, build_id: /^[0-9A-F]{33}$/ });
  assertFacts(await identify(join(folder, "python314.pdb")), { build_id: facts.build_id });
});
