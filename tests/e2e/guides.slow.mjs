// Follows the guides to the letter and in their order, in a copy of this repository that was never built.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, it } from "node:test";

import { pullRequestJob } from "./ci/jobs.mjs";
import { startBrowser } from "./dashboard/browser.mjs";
import { temporaryFolder } from "./support/folders.mjs";
import { repoAt } from "./support/game-repo.mjs";
import { startGitHub } from "./support/github.mjs";
import { execute, root, start, succeed, until } from "./support/programs.mjs";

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

const guide = (name) => readFileSync(join(root, "docs", name), "utf8");

// What the reader's terminal holds from one guide to the next.
let source, hosted, collector, terminal;

const follow = async (page) =>
  (await succeed("bash", ["-c", scriptOf(page)], { ...terminal, timeout })).stdout;

before(async () => {
  [source, hosted] = [await copyOfSource(), repoAt(temporaryFolder())];
  await hosted.git("init", "--quiet", "--bare", "--initial-branch=main");
  const env = {
    ...hosted.env,
    HOME: temporaryFolder(),
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "remote.origin.url",
    GIT_CONFIG_VALUE_0: hosted.folder,
  };
  terminal = { cwd: source, env };
});

after(() => {
  collector?.child.kill();
  return collector?.done;
});

it("the first gate takes a game without the probe to a failing pull request", async () => {
  const printed = await follow(guide("first-gate.md"));
  assert.match(printed, /no baseline[^]*✗ regression[^]*game\.c:\d+[^]*where it went.*\n +physics/);
  terminal.cwd = join(source, "../sparks");
  terminal.env.framegate_source = source;
  terminal.env.PATH = `${source}/build:${process.env.PATH}`;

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

it("the first trend goes from no collector to a marked finding", async () => {
  const [build, serve, rest] = guide("first-trend.md").split(
    /```sh\n(framegate-collector .*)\n```/,
  );
  await follow(build);
  collector = start("bash", ["-c", `exec ${serve} --listen 127.0.0.1:0`], { ...terminal, timeout });
  const printed = () => collector.output.stdout + collector.output.stderr;
  const [url] = await until(() => /(?<=Listening on )http:\S+/.exec(printed()), "the collector");
  const [token] = /fg_\w+/.exec(await follow(rest.replaceAll("http://127.0.0.1:8080", url)));
  Object.assign(terminal.env, {
    FRAMEGATE_URL: url,
    FRAMEGATE_PROJECT: "sparks",
    FRAMEGATE_TOKEN: token,
  });

  const browser = await startBrowser();
  const triage = async (page) => {
    await page.goto(url);
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "Findings", exact: true }).click();
    await page.getByRole("row").filter({ hasText: "physics" }).getByRole("link").first().click();
    await page.getByText("Take more substeps").first().waitFor();
    await page.getByRole("radio", { name: "Accepted" }).click();
    await page.getByLabel("Note").press("Enter");
    await page.getByText("Marked as accepted by main").waitFor();
  };
  await browser.withPage({}, triage).finally(browser.stop);
});

it("comparing builds gives a table of O2, LTO and PGO, which the collector keeps", async () => {
  const printed = await follow(guide("builds.md").split("\n## ")[0]);
  assert.match(
    printed,
    /default +GCC \S+ +no +no .*\n +lto +GCC \S+ +yes +no .*\n +pgo +GCC \S+ +yes +\w{8} /,
  );
  assert.match(printed, /dashboard: http\S+\/p\/sparks\/builds\/1/);
});
