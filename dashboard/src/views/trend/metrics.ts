// The figures that the collector keeps over commits.
import type { Figure } from "../../api/result";
import type { TrendChoice } from "../../ui/route";
import { RUN_FIGURES } from "../../ui/figures";
import { amount, ms, percent } from "../../ui/format";
import { LOADING_ROLE, SECTION_ROLE } from "../../ui/path";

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
  ...RUN_FIGURES.map(({ name, ...terms }) => ({ value: name, ...terms })),
];

const BLOCK: Metrics = [
  adjustable("total_ms", "Total", "Time per frame, with the blocks inside it"),
  adjustable("self_ms", "Self", "Time per frame, without the blocks inside it"),
];

const SECTION: Metrics = [
  adjustable("total_ms", "Mean", "The section's mean frame, without warmup"),
];
const LOADING: Metrics = [
  adjustable("total_ms", "Load time", "From the mark to the end of the first frame after it"),
];

const COUNTER: Metrics = [
  { value: "mean", label: "Mean", description: "Mean per frame", format: amount, unit: "" },
];

export function metricsFor(choice: TrendChoice): Metrics {
  if (choice.thread === SECTION_ROLE) return SECTION;
  if (choice.thread === LOADING_ROLE) return LOADING;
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
