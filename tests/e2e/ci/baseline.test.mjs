// The choice of the base, which --dry-run shows without building or measuring.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameConfig, gameRepo } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import {
  checkout,
  ci,
  codes,
  pullRequestJob,
  push,
  queueJob,
  queueRef,
  trialMerge,
} from "./jobs.mjs";

const plan = (repo, env, ...args) => ci(repo, 0, { env, args: ["--dry-run", ...args] });
const refusal = async (repo, env, ...args) =>
  (await ci(repo, 2, { env, args: ["--dry-run", ...args] })).error.message;
const baseOf = ({ base, base_reason }) => [base, base_reason];

const jenkins = { JENKINS_URL: "http://jenkins.invalid", BRANCH_NAME: "PR-4", CHANGE_ID: "4" };
const jenkinsPullRequest = { ...jenkins, CHANGE_BRANCH: "topic", CHANGE_TARGET: "main" };

/** A branch, topic, that left main at `first`; main has since moved on to `tip`. */
async function diverged() {
  const origin = await gameRepo();
  const pushed = await push(origin, "topic", "Add fog", { "fog.txt": "" });
  const tip = await origin.commit("Add rain", { "rain.txt": "" });
  return { origin, first: origin.first, pushed, tip };
}

describe("the base", { concurrency: 2 }, () => {
  let github;
  before(async () => (github = await startGitHub()));
  after(() => github.stop());

  it("is a merge build's first parent, whatever the event says and however main moves", async () => {
    const { origin, first, tip } = await diverged();
    const job = await pullRequestJob(github, origin, { number: 1, branch: "topic", base: first });
    await origin.commit("Add snow");
    const found = await plan(job.repo, { ...job.env, GITHUB_RUN_ATTEMPT: "2" });
    assert.deepEqual(baseOf(found), [tip, "first_parent"]);
    assert.deepEqual([found.commit, found.pull_request, found.history], [job.merge, "1", false]);

    assert.deepEqual(baseOf(await plan(job.repo, job.env, "--base", first)), [first, "given"]);
    assert.match(await refusal(job.repo, job.env, "--history"), /does not go with a pull request/);
    assert.match(await refusal(job.repo, job.env, "--base", "nowhere"), /cannot find the base/);
  });

  it("is the merge base when the job checks out the head, also after the merge", async () => {
    const { origin, first, tip } = await diverged();
    const { env } = await pullRequestJob(github, origin, { number: 2, branch: "topic" });
    assert.deepEqual(baseOf(await plan(await checkout(origin, "topic"), env)), [
      first,
      "merge_base",
    ]);

    await origin.git("merge", "--quiet", "--no-edit", "topic");
    assert.notEqual(await origin.git("rev-parse", "main"), tip);
    assert.equal((await plan(await checkout(origin, "topic"), env)).base, first);
  });

  it("is not the earlier push when the head merges main", async () => {
    const { origin, tip } = await diverged();
    await trialMerge(origin, "main", "refs/heads/topic", "topic");
    const { env } = await pullRequestJob(github, origin, { number: 3, branch: "topic" });
    for (const system of [env, jenkinsPullRequest]) {
      const found = await plan(await checkout(origin, "topic"), system);
      assert.deepEqual(baseOf(found), [tip, "merge_base"]);
    }
  });

  it("follows a rebase and force-push, in a clone that is kept between jobs", async () => {
    const { origin, first } = await diverged();
    const agent = await origin.clone("--branch=topic");
    assert.equal((await plan(agent, jenkinsPullRequest)).base, first);

    const newer = await origin.commit("Add snow");
    await origin.git("rebase", "--quiet", "main", "topic");
    await agent.git("fetch", "--quiet", "origin", "topic");
    await agent.git("checkout", "--quiet", "--detach", "FETCH_HEAD");
    assert.equal((await plan(agent, jenkinsPullRequest)).base, newer);
  });

  it("is the entry ahead in a merge queue, which is never history", async () => {
    const { origin } = await diverged();
    const ahead = await push(origin, "ahead", "Add wind", { "wind.txt": "" });
    await push(origin, "topic", "Thicken the fog", { "fog.txt": "thick" });

    await trialMerge(origin, "topic", queueRef(5, ahead), ahead);
    await origin.git("rebase", "--quiet", ahead, "topic");
    await origin.git("update-ref", queueRef(6, ahead), "topic");
    for (const [number, reason] of [
      [5, "first_parent"],
      [6, "stated"],
    ]) {
      const { repo, env } = await queueJob(github, origin, number, ahead);
      const found = await plan(repo, env);
      assert.deepEqual([...baseOf(found), found.history], [ahead, reason, false]);
      assert.equal(found.pull_request, `${number}`);
    }
  });

  it("is none on the main branch, and only there, with a clean tree", async () => {
    const { origin, first, pushed, tip } = await diverged();
    const [main, env] = [await checkout(origin, "main"), github.push({ commit: tip })];
    assert.equal((await plan(main, env)).history, true);
    const branch = github.push({ commit: pushed, branch: "topic" });
    const other = await plan(await checkout(origin, "topic"), branch);
    assert.deepEqual([other.history, other.base], [false, first]);
    assert.match(await refusal(main, { TEAMCITY_VERSION: "1" }), /give --branch/);

    main.write({ "rain.txt": "heavy" });
    assert.match(await refusal(main, env), /tracked files differ/);
    assert.match(await refusal(main, {}, "--history"), /tracked files differ/);
    assert.equal((await plan(main, env, "--allow-dirty")).history, true);

    const laptop = await plan(origin, {});
    assert.deepEqual([laptop.history, laptop.recorded, laptop.base], [false, false, tip]);
  });

  it("is the merge base when a job of the main branch checks out something else", async () => {
    const { origin, first, tip } = await diverged();
    const variables = { GITHUB_SHA: first, GITHUB_REF: "refs/heads/main" };
    const env = github.environment("issue_comment", {}, variables);
    const found = await plan(await checkout(origin, "topic"), env);
    assert.deepEqual([found.history, found.branch, found.base], [false, null, first]);
    const later = await plan(await checkout(origin, "main"), env);
    assert.deepEqual([later.history, later.commit], [true, tip]);
  });

  it("is not for a pull request's own file to choose, nor is the collector", async () => {
    const origin = await gameRepo();
    await push(origin, "topic", "Hide", { "framegate.yml": `main_branch: topic\n${gameConfig}` });
    const repo = await checkout(origin, "topic");
    assert.match(await refusal(repo, jenkins), /give --base-branch/);
    assert.equal((await plan(repo, jenkinsPullRequest)).base, origin.first);
    assert.match(await refusal(repo, github.environment("pull_request_target")), /refusing/);

    repo.write({ "framegate.yml": `url: ${github.url}\n${gameConfig}` });
    assert.match(await refusal(repo, {}, "--history", "--allow-dirty"), /framegate.yml:1: .*"url"/);
  });

  it("is the target's tip in the merge that Jenkins makes, whose first parent is head", async () => {
    const { origin, tip } = await diverged();
    await trialMerge(origin, "main", "refs/jenkins", "topic");
    assert.equal(
      (await plan(await checkout(origin, "refs/jenkins"), jenkinsPullRequest)).base,
      tip,
    );
  });

  it("is found on GitLab, Azure and Buildkite", async () => {
    const { origin, first, pushed, tip } = await diverged();
    const merge = await trialMerge(origin, "topic", "refs/merged");
    const gitlab = {
      GITLAB_CI: "true",
      CI_COMMIT_SHA: merge,
      CI_MERGE_REQUEST_IID: "4",
      CI_MERGE_REQUEST_EVENT_TYPE: "merged_result",
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: pushed,
    };
    const azure = {
      TF_BUILD: "True",
      BUILD_SOURCEVERSION: merge,
      SYSTEM_PULLREQUEST_PULLREQUESTID: "4",
    };
    const merged = await checkout(origin, "refs/merged");
    for (const system of [gitlab, azure]) {
      assert.deepEqual(baseOf(await plan(merged, system)), [tip, "first_parent"]);
    }
    const buildkite = {
      BUILDKITE: "true",
      BUILDKITE_COMMIT: "HEAD",
      BUILDKITE_PULL_REQUEST: "4",
      BUILDKITE_PULL_REQUEST_BASE_BRANCH: "main",
    };
    assert.equal((await plan(await checkout(origin, "topic"), buildkite)).base, first);
  });

  it("has to be named without git", async () => {
    const folder = temporaryFolder({ "framegate.yml": gameConfig });
    assert.match(await refusal({ folder }, {}), /give --base or --base-dir/);
    assert.match(await refusal({ folder }, {}, "--history"), /--commit/);
    assert.match(await refusal({ folder }, {}, "--base", "100"), /"fetch"/);
    assert.equal((await plan({ folder }, {}, "--base-dir", folder)).base, null);
  });

  it("keeps its gate when head hides or deletes the file", async () => {
    const repo = await gameRepo({ "tools/notes.txt": "" });
    repo.write({ "tools/framegate.yml": gameConfig.replace("city", "nothing") });
    rmSync(join(repo.folder, "framegate.yml"));
    const args = ["--dry-run", "--benchmark", "city"];
    const found = await ci(repo, 0, { cwd: join(repo.folder, "tools"), args });
    assert.deepEqual(codes(found), ["uncommitted_changes", "config_changed"]);
    assert.match(found.caveats[1].message, /Head deletes/);
  });
});
