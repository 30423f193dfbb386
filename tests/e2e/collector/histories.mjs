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
