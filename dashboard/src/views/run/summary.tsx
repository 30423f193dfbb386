// What is known of a run as a whole, even after its raw data has expired.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { RunOverview } from "../../api/runs";
import { Card } from "../../ui/Card";
import { amount, ms, plural } from "../../ui/format";
import { sideBySide } from "../../ui/identity";
import { Flame, type FlameBlock } from "./bars/Flame";
import { Crumbs, useFocus } from "./bars/focus";
import { isHitch, type Line, spotAt } from "./chart/lines";
import { linkWith } from "./parameters";
import type { Recording } from "./recording";

const SLOWEST_FRAMES = 6;

export function Stats({ run }: { run: RunOverview }): JSX.Element {
  const { frame, curve } = run;
  const stats = {
    Mean: ms(frame.mean_ms),
    Median: ms(frame.median_ms),
    "99th percentile": ms(frame.p99_ms),
    Slowest: ms(frame.max_ms),
    Hitches: amount(curve.hitches.length + curve.hitches_omitted),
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

/** Where to start looking. */
export function SlowestFrames(props: { recording: Recording; line: Line }): JSX.Element | null {
  const { recording, line } = props;
  const slowest = useMemo(
    () =>
      line.curve.ms
        .map((_, index) => spotAt(line, index * line.curve.step))
        .filter(
          ({ run, frame }) => frame >= line.curve.warmup_frames && recording.holds(run, frame),
        )
        .sort((a, b) => b.ms - a.ms)
        .slice(0, SLOWEST_FRAMES),
    [line],
  );
  if (slowest.length === 0) return null;
  return (
    <nav class="slowest" aria-label="Slowest frames">
      <span class="muted">Slowest frames</span>
      {slowest.map((spot) => (
        <a class="button" href={linkWith({ frame: `${spot.frame}` })}>
          {isHitch(spot) && <span class="worse toned">▼ </span>}
          <b>{amount(spot.frame)}</b> <span class="muted">{ms(spot.ms)}</span>
        </a>
      ))}
    </nav>
  );
}

export function MeanFlame({ run }: { run: RunOverview }): JSX.Element {
  const blocks = useMemo(() => {
    const most = Math.max(...run.blocks.map((block) => (block.wait ? 0 : block.self_ms))) || 1;
    return run.blocks.map((block): FlameBlock => ({
      ...block,
      selfMs: block.self_ms,
      totalMs: block.total_ms,
      detail: `${ms(block.self_ms)} its own; calls a frame: ${amount(block.calls)}`,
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
  return (
    <Card title="Build and machine" note={facts.length === 0 && "This run recorded neither."}>
      <dl class="facts card-body">
        {facts.map((fact) => (
          <>
            <dt>{fact.label}</dt>
            <dd>{fact.head}</dd>
          </>
        ))}
      </dl>
    </Card>
  );
}
