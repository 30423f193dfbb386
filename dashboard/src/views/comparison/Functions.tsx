// The functions and lines that changed, from pairs of runs that were sampled.
import type { JSX } from "preact";
import type { FunctionChange, Sampling, SourceLine } from "../../api/result";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { changeMs, ms, plural, range } from "../../ui/format";
import { type Estimate, Interval, type Scale, scaleFor } from "../../ui/Interval";
import { type Column, Table } from "../../ui/Table";
import { StatusBadge, statusTone } from "../../ui/verdict";

export function lineText({ file, line }: Pick<SourceLine, "file" | "line">): string {
  return `${file ?? ""}${file && line ? `:${line}` : ""}`;
}

interface Props {
  sampling: Sampling;
  functions: FunctionChange[];
}

export function Functions({ sampling, functions }: Props): JSX.Element {
  const { pairs, samples, note } = sampling;
  const method = `CPU time per frame, from ${plural(samples, "sample")} in ${plural(pairs, "more pair")}.`;
  return (
    <Card title="Functions" note={[pairs > 0 && method, note].filter(Boolean).join(" ")}>
      {functions.length > 0 && <FunctionTable functions={functions} />}
    </Card>
  );
}

export function FunctionTable({ functions }: { functions: FunctionChange[] }): JSX.Element {
  return (
    <Table
      columns={columns(scaleFor(functions.map(estimateOf)))}
      rows={functions}
      rowClass={({ status }) => statusTone(status)}
    />
  );
}

function estimateOf(change: FunctionChange): Estimate {
  return { value: change.change_ms, low: change.low_ms, high: change.high_ms };
}

function Name({ change }: { change: FunctionChange }): JSX.Element {
  const { name, file, lines, edit, edited } = change;
  return (
    <>
      <b>{name}</b>
      <small>
        {lineText({ file, line: lines[0]?.line ?? 0 })}
        {edit &&
          (edited
            ? `, edited at line ${edit.line}`
            : `, called from the edit at ${lineText(edit)}`)}
      </small>
    </>
  );
}

function columns(scale: Scale): Column<FunctionChange>[] {
  return [
    { title: "Function", cell: (change) => <Name change={change} /> },
    {
      title: "Block",
      class: "optional",
      cell: ({ thread, block }) => (block ? <BlockName thread={thread} path={block} /> : thread),
    },
    { title: "Base", class: "number optional", cell: (change) => ms(change.base_ms) },
    { title: "Head", class: "number optional", cell: (change) => ms(change.head_ms) },
    {
      title: "Change",
      class: "number",
      cell: (change) => <b class="toned">{changeMs(change.change_ms)}</b>,
    },
    {
      title: "Interval",
      class: "plot optional",
      cell: (change) => (
        <Interval
          estimate={estimateOf(change)}
          scale={scale}
          tone={statusTone(change.status)}
          label={range(change.low_ms, change.high_ms, changeMs)}
        />
      ),
    },
    { title: "Status", class: "fit", cell: (change) => <StatusBadge status={change.status} /> },
  ];
}
