// A game that needs no compiler and always takes the same time: it copies a capture into place.

/** The frames of a game whose physics takes this long, beside 1 ms of other work. */
export const frames = (physics) =>
  `frame_ms,physics_ms\n${`${physics + 1},${physics}\n`.repeat(30)}`;

/** An entry of "benchmarks", which plays NAME.csv. */
export const benchmark = (name, more = "") => `  ${name}:
    command: cp ${name}.csv capture.csv
    capture: capture.csv
    runs: 3
${more}`;

/** The files of a project with one benchmark, city. `settings` are top-level keys. */
export const recordedGame = (settings = "", more = "") => ({
  "framegate.yml": `${settings}benchmarks:\n${benchmark("city", more)}`,
  "city.csv": frames(9),
  ".gitignore": "capture.csv\n",
});
