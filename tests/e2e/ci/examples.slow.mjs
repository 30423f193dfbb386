// The GitHub Action and docs/examples. What a job would run is taken from the files themselves.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { FORK, startGitHub } from "../support/github.mjs";
import { startGitLab } from "../support/gitlab.mjs";
import { execute, root, sanitized, succeed } from "../support/programs.mjs";
import { checkout, pullRequestJob, push } from "./jobs.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

const read = (path) => readFileSync(join(root, path), "utf8");
const PATH = `${dirname(sanitized("framegate"))}:${process.env.PATH}`;

const actionlint = [join(root, "build/conda/actionlint/bin"), ...PATH.split(":")]
  .map((folder) => join(folder, "actionlint"))
  .find(existsSync);

const action = (INPUT_COMMAND, cwd, env) =>
  execute("bash", [join(root, "runner/action/run.sh")], {
    cwd,
    env: { ...env, PATH, INPUT_COMMAND },
  });

describe("the examples", () => {
  let collector, github, origin, head;
  before(async () => {
    [collector, github] = await Promise.all([startCollector(), startGitHub()]);
    origin = await gameRepo(recordedGame());
    head = await push(origin, "topic", "Add fog", { "city.csv": frames(12) });
  });
  after(() => Promise.all([collector.stop(), github.stop()]));

  it("pass actionlint", { skip: !actionlint && "actionlint is not installed" }, async () => {
    // As a local action, it has its own file checked, and the inputs that workflows give it.
    const local = (text) => text.replaceAll("OWNER/framegate/runner/action@main", "./action");
    const cwd = temporaryFolder({
      "action/action.yml": read("runner/action/action.yml"),
      ".github/workflows/frames.yml": local(read("docs/examples/frames.yml")),
      ".github/workflows/shards.yml": local(read("docs/examples/frames-shards.yml")),
      ".github/workflows/forks.yml": local(read("docs/examples/frames-forks.yml")),
      ".github/workflows/first.yml": local(
        /```yaml\n(name: [^`]*)/.exec(read("docs/first-gate.md"))[1],
      ),
    });
    await succeed("git", ["init", "--quiet"], { cwd });
    await succeed(actionlint, [], { cwd });
  });

  it("give the action's command to framegate as words, and to no shell", async () => {
    const cwd = temporaryFolder();
    const { code, stderr } = await action("show 'my runs $(touch ran) *'", cwd);
    assert.deepEqual([code, existsSync(join(cwd, "ran"))], [2, false]);
    assert.ok(stderr.includes("my runs $(touch ran) *"), stderr);
    assert.match((await action("show 'open", cwd)).stdout, /^::error .*unmatched quote/);
  });

  it("take the framegate that the action is given, and leave it for later steps", async () => {
    const cwd = temporaryFolder({ path: "", "tools/framegate": "" });
    const env = { GITHUB_WORKSPACE: root, GITHUB_PATH: join(cwd, "path") };
    const found = await action("show my\\ runs", cwd, { ...env, INPUT_PATH: "build/sanitized" });
    assert.match(found.stderr, /cannot read my runs/);
    assert.equal(readFileSync(env.GITHUB_PATH, "utf8"), `${join(root, "build/sanitized")}\n`);
    const unusable = await action("ci", cwd, { ...env, INPUT_PATH: join(cwd, "tools") });
    assert.match(unusable.stdout, /^::error .*chmod \+x/);
  });

  it("comment on a fork's pull request and store its runs, from a second workflow", async () => {
    const project = projectOf(collector, "forks");
    await project.must("PUT", "", { body: {} });
    const job = await pullRequestJob(github, origin, { number: 3, branch: "topic", fork: true });
    const secretless = { ...job.repo.env, ...job.env, ...collector.environment("forks", "") };
    assert.equal((await action("ci", job.repo.folder, secretless)).code, 1);
    assert.deepEqual(github.comments, []);

    const temp = temporaryFolder();
    cpSync(join(job.repo.folder, "framegate-results"), join(temp, "results"), { recursive: true });
    const run = {
      event: "pull_request",
      head_sha: head,
      head_branch: "topic",
      head_repository: { full_name: FORK },
    };
    const env = {
      ...github.environment("workflow_run", { workflow_run: run }),
      ...collector.environment("forks", (await project.token("pull_request")).token),
    };
    for (const [, command] of read("docs/examples/frames-forks.yml").matchAll(/command: (.*)/g)) {
      const { code, stderr } = await action(command, temp, env);
      assert.equal(code, 0, stderr);
    }
    assert.equal(github.comments.length, 1);
    assert.match(github.comments[0].body, /1 regressed[^]*physics/);
    assert.equal((await project.get("/comparisons?pull_request=3")).comparisons.length, 1);
  });

  it("gate a merge request on GitLab", async () => {
    const [gitlab, project] = [await startGitLab(), projectOf(collector, "lab")];
    await project.must("PUT", "", { body: {} });
    const example = read("docs/examples/gitlab-ci.yml");
    const repo = await checkout(origin, "topic");
    const env = {
      ...repo.env,
      ...gitlab.mergeRequest({ number: 4, head, base: origin.first }),
      ...collector.environment("lab", ""),
      FRAMEGATE_PULL_REQUEST_TOKEN: (await project.token("pull_request")).token,
      PATH,
    };
    const [, script] = / script:\n *- (.*)/.exec(example);
    const job = await execute("sh", ["-c", script], { cwd: repo.folder, env }).finally(gitlab.stop);
    assert.equal(job.code, 1, job.stderr);
    assert.match(gitlab.notes[0].body, /physics[^]*Open in the dashboard/);
    assert.ok(existsSync(join(repo.folder, /junit: (.*)/.exec(example)[1])));
  });

  it("raise a build problem on TeamCity, and chart the main branch", async () => {
    const example = read("docs/examples/teamcity.kts");
    async function build(branch, parameters) {
      const repo = await origin.clone(`--branch=${branch}`);
      await repo.git("remote", "set-url", "origin", join(repo.folder, "cannot-be-fetched"));
      const env = { ...repo.env, TEAMCITY_VERSION: "2024.12", PATH };
      const lines = Object.entries(parameters).map((pair) => pair.join("="));
      const folder = temporaryFolder({ "a:é": `#TeamCity\r\n${lines.join("\r\n")}\r\n` });
      const build = `teamcity.configuration.properties.file=${folder}/a\\:\\u00E9\n`;
      env.TEAMCITY_BUILD_PROPERTIES_FILE = join(temporaryFolder({ build }), "build");
      const [, script] = /scriptContent = "(.*)"/.exec(example);
      return execute("sh", ["-c", script], { cwd: repo.folder, env });
    }

    const slow = await build("topic", {
      "teamcity.build.branch": "pull/5",
      "teamcity.pullRequest.number": "5",
      "teamcity.pullRequest.target.branch": "main",
    });
    assert.equal(slow.code, 1, slow.stderr);
    assert.match(slow.stdout, /^##teamcity\[buildProblem description='.*physics/m);
    const main = await build("main", { "teamcity.build.branch": "main" });
    assert.match(main.stdout, /^##teamcity\[buildStatisticValue .*mean_ms' value='10\.0+'\]$/m);
  });
});
