import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Query } from "../../api/address";
import { api, type Endpoint } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Series, Trend } from "../../api/types";
import type { TrendChoice } from "../../app/route";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { range, stepPercent } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Commit, Tag } from "../../ui/labels";
import { MAIN_THREAD } from "../../ui/path";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { Chart } from "./Chart";
import { chosenMetric, metricsFor, type TrendMetric } from "./metrics";
import { type Point, pointsOf } from "./points";

const LATEST_ROWS = 5;

interface Props {
  project: string;
  track: string;
  /** The branch and limit to ask for. */
  scope: Query;
  series: Series;
  choice: TrendChoice;
  onChoose: (choice: TrendChoice) => void;
}

/** Addresses hold names, and the API takes ids. Undefined if history has no such name. */
function subjectQuery(series: Series, choice: TrendChoice): Query | undefined {
  const { block: path, thread = MAIN_THREAD, counter: name } = choice;
  if (path !== undefined) {
    const block = series.blocks.find((known) => known.path === path && known.thread === thread);
    return block && { block: block.id };
  }
  if (name === undefined) return {};
  const counter = series.counters.find((known) => known.name === name);
  return counter && { counter: counter.id };
}

export function TrendCard({ project, track, scope, series, choice, onChoose }: Props): JSX.Element {
  const metric = chosenMetric(choice);
  const metrics = metricsFor(choice);
  const subject = subjectQuery(series, choice);
  const title =
    choice.block === undefined ? (
      (choice.counter ?? "Frame time")
    ) : (
      <BlockName path={choice.block} thread={choice.thread ?? null} />
    );
  const controls = metrics.length > 1 && (
    <Segments
      label="Figure"
      value={metric.value}
      options={metrics}
      onChange={(value) => onChoose({ ...choice, metric: value })}
    />
  );
  return (
    <Card title={title} note={`${metric.description}.`} controls={controls}>
      <div class="trend-body">
        {subject ? (
          <Fetched
            endpoint={api.trend(project, track, { ...scope, ...subject, metric: metric.value })}
            metric={metric}
          />
        ) : (
          <NeverMeasured />
        )}
      </div>
    </Card>
  );
}

function NeverMeasured(): JSX.Element {
  return (
    <Notice title="Nothing to plot">
      <p>None of these commits measured it. It may exist only in a pull request.</p>
    </Notice>
  );
}

function Fetched(props: { endpoint: Endpoint<Trend>; metric: TrendMetric }): JSX.Element {
  const reply = useResource(props.endpoint);
  return <Await resource={reply}>{(trend) => <Plot trend={trend} metric={props.metric} />}</Await>;
}

function Plot({ trend, metric }: { trend: Trend; metric: TrendMetric }): JSX.Element {
  const points = useMemo(() => pointsOf(trend), [trend]);
  if (points.every((point) => point.value === null)) return <NeverMeasured />;
  return (
    <>
      <Chart points={points} metric={metric} />
      <ul class="legend card-body">
        <li class="key-line">{metric.value === "max_ms" ? "highest run" : "median of runs"}</li>
        <li class="key-band">lowest to highest run</li>
        {trend.marks.length > 0 && <li class="key-mark">build or workload changed</li>}
      </ul>
      {!trend.ordered && (
        <p class="warning">
          <Icon name="warning" />
          <span>
            Ancestry does not connect these commits, so their order may be wrong. Upload with{" "}
            <code>--parent</code>.
          </span>
        </p>
      )}
      <Table columns={columns(metric)} rows={points.toReversed()} initialRows={LATEST_ROWS} />
    </>
  );
}

function columns({ label, format }: TrendMetric): Column<Point>[] {
  return [
    {
      title: "Commit",
      cell: ({ commit, changed }) => (
        <>
          <Commit id={commit} />
          {changed !== undefined && <Tag>changed: {changed}</Tag>}
        </>
      ),
    },
    {
      title: label,
      class: "number",
      cell: ({ value }) => (value === null ? "absent" : <b>{format(value)}</b>),
    },
    { title: "Step", class: "number", cell: (point) => stepPercent(point.previous, point.value) },
    {
      title: "Spread",
      class: "number optional muted",
      cell: ({ low, high, runs }) =>
        runs > 1 && low !== null ? range(low, high, format) : undefined,
    },
    { title: "Runs", class: "number optional muted", cell: ({ runs }) => runs },
  ];
}
