// Histories with known changes in them.
import { until } from "../support/programs.mjs";
import { fgrun, randomSource } from "./fixtures.mjs";

export const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);

/**
 * Uploads the commits `c<place>` for each of `places`, each the child of the one before it.
 * `describe(place)` gives the options of `fgrun`, and `labels` for the upload. Blocks get up to
 * 0.01 ms of noise.
 */
export async function uploadHistory(project, places, describe) {
  for (const place of places) {
    const { labels, blocks, ...options } = describe(place);
    const random = randomSource(Math.imul(place + 1, 0x9e3779b1) ** 2 % 2 ** 32);
    const noisy = Object.entries(blocks).map(([path, ms]) => [path, ms + 0.01 * random()]);
    const run = fgrun({ frames: 20, blocks: Object.fromEntries(noisy), ...options });
    const ancestry = { commit: `c${place}`, parents: [`c${place - 1}`] };
    await project.upload({ ...ancestry, warmup: 0, ...labels }, [run]);
  }
}

/** The first of each is the head. Each maps blocks to ms, and a frame takes 1 ms more. */
export function ratios(head, base, commit) {
  const frame = (blocks) => Object.values(blocks).reduce((sum, ms) => sum + ms, 1);
  const change_pct = 100 * (frame(head) / frame(base) - 1);
  const blocks = Object.keys(head).map((path) => {
    const [before, after] = [base[path] / frame(base), head[path] / frame(base)];
    return {
      thread: "main",
      path,
      base_total: before,
      base_self: before,
      head_total: after,
      head_self: after,
    };
  });
  return {
    base: commit,
    change_pct,
    low_pct: change_pct - 0.5,
    high_pct: change_pct + 0.5,
    blocks,
  };
}

/**
 * The arguments that upload `c<place>` as the runner would. `code` has each commit's true times,
 * `reference` is a place or null, and the machine makes the solo blocks `load` times as long.
 */
export function adjustedCommit(code, place, reference, load) {
  const adjustment = {};
  if (reference !== null) {
    adjustment.reference = ratios(code[place], code[reference], `c${reference}`);
    const step = ratios(code[place], code[place - 1], `c${place - 1}`);
    step.blocks = step.blocks.filter((block) => block.base_self !== block.head_self);
    if (Math.abs(step.change_pct) >= 2) adjustment.step = step;
  }
  const blocks = Object.fromEntries(
    Object.entries(code[place]).map(([path, ms]) => [path, ms * load]),
  );
  const labels = { commit: `c${place}`, parents: [`c${place - 1}`], warmup: 0, adjustment };
  return [labels, [fgrun({ frames: 20, blocks })]];
}

/** The project's findings, once they are up to date. */
export async function settledFindings(project, query = "") {
  const settled = async () => {
    const page = await project.get(`/findings?${query}`);
    return page.pending.length === 0 && page.findings;
  };
  return until(settled, "the scans to finish", 120_000);
}

/** What a finding is, and where. */
export const outline = (finding) =>
  `${finding.kind} ${finding.direction} ${finding.base_commit}..${finding.commit}`;
