import type { JSX } from "preact";
import type { BenchmarkRows, BlockRow } from "../../api/builds";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { ms } from "../../ui/format";
import { scaleFor } from "../../ui/Interval";
import { Tag } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { ChangeCell, estimateOf } from "./status";

const INITIAL_ROWS = 8;

/** A block to a row, and a variant to a column. */
export function BlockGrid({ benchmark }: { benchmark: BenchmarkRows }): JSX.Element {
  const { name, blocks } = benchmark;
  const [reference = "", ...others] = benchmark.variants.map((variant) => variant.name);

  // Tiny blocks have huge intervals, so the costliest set the scale and the rest may overshoot it.
  const costliest = blocks.slice(0, INITIAL_ROWS);
  const scale = scaleFor(costliest.flatMap(({ variants }) => variants.map(estimateOf)));
  const columns: Column<BlockRow>[] = [
    { title: "Block", cell: (block) => <Name block={block} /> },
    { title: reference, class: "number optional", cell: (block) => ms(block.self_ms) },
    ...others.map((variant) => ({
      title: variant,
      class: "block-change",
      cell: ({ variants }: BlockRow) => {
        const change = variants.find((each) => each.name === variant);
        return change && <ChangeCell change={change} scale={scale} />;
      },
    })),
  ];
  return (
    <Card
      title={`Blocks of ${name}`}
      note="Self time per frame, the costliest first. ≈ marks a difference that is only noise."
    >
      <Table
        columns={columns}
        rows={blocks}
        initialRows={INITIAL_ROWS}
        stacks={others.length > 2}
      />
    </Card>
  );
}

function Name({ block }: { block: BlockRow }): JSX.Element {
  return (
    <>
      <BlockName {...block} />
      {block.wait && <Tag>wait</Tag>}
    </>
  );
}
