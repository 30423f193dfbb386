// A repository and a project for its history, with a game on a clock of its own.
import { projectOf } from "../collector/fixtures.mjs";
import { clockedSource, withProbe } from "../support/clocked-game.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";

/** Both are C expressions. */
export const game = (microseconds, frames = 30) => ({
  "game.c": clockedSource(microseconds).replace("frame < 30", `frame < (${frames})`),
});

/** framegate.yml, with more top-level keys and more keys of its benchmark. */
export const config = async (top = "", city = "") => ({
  "framegate.yml": `build: cc game.c ${await withProbe()} -o game
binary: game
runs: 2
${top}
benchmarks:
  city: { command: ./game, ${city} }
`,
});

/** The change from the reference, in whole percent, of a job's first benchmark; or undefined. */
export const change = ({ benchmarks: [{ measured }] }) =>
  measured.reference?.commit ? Math.round(measured.reference.change_pct) + 0 : undefined;

export async function historyOf(collector, slug, files) {
  const repo = await gameRepo({ ...game(1000), ...(await config()), ...files });
  const options = { cwd: repo.folder, env: { ...repo.env, ...collector.environment(slug) } };
  return {
    repo,
    project: projectOf(collector, slug),
    text: (...args) => framegate(args, options),
    json: async (...args) => (await framegateJson(args, options)).json,
  };
}
