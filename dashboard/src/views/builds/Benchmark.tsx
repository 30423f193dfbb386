import type { JSX } from "preact";
import type { BenchmarkRows, VariantRow } from "../../api/builds";
import { Card } from "../../ui/Card";
import { mib, ms, plural } from "../../ui/format";
import type { Scale } from "../../ui/Interval";
import { Tag } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { ChangePlot, ChangeText, isTimed, rangeOf, Status } from "./status";

export function Benchmark(props: { benchmark: BenchmarkRows; scale: Scale }): JSX.Element {
  const { benchmark, scale } = props;
  const subject = benchmark.gate === null ? "mean frame time" : `the time of ${benchmark.gate}`;
  const methods = new Set(benchmark.variants.slice(1).map(methodOf));
  return (
    <Card
      title={benchmark.name}
      note={`The change in ${subject}: ${[...methods].join("; ")}. Times in ms are the reference's, measured alone, with each change applied.`}
    >
      <div class="variant-rows">
        <Table columns={columns(benchmark, scale)} rows={benchmark.variants} />
      </div>
    </Card>
  );
}

function methodOf({ schedule, runs }: VariantRow): string {
  const paired = schedule === "lockstep" || schedule === "interleaved";
  return `${schedule ?? ""}, ${plural(runs ?? 0, paired ? "pair" : "run")}`;
}

const OUTPUTS: Partial<Record<string, string>> = {
  unchecked: "output unchecked",
  same: "same output",
  other: "other output",
  may_differ: "output may differ",
};

function columns({ fastest, variants }: BenchmarkRows, scale: Scale): Column<VariantRow>[] {
  const isWinner = (row: VariantRow): boolean => fastest.length === 1 && fastest[0] === row.name;
  return [
    { title: "Build", cell: (row) => <Name row={row} isWinner={isWinner(row)} /> },
    {
      title: "Change",
      class: "number",
      cell: (row) => (
        <>
          <ChangeText change={row} />
          {isTimed(row) && <small>{rangeOf(row)}</small>}
        </>
      ),
    },
    {
      title: "Interval",
      class: "plot optional",
      cell: (row) => <ChangePlot change={row} scale={scale} />,
    },
    {
      title: "Mean",
      class: "number optional",
      cell: (row) => ms(row.mean_ms ?? row.alone.mean_ms),
    },
    { title: "p95", class: "number optional", cell: (row) => ms(row.p95_ms ?? row.alone.p95_ms) },
    { title: "p99", class: "number optional", cell: (row) => ms(row.p99_ms ?? row.alone.p99_ms) },
    { title: "Memory", class: "number optional", cell: (row) => mib(row.alone.peak_memory_mib) },
    {
      title: "Status",
      class: "fit",
      cell: (row) => (
        <>
          <Status status={row.status} />
          {row !== variants[0] && row.output && <small>{OUTPUTS[row.output]}</small>}
        </>
      ),
    },
  ];
}

function Name({ row, isWinner }: { row: VariantRow; isWinner: boolean }): JSX.Element {
  return (
    <>
      <b>{row.name}</b>
      {isWinner && <Tag>fastest</Tag>}
      {row.more_hitches && <Tag>more hitches</Tag>}
      {row.trained !== null && <small>{row.trained ? "trained" : "not trained"} on it</small>}
    </>
  );
}
