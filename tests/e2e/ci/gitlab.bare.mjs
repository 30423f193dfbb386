// The GitLab examples from their first line to their last, in a Debian that has nothing installed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo, repoAt } from "../support/game-repo.mjs";
import { startGitLab } from "../support/gitlab.mjs";
import { execute, root, succeed } from "../support/programs.mjs";
import { push } from "./jobs.mjs";
import { gitlabScripts } from "./many.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

const timeout = 30 * 60_000;
const skip =
  spawnSync("unshare", ["--mount", "debootstrap", "--version"]).status !== 0 &&
  "it needs root and debootstrap";

/** How this machine reaches its packages, which an image would have been given too. */
const NETWORK_SETTINGS = ["/usr/local/share/ca-certificates"];

async function bareRoot() {
  const folder = temporaryFolder();
  await succeed("debootstrap", ["--variant=minbase", "bookworm", folder], { timeout });
  await succeed("chmod", ["755", folder]);
  for (const path of NETWORK_SETTINGS.filter(existsSync)) {
    cpSync(path, join(folder, path), { recursive: true });
  }
  return folder;
}

/** A repository of the files as they are now, committed or not. */
async function copySource(folder) {
  const listed = await succeed("git", ["ls-files", "-z", "-co", "--exclude-standard"], {
    cwd: root,
  });
  for (const name of listed.stdout.split("\0")) {
    if (name && existsSync(join(root, name))) cpSync(join(root, name), join(folder, name));
  }
  const source = repoAt(folder);
  await source.git("init", "--quiet");
  await source.commit("The source");
}

it("gives both GitLab examples one way to install framegate", () =>
  assert.deepEqual(
    gitlabScripts("gitlab-ci-shards.yml", "before_script"),
    gitlabScripts("gitlab-ci.yml", "before_script"),
  ));

it("builds framegate and gates a merge request", { skip }, async (t) => {
  const [folder, gitlab] = [await bareRoot(), await startGitLab()];
  t.after(gitlab.stop);
  await copySource(join(folder, "source"));
  const origin = await gameRepo(recordedGame());
  const head = await push(origin, "topic", "Add fog", { "city.csv": frames(12) });
  await origin.git("clone", "--quiet", "--branch=topic", origin.folder, join(folder, "game"));

  const variables = Object.entries({
    ...gitlab.mergeRequest({ number: 4, head, base: origin.first }),
    FRAMEGATE_SOURCE: "file:///source",
    HOME: "/root",
    PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    NODE_EXTRA_CA_CERTS: "/etc/ssl/certs/ca-certificates.crt",
  }).map((pair) => pair.join("="));
  const script = ["before_script", "script"].map((key) => gitlabScripts("gitlab-ci.yml", key));
  const enter = 'mount -t proc proc "$0/proc" && exec chroot "$0" env -i -C /game "$@"';
  const inside = [...variables, "bash", "-c", script.join("")];
  const job = await execute("unshare", ["--mount", "sh", "-c", enter, folder, ...inside], {
    timeout,
  });

  const output = `${job.stdout.slice(-2000)}${job.stderr.slice(-2000)}`;
  assert.deepEqual([job.code, gitlab.notes.length], [1, 1], output);
  assert.match(gitlab.notes[0].body, /1 regressed[^]*physics/);
  for (const library of ["hook", "sampler"]) {
    assert.ok(existsSync(join(folder, `opt/framegate/build/libframegate-${library}.so`)), library);
  }
});
