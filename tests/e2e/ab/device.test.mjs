// Programs that queue work on a device. Its times are the wall clock's, so noise hardly moves them.
import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { sanitized } from "../support/programs.mjs";
import { ab } from "./game.mjs";

const scene = (us, more = "") =>
  `${sanitized("scene")} --workload storm --workers 0 --width 64 --frames 40 --device ${us} ${more}`;

describe("a slower device shows at its full size", { concurrency: true }, () => {
  for (const [name, more] of [
    ["without an adapter", ""],
    ["with one", "--drain"],
  ]) {
    it(name, async () => {
      const options = ["--pairs", "2", "--schedule", "lockstep"];
      const { json } = await ab(scene(20000, more), scene(30000, more), options);
      const [typical] = json.metrics;
      assert.ok(Math.abs(typical.change_pct - 50) < 10, JSON.stringify(typical));
    });
  }
});
