// Running `framegate ab`, and finding how much of a regression makes a given slowdown.
import { spawnSync } from "node:child_process";

const SIZING_PAIRS = 16;
const SIZING_ROUNDS = 3;
const SIZING_TOLERANCE = 0.07;

/** The result of comparing two commands. */
export function compare(base, head, options, launcher = []) {
  const [program, ...args] = [
    ...launcher,
    "build/framegate",
    "ab",
    "--json",
    "--base",
    base,
    "--head",
    head,
    ...options,
  ];
  const { stdout, stderr, status } = spawnSync(program, args, { encoding: "utf8" });
  if (status !== 0 && status !== 1)
    throw new Error(`${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return JSON.parse(stdout);
}

export const regressed = ({ scene, regression }, amount) =>
  `${scene} --regress ${regression}=${amount}`;

/**
 * The amount that adds `percent` to a frame on this machine, and the change measured at exactly that
 * amount. It begins with one that is far too large, and scales it down. The block holds up the
 * frame, so its added time is the frame's, and is measured far more precisely.
 */
export function sizeRegression(subject) {
  const measure = (amount, pairs) => {
    const options = ["--schedule", "lockstep", "--pairs", `${pairs}`];
    const { frame, blocks } = compare(subject.scene, regressed(subject, amount), options);
    const block = blocks.find(({ path }) => path === subject.block);
    return { amount, change_pct: (100 * block.change_ms) / frame.base_ms };
  };
  const miss = (size) => Math.abs(size.change_pct / subject.percent - 1);

  const sizes = [measure(subject.largeAmount, SIZING_PAIRS / 4)];
  while (sizes.length <= SIZING_ROUNDS && miss(sizes.at(-1)) > SIZING_TOLERANCE) {
    const { amount, change_pct: change } = sizes.at(-1);
    if (!(change > 0))
      throw new Error(`${regressed(subject, amount)} is no slower; is the machine quiet?`);
    sizes.push(measure(Number(((amount * subject.percent) / change).toPrecision(3)), SIZING_PAIRS));
  }
  const [best] = sizes.sort((a, b) => miss(a) - miss(b));
  return { ...best, settled: miss(best) <= SIZING_TOLERANCE };
}
