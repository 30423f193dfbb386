// Blocks and frames from Node. First build framegate.node, as node.c says.
import { createRequire } from "node:module";

const probe = createRequire(import.meta.url)("./framegate.node");

function block(name, work) {
  probe.begin(name);
  try {
    return work();
  } finally {
    probe.end();
  }
}

for (let frame = 0; frame < 100; frame++) {
  const total = block("update", () => [...Array(10_000).keys()].reduce((a, b) => a + b));
  probe.counter("total", total);
  probe.frame();
}
