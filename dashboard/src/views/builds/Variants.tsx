// What each variant is: how it was built, what came out, and what that cost.
import type { JSX } from "preact";
import type { Variant } from "../../api/builds";
import { Card } from "../../ui/Card";
import { changePercent, UNKNOWN, withUnit } from "../../ui/format";
import { sideBySide } from "../../ui/identity";
import { type Column, Table } from "../../ui/Table";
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

export function Variants({ variants }: { variants: Variant[] }): JSX.Element {
  const known = new Map(variants.map((variant) => [variant, factsOf(variant)]));
  const labels = new Set([...known.values()].flatMap((facts) => [...facts.keys()]));
  const facts = [...labels].map((label) => ({
    label,
    read: (variant: Variant) => known.get(variant)?.get(label) ?? UNKNOWN,
  }));
  const isShared = ({ read }: Row): boolean => new Set(variants.map(read)).size === 1;

  const columns: Column<Row>[] = [
    { title: "Build", class: "fit muted", cell: (row) => row.label },
    ...variants.map((variant) => ({ title: variant.name, cell: (row: Row) => row.read(variant) })),
  ];
  return (
    <Card title="Identities" note="What differs between the builds, and then what they share.">
      <div class="identities">
        <Table columns={columns} rows={[...COSTS, ...facts.filter((fact) => !isShared(fact))]} />
      </div>
      <dl class="facts card-body">
        {facts.filter(isShared).map(({ label, read }) => (
          <>
            <dt>{label}</dt>
            <dd>{variants.slice(0, 1).map(read)}</dd>
          </>
        ))}
      </dl>
    </Card>
  );
}

/** The code size has a row of its own. */
function factsOf({ build }: Variant): Map<string, string> {
  const facts = sideBySide(null, { ...build, code_bytes: null });
  return new Map(facts.map(({ label, head }) => [label, head]));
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
