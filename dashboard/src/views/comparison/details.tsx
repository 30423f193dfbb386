// Rules, hitches, warmup and counters.
import type { JSX } from "preact";
import type { CounterChange, Hitch, Result, RuleFinding, Warmup } from "../../api/result";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { amount, changePercent, ms, plural, range, UNKNOWN } from "../../ui/format";
import { Tag } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { StatusBadge, VerdictBadge } from "../../ui/verdict";

const INITIAL_ROWS = 8;

const RULE_COLUMNS: Column<RuleFinding>[] = [
  { title: "Finding", cell: (finding) => finding.message },
  { title: "Verdict", class: "number", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
];

export function Rules({ findings }: { findings: RuleFinding[] }): JSX.Element {
  return (
    <Card title="Rules" note="Those that are broken or undecided.">
      <Table columns={RULE_COLUMNS} rows={findings} initialRows={INITIAL_ROWS} />
    </Card>
  );
}

interface HitchProps {
  result: Result;
  /** The address of the frame, if it can be opened. */
  hitchLink?: (hitch: Hitch) => string | undefined;
}

export function Hitches({ result, hitchLink }: HitchProps): JSX.Element {
  const frame = (hitch: Hitch): JSX.Element | string => {
    const href = hitchLink?.(hitch);
    return href ? <a href={href}>{amount(hitch.frame)}</a> : amount(hitch.frame);
  };
  const columns: Column<Hitch>[] = [
    { title: "Frame", class: "number", cell: frame },
    {
      title: "Time went to",
      cell: ({ path, thread }) =>
        path === null ? UNKNOWN : <BlockName path={path} thread={thread} />,
    },
    { title: "Base", class: "number optional", cell: (hitch) => ms(hitch.base_ms) },
    { title: "Head", class: "number", cell: (hitch) => <b>{ms(hitch.head_ms)}</b> },
    { title: "Runs", class: "number", cell: (hitch) => `${hitch.runs} of ${result.head.runs}` },
  ];
  const all = result.hitch_frames ?? 0;
  const cut = all > result.hitches.length ? ` These are ${result.hitches.length} of ${all}.` : "";
  return (
    <Card title="New stalls" note={`Frames where head stalls and base does not.${cut}`}>
      <Table columns={columns} rows={result.hitches} initialRows={INITIAL_ROWS} />
    </Card>
  );
}

export function WarmupChange({ warmup, frames }: { warmup: Warmup; frames: number }): JSX.Element {
  return (
    <Card
      title="Warmup"
      note={`The first ${plural(frames, "frame")}, which are set apart.`}
      controls={<StatusBadge status={warmup.status} />}
    >
      <div class="card-body">
        <p>
          {ms(warmup.base_ms)} → {ms(warmup.head_ms)}: <b>{changePercent(warmup.change_pct)}</b>
          {warmup.low_pct !== null && (
            <span class="muted"> ({range(warmup.low_pct, warmup.high_pct, changePercent)})</span>
          )}
        </p>
        {warmup.path !== null && (
          <p>
            Mostly in <BlockName path={warmup.path} thread={warmup.thread} />
          </p>
        )}
      </div>
    </Card>
  );
}

const COUNTER_COLUMNS: Column<CounterChange>[] = [
  { title: "Counter", cell: (counter) => <CounterName counter={counter} /> },
  { title: "Base", class: "number", cell: (counter) => amount(counter.base_total ?? counter.base) },
  { title: "Head", class: "number", cell: (counter) => amount(counter.head_total ?? counter.head) },
  { title: "Change", class: "number", cell: (counter) => changePercent(counter.change_pct) },
];

export function Counters({ counters }: { counters: CounterChange[] }): JSX.Element {
  return (
    <Card title="Counters" note="Means per frame, or totals where some frames have no value.">
      <Table
        columns={COUNTER_COLUMNS}
        rows={counters.toSorted((a, b) => Number(b.changed) - Number(a.changed))}
        rowClass={(counter) => (counter.changed ? "marked" : "")}
        initialRows={INITIAL_ROWS}
      />
    </Card>
  );
}

function CounterName({ counter }: { counter: CounterChange }): JSX.Element {
  return (
    <>
      {counter.name}
      {typeof counter.head_total === "number" && <Tag>total of a run</Tag>}
      {counter.changed && <Tag>changed</Tag>}
    </>
  );
}
