// A studio's history. One submission of each track is really uploaded, and SQL copies it.
import { databaseOf, fgrun, projectOf, randomSource } from "../../tests/e2e/collector/fixtures.mjs";
import { settledFindings } from "../../tests/e2e/collector/histories.mjs";
import { temporaryFolder } from "../../tests/e2e/support/folders.mjs";
import { postgresProgram, succeed } from "../../tests/e2e/support/programs.mjs";

export const TRACKS = 5;
export const BLOCKS = 200;
export const FRAMES = 3600;

export const HOUR_MS = 3_600_000;

/** Unlike the tests' own, it may take minutes without holding up open connections. */
export async function sql(collector, ...statements) {
  const args = ["-XAtq", "-v", "ON_ERROR_STOP=1", databaseOf(collector)];
  args.push(...statements.flatMap((statement) => ["-c", statement]));
  return (await succeed(postgresProgram("psql"), args, { timeout: HOUR_MS })).stdout.trim();
}

const pathOf = (block) => `system ${Math.floor(block / 10)}${block % 10 ? `/part ${block}` : ""}`;

/** Self times from 0.3 to 500 µs, each with 3 to 18% of noise. The runner compresses it. */
export async function typicalRun(runner, collector, slug) {
  const random = randomSource(1);
  const blocks = Array.from({ length: BLOCKS }, () => [
    300 * (500 / 0.3) ** random(),
    0.03 + 0.15 * random(),
  ]);
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  const rows = Array.from({ length: FRAMES }, () => {
    const own = blocks.map(([ns, noise]) =>
      Math.round(ns * (1 + noise * 2 * (random() + random() + random() - 1.5))),
    );
    return [
      sum(own),
      ...own.map((ns, block) => (block % 10 ? ns : sum(own.slice(block, block + 10)))),
    ];
  });
  const header = ["frame", ...blocks.keys()].map(
    (name, column) => `${column ? pathOf(name) : name}_ns`,
  );
  const folder = temporaryFolder({ "run.csv": [header, ...rows].join("\n") });
  const args = ["upload", folder, "--benchmark=typical", "--commit=1"];
  await succeed(runner, args, { env: collector.environment(slug) });
  const project = projectOf(collector, slug);
  const [{ id }] = (await project.get("/submissions")).submissions;
  return (await project.api("GET", `/submissions/${id}/runs/1`)).bytes;
}

async function copyOf(collector, table, changes, rest) {
  const names = await sql(
    collector,
    `SELECT attname FROM pg_attribute WHERE attrelid = '${table}'::regclass AND attnum > 0 ORDER BY attnum`,
  );
  const values = names.split("\n").map((name) => changes[name] ?? `model.${name}`);
  await sql(collector, `INSERT INTO ${table} SELECT ${values} FROM ${table} model, ${rest}`);
}

/** Commits c1 to c`commits` of every track, of which the last `detailed` have their blocks. */
export async function fillHistory(collector, slug, commits, detailed) {
  const project = projectOf(collector, slug);
  if ((await project.api("GET", "")).status === 200) return project;
  const blocks = Object.fromEntries(
    Array.from({ length: BLOCKS }, (_, block) => [pathOf(block), 0.05]),
  );
  const runs = Array(3).fill(fgrun({ frames: 600, blocks }));
  const uploadAll = async (labels) => {
    for (let track = 0; track < TRACKS; track++)
      await project.upload({ benchmark: `scene ${track}`, ...labels }, runs);
  };
  await uploadAll({ commit: "c0" });
  await settledFindings(project);

  const id = await sql(collector, `SELECT id FROM projects WHERE slug = '${slug}'`);
  const before = commits - 1;
  await sql(
    collector,
    `INSERT INTO commit_parents SELECT ${id}, 'c' || n, 'c' || n - 1, 0 FROM generate_series(1, ${before}) n`,
  );
  const fresh = {
    id: "nextval('submissions_id_seq')",
    revision: "'c' || n",
    digest: "sha256((model.id || ' ' || n)::bytea)",
  };
  await copyOf(
    collector,
    "submissions",
    fresh,
    `generate_series(1, ${before}) n WHERE project_id = ${id} ORDER BY n`,
  );
  await sql(collector, "ANALYZE");
  const copies = `submissions copy WHERE model.project_id = ${id} AND copy.project_id = ${id}
    AND copy.track_id = model.track_id AND substr(copy.revision, 2)::int > ${commits - detailed} ORDER BY copy.id`;
  await copyOf(
    collector,
    "block_summaries",
    { submission_id: "copy.id", total_ms: "0.05 + random() / 1000" },
    copies,
  );

  // The last commit is real, so that the collector puts them all in order. No scan is waited for.
  await sql(collector, "VACUUM ANALYZE");
  await uploadAll({ commit: `c${commits}`, parents: [`c${before}`] });
  await uploadAll({ commit: "change", pull_request: "1" });
  await sql(collector, "DELETE FROM unscanned", "VACUUM ANALYZE");
  return project;
}
