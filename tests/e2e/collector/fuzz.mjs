import assert from "node:assert/strict";
import { it } from "node:test";

import { submissionBody } from "../support/collector.mjs";
import { fgrun, projectOf, randomSource } from "./fixtures.mjs";
import { range, settledFindings, uploadHistory } from "./histories.mjs";

const oddValues = [
  ...[null, true, 0, -1, 0.5, 1e-320, 1e308, 2 ** 31, 2 ** 53, [], {}, [[]], [null], [{}], [""]],
  ...["", "0", "-1", "\0", "\ud800", "%s%n", "'", "\\", "{", "é".repeat(101), "x".repeat(5000)],
  ...["9223372036854775807", "-9223372036854775808", "99999999999999999999", "auto"],
];
const oddParameters = [
  ...["", "0", "-1", "1", "1e3", "%00", "%ff", "%c3", "%", "'", "x".repeat(3000), "self_ms"],
  ...["2147483648", "9223372036854775807", "-9223372036854775808", "99999999999999999999"],
];

/** A copy with one value somewhere replaced or dropped. */
function mutate(random, value) {
  if (typeof value !== "object" || random() < 0.05) return random.pick([...oddValues, undefined]);
  const copy = Array.isArray(value) ? [...value] : { ...value };
  const key = random.pick(Object.keys(copy));
  copy[key] = mutate(random, copy[key]);
  return copy;
}

function damage(random, bytes) {
  const copy = Buffer.from(bytes);
  copy[random.below(copy.length)] = random.below(256);
  return random() < 0.3 ? copy.subarray(0, random.below(copy.length)) : copy;
}

/** Makers of requests that spoil one of `documents`: in a value, or in its bytes. */
const spoilers = (documents) => [
  (random) => {
    const [method, path, document] = random.pick(documents);
    return [method, path, mutate(random, document)];
  },
  (random) => {
    const [method, path, document] = random.pick(documents);
    return [method, path, damage(random, JSON.stringify(document))];
  },
];

export function fuzzTests(collector) {
  /** Sends requests from `makers`, and gives the statuses that came back. */
  async function fuzz(project, rounds, makers) {
    const random = randomSource(Number(process.env.FUZZ_SEED ?? 1));
    const statuses = new Set();
    for (let round = 0; round < Number(process.env.FUZZ_ROUNDS ?? rounds); round++) {
      const [method, path, body] = random.pick(makers)(random);
      const { status, json } = await project.api(method, path, { body });
      assert.ok(status < 500, `round ${round}: ${collector.output.stderr.slice(-600)}`);
      // libmicrohttpd 1.0 refuses a path with a zero byte or a broken escape itself, in HTML.
      const isMalformed = /^[^?]*%(00|(?![0-9a-f]{2}))/.test(path);
      if (status >= 400 && !isMalformed) assert.match(json.error.message, /\w/);
      statuses.add(status);
    }
    return [...statuses].sort();
  }

  it("never get a 5xx", async () => {
    const run = fgrun();
    const project = projectOf(collector, "odd");
    const { id, track } = await project.upload({ commit: "a" }, [run]);
    await project.upload({ commit: "head" }, [run]);
    const paired = async (commit) => (await project.upload({ commit, kind: "paired" }, [run])).id;
    const policy = { threshold_pct: 2, warmup: 1, budget_ms: 5, gate: "update" };
    const caveats = [{ code: "c", message: "m" }];
    const labels = { benchmark: "city", variant: "default", machine: "default", commit: "head" };
    const header = { ...labels, commit: "b", branch: "main", benchmark_version: "1", warmup: 1 };
    Object.assign(header, { renames: [{ from: "sim", to: "update" }], pinned: "a", policy });
    Object.assign(header, { run_bytes: [run.length], ancestry: [{ commit: "b", parents: ["a"] }] });
    const file = { role: "binary", name: "game", sha256: "0".repeat(64), bytes: 1 };
    const block = { thread: "main", path: "update", wait: false, self_ms: 1 };
    const documents = [
      ["PUT", "", { public: false, main_branch: "main", public_badges: false, commit_url: "" }],
      ["PUT", "", { keep_raw_days: 30, keep_pull_request_days: 90 }],
      ["POST", "/acceptances", { pull_request: "1", benchmark: "city", up_to_pct: 5, reason: "r" }],
      ["POST", "/builds", { commit: "a", reference: "default", machine: "default" }],
      ["POST", "/archives/missing", { sha256: [file.sha256] }],
      ["POST", "/archives", { commit: "a", variant: "o2", build: {}, files: [file] }],
      ["PUT", "/live/1", { command: "game", run: 1, frames: 1, ms: [8], blocks: [block] }],
      ["POST", "/tokens", { name: "n", scope: "read" }],
      ["POST", "/checks", { ...labels, base: "a", base_branch: "main", policy }],
      [
        "POST",
        "/comparisons",
        { base: await paired("x"), head: await paired("y"), policy, caveats },
      ],
    ];
    const queries = [
      ["/submissions", ["track", "commit", "kind", "branch", "before", "limit", "%ff"]],
      ["/comparisons", ["track", "commit", "verdict", "pull_request", "before", "limit"]],
      [`/tracks/${track}/trend`, ["branch", "block", "counter", "metric", "limit"]],
      [`/tracks/${track}/sparklines`, ["branch", "metric", "limit", "from", "to"]],
      [`/submissions/${id}/comparison`, ["base"]],
      [`/submissions/${id}/curve`, ["warmup"]],
      ["/findings", ["track", "state", "direction", "before", "limit"]],
      ["/archives", ["commit", "identity", "before", "limit"]],
    ];
    const paths = [
      "/tracks/*/series",
      "/comparisons/*",
      "/submissions/*",
      `/submissions/${id}/runs/*`,
      `/submissions/${id}/runs/1/frames/*`,
    ];

    const statuses = await fuzz(project, 900, [
      (random) => ["POST", "/submissions", submissionBody(mutate(random, header), [run])],
      (random) => ["POST", "/submissions", damage(random, submissionBody(header, [run]))],
      ...spoilers(documents),
      (random) => {
        const [path, names] = random.pick(queries);
        return ["GET", `${path}?${random.pick(names)}=${random.pick(oddParameters)}`];
      },
      (random) => ["GET", random.pick(paths).replace("*", random.pick(oddParameters))],
    ]);
    assert.deepEqual(statuses, [200, 201, 400, 404, 409, 413]);
  });

  it("never get a 5xx for a mark", async () => {
    const project = projectOf(collector, "odd-marks");
    await uploadHistory(project, range(0, 14), (place) => ({
      blocks: { physics: place < 7 ? 2 : 3 },
    }));
    const [{ id }] = await settledFindings(project);
    const documents = [["PUT", `/findings/${id}/mark`, { state: "noise", note: "n" }]];
    assert.deepEqual(await fuzz(project, 200, spoilers(documents)), [200, 400, 413]);
  });

  it("never get a 5xx for a webhook", async () => {
    // Without runs there is nothing to announce, so no damaged address is ever called.
    const project = projectOf(collector, "odd-webhooks");
    await project.must("PUT", "", { body: {} });
    const webhook = { url: `${collector.url}/hook`, dashboard_url: collector.url };
    const documents = [["PUT", "/webhook", webhook]];
    assert.deepEqual(await fuzz(project, 200, spoilers(documents)), [200, 400, 413]);
  });
}
