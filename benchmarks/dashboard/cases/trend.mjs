// A benchmark with 10,000 commits and 40 blocks, uploaded a commit at a time.
import { createHash } from "node:crypto";

import { fgrun, projectOf, randomSource } from "../../../tests/e2e/collector/fixtures.mjs";

const COMMITS = 10_000;
const BLOCKS = 40;
const DISTINCT_RUNS = 50;
const UPLOADERS = 4;

const hashOf = (index) => createHash("sha1").update(`${index}`).digest("hex");

function noisyRun(random) {
  const blocks = Array.from({ length: BLOCKS }, (_, block) => [
    `system ${block % 5}/block ${block}`,
    0.2 + random() / 20,
  ]);
  return fgrun({ frames: 20, blocks: Object.fromEntries(blocks) });
}

export async function prepare(collector) {
  const project = projectOf(collector, "trend");
  await project.must("PUT", "", { body: { public: true } });
  const random = randomSource(1);
  const runs = Array.from({ length: DISTINCT_RUNS }, () => noisyRun(random));

  let next = 0;
  const uploadRest = async () => {
    while (next < COMMITS) {
      const index = next++;
      const labels = { commit: hashOf(index), parents: [hashOf(index - 1)], warmup: 0 };
      await project.upload(labels, [random.pick(runs), random.pick(runs)]);
    }
  };
  await Promise.all(Array.from({ length: UPLOADERS }, uploadRest));

  const [track] = (await project.get("/tracks")).tracks;
  const trend = `/p/trend/tracks/${track.id}?limit=${COMMITS}`;
  const chart = '.chart[aria-label*="10,000 commits"] canvas';
  return [
    { name: "a trend of 10,000 commits", address: trend, drawn: chart },
    { name: "a block's trend", address: `${trend}&block=system 1/block 1`, drawn: chart },
    { name: "the overview of 10,000 commits", address: "/p/trend", drawn: ".row-link" },
  ];
}
