// Counters and log messages through a run.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Figure } from "../../api/result";
import type { Activity, Frame, LogMessage, RunOverview } from "../../api/runs";
import { Card } from "../../ui/Card";
import { amount, plural } from "../../ui/format";
import { Tag } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { adjust, linkWith, useParameters } from "./parameters";
import { holds, type Recording } from "./recording";

const INITIAL_ROWS = 8;

type Counter = RunOverview["counters"][number];

interface CounterProps {
  counters: Counter[];
  /** Expired runs have only their means. */
  activity?: Activity;
  frame?: Frame;
}

export function Counters({ counters, activity, frame }: CounterProps): JSX.Element {
  const series = new Map(activity?.counters.map(({ name, values }) => [name, values]));
  const readings = new Map(frame?.counters.map((reading) => [reading.name, reading]));
  const columns: (Column<Counter> | undefined)[] = [
    { title: "Counter", cell: ({ name }) => name },
    activity && {
      title: "Through the run",
      class: "trace optional",
      cell: ({ name }) => (
        <Trace values={series.get(name) ?? []} mark={frame && frame.frame / activity.step} />
      ),
    },
    frame
      ? {
          title: "Typical",
          class: "number",
          cell: ({ name }) => amount(readings.get(name)?.typical ?? null),
        }
      : { title: "Mean", class: "number", cell: ({ mean }) => amount(mean) },
    frame && {
      title: "This frame",
      class: "number",
      cell: ({ name }) => <b>{amount(readings.get(name)?.value ?? null)}</b>,
    },
  ];
  const omitted = activity?.counters_omitted;
  return (
    <Card title="Counters" note={omitted ? `${amount(omitted)} more are left out.` : undefined}>
      <Table
        columns={columns.filter((column) => column !== undefined)}
        rows={counters}
        initialRows={INITIAL_ROWS}
      />
    </Card>
  );
}

/** From zero, with a gap where there was no reading. `mark` is an index. */
function Trace({ values, mark }: { values: Figure[]; mark?: number }): JSX.Element {
  const known = values.filter((value) => value !== null);
  const high = Math.max(0, ...known);
  const span = high - Math.min(0, ...known) || 1;
  const steps = values.map((value, index) => {
    if (value === null) return "";
    const joined = (values[index - 1] ?? null) !== null;
    return `${joined ? "L" : "M"}${index} ${(high - value) / span}h1`;
  });
  return (
    <svg viewBox={`0 0 ${values.length || 1} 1`} preserveAspectRatio="none" role="img">
      <title>At most {amount(known.length > 0 ? Math.max(...known) : null)}</title>
      <path d={steps.join("")} />
      {mark !== undefined && <path class="mark" d={`M${Math.floor(mark) + 0.5} -0.15v1.3`} />}
    </svg>
  );
}

const logColumns = (recording: Recording): Column<LogMessage>[] => [
  {
    title: "Frame",
    class: "number",
    cell: ({ frame }) =>
      holds(recording, frame) ? (
        <a href={linkWith({ frame: `${frame}` })} onClick={() => setTimeout(() => scrollTo(0, 0))}>
          {amount(frame)}
        </a>
      ) : (
        amount(frame)
      ),
  },
  {
    title: "Message",
    cell: ({ text, thread }) => (
      <>
        <code>{text}</code>
        <Tag>{thread}</Tag>
      </>
    ),
  },
];

interface LogProps {
  recording: Recording;
  activity: Activity;
  chosen?: number;
}

export function Logs({ recording, activity, chosen }: LogProps): JSX.Element {
  const [query, setQuery] = useState(useParameters().log ?? "");
  const search = (text: string): void => {
    setQuery(text);
    adjust({ log: text || undefined });
  };
  const found = activity.logs.filter(({ text, thread }) =>
    `${text} ${thread}`.toLowerCase().includes(query.toLowerCase()),
  );
  return (
    <Card
      title="Log"
      note={`${plural(found.length, "message")}.`}
      controls={
        <input
          type="search"
          placeholder="Search"
          aria-label="Search the log"
          value={query}
          onInput={(event) => search(event.currentTarget.value)}
        />
      }
    >
      <Table
        columns={logColumns(recording)}
        rows={found}
        rowClass={({ frame }) => (frame === chosen ? "marked" : "")}
        initialRows={INITIAL_ROWS}
      />
    </Card>
  );
}
