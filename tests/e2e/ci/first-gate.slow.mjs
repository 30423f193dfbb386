// Follows docs/first-gate.md to the letter, in a copy of this repository that was never built.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { repoAt } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { execute, root, succeed } from "../support/programs.mjs";
import { pullRequestJob } from "./jobs.mjs";

const timeout = 1_800_000;
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function edit(diff) {
  const side = (other) =>
    diff
      .split("\n")
      .filter((line) => line && line[0] !== other)
      .map((line) => line.slice(1))
      .join("\n");
  return `old=${quoted(side("+"))} new=${quoted(side("-"))} text=$(<game.c)
[[ $text == *"$old"* ]] || exit 9
echo "\${text/"$old"/"$new"}" > game.c`;
}

/** The page as one script: it runs the commands, applies the diffs and saves the files. */
function scriptOf(page) {
  const steps = ["set -e"];
  for (const [, prose, language, text] of page.matchAll(/([^]*?)```(\w*)\n([^]*?)```/g)) {
    if (language === "sh") {
      steps.push(text.replace(/(.*)# exits with (\d)/, "code=0; $1 || code=$$?; [ $$code = $2 ]"));
    } else if (language === "diff") {
      steps.push(edit(text));
    } else if (language === "yaml") {
      const [, path] = /Save this as `(.*?)`/.exec(prose);
      steps.push(`mkdir -p "$(dirname ${path})"`, `echo ${quoted(text)} > ${path}`);
    }
  }
  return steps.join("\n");
}

async function copyOfSource() {
  const copy = join(temporaryFolder(), "framegate");
  const { stdout } = await succeed("git", ["ls-files", "-z", "-co", "--exclude-standard"], {
    cwd: root,
  });
  for (const path of stdout.split("\0")) {
    if (path && existsSync(join(root, path))) cpSync(join(root, path), join(copy, path));
  }
  return copy;
}

it("the first gate takes a game without the probe to a failing pull request", async () => {
  const [source, hosted] = [await copyOfSource(), repoAt(temporaryFolder())];
  await hosted.git("init", "--quiet", "--bare", "--initial-branch=main");
  const remote = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "remote.origin.url",
    GIT_CONFIG_VALUE_0: hosted.folder,
  };
  const script = scriptOf(readFileSync(join(root, "docs/first-gate.md"), "utf8"));
  const { stdout } = await succeed("bash", ["-c", script], {
    cwd: source,
    env: { ...hosted.env, ...remote },
    timeout,
  });
  assert.match(stdout, /no baseline[^]*✗ regression[^]*where it went.*\n +physics/);

  const [origin, github] = [await hosted.clone(), await startGitHub()];
  await origin.git("branch", "slower", "origin/slower");
  const { repo, env } = await pullRequestJob(github, origin, { number: 1, branch: "slower" });
  const GITHUB_PATH = join(temporaryFolder(), "path");
  const job = await execute("bash", [join(source, "runner/action/run.sh")], {
    cwd: repo.folder,
    env: { ...repo.env, ...env, GITHUB_PATH, INPUT_COMMAND: "ci" },
    timeout,
  }).finally(github.stop);
  assert.equal(job.code, 1, job.stdout + job.stderr);
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /Where it went.*\n.*\n\| `physics`/);
});
