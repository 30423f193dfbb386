// The sections of a result, and its loadings.
import type { JSX } from "preact";
import type { Change, LoadingChange, Result, SectionResult } from "../../api/result";
import { Card } from "../../ui/Card";
import { amount, changePercent, ms, range } from "../../ui/format";
import { joinPath, LOADING_ROLE, SECTION_ROLE } from "../../ui/path";
import { type Column, Table } from "../../ui/Table";
import { VerdictBadge } from "../../ui/verdict";
import type { BlockLink } from "./Blocks";

const INITIAL_ROWS = 12;

/** The result with the figures and blocks of the section that decided it, if one did. */
export function asDecided(result: Result): Result {
  const section = result.sections?.find(({ name }) => name === result.section);
  if (!section) return result;
  const { frame, metrics, blocks, counters, warmup, warmup_frames } = section;
  const { detectable_pct, limiting_thread } = section;
  const times = { frame, metrics, warmup, warmup_frames, detectable_pct };
  return { ...result, ...times, blocks, counters, limiting_thread };
}

interface Props {
  result: Result;
  blockLink?: BlockLink;
}

function nameOf(thread: string, name: string, blockLink?: BlockLink): JSX.Element {
  const href = blockLink?.({ thread, path: joinPath("", name) });
  return <span class="block-name">{href ? <a href={href}>{name}</a> : <b>{name}</b>}</span>;
}

function changeOf({ change_pct, low_pct, high_pct }: Change): JSX.Element {
  return (
    <>
      {changePercent(change_pct)}
      <small>{range(low_pct, high_pct, changePercent)}</small>
    </>
  );
}

export function Sections({ result, blockLink }: Props): JSX.Element {
  const columns: Column<SectionResult>[] = [
    { title: "Section", cell: ({ name }) => nameOf(SECTION_ROLE, name, blockLink) },
    { title: "Frames", class: "number optional", cell: (row) => amount(row.measured_frames) },
    { title: "Base", class: "number optional", cell: ({ frame }) => ms(frame?.base_ms ?? null) },
    {
      title: "Head",
      class: "number optional",
      cell: (row) => ms(row.frame?.head_ms ?? row.head_frame.mean_ms),
    },
    { title: "Change", class: "number", cell: ({ frame }) => frame && changeOf(frame) },
    { title: "Verdict", class: "fit", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  ];
  const together = result.frame && ` All together: ${changePercent(result.frame.change_pct)}.`;
  return (
    <Card
      title="Sections"
      note={`Each is judged by itself, after its own warmup.${together ?? ""}`}
    >
      <Table columns={columns} rows={result.sections ?? []} initialRows={INITIAL_ROWS} />
    </Card>
  );
}

export function Loadings({ result, blockLink }: Props): JSX.Element {
  const isClear = ({ status }: LoadingChange): boolean => status === "rose" || status === "fell";
  const columns: Column<LoadingChange>[] = [
    { title: "Loading", cell: ({ name }) => nameOf(LOADING_ROLE, name, blockLink) },
    { title: "Base", class: "number", cell: (row) => ms(row.base_ms) },
    { title: "Head", class: "number", cell: (row) => ms(row.head_ms) },
    {
      title: "Change",
      class: "number",
      cell: (row) => (isClear(row) ? changeOf(row) : <small>not clear</small>),
    },
  ];
  return (
    <Card title="Load times" note="They fail a change only by a rule.">
      <Table columns={columns} rows={result.loadings ?? []} initialRows={INITIAL_ROWS} />
    </Card>
  );
}
