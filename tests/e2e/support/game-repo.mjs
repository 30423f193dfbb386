// A real git repository with a small instrumented game, whose speed is set by its source.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { temporaryFolder } from "./folders.mjs";
import { root, succeed } from "./programs.mjs";

const compiler = process.env.CC ?? "cc";

/** Keeps the developer's own git settings out, and names an author. */
export const gitEnvironment = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

/**
 * game.c: 40 frames of the blocks update/physics and render, which last this many microseconds.
 * They wait on the clock, so a busy machine changes their times little.
 */
export const gameSource = ({ physics = 200, render = 200 } = {}) => `#include "framegate.h"
#include <time.h>

static long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void work(int us)
{
    for (long long end = now_us() + us; now_us() < end;)
        continue;
}

int main(void)
{
    for (int frame = 0; frame < 40; frame++) {
        FG_BEGIN("update");
        FG_BEGIN("physics");
        work(${physics});
        FG_END();
        FG_END();
        FG_BEGIN("render");
        work(${render});
        FG_END();
        FG_FRAME();
    }
}
`;

/** framegate.yml, with one benchmark. Append top-level keys, or indented ones for "city". */
export const gameConfig = `build: sh build.sh
binary: game
threshold: 50
benchmarks:
  city:
    command: ./game
    runs: 3
    warmup: 2
`;

let probe;

async function compileProbe() {
  const object = join(temporaryFolder(), "framegate.o");
  await succeed(compiler, ["-c", join(root, "probe/framegate.c"), "-o", object]);
  return object;
}

/** The game's files, for temporaryFolder. */
export async function gameFiles() {
  probe ??= compileProbe();
  return {
    "game.c": gameSource(),
    "build.sh": `${compiler} game.c '${await probe}' '-I${root}/probe' -pthread -o game\n`,
    "framegate.yml": gameConfig,
    ".gitignore": "game\n",
  };
}

/** Ways to work in the repository or clone at `folder`. */
export function repoAt(folder) {
  const git = async (...args) =>
    (await succeed("git", args, { cwd: folder, env: gitEnvironment })).stdout.trim();

  function write(files) {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), contents);
    }
  }

  /** Writes the files, commits everything and gives the commit's id. */
  async function commit(message, files = {}) {
    write(files);
    await git("add", "--all");
    await git("commit", "--quiet", "--allow-empty", "--message", message);
    return git("rev-parse", "HEAD");
  }

  /** A clone, made with options such as "--depth=1". */
  async function clone(...options) {
    const copy = temporaryFolder();
    await git("clone", "--quiet", ...options, `file://${folder}`, copy);
    return repoAt(copy);
  }

  // For running framegate there, with a cache of its own and without waiting for other suites.
  const env = { ...gitEnvironment, FRAMEGATE_CACHE: temporaryFolder(), FRAMEGATE_LOCK: "off" };
  return { folder, git, write, commit, clone, env };
}

/** A repository whose branch main has one commit, `first`: the game's files, and then `files`. */
export async function gameRepo(files = {}) {
  const repo = repoAt(temporaryFolder());
  await repo.git("init", "--quiet", "--initial-branch=main");
  const first = await repo.commit("Start the game", { ...(await gameFiles()), ...files });
  return { ...repo, first };
}
