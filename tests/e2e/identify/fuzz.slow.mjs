import { test } from "node:test";

import { sanitized, succeed } from "../support/programs.mjs";

test("the readers of ELF, PE and PDB files survive a longer fuzzing run", async () => {
  await succeed(sanitized("unit-tests"), ["binary/fuzz"], {
    env: { FUZZ_ROUNDS: "50000" },
    timeout: 1_800_000,
  });
});
