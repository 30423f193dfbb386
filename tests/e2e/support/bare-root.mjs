// A Debian that has nothing installed, as a container's image would give it.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { temporaryFolder } from "./folders.mjs";
import { repoAt } from "./game-repo.mjs";
import { execute, root, succeed } from "./programs.mjs";

const timeout = 60 * 60_000;

/** The options of a test that needs a root. */
export const needsRoot = {
  skip:
    spawnSync("unshare", ["--mount", "debootstrap", "--version"]).status !== 0 &&
    "it needs root and debootstrap",
};

/** How this machine reaches its packages, which an image would have been given too. */
const NETWORK_SETTINGS = ["/usr/local/share/ca-certificates"];

const ENVIRONMENT = {
  HOME: "/root",
  PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
  NODE_EXTRA_CA_CERTS: "/etc/ssl/certs/ca-certificates.crt",
};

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

async function bootstrap() {
  const folder = temporaryFolder();
  await succeed("debootstrap", ["--variant=minbase", "bookworm", folder], { timeout });
  await succeed("chmod", ["755", folder]);
  for (const path of NETWORK_SETTINGS.filter(existsSync)) {
    cpSync(path, join(folder, path), { recursive: true });
  }
  // Installing a package must not start its service, since the network is this machine's.
  writeFileSync(join(folder, "usr/sbin/policy-rc.d"), "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  await copySource(join(folder, "source"));
  return folder;
}

let original;

/** A new root, with framegate's repository in /source. A suite's roots are copies of one. */
export async function bareRoot() {
  original ??= bootstrap();
  const folder = temporaryFolder();
  await succeed("cp", ["--archive", `${await original}/.`, folder], { timeout });
  return folder;
}

const ENTER = `mount --bind "$0" "$0" && mount -t proc proc "$0/proc" &&
  mount -t sysfs -o ro sysfs "$0/sys" && mount -t tmpfs shm "$0/dev/shm" &&
  chroot "$0" env -i "$@"; exit`;

/** Runs a script in the root. Its mounts and processes end with it. `output` is the end of both. */
export async function inside(folder, script, { cwd = "/", env } = {}) {
  const variables = Object.entries({ ...ENVIRONMENT, ...env }).map((pair) => pair.join("="));
  const apart = ["--mount", "--pid", "--kill-child", "bash", "-c", ENTER, folder];
  const result = await execute(
    "unshare",
    [...apart, "-C", cwd, ...variables, "bash", "-c", script],
    { timeout },
  );
  return { ...result, output: `${result.stdout.slice(-6000)}${result.stderr.slice(-3000)}` };
}
