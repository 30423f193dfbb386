// Other people's jobs on a shared machine. They are threads, so they cannot outlive the benchmark.
import { performance } from "node:perf_hooks";
import { isMainThread, Worker, workerData } from "node:worker_threads";

import { seededRandom } from "./random.mjs";

const DUTIES = [0, 0.25, 0.5, 0.75, 1];
const WORKING_SET_WORDS = [1 << 10, 1 << 17, 1 << 22];
const WORDS_PER_CACHE_LINE = 16;

/** Starts the neighbours, and returns a function that ends them. */
export function startNeighbours(count, seed) {
  const workers = Array.from(
    { length: count },
    (_, index) =>
      new Worker(new URL(import.meta.url), { workerData: `${seed} neighbour ${index}` }),
  );
  return () => Promise.all(workers.map((worker) => worker.terminate()));
}

function churn(memory, milliseconds) {
  const end = performance.now() + milliseconds;
  for (let at = 0; performance.now() < end;) {
    for (let step = 0; step < 4096; step++) {
      at = (at + WORDS_PER_CACHE_LINE) % memory.length;
      memory[at] += step;
    }
  }
}

/** Phases of up to three seconds, each with its own share of a core and of the caches. */
function beNeighbour(random) {
  const memory = new Int32Array(Math.max(...WORKING_SET_WORDS));
  const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
  for (;;) {
    const duty = random.pick(DUTIES);
    const workingSet = memory.subarray(0, random.pick(WORKING_SET_WORDS));
    const periodMs = random.between(10, 200);
    const end = performance.now() + random.between(200, 3000);
    while (performance.now() < end) {
      churn(workingSet, duty * periodMs);
      Atomics.wait(neverSignalled, 0, 0, (1 - duty) * periodMs);
    }
  }
}

if (!isMainThread) beNeighbour(seededRandom(workerData));
