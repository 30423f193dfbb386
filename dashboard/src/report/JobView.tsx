import type { JSX } from "preact";
import { BlockName } from "../ui/BlockName";
import { ms } from "../ui/format";
import { Heading } from "../ui/Heading";
import { Commit, Tag } from "../ui/labels";
import { Notice } from "../ui/states";
import { type Column, Table } from "../ui/Table";
import { VerdictBadge } from "../ui/verdict";
import { Caveats } from "../views/comparison/Caveats";
import { Decided } from "../views/comparison/Decided";
import { origin } from "../views/comparison/ComparisonList";
import { type Entry, entryLink, type Job } from "./contents";

type Row = Entry & { index: number };

/** What needs the reader most comes first. */
function urgency({ result, error }: Entry): number {
  if (result?.verdict === "regression" && !result.report_only) return 3;
  if (error) return 2;
  return result && !["pass", "improvement"].includes(result.verdict) ? 1 : 0;
}

function Outcome({ entry }: { entry: Entry }): JSX.Element {
  if (entry.result) return <VerdictBadge {...entry.result} />;
  if (entry.error) return <span class="badge worse">Error</span>;
  return <span class="badge neutral">{entry.skipped ? "Skipped" : "Measured"}</span>;
}

function Culprit({ entry }: { entry: Entry }): JSX.Element | null {
  const culprit = entry.result?.culprit;
  return culprit ? <BlockName {...culprit} /> : null;
}

const COLUMNS: Column<Row>[] = [
  { title: "Verdict", class: "fit", cell: (row) => <Outcome entry={row} /> },
  {
    title: "Benchmark",
    cell: (row) => (
      <a class="row-link" href={entryLink(row.index)}>
        <b>{row.benchmark}</b>
        {row.variant && <Tag>{row.variant}</Tag>}
        {row.against === "pin" && <small>against {row.reference}</small>}
      </a>
    ),
  },
  { title: "Culprit", class: "optional", cell: (row) => <Culprit entry={row} /> },
  {
    title: "Result",
    class: "number",
    cell: ({ result, measured }) =>
      measured ? (
        ms(measured.frame.mean_ms)
      ) : (
        <Decided headline={result?.headline} meanPct={result?.frame?.change_pct ?? null} />
      ),
  },
];

export function JobView({ job }: { job: Job }): JSX.Element {
  const rows = job.benchmarks
    .map((entry, index) => ({ ...entry, index }))
    .sort((a, b) => urgency(b) - urgency(a));
  return (
    <>
      <Heading title={job.name ?? "Benchmarks"}>
        {origin(job) && <span>{origin(job)}</span>}
        {job.commit && <Commit id={job.commit} />}
      </Heading>
      <Caveats caveats={job.caveats} />
      <div class="card">
        {rows.length > 0 ? (
          <Table columns={COLUMNS} rows={rows} />
        ) : (
          <Notice title="This job measured nothing" />
        )}
      </div>
    </>
  );
}
