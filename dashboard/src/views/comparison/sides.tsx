// What each side measured, and what it was built with and run on.
import type { JSX } from "preact";
import type { Identity, Result, Side } from "../../api/result";
import { Card } from "../../ui/Card";
import { RUN_FIGURES } from "../../ui/figures";
import { amount, changePercent, ms, percent, range } from "../../ui/format";
import { type Fact, sideBySide } from "../../ui/identity";
import { type Column, Table } from "../../ui/Table";
import { Facts, Words } from "./Facts";

interface Row {
  label: string;
  /** Its name among the result's `figures`. */
  name?: string;
  read: (side: Side) => string;
}

const ROWS: Row[] = [
  { label: "Mean of all frames", name: "mean_ms", read: ({ frame }) => ms(frame.mean_ms) },
  { label: "Median", name: "median_ms", read: ({ frame }) => ms(frame.median_ms) },
  { label: "95th percentile", name: "p95_ms", read: ({ frame }) => ms(frame.p95_ms) },
  { label: "99th percentile", name: "p99_ms", read: ({ frame }) => ms(frame.p99_ms) },
  { label: "Slowest frame", name: "max_ms", read: ({ frame }) => ms(frame.max_ms) },
  {
    label: "Slowest 1%",
    name: "slowest_1pct_ms",
    read: ({ frame }) => ms(frame.low_1pct_fps && 1000 / frame.low_1pct_fps),
  },
  { label: "Hitches", read: ({ frame }) => percent(frame.hitch_pct) },
];

const RUNS: Row = {
  label: "Runs × frames",
  read: (side) => `${side.runs} × ${amount(side.frames)}`,
};

/** Those that head has. */
function runRows(head: Side): Row[] {
  return RUN_FIGURES.filter(({ name }) => typeof head.frame[name] === "number").map(
    ({ name, label, format }) => ({
      name,
      label,
      read: ({ frame }) => format(frame[name] ?? null),
    }),
  );
}

function budgetRow(budgetMs: number): Row {
  return { label: `Over ${ms(budgetMs)}`, read: (side) => percent(side.over_budget_pct) };
}

function changeOf({ figures }: Result, row: Row): JSX.Element | string {
  const change = figures?.find(({ name }) => name === row.name);
  if (!change) return "";
  if (change.status !== "rose" && change.status !== "fell") return <small>not clear</small>;
  return (
    <>
      {changePercent(change.change_pct)}
      <br />
      <small>{range(change.low_pct, change.high_pct, changePercent)}</small>
    </>
  );
}

export function Figures({ result }: { result: Result }): JSX.Element {
  const { base, head } = result;
  const columns: Column<Row>[] = [{ title: "Figure", cell: (row) => row.label }];
  if (base) columns.push({ title: "Base", class: "number", cell: (row) => row.read(base) });
  columns.push({ title: "Head", class: "number", cell: (row) => row.read(head) });
  if (result.figures?.length) {
    columns.push({
      title: "Change",
      class: "number optional",
      cell: (row) => changeOf(result, row),
    });
  }
  const note =
    result.schedule === "lockstep"
      ? "Each side's median run. In lockstep, frames take longer than they would alone."
      : "Each side's median run, without warmup.";
  const rows = [...ROWS, ...runRows(head), RUNS];
  return (
    <Card title="Frame times" note={note}>
      <Table
        columns={columns}
        rows={result.budget_ms ? [...rows, budgetRow(result.budget_ms)] : rows}
      />
    </Card>
  );
}

function identityOf(side: Side): Identity {
  return { ...side.build, ...side.machine, checksum: side.checksum };
}

export function Identities({ result }: { result: Result }): JSX.Element {
  const { base, head } = result;
  const facts = sideBySide(base && identityOf(base), identityOf(head));
  const changed = facts.filter((fact) => fact.differs);
  const same = facts.filter((fact) => !fact.differs);
  const columns: Column<Fact>[] = [
    { title: "Differs", class: "fit", cell: (fact) => fact.label },
    {
      title: "Base",
      cell: (fact) => (
        <code>
          <Words text={fact.base} other={fact.head} />
        </code>
      ),
    },
    {
      title: "Head",
      cell: (fact) => (
        <code>
          <Words text={fact.head} other={fact.base} />
        </code>
      ),
    },
  ];
  const alike = base && changed.length === 0 && "Nothing recorded differs between the sides.";
  const note = facts.length === 0 ? "These runs recorded neither." : alike;
  return (
    <Card title="Build and machine" note={note}>
      {changed.length > 0 && (
        <Table columns={columns} rows={changed} rowClass={() => "marked"} stacks />
      )}
      <Facts facts={same} />
    </Card>
  );
}
