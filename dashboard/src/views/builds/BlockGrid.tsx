import type { JSX } from "preact";
import type { BenchmarkRows, BlockRow } from "../../api/builds";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { ms } from "../../ui/format";
import { scaleFor } from "../../ui/Interval";
import { Tag } from "../../ui/labels";
import { joinPath } from "../../ui/path";
import { type Column, Table } from "../../ui/Table";
import { ChangeCell, estimateOf } from "./status";

const INITIAL_ROWS = 8;
const NOISE = "≈ marks a difference that is only noise.";

export function BlockGrid({ benchmark }: { benchmark: BenchmarkRows }): JSX.Element {
  return (
    <Card
      title={`Blocks of ${benchmark.name}`}
      note={`Self time per frame, the costliest first. ${NOISE}`}
    >
      <Grid benchmark={benchmark} title="Block" blocks={benchmark.blocks} />
    </Card>
  );
}

export function SectionGrid({ benchmark }: { benchmark: BenchmarkRows }): JSX.Element | null {
  if (!benchmark.sections?.length) return null;
  const rows = benchmark.sections.map((section) => ({
    ...section,
    path: joinPath("", section.path),
  }));
  return (
    <Card
      title={`Sections of ${benchmark.name}`}
      note={`Mean frame time, or the time to load. ${NOISE}`}
    >
      <Grid benchmark={benchmark} title="Section" blocks={rows} />
    </Card>
  );
}

/** A block to a row, and a variant to a column. */
function Grid(props: { benchmark: BenchmarkRows; title: string; blocks: BlockRow[] }): JSX.Element {
  const { benchmark, title, blocks } = props;
  const [reference = "", ...others] = benchmark.variants.map((variant) => variant.name);

  // Tiny blocks have huge intervals, so the costliest set the scale and the rest may overshoot it.
  const costliest = blocks.slice(0, INITIAL_ROWS);
  const scale = scaleFor(costliest.flatMap(({ variants }) => variants.map(estimateOf)));
  const columns: Column<BlockRow>[] = [
    { title, cell: (block) => <Name block={block} /> },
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
    <Table columns={columns} rows={blocks} initialRows={INITIAL_ROWS} stacks={others.length > 2} />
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
