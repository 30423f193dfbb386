// Histories to search, of a game that needs no compiler: its "binary" is the capture it replays.
import { temporaryFolder } from "../support/folders.mjs";
import { repoAt } from "../support/game-repo.mjs";
import { framegateJson } from "../support/programs.mjs";

export const frames = ({ physics = 5, render = 5 } = {}) =>
  `frame_ms,physics_ms,render_ms\n${`${physics + render},${physics},${render}\n`.repeat(30)}`;

export const config = (build = "cp frames.csv game.csv") => `build: ${build}
binary: game.csv
schedule: interleaved
benchmarks:
  city:
    command: cp game.csv capture.csv
    capture: capture.csv
`;

/** A repository with a commit for each set of files, and their ids as `commits`. */
export async function history(...changes) {
  const repo = repoAt(temporaryFolder({ "framegate.yml": config(), "frames.csv": frames() }));
  await repo.git("init", "--quiet", "--initial-branch=main");
  const commits = [];
  for (const files of changes) commits.push(await repo.commit(`Change ${commits.length}`, files));
  return { ...repo, commits };
}

export const timed = (times) => ({ "frames.csv": frames(times) });
export const slow = timed({ physics: 8 });

/** A replayed capture has no noise, so the first look shows a slowdown. */
export const briefly = "--max-time=5";

export const bisect = (repo, ...args) =>
  framegateJson(["bisect", briefly, ...args], { cwd: repo.folder, env: repo.env });

/** From the first of `commits` to the last. */
export const bisectAll = (repo, ...args) =>
  bisect(repo, repo.commits[0], repo.commits.at(-1), ...args);
