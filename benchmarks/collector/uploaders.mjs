// Many clients uploading at once. They have a thread of their own, or the readers' times would
// include waiting for this program.
import assert from "node:assert/strict";
import { workerData } from "node:worker_threads";

import { adminToken, submissionBody } from "../../tests/e2e/support/collector.mjs";

const { url, run, clients, uploadsEach } = workerData;

async function keepUploading(client) {
  for (let i = 0; i < uploadsEach; i++) {
    const labels = { benchmark: "city", commit: `${client}.${i}`, pull_request: "2" };
    const reply = await fetch(url, {
      method: "POST",
      headers: { authorization: `Bearer ${adminToken}` },
      body: submissionBody(labels, [run]),
    });
    assert.equal(reply.status, 201, await reply.text());
  }
}

await Promise.all(Array.from({ length: clients }, (_, client) => keepUploading(client)));
