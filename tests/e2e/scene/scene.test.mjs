import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync, inflateSync } from "node:zlib";

import { temporaryFolder } from "../support/folders.mjs";
import { execute, sanitized } from "../support/programs.mjs";

const folder = temporaryFolder();
const scene = (...options) => execute(sanitized("scene"), options);

async function checksum(...options) {
  const { code, stdout, stderr } = await scene("--width", "96", "--frames", "4", ...options);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^checksum [0-9a-f]{16}\n$/);
  return stdout;
}

async function savedFrame(name, ...options) {
  await checksum("--save-frame", join(folder, name), ...options);
  return readFileSync(join(folder, name));
}

// A gzip stream ends with its content's CRC-32 and length.
function crc32(bytes) {
  const zipped = gzipSync(bytes);
  return zipped.readUInt32LE(zipped.length - 8);
}

function readChunks(png) {
  assert.equal(png.toString("latin1", 0, 8), "\x89PNG\r\n\x1a\n");
  const chunks = {};
  for (let at = 8; at < png.length;) {
    const end = at + 8 + png.readUInt32BE(at);
    assert.equal(png.readUInt32BE(end), crc32(png.subarray(at + 4, end)));
    chunks[png.toString("latin1", at + 4, at + 8)] = png.subarray(at + 8, end);
    at = end + 4;
  }
  return chunks;
}

for (const workload of ["city", "storm"]) {
  test(`the ${workload} is the same however it is threaded`, async () => {
    const expected = await checksum("--workload", workload, "--workers", "0");
    for (const mode of [
      "--workers 1",
      "--workers 5",
      "--spin",
      "--pipeline",
      "--pipeline --workers 0",
      "--pipeline --spin",
    ]) {
      assert.equal(await checksum("--workload", workload, ...mode.split(" ")), expected, mode);
    }
  });
}

test("the checksum tells different output apart", async () => {
  const variants = [[], ["--workload", "storm"], ["--frames", "5"], ["--width", "112"]];
  const checksums = await Promise.all(variants.map((options) => checksum(...options)));
  assert.equal(new Set(checksums).size, variants.length);
});

test("no regression changes the picture", async () => {
  const names = (await scene("--help")).stdout.match(/(?<=^ {2})[a-z]+(?= +\d)/gm);
  assert.equal(names.length, 7);
  const all = names.flatMap((name) => ["--regress", `${name}=37.5`]);
  // Long enough to reach a hitch and the slow stretch.
  assert.equal(await checksum("--frames", "62", ...all), await checksum("--frames", "62"));
  assert.equal(await checksum(...names.flatMap((name) => ["--regress", name])), await checksum());
});

test("the last frame is saved as a valid PNG, pipelined or not", async () => {
  const direct = await savedFrame("direct.png");
  const pipelined = await savedFrame("pipelined.png", "--pipeline");
  assert.deepEqual(pipelined, direct);

  const chunks = readChunks(direct);
  assert.deepEqual(Object.keys(chunks), ["IHDR", "IDAT", "IEND"]);
  assert.deepEqual([chunks.IHDR.readUInt32BE(0), chunks.IHDR.readUInt32BE(4)], [96, 54]);
  const rows = inflateSync(chunks.IDAT);
  assert.equal(rows.length, 54 * (1 + 96 * 3));
  assert.ok(new Set(rows).size > 100, "a picture has many shades");
});

test("a frame that cannot be saved is a failure", async () => {
  const { code, stderr } = await scene(
    "--frames",
    "1",
    "--save-frame",
    join(folder, "absent/a.png"),
  );
  assert.equal(code, 1);
  assert.match(stderr, /cannot write .*a\.png: No such file or directory/);
});

test("bad options are refused by name", async () => {
  const mistakes = {
    "--fast": "unknown option '--fast'",
    "--frames": "--frames needs a value",
    "--frames 0": "--frames takes a whole number from 1 to 1000000, not '0'",
    "--workers 2x": "--workers takes a whole number from 0 to 64, not '2x'",
    "--width 100": "--width takes a multiple of 16, not '100'",
    "--workload desert": "--workload is city or storm, not 'desert'",
    "--spin --workers 0": "--spin needs at least one worker",
    "--regress broad=2": "there is no regression called 'broad'",
    "--regress raster=": "--regress raster takes an amount from 0 to 100000, not ''",
    "--regress raster=-1": "--regress raster takes an amount from 0 to 100000, not '-1'",
    "--regress raster=nan": "--regress raster takes an amount from 0 to 100000, not 'nan'",
  };
  for (const [options, message] of Object.entries(mistakes)) {
    const { code, stdout, stderr } = await scene(...options.split(" "));
    assert.deepEqual([code, stdout, stderr], [2, "", `scene: ${message}; see scene --help\n`]);
  }
});
