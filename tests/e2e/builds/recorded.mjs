// Variants whose speed is known exactly: each "binary" is the capture that its benchmark plays.
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";

/** A name that would break a page, a Markdown table or an address if it were taken for more. */
export const MARKUP = "<img src=x onerror=f()> | *b*";

/** Frames of these blocks, in ms, and 1 ms of other work. */
export function capture({ physics = 6, render = 3 } = {}) {
  const row = `${physics + render + 1},${physics},${render},0.5\n`;
  return `frame_ms,physics_ms,render_ms,${MARKUP}_ms\n${row.repeat(30)}`;
}

const play = (name) =>
  `  ${name}:\n    command: cat $FRAMEGATE_VARIANT/${name}.csv >$FRAMEGATE_STREAM\n`;

/** lto helps both benchmarks, pgo helps the city more and hurts the storm, and same is as o2. */
export const recordedVariants = (files = {}) =>
  temporaryFolder({
    "framegate.yml": `benchmarks:\n${play("city")}${play("storm")}variants:
  o2: { flags: -O2 }
  lto: { flags: -O2 -flto, build: "true" }
  pgo: { flags: -O2 -flto, profile: pgo/game.profdata, trained_on: city }
  same: { flags: -O2 }
`,
    "o2/city.csv": capture(),
    "o2/storm.csv": capture(),
    "lto/city.csv": capture({ physics: 5 }),
    "lto/storm.csv": capture({ physics: 5 }),
    "pgo/city.csv": capture({ physics: 3 }),
    "pgo/storm.csv": capture({ render: 6 }),
    "pgo/game.profdata": "counts",
    "same/city.csv": capture(),
    "same/storm.csv": capture(),
    ...files,
  });

export const QUICKLY = ["--pairs", "4", "--schedule", "interleaved"];

export const builds = (cwd, args = [], env = {}) =>
  framegateJson(["builds", ...QUICKLY, ...args], { cwd, env });

export const named = (items, wanted) => items.find(({ name }) => name === wanted);
export const statuses = (items) =>
  Object.fromEntries(items.map((item) => [item.name, item.status]));
