// The figures that the collector keeps over commits.
import type { Figure } from "../../api/result";
import type { TrendChoice } from "../../ui/route";
import { amount, mib, ms, percent } from "../../ui/format";

export interface TrendMetric {
  /** The API's name. */
  value: string;
  label: string;
  description: string;
  format: (value: Figure) => string;
  unit: string;
  /** The same figure, measured against a reference. */
  adjusted?: TrendMetric;
}

export const ADJUSTED = "adjusted_";

type Metrics = [usual: TrendMetric, ...others: TrendMetric[]];

function time(value: string, label: string, description: string): TrendMetric {
  return { value, label, description, format: ms, unit: " ms" };
}

function adjustable(value: string, label: string, description: string): TrendMetric {
  const adjusted = time(ADJUSTED + value, label, `${description}, against a reference build`);
  return { ...time(value, label, description), adjusted };
}

const FRAME: Metrics = [
  adjustable("mean_ms", "Mean", "The mean frame, without warmup"),
  time("median_ms", "Median", "The median frame, without warmup"),
  time("p95_ms", "p95", "The 95th percentile of frames"),
  time("p99_ms", "p99", "The 99th percentile of frames"),
  time("slowest_1pct_ms", "Worst 1%", "The mean of the slowest 1% of frames"),
  time("max_ms", "Max", "The slowest frame of any run"),
  {
    value: "hitch_pct",
    label: "Hitches",
    description: "The share of frames that take over twice as long as their neighbours",
    format: percent,
    unit: "%",
  },
  time("warmup_ms", "Warmup", "All the warmup frames together"),
  time("startup_ms", "Start-up", "From the launch to the end of the first frame"),
  time("cpu_ms", "CPU", "The CPU time of all threads together, per frame"),
  {
    value: "peak_memory_mib",
    label: "Memory",
    description: "Peak resident memory",
    format: mib,
    unit: " MiB",
  },
  {
    value: "gpu_memory_mib",
    label: "GPU memory",
    description: "The most memory that the program had allocated for the GPU",
    format: mib,
    unit: " MiB",
  },
];

const BLOCK: Metrics = [
  adjustable("total_ms", "Total", "Time per frame, with the blocks inside it"),
  adjustable("self_ms", "Self", "Time per frame, without the blocks inside it"),
];

const COUNTER: Metrics = [
  { value: "mean", label: "Mean", description: "Mean per frame", format: amount, unit: "" },
];

export function metricsFor(choice: TrendChoice): Metrics {
  if (choice.block !== undefined) return BLOCK;
  return choice.counter === undefined ? FRAME : COUNTER;
}

/** The metric that the address names if it suits the subject, else the usual one. */
export function chosenMetric(choice: TrendChoice): TrendMetric {
  const metrics = metricsFor(choice);
  return metrics.find((metric) => metric.value === choice.metric) ?? metrics[0];
}

/** That metric in the times that are chosen, as far as it has them. */
export function plottedMetric(choice: TrendChoice): TrendMetric {
  const metric = chosenMetric(choice);
  return (choice.times === "adjusted" ? metric.adjusted : undefined) ?? metric;
}
