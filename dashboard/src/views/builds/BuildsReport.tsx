// A table of builds. It needs only the document, and judges nothing itself.
import type { JSX } from "preact";
import type { BenchmarkRows, BuildsTable } from "../../api/builds";
import { Card } from "../../ui/Card";
import { Icon, type IconName } from "../../ui/Icon";
import { scaleFor } from "../../ui/Interval";
import type { Tone } from "../../ui/verdict";
import { Caveats } from "../comparison/Caveats";
import { FunctionTable } from "../comparison/Functions";
import { Benchmark } from "./Benchmark";
import { BlockGrid, SectionGrid } from "./BlockGrid";
import { estimateOf } from "./status";
import { Variants } from "./Variants";

export function BuildsReport({ table }: { table: BuildsTable }): JSX.Element {
  const { benchmarks, caveats } = table;
  const scale = scaleFor(benchmarks.flatMap(({ variants }) => variants.map(estimateOf)));
  return (
    <>
      <Headline table={table} />
      <Caveats caveats={caveats} />
      {benchmarks.map((benchmark) => (
        <Benchmark benchmark={benchmark} scale={scale} />
      ))}
      <Variants table={table} />
      {benchmarks.map((benchmark) => (
        <SectionGrid benchmark={benchmark} />
      ))}
      {benchmarks.map(
        (benchmark) => benchmark.blocks.length > 0 && <BlockGrid benchmark={benchmark} />,
      )}
      {benchmarks.map((benchmark) => (
        <Functions benchmark={benchmark} />
      ))}
    </>
  );
}

function Functions({ benchmark }: { benchmark: BenchmarkRows }): JSX.Element {
  return (
    <>
      {benchmark.variants.map(({ name, functions }) =>
        functions?.length ? (
          <Card
            title={`Functions of ${benchmark.name} in ${name}`}
            note="CPU time per frame. Base is the reference."
          >
            <FunctionTable functions={functions} />
          </Card>
        ) : null,
      )}
    </>
  );
}

function lookOf({ incorrect, fastest, checks_profile, reference }: BuildsTable): [Tone, IconName] {
  if (incorrect.length > 0) return ["worse", "cross"];
  const isGood = checks_profile ? fastest.includes(reference) : fastest.length === 1;
  return isGood ? ["better", "check"] : ["undecided", "question"];
}

function Headline({ table }: { table: BuildsTable }): JSX.Element {
  const [tone, icon] = lookOf(table);
  const isWrong = table.incorrect.length > 0;
  return (
    <section class={`headline ${tone}`} aria-label="Result">
      <div class="headline-mark">
        <Icon name={icon} />
      </div>
      <div class="headline-words">
        <h2>{isWrong ? "Incorrect output" : table.summary}</h2>
        {table.variants.map(({ note }) => note !== null && <p>{note}</p>)}
        {isWrong && <p>{table.summary}</p>}
        {table.advice && <p>{table.advice}</p>}
      </div>
    </section>
  );
}
