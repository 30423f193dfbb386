import type { JSX } from "preact";
import type { Figure, Metric, Result } from "../../api/result";
import { Card } from "../../ui/Card";
import { changePercent, changePoints, percent, range } from "../../ui/format";
import { type Estimate, Interval, type Scale, scaleFor } from "../../ui/Interval";
import { VerdictBadge, verdictLook } from "../../ui/verdict";

const WORDS: Partial<Record<string, { label: string; hint: string }>> = {
  typical: { label: "Typical frames", hint: "what most frames take" },
  mean: { label: "Mean frame time", hint: "slow stretches raise it" },
  hitches: { label: "Stalls", hint: "in percentage points of frames" },
  cpu: { label: "Process CPU", hint: "all threads together; only reported" },
  work: { label: "Work", hint: "of the busiest thread or the GPU, without waits" },
  threads: { label: "Work with slack", hint: "on a thread or the GPU" },
  filtered: { label: "Mean of undisturbed frames", hint: "can fail a change, and not pass it" },
  with_delays: { label: "Mean with delays", hint: "the time without a core is put back" },
  with_warmup: { label: "Mean with warmup", hint: "all frames but the first" },
  with_shutdown: { label: "Mean with the shut-down", hint: "where queued work ends up" },
};

/** In multiples of the metric's threshold, so that rows in different units line up. */
function estimateOf(metric: Metric): Estimate {
  const scaled = (value: Figure): Figure => value && value / (metric.threshold_pct || 1);
  return {
    value: scaled(metric.change_pct),
    low: scaled(metric.low_pct),
    high: scaled(metric.high_pct),
    threshold: scaled(metric.threshold_pct),
  };
}

export function Metrics({ result }: { result: Result }): JSX.Element {
  const { metrics, gate, detectable_pct } = result;
  const scale = scaleFor(metrics.map(estimateOf));
  const note = [
    result.section && `In the section ${result.section}.`,
    gate !== null && `The block ${gate} is judged in place of the frame.`,
    detectable_pct !== null &&
      `These runs would catch a slowdown of ${percent(detectable_pct)} four times in five.`,
  ];
  return (
    <Card title="What was gated" note={note.filter(Boolean).join(" ")} controls={<Legend />}>
      <ul class="metrics">
        {metrics.map((metric) => (
          <MetricRow metric={metric} scale={scale} />
        ))}
      </ul>
    </Card>
  );
}

function MetricRow({ metric, scale }: { metric: Metric; scale: Scale }): JSX.Element {
  const words = WORDS[metric.name];
  const format = metric.name === "hitches" ? changePoints : changePercent;
  const change = format(metric.change_pct);
  const interval = range(metric.low_pct, metric.high_pct, format);
  const threshold = `threshold ${format(metric.threshold_pct)}`;
  return (
    <li>
      <div class="metric-name">
        <b>{words?.label ?? metric.name}</b>
        <small>{words?.hint}</small>
      </div>
      <div class="metric-change">
        <b>{change}</b>
        <small>{interval}</small>
      </div>
      <Interval
        estimate={estimateOf(metric)}
        scale={scale}
        tone={verdictLook(metric.verdict).tone}
        label={`${change}, interval ${interval}, ${threshold}`}
      />
      <div class="metric-verdict">
        <VerdictBadge verdict={metric.verdict} />
        <small>{threshold}</small>
      </div>
    </li>
  );
}

function Legend(): JSX.Element {
  return (
    <ul class="legend" aria-hidden="true">
      <li class="key-interval">estimate and interval</li>
      <li class="key-zero">no change</li>
      <li class="key-threshold">threshold</li>
    </ul>
  );
}
