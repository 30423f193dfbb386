import assert from "node:assert/strict";

/** Checks a comparison's schedule, and on a failure says why lockstep was given up. */
export function assertSchedule(result, expected) {
  const fallback = result.caveats?.find(({ code }) => code === "lockstep_fallback");
  const why = fallback?.message ?? result.error?.message ?? "Lockstep was not given up.";
  assert.equal(result.schedule, expected, `${result.schedule} is not ${expected}. ${why}`);
}
