// Fetches the chosen trend, with its overlays or its parts.
import type { JSX } from "preact";
import type { Query } from "../../api/address";
import { api, type Endpoint } from "../../api/client";
import { useResource, useResources } from "../../api/resource";
import type { Series, Trend } from "../../api/types";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { LOADING_ROLE, SECTION_ROLE } from "../../ui/path";
import { Await } from "../../ui/states";
import { partsOf, type Source } from "./companions";
import { chosenMetric, metricsFor, plottedMetric } from "./metrics";
import { NeverMeasured, Plot, type PlotPlace } from "./Plot";
import { SubjectName, subjectQuery, subjectText } from "./subject";

const STACKED = { value: "stacked", label: "Stacked" };
const TIMES = [
  { value: "adjusted", label: "Adjusted" },
  { value: "solo", label: "Solo" },
];

interface Props extends PlotPlace {
  /** The branch and limit to ask for. */
  scope: Query;
  series: Series;
  /** The trend's own, and then its overlays. */
  sources: Source[];
}

export function TrendCard(props: Props): JSX.Element {
  const { series, choice, onChoose } = props;
  const isTime = choice.counter === undefined || choice.block !== undefined;
  const stackable = isTime && choice.thread !== SECTION_ROLE && choice.thread !== LOADING_ROLE;
  const stacked = stackable && choice.chart === STACKED.value;
  const shown = stacked ? { ...choice, metric: undefined } : choice;
  const [metric, plotted] = [chosenMetric(shown), plottedMetric(shown)];
  const subject = subjectQuery(series, choice);
  const query = { ...props.scope, ...subject, metric: plotted.value };

  const choose = (value: string): void =>
    onChoose(
      value === STACKED.value
        ? { ...choice, chart: value, metric: undefined, overlay: undefined }
        : { ...choice, chart: undefined, metric: value },
    );
  const controls = isTime && (
    <>
      {choice.times !== undefined && metric.adjusted && (
        <Segments
          label="Times"
          value={choice.times}
          options={TIMES}
          onChange={(times) => onChoose({ ...choice, times })}
        />
      )}
      {stackable && (
        <Segments
          label="Figure"
          value={stacked ? STACKED.value : metric.value}
          options={[...metricsFor(choice), STACKED]}
          onChange={choose}
        />
      )}
    </>
  );
  const note = stacked ? "The costliest blocks inside it, and the rest" : plotted.description;
  const Body = stacked ? Stack : Lines;
  return (
    <Card title={<SubjectName subject={choice} />} note={`${note}.`} controls={controls}>
      <div class="trend-body">
        {subject ? <Body {...props} query={query} /> : <NeverMeasured />}
      </div>
    </Card>
  );
}

function Lines(props: Props & { query: Query }): JSX.Element {
  const wanted = props.sources.map(({ label, track, branch }, index) => ({
    label,
    endpoint: api.trend(props.project, track, {
      ...props.query,
      branch,
      details: index === 0 ? "true" : undefined,
    }),
  }));
  return <Fetched {...props} wanted={wanted} stacked={false} />;
}

function Stack(props: Props & { query: Query }): JSX.Element {
  const { project, track, scope, series, choice, query } = props;
  const totals = useResource(api.sparklines(project, track, scope));
  const whole = {
    label: subjectText(choice),
    endpoint: api.trend(project, track, { ...query, details: "true" }),
  };
  const metric = plottedMetric({ block: "", times: choice.times }).value;
  return (
    <Await resource={totals}>
      {(costs) => {
        const parts = partsOf(series, costs, choice).map(({ id, path }) => ({
          label: path,
          endpoint: api.trend(project, track, { ...scope, block: id, metric }),
        }));
        return <Fetched {...props} wanted={[whole, ...parts]} stacked />;
      }}
    </Await>
  );
}

interface FetchedProps extends PlotPlace {
  wanted: { label: string; endpoint: Endpoint<Trend> }[];
  stacked: boolean;
}

function Fetched({ wanted, ...props }: FetchedProps): JSX.Element {
  const replies = useResources(wanted.map(({ endpoint }) => endpoint));
  const labels = wanted.map(({ label }) => label);
  return (
    <Await resource={replies}>
      {(trends) => <Plot {...props} trends={trends} labels={labels} />}
    </Await>
  );
}
