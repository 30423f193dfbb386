// Each stated limit, against a collector that the sanitizer ends if it passes 400 MB.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { assertRefused, fgrun, fgrunOf, projectOf, pushVarint } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";

const ZSTD_BLOCK_BYTES = 128 * 1024;

/** A zstd frame that repeats one byte, at four bytes for each 128 KiB. */
function repeated(byte, count) {
  const frame = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38];
  for (let left = count; left > 0; left -= ZSTD_BLOCK_BYTES) {
    const isLast = left <= ZSTD_BLOCK_BYTES;
    const header = Math.min(left, ZSTD_BLOCK_BYTES) * 8 + 2 + Number(isLast);
    frame.push(header & 255, (header >> 8) & 255, header >> 16, byte);
  }
  return Buffer.from(frame);
}

/** A segment whose values each rise by one. It may hold more than it admits to. */
function packed(rows, columns, reallyBytes = rows * columns) {
  const header = [1];
  pushVarint(header, rows);
  pushVarint(header, rows * columns);
  return Buffer.concat([Buffer.from(header), repeated(2, reallyBytes)]);
}

/** A run of these frame times, and of `blockCount` blocks that each have `cells`. */
function packedRun(frames, blockCount = 0, cells = packed(1, 4)) {
  const blocks = Array.from({ length: blockCount }, (_, index) => ({
    thread: "main",
    path: String(index).padStart(6, "0"),
    cells: [frames.length + index * cells.length, cells.length],
  }));
  const segments = [frames, ...Array(blockCount).fill(cells)];
  return fgrunOf({ frame_ns: [0, frames.length], blocks }, segments);
}

const withBlock = (path) => fgrun({ frames: 2, blocks: { [path]: 1 } });

describe("under a cap on memory, the collector refuses", () => {
  let collector;
  before(async () => {
    const ASAN_OPTIONS = "hard_rss_limit_mb=400:quarantine_size_mb=16";
    collector = await startCollector({ env: { ASAN_OPTIONS } });
  });
  after(() => collector.stop());

  const longest = () => packedRun(packed(1e6, 1));
  const cases = {
    "too many frames": [() => [packedRun(packed(1e6 + 1, 1))], 413, /limit of 1000000 frames/],
    "too many blocks": [() => [packedRun(packed(2, 1), 65_537)], 413, /blocks.*65536|65536 blocks/],
    "too deep a path": [() => [withBlock(Array(257).fill("a").join("/"))], 413, /limit of 256/],
    "too long a name": [() => [withBlock("a".repeat(4097))], 413, /limit of 4096 bytes/],
    "too many runs": [() => Array(201).fill(withBlock("a")), 413, /run_bytes.*200/],
    "too many frames in all": [() => Array(200).fill(longest()), 413, /10000000 frames/],
    "a run that unpacks to 40 GB": [
      () => [packedRun(packed(1e6, 1), 10_000, packed(999_999, 4))],
      413,
      /unpacked, is over the limit of 256 MiB/,
    ],
    "cells past the last frame": [
      () => [packedRun(packed(2, 1), 1, packed(2, 4))],
      400,
      /run 1: block 000000: row 1 is out of order or past the last frame/,
    ],
    "a segment that hides 10 GB": [() => [packedRun(packed(2, 1, 1e10))], 400, /damaged/],
  };
  for (const [name, [files, status, message]] of Object.entries(cases)) {
    it(name, async () => {
      const reply = await projectOf(collector, "game").tryUpload({ commit: "1" }, files());
      assertRefused(reply, status, message);
    });
  }

  it("nothing at the limit of frames, and has kept none of the others", async () => {
    const project = projectOf(collector, "game");
    await project.upload({ commit: "2" }, [longest()]);
    assert.deepEqual((await project.trend()).commit, ["2"]);
  });
});
