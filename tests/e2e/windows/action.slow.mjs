// The GitHub Action in MSYS2's bash, which Git Bash is, under Wine. That bash cannot fork there.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, it } from "node:test";

import { frames } from "../ci/recorded-game.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { repoAt } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { execute, root } from "../support/programs.mjs";
import { needsWindows, useWine } from "./wine.mjs";

const bash = join(root, "build/conda/msys/Library/usr/bin/bash.exe");
const skip = needsWindows.skip || (!existsSync(bash) && "MSYS2's bash takes micromamba");
const onWindows = (path) => `Z:${path.replaceAll("/", "\\")}`;
const withCrlf = (text) => text.replaceAll("\n", "\r\n");

describe("the action on a Windows runner", { skip }, () => {
  const { cwd, env, options } = useWine();
  const workspace = dirname(cwd);
  const given = cwd.slice(workspace.length + 1);
  let checkedOut;

  before(async () => {
    const origin = repoAt(temporaryFolder());
    cpSync(join(root, "runner/action"), origin.folder, { recursive: true });
    await origin.git("init", "--quiet");
    await origin.commit("The action");
    checkedOut = (await origin.clone("--config=core.autocrlf=true")).folder;
  });

  /** Runs the step as the runner does. `added` is what it gave to the PATH of later steps. */
  async function action(INPUT_COMMAND, INPUT_PATH, more, folder = workspace) {
    const [, run] = /- run: (.*)/.exec(readFileSync(join(checkedOut, "action.yml"), "utf8"));
    const temp = temporaryFolder({ "step.sh": run, path: "" });
    const step = ["--noprofile", "--norc", "-eo", "pipefail", onWindows(join(temp, "step.sh"))];
    const ending = await execute("wine", [bash, ...step], {
      ...options,
      cwd: folder,
      timeout: 30_000,
      env: {
        ...env,
        RUNNER_OS: "Windows",
        GITHUB_ACTION_PATH: onWindows(checkedOut),
        GITHUB_WORKSPACE: onWindows(workspace),
        GITHUB_PATH: onWindows(join(temp, "path")),
        INPUT_COMMAND,
        INPUT_PATH,
        ...more,
      },
    });
    return { ...ending, added: readFileSync(join(temp, "path"), "utf8") };
  }

  it("takes a folder, a file or the PATH, and leaves the folder for later steps", async () => {
    for (const path of [given, `${given}\\framegate.exe`, onWindows(cwd)]) {
      const { code, stdout, added } = await action("--version", path, {}, temporaryFolder());
      assert.deepEqual([code, added], [0, `${onWindows(cwd)}\n`], stdout);
      assert.match(stdout, /^framegate \d/m);
    }
    const found = await action("--version", "", { WINEPATH: onWindows(cwd) });
    assert.match(found.stdout, /^framegate \d/m);
  });

  it("says what to do when there is no framegate.exe", async () => {
    const [none, wrong] = [await action("ci", ""), await action("ci", "tools\\framegate")];
    assert.deepEqual([none.code, wrong.code], [2, 2]);
    assert.match(none.stdout, /^::error .*no framegate.exe.*make windows.*"path"/m);
    assert.match(wrong.stdout, /^::error .*tools\/framegate, which does not exist/m);
  });

  it("passes backslashes, and words that look like POSIX paths, as they were written", async () => {
    for (const [written, word] of [
      ["old\\runs\\city\r\n", "old\\runs\\city"],
      ['"my runs\\city"', "my runs\\city"],
      ["'/O2 /GL'", "/O2 /GL"],
      ["/a:/b", "/a:/b"],
    ]) {
      const { stdout } = await action(`doctor --json ${written}`, given);
      const { error } = JSON.parse(stdout.slice(stdout.indexOf("{")));
      assert.equal(/"(.*)"/.exec(error.message)[1], word);
    }
  });

  it("lets the game's build find its own tools before those of Git Bash", async () => {
    const tools = onWindows(temporaryFolder());
    const WINEPATH = `${onWindows(dirname(bash))};${tools}`;
    await action('run --runs 1 -- cmd /c "echo %PATH% >path.txt"', given, { WINEPATH });
    const folders = readFileSync(join(workspace, "path.txt"), "utf8").trim().split(";");
    assert.deepEqual([folders[0], folders.at(-1)], [tools, onWindows(dirname(bash))]);
  });

  it("fails a pull request and comments on it, in a checkout with CRLF", async (t) => {
    const github = await startGitHub();
    t.after(github.stop);
    const config = `benchmarks:
  city:
    command: type data\\city.csv >capture.csv
    capture: capture.csv
    runs: 3
`;
    for (const [side, physics] of Object.entries({ base: 9, head: 12 })) {
      mkdirSync(join(workspace, side, "data"), { recursive: true });
      writeFileSync(join(workspace, side, "framegate.yml"), withCrlf(config));
      writeFileSync(join(workspace, side, "data/city.csv"), withCrlf(frames(physics)));
    }
    const [merge, head, base] = ["a", "b", "c"].map((digit) => digit.repeat(40));
    const job = github.pullRequest({ number: 3, merge, head, base });
    const summary = job.GITHUB_STEP_SUMMARY;
    for (const name of ["GITHUB_EVENT_PATH", "GITHUB_STEP_SUMMARY"]) {
      job[name] = onWindows(job[name]);
    }

    const step = await action("ci --base-dir ..\\base", given, job, join(workspace, "head"));
    assert.deepEqual([step.code, github.comments.length], [1, 1], step.stdout + step.stderr);
    assert.match(github.comments[0].body, /1 regressed[^]*physics/);
    assert.match(readFileSync(summary, "utf8"), /physics/);
  });
});
