// Other jobs on the machine, which wake often.
import { spawn } from "node:child_process";

/** Gives a function that ends them. Each is detached, since cores are shared among groups. */
export function startNeighbours(count) {
  const start = (_, seed) => spawn("build/neighbour", [seed], { detached: true, stdio: "ignore" });
  const neighbours = Array.from({ length: count }, start);
  return () => neighbours.forEach((neighbour) => neighbour.kill());
}
