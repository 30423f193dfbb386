// Seeded numbers, so that the load and the edits are the same in every run of the benchmark.
import { createHash } from "node:crypto";

export function seededRandom(seed) {
  let draws = 0;
  const unit = () =>
    createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + unit() * (high - low);
  const pick = (items) => items[Math.floor(between(0, items.length))];
  const shuffled = (items) =>
    items
      .map((item) => ({ item, rank: unit() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  return { between, pick, shuffled };
}
