// What is known of a run as a whole, even after its raw data has expired.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { RunOverview } from "../../api/runs";
import { Card } from "../../ui/Card";
import { amount, ms, plural } from "../../ui/format";
import { sideBySide } from "../../ui/identity";
import { Facts } from "../comparison/Facts";
import { Flame, type FlameBlock } from "./bars/Flame";
import { Crumbs, useFocus } from "./bars/focus";

export function Stats({ run }: { run: RunOverview }): JSX.Element {
  const { frame, curve } = run;
  const stats = {
    Mean: ms(frame.mean_ms),
    Median: ms(frame.median_ms),
    "99th percentile": ms(frame.p99_ms),
    Slowest: ms(frame.max_ms),
    Hitches: amount(curve.hitches.length + curve.hitches_omitted),
    ...(curve.loadings.length > 0 && {
      Loading: ms(curve.loadings.reduce((sum, loading) => sum + loading.ms, 0)),
    }),
  };
  return (
    <dl class="run-stats">
      {Object.entries(stats).map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function MeanFlame({ run }: { run: RunOverview }): JSX.Element {
  const blocks = useMemo(() => {
    const most = Math.max(...run.blocks.map((block) => (block.wait ? 0 : block.self_ms))) || 1;
    return run.blocks.map((block): FlameBlock => ({
      ...block,
      selfMs: block.self_ms,
      totalMs: block.total_ms,
      detail: block.outside
        ? "the part of the frame that no block covers"
        : `${ms(block.self_ms)} its own; calls a frame: ${amount(block.calls)}`,
      tint: block.wait ? undefined : { tone: "costly", strength: block.self_ms / most },
    }));
  }, [run]);
  const omitted =
    run.blocks_omitted > 0 && ` ${plural(run.blocks_omitted, "short block")} left out.`;
  return (
    <Card
      title="Flame graph"
      note={`The mean frame after warmup. Stronger colour is more self time.${omitted || ""}`}
    >
      <Crumbs focus={useFocus()} />
      <Flame blocks={blocks} />
    </Card>
  );
}

export function About({ run }: { run: RunOverview }): JSX.Element {
  const facts = sideBySide(null, {
    ...run.build,
    ...run.machine,
    checksum: run.checksum,
    Command: run.command,
    Source: [run.source.format, run.source.detail].filter(Boolean).join(", ") || null,
  });
  const half = Math.ceil(facts.length / 2);
  return (
    <Card title="Build and machine" note={facts.length === 0 && "This run recorded neither."}>
      <div class="columns">
        <Facts facts={facts.slice(0, half)} />
        <Facts facts={facts.slice(half)} />
      </div>
    </Card>
  );
}
