import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { dataFolder, needsData, temporaryFolder } from "../support/folders.mjs";
import { execute, framegate, framegateJson, sanitized } from "../support/programs.mjs";

const table = `frame_ms,audio_ms,update_ms,update/ai_ms,update/physics_ms,draws
90,1,80,1,70,5
10,1,8,1,4,100
12,1,8,1,6,200
`;

test("show prints figures, the tree by cost, and counters", async () => {
  const cwd = temporaryFolder({ "city.csv": table });
  const { stdout } = await framegate(["show", "city.csv", "--warmup", "1"], { cwd });
  assert.equal(
    stdout,
    `city.csv   3 frames (1 warmup)

  frame time   mean 11.00 ms   median 11.00   p95 11.90   p99 11.98   max 12.00
  frame rate   90.91 fps   1% low 83.33 fps
  hitches      none
  warmup       90.00 ms in all, left out of the other figures

  thread main                total ms    self ms  of frame  calls/frame
    update                      8.000      2.000     72.7%            1
      physics                   5.000      5.000     45.5%            1
      ai                        1.000      1.000      9.1%            1
    audio                       1.000      1.000      9.1%            1

  counters                       mean
    draws                         150

  source       csv · column frame_ms
`,
  );
});

test("a folder is read in natural order, and what is passed over is named", async () => {
  const folder = temporaryFolder({
    "run10.csv": table,
    "run2.txt": table,
    "run2.txt.bak": table,
    "README.md": "Nightly runs",
    ".hidden.csv": "x",
    "old/run1.csv": table,
  });
  const { json } = await framegateJson(["show", folder, "--frame-marker", "Swap"]);
  assert.deepEqual(
    json.runs.map((run) => basename(run.file)),
    ["run2.txt", "run10.csv"],
  );
  assert.match(json.notes[0].message, /: old\/, README.md, run2.txt.bak\.$/);
  assert.match(json.notes[1].message, /--frame-marker does not apply/);
});

test("a folder without runs, with a broken one or with too many is refused", async () => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, i) => [`${i}.csv`, table]));
  for (const [files, message] of [
    [{}, /holds no runs/],
    [{ "a.csv": table, "b.csv": "" }, /b\.csv: the file is empty/],
    [{ "a.csv": table, "b.log": "frame_ms\nx\n" }, /b\.log: line 2/],
    [many, /limit of 200 runs/],
  ]) {
    const { code, json } = await framegateJson(["show", temporaryFolder(files)]);
    assert.equal(code, 2);
    assert.match(json.error.message, message);
  }
});

test("names cannot steer the terminal, also when they come through a pipe", async () => {
  const script = 'cat | "$0" show /dev/stdin';
  const input = 'frame_ms,"a\x1b[2J\nb_ms"\n2,1\n';
  const { stdout } = await execute("sh", ["-c", script, sanitized("framegate")], { input });
  assert.ok(stdout.includes("a\\x1b[2J\\x0ab"), stdout);
});

test("mistakes go to standard error, or are the one JSON document", async () => {
  const text = await framegate(["shwo"]);
  assert.deepEqual([text.code, text.stdout], [2, ""]);
  assert.match(text.stderr, /^framegate: unknown command "shwo"; did you mean show\?/);

  for (const [args, kind] of [
    [["show", "--nonsense", "--json"], "bad_usage"],
    [["nonsense", "--json"], "bad_usage"],
    [["show", "missing.csv", "--json"], "not_found"],
  ]) {
    const { code, stdout, stderr } = await framegate(args);
    assert.deepEqual([code, JSON.parse(stdout).error.code, stderr], [2, kind, ""]);
  }
});

test("every command has help that fits 100 columns", async () => {
  assert.match((await framegate(["--version"])).stdout, /^framegate \d+\.\d+\.\d+\n$/);
  const commands = [[]];
  for (const words of commands) {
    const { code, stdout } = await framegate([...words, "--help"]);
    assert.equal(code, 0);
    assert.match(stdout, new RegExp(`^usage: ${["framegate", ...words].join(" ")}\\b`, "m"));
    assert.doesNotMatch(stdout, /.{101}/);
    const [, within = ""] = /^commands:\n(.*?)\n\n/ms.exec(stdout) ?? [];
    for (const [, word] of within.matchAll(/^ {2}([a-z]+) /gm)) commands.push([...words, word]);
  }
  assert.ok(commands.some((words) => words.join(" ") === "token create"));
});

test(
  "real captures give their known figures, or say that they have no frames",
  needsData,
  async () => {
    const captures = join(dataFolder, "captures");
    const rows = readFileSync(join(captures, "EXPECTED.tsv"), "utf8")
      .split("\n")
      .slice(1, -1)
      .map((line) => line.split("\t"))
      .filter((row) => !row[6].startsWith("duration:")); // Frames run from start to start.
    assert.ok(rows.length > 0);

    for (const [file, selector, frames, mean, median, max, basis] of rows) {
      const option = basis.startsWith("interval:") ? "--frame-marker" : "--stream";
      const stream = selector ? [option, selector] : [];
      const { json } = await framegateJson(["show", join(captures, file), "--warmup=0", ...stream]);
      if (frames === "0") {
        assert.match(json.error.message, /no frames/, file);
        continue;
      }
      if (/bogus|SAMPLES/.test(basis))
        assert.match(JSON.stringify(json), /bogus_value|sampled/, file);
      assert.equal(json.frames, Number(frames), `${file} ${selector}`);
      for (const [name, value] of Object.entries({ mean, median, max })) {
        const error = Math.abs(json.frame[`${name}_ms`] - Number(value));
        assert.ok(
          error < 2e-6 + Number(value) * 1e-9,
          `${file} ${selector}: ${name} is off by ${error}`,
        );
      }
    }
  },
);

test("a file without end is refused", async () => {
  assert.equal((await framegate(["show", "/dev/zero"])).code, 2);
});
