import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  assertFills,
  assertSameTime,
  calls,
  cases,
  column,
  MS,
  noteCodes,
  programs,
  record,
  recordProgram,
  sum,
} from "./recording.mjs";

const total = (run, block) => sum(column(run, block, "total"));
const self = (run, block) => sum(column(run, block, "self"));

function placeOf(comment) {
  const lines = readFileSync(join(programs, "cases/mistakes.c"), "utf8").split("\n");
  return `mistakes.c:${lines.findIndex((line) => line.includes(`/* ${comment} */`)) + 1} `;
}

function assertBlames(run, code, subject, comment) {
  assert.deepEqual(noteCodes(run), [code]);
  const { message } = run.notes[0];
  assert.ok(message.startsWith(subject) && message.includes(placeOf(comment)), message);
}

const assertLoadLeftOpen = (run) => assertBlames(run, "block_left_open", '"load"', "early return");

for (const clock of ["default", "monotonic"]) {
  test(`nested blocks have calls, self and total time, on the ${clock} clock`, async () => {
    const started = performance.now();
    const run = await recordProgram(cases, ["nesting"], { FRAMEGATE_CLOCK: clock });
    assert.ok(sum(run.frames) < (performance.now() - started) * MS);
    assert.match(run.clock, clock === "default" ? /^(tsc|monotonic) / : /^monotonic /);
    assert.deepEqual(calls(run), {
      "main:fence": 1,
      "main:fence/physics": 1,
      "main:update": 4,
      "main:update/physics": 12,
    });
    assert.deepEqual(run.notes, []);
    assert.deepEqual(column(run, "main:fence", "frame"), [2]);
    assert.ok(run.blocks["main:fence"].wait && !run.blocks["main:update"].wait);
    assert.equal(run.cpu.length, 4);

    run.blocks["main:update"].cells.forEach((update, frame) => {
      const physics = run.blocks["main:update/physics"].cells[frame];
      assert.ok(update.self >= MS && physics.total >= 3 * MS);
      assert.ok(update.total <= run.frames[frame]);
      assertSameTime(update.total, update.self + physics.total);
    });
  });
}

test("recursion adds no paths, and its time counts once", async () => {
  const run = await record("recursion");
  assert.deepEqual(calls(run), {
    "main:descend": 15000,
    "main:descend/leaf": 3,
    "main:even": 903,
    "main:even/odd": 900,
  });
  const descend = total(run, "main:descend");
  const even = total(run, "main:even");
  assertSameTime(descend, self(run, "main:descend") + total(run, "main:descend/leaf"), 12);
  assertSameTime(even, self(run, "main:even") + self(run, "main:even/odd"), 12);
  assert.ok(total(run, "main:even/odd") >= 6 * MS && total(run, "main:even/odd") <= even);
  assert.ok(descend + even <= sum(run.frames));
  assert.deepEqual(run.notes, []);
});

test("recursion that marks frames is not taken for a leak", async () => {
  const run = await record("recursion_over_frames");
  assert.deepEqual([calls(run), run.notes], [{ "main:dialog": 40 }, []]);
  assertFills(run, "main:dialog", 1, 39);
});

test("a block that spans frames is divided among them", async () => {
  const run = await record("spanning_frames");
  assert.deepEqual(calls(run), {
    "main:level": 1,
    "main:level/loading": 1,
    "main:level/tick": 2,
  });
  assertFills(run, "main:level", 2, 42);
  assertFills(run, "main:level/loading", 2, 40);
  assert.equal(sum(column(run, "main:level", "self").slice(1, 40)), 0);
  assertSameTime(run.blocks["main:level"].spans[0].duration, total(run, "main:level"), 200);
  assert.deepEqual(run.notes, []);
});

test("any string names a block, also through wrappers and from a reused buffer", async () => {
  const run = await record("names");
  assert.deepEqual(calls(run), {
    "main:outer": 1,
    "main:outer/(unnamed)": 2,
    "main:outer/a\\/b\\\\c": 1,
    "main:outer/café": 1,
    "main:outer/pass 0": 3,
    "main:outer/pass 1": 3,
    [`main:outer/${"x".repeat(4095)}`]: 1,
  });
  assert.deepEqual(noteCodes(run), ["name_cut"]);
});

