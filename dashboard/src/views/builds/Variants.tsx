// What each variant is: how it was built, what came out, and what that cost.
import type { JSX } from "preact";
import type { BenchmarkRows, BuildsTable, Variant } from "../../api/builds";
import { Card } from "../../ui/Card";
import { changePercent, UNKNOWN, withUnit } from "../../ui/format";
import { sideBySide } from "../../ui/identity";
import { type Column, Table } from "../../ui/Table";
import { Facts, Words } from "../comparison/Facts";
import { Status } from "./status";

const BYTES_PER_KIB = 1024;

interface Row {
  label: string;
  read: (variant: Variant) => JSX.Element | string;
}

const COSTS: Row[] = [
  { label: "All in all", read: ({ status }) => <Status status={status} /> },
  { label: "Code size", read: (variant) => <CodeSize variant={variant} /> },
  { label: "Build time", read: ({ build_s }) => withUnit(build_s, " s") },
];

export function Variants({ table }: { table: BuildsTable }): JSX.Element {
  const { variants, benchmarks } = table;
  const known = new Map(variants.map((variant) => [variant, factsOf(variant, benchmarks)]));
  const labels = [...new Set([...known.values()].flatMap((facts) => [...facts.keys()]))];
  const factOf = (label: string, variant = variants[0]): string =>
    (variant && known.get(variant)?.get(label)) ?? UNKNOWN;
  const isShared = (label: string): boolean =>
    variants.every((variant) => factOf(label, variant) === factOf(label));

  const differences = labels
    .filter((label) => !isShared(label))
    .map((label): Row => ({
      label,
      read: (variant) => <Difference text={factOf(label, variant)} reference={factOf(label)} />,
    }));
  const shared = labels.filter(isShared).map((label) => ({ label, head: factOf(label) }));
  const columns: Column<Row>[] = [
    { title: "Build", class: "muted", cell: (row) => row.label },
    ...variants.map((variant) => ({ title: variant.name, cell: (row: Row) => row.read(variant) })),
  ];
  return (
    <Card
      title="Identities"
      note="What differs from the reference is marked. Below the table is what all builds share."
    >
      <div class="identities">
        <Table columns={columns} rows={[...COSTS, ...differences]} stacks />
      </div>
      <Facts facts={shared} />
    </Card>
  );
}

/** The code size has a row of its own. */
function factsOf({ name, build }: Variant, benchmarks: BenchmarkRows[]): Map<string, string> {
  const facts = new Map<string, string>();
  for (const benchmark of benchmarks) {
    const checksum = benchmark.variants.find((row) => row.name === name)?.checksum;
    if (checksum) facts.set(`Output checksum of ${benchmark.name}`, checksum);
  }
  for (const { label, head } of sideBySide(null, { ...build, code_bytes: null })) {
    facts.set(label, head);
  }
  return facts;
}

function Difference({ text, reference }: { text: string; reference: string }): JSX.Element {
  const words = new Set(text.split(" "));
  const lost = reference.split(" ").filter((word) => /^[-/]/.test(word) && !words.has(word));
  return (
    <>
      <code>
        <Words text={text} other={reference} />
      </code>
      {lost.length > 0 && <small>without {lost.join(" ")}</small>}
    </>
  );
}

function CodeSize({ variant }: { variant: Variant }): JSX.Element {
  const { build, status, code_change_pct } = variant;
  if (typeof build.code_bytes !== "number") return <>{UNKNOWN}</>;
  return (
    <>
      {withUnit(build.code_bytes / BYTES_PER_KIB, " KiB")}
      {status !== "reference" && <span class="muted"> {changePercent(code_change_pct)}</span>}
    </>
  );
}
