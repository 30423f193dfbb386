// Runs made to order, and a project to put them in.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { submissionBody } from "../support/collector.mjs";
import { postgresProgram } from "../support/programs.mjs";

/** Seeded numbers from 0 up to 1. */
export function randomSource(seed) {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  random.below = (bound) => Math.floor(random() * bound);
  random.pick = (items) => items[random.below(items.length)];
  random.shuffled = (items) =>
    items
      .map((item) => [random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return random;
}

export function pushVarint(bytes, value) {
  let rest = value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push((rest % 128) + 128);
  bytes.push(rest);
}

function segment(columns) {
  const values = [];
  for (const column of columns) {
    column.forEach((value, row) => {
      const step = value - (column[row - 1] ?? 0);
      pushVarint(values, step < 0 ? -2 * step - 1 : 2 * step);
    });
  }
  const header = [0];
  pushVarint(header, columns[0].length);
  pushVarint(header, values.length);
  return Buffer.concat([Buffer.from(header), Buffer.from(values)]);
}

/**
 * A .fgrun, written from docs/fgrun.md. `blocks` and `counters` map names to a value or to a
 * function of the frame; blocks are in ms, and a frame takes `outsideMs` more than they do together.
 * With `spans`, each block has exact times, one after another. `cpuMs` is each frame's CPU time.
 * Other options go into the manifest.
 */
export function fgrun(options = {}) {
  const { frames = 60, blocks = { update: 4 }, counters = {}, spans, cpuMs, ...rest } = options;
  const { outsideMs = 1, ...manifest } = rest;
  const numbers = Array.from({ length: frames }, (_, frame) => frame);
  const column = (value) => numbers.map(typeof value === "function" ? value : () => value);
  const segments = [];
  let offset = 0;
  const place = (...columns) => {
    const bytes = segment(columns);
    segments.push(bytes);
    offset += bytes.length;
    return [offset - bytes.length, bytes.length];
  };

  const paths = Object.keys(blocks).sort();
  const selfNs = paths.map((path) => column(blocks[path]).map((ms) => Math.round(ms * 1e6)));
  const startNs = paths.map(() => []);
  const outsideNs = column(outsideMs).map((ms) => Math.round(ms * 1e6));
  let now = 0;
  const frameNs = numbers.map((frame) => {
    const began = now;
    selfNs.forEach((times, block) => {
      startNs[block].push(now);
      now += times[frame];
    });
    now += outsideNs[frame];
    return now - began;
  });
  manifest.blocks = paths.map((path, block) => ({
    thread: "main",
    path,
    cells: place(numbers, column(1), selfNs[block], column(0)),
    ...(spans && { spans: place(startNs[block], selfNs[block], column(0)) }),
  }));
  manifest.counters = Object.keys(counters)
    .sort()
    .map((name) => ({ name, readings: place(numbers, column(counters[name]), column(0)) }));
  manifest.frame_ns = place(frameNs);
  if (cpuMs) manifest.cpu_ns = place(column(cpuMs * 1e6));
  return fgrunOf(manifest, segments);
}

/** A .fgrun with a right header and digest, whatever it holds. */
export function fgrunOf(manifest, segments) {
  const text = Buffer.from(JSON.stringify(manifest));
  const header = Buffer.from("\x89FGRUN\r\n\x01\0\0\0\0\0\0\0", "latin1");
  header.writeUInt32LE(text.length, 12);
  const content = Buffer.concat([header, text, ...segments]);
  const digest = execFileSync("b2sum", ["--length=128"], { input: content, encoding: "utf8" });
  return Buffer.concat([content, Buffer.from(digest.slice(0, 32), "hex")]);
}

/** Requests to one project, which fail the test unless they succeed. */
export function projectOf(collector, slug) {
  const api = (method, path, request) => collector.api(method, `/projects/${slug}${path}`, request);
  const must = async (...request) => {
    const reply = await api(...request);
    assert.ok(reply.status < 300, `${reply.status} ${reply.bytes}`);
    return reply.json;
  };
  const body = ({ parents, ...labels }, files) => {
    const ancestry = parents && [{ commit: labels.commit, parents }];
    return submissionBody({ benchmark: "city", ancestry, ...labels }, files);
  };
  const get = (path) => must("GET", path);

  return {
    api,
    must,
    get,
    tryUpload: (labels, files, token) =>
      api("POST", "/submissions", { body: body(labels, files), token }),
    upload: (labels, files) => must("POST", "/submissions", { body: body(labels, files) }),
    check: (fields) => must("POST", "/checks", { body: { benchmark: "city", ...fields } }),
    token: (scope) => must("POST", "/tokens", { body: { name: scope, scope } }),
    async trend(query = "") {
      const { tracks } = await get("/tracks");
      return get(`/tracks/${tracks[0].id}/trend?${query}`);
    },
  };
}

export function assertRefused(reply, status, message) {
  assert.equal(reply.status, status, reply.bytes.toString());
  assert.match(reply.json.error.message, message);
}

/** How another program reaches a collector's private PostgreSQL. */
export const databaseOf = (collector, name = "postgres") =>
  `host=${join(collector.data, "postgres")} port=5432 user=framegate dbname=${name}`;

export function sql(collector, statement, database = "postgres") {
  const args = ["-XAtq", "-d", databaseOf(collector, database), "-c", statement];
  return execFileSync(postgresProgram("psql"), args, { encoding: "utf8" }).trim();
}
