// What the gate makes of Direct3D programs that have no probe.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { useGames } from "./games.mjs";
import { needsWindows } from "./wine.mjs";

describe("unmodified programs on Windows", needsWindows, () => {
  const { framegate } = useGames();
  const passes = (copies) => `(shadows d10 ) (lighting d${copies} )`;
  const GAMES = {
    11: (copies, us) => `game11 40 w1 "c${us} ${passes(copies)} P"`,
    12: (copies, us) => `game12 40 "w1 b0 ${passes(copies)} e" "c${us} +0 s P I"`,
  };

  async function compare(base, head) {
    const options = ["--explain=never", "--threshold=30", "--max-time=150"];
    const { code, json } = await framegate(["ab", ...options, "--base", base, "--head", head]);
    assert.equal(json.schedule, "lockstep", JSON.stringify(json.error ?? json.caveats));
    return [code, json.verdict, json.culprit && `${json.culprit.thread}:${json.culprit.path}`];
  }

  it("each side has the focus in its turn", async () => {
    const game = 'game11 40 w1 "c8000 f d10 P"';
    assert.deepEqual(await compare(game, game), [0, "pass", null]);
  });

  for (const [version, game] of Object.entries(GAMES)) {
    it(`Direct3D ${version}: an unchanged one passes`, async () => {
      assert.deepEqual(await compare(game(40, 8000), game(40, 8000)), [0, "pass", null]);
    });

    it(`Direct3D ${version}: a slower pass fails, by its name`, async () => {
      const verdict = await compare(game(100, 0), game(500, 0));
      assert.deepEqual(verdict, [1, "regression", "gpu:lighting"]);
    });

    it(`Direct3D ${version}: slower code fails, and is not blamed on the GPU`, async () => {
      const verdict = await compare(game(10, 8000), game(10, 24000));
      assert.deepEqual(verdict, [1, "regression", "main:program"]);
    });
  }
});
