import type { JSX } from "preact";
import type { BlockChange, Result } from "../../api/result";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { amount, changeMs, changePercent, ms, range } from "../../ui/format";
import { type Estimate, Interval, type Scale, scaleFor } from "../../ui/Interval";
import { Tag } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { StatusBadge, statusTone } from "../../ui/verdict";

/** The address of a block's history. */
export type BlockLink = (block: Pick<BlockChange, "thread" | "path">) => string;

/** Even when none changed clearly, the first few show how near they came. */
const MIN_ROWS = 5;

interface Props {
  result: Result;
  blockLink?: BlockLink;
}

export function Blocks({ result, blockLink }: Props): JSX.Element {
  const notable = result.blocks.filter((block) => block.status !== "unclear");
  const rest = result.blocks.filter((block) => block.status === "unclear");
  const limit = result.limiting_thread;
  return (
    <Card
      title="Where the time went"
      note={
        <>
          Self time per frame, the clear changes first.
          {limit !== null && ` Limiting thread: ${limit}.`}
        </>
      }
    >
      <Table
        columns={columns(scaleFor(result.blocks.map(estimateOf)), blockLink)}
        rows={[...notable, ...rest]}
        initialRows={Math.max(notable.length, MIN_ROWS)}
        restLabel="with no clear change"
        rowClass={(block) => statusTone(block.status)}
      />
    </Card>
  );
}

function estimateOf(block: BlockChange): Estimate {
  return { value: block.change_ms, low: block.low_ms, high: block.high_ms };
}

function columns(scale: Scale, blockLink?: BlockLink): Column<BlockChange>[] {
  return [
    {
      title: "Block",
      cell: (block) => <Name block={block} href={block.outside ? undefined : blockLink?.(block)} />,
    },
    { title: "Base", class: "number optional", cell: (block) => ms(block.base_ms) },
    { title: "Head", class: "number optional", cell: (block) => ms(block.head_ms) },
    {
      title: "Change",
      class: "number",
      cell: (block) => <b class="toned">{changeMs(block.change_ms)}</b>,
    },
    { title: "%", class: "number optional", cell: (block) => changePercent(block.change_pct) },
    {
      title: "Interval",
      class: "plot optional",
      cell: (block) => (
        <Interval
          estimate={estimateOf(block)}
          scale={scale}
          tone={statusTone(block.status)}
          label={range(block.low_ms, block.high_ms, changeMs)}
        />
      ),
    },
    { title: "Calls", class: "number optional", cell: (block) => <Calls block={block} /> },
    { title: "Status", class: "fit", cell: (block) => <StatusBadge status={block.status} /> },
  ];
}

function Name({ block, href }: { block: BlockChange; href?: string }): JSX.Element {
  return (
    <>
      <BlockName {...block} href={href} />
      {block.wait && <Tag>wait</Tag>}
      {block.source && <small>{block.source}</small>}
      {block.moved_from !== null && <small>from {block.moved_from}</small>}
    </>
  );
}

function Calls({ block }: { block: BlockChange }): JSX.Element {
  if (!block.calls_changed) return <>{amount(block.head_calls ?? block.base_calls)}</>;
  return (
    <b>
      {amount(block.base_calls)} → {amount(block.head_calls)}
    </b>
  );
}