test("outer blocks keep a bounded number of exact spans", async () => {
  const run = await record("many_spans");
  const spans = Object.values(run.blocks).map((block) => block.spans);
  assert.deepEqual(
    spans.map((list) => list.length),
    [128, 64, 32, 0],
  );
  const [outer, inner] = [spans[0][64], spans[1][32]];
  assert.ok(outer.start >= run.frames[0] && inner.start >= outer.start);
  assert.ok(inner.start + inner.duration <= outer.start + outer.duration + 2);
  assert.deepEqual(Object.values(calls(run)), [200, 200, 200, 200]);
});

test("the first block past the limit is reported, and the run stays readable", async () => {
  const run = await record("too_many_blocks");
  assert.deepEqual(noteCodes(run), ["too_many_blocks"]);
  assert.match(run.notes[0].message, /^"65535" at /);
});

test("the limits on names, on threads' names and on problems each leave a note", async () => {
  const run = await record("too_many_names");
  assert.deepEqual(
    [...new Set(noteCodes(run))],
    ["name_cut", "too_many_threads", "counter_not_finite", "too_many_problems"],
  );
  assert.match(run.notes[1].message, /^"4094" passed the limit of 4,096 thread names/);
});

test("nesting past the limits is reported, and recording goes on", async () => {
  const run = await record("too_deep");
  const counts = calls(run);
  assert.equal(counts["main:(overflow)"], 300 - 256);
  assert.equal(counts["main:pile"], 16384);
  assert.equal(counts["main:after"], 1);
  assert.deepEqual(noteCodes(run), ["too_deep", "dropped_records"]);
});

test("a counter adds up within a frame, and absent is not zero", async () => {
  const run = await record("counters");
  assert.deepEqual(run.counters.draws.flat(), [0, 5, 2, 0]);
  assert.deepEqual(run.counters.heat.flat(), [0, -0.25]);
  assert.deepEqual(noteCodes(run), ["counter_not_finite"]);
});

test("the checksum follows content, not order, and is the same in every release", async () => {
  const checksum = async (...pieces) => (await record("checksum", ...pieces)).checksum;
  const text = "forty-three bytes reach each part of a hash";
  const expected = "4cda00927974b28a";
  assert.equal(await checksum(), null);
  assert.equal(await checksum(text, "b"), expected);
  assert.equal(await checksum("b", text), expected);

  const changed = (at) => [`${text.slice(0, at)}#${text.slice(at + 1)}`, "b"];
  const others = [[text, "b", "b", "b"], [`${text}b`], ...[0, 8, 16, 24, 32, 42].map(changed)];
  const sums = await Promise.all(others.map((pieces) => checksum(...pieces)));
  assert.equal(new Set([expected, ...sums]).size, others.length + 1);
});

test("a block left open is closed by the end around it", async () => {
  const run = await record("left_open_inside_a_block");
  assertLoadLeftOpen(run);
  assert.deepEqual(calls(run), {
    "main:render": 100,
    "main:update": 100,
    "main:update/load": 100,
  });
});

test("a block left open is closed by the scope around it", async () => {
  const run = await record("left_open_inside_a_scope");
  assertLoadLeftOpen(run);
  assert.deepEqual(calls(run), { "main:update": 100, "main:update/load": 100 });
});

test("a block left open every frame, with nothing around it, does not pile up", async () => {
  const run = await record("left_open_every_frame");
  assertLoadLeftOpen(run);
  assert.equal(calls(run)["main:load"], 20000);
  assert.ok(calls(run)["main:input"] > 1990);
});

test("a block still open when its thread or the program ends is reported", async () => {
  assertLoadLeftOpen(await record("left_open_once"));
  assertLoadLeftOpen(await record("left_open_by_a_thread"));
});

test("an end without a begin is blamed, not the ends it displaced", async () => {
  const run = await record("end_without_begin");
  assertBlames(run, "end_without_begin", "FG_END", "stray end");
  assert.deepEqual(calls(run), { "main:frame": 5, "main:frame/update": 5 });
});

test("a scope that longjmp skips is closed by the end around it", async () => {
  const run = await record("jump_out_of_a_scope");
  assert.deepEqual(calls(run), { "main:call": 1, "main:call/script": 1, "main:tick": 1 });
});
