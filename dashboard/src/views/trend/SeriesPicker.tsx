import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Query } from "../../api/address";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Series } from "../../api/types";
import type { TrendChoice } from "../../ui/route";
import { Segments } from "../../ui/controls";
import { SearchTree } from "../../ui/SearchTree";
import { Await } from "../../ui/states";
import { plottedMetric } from "./metrics";
import { seriesNodes } from "./nodes";
import { type Subject, subjectKey } from "./subject";

const ORDERS = [
  { value: "cost", label: "By cost" },
  { value: "change", label: "By change" },
];

interface Props {
  project: string;
  track: string;
  scope: Query;
  series: Series;
  choice: TrendChoice;
  onChoose: (choice: TrendChoice) => void;
}

export function SeriesPicker(props: Props): JSX.Element {
  const { project, track, scope, series, choice, onChoose } = props;
  const byChange = choice.sort === "change";
  const metric = choice.metric === "self_ms" ? "self_ms" : "total_ms";
  const plotted = plottedMetric({ block: "", metric, times: choice.times }).value;
  const query = { ...scope, metric: plotted, from: choice.from, to: choice.to };
  const reply = useResource(api.sparklines(project, track, query));
  const sparklines = reply.state === "ready" ? reply.data : undefined;
  const roots = useMemo(
    () => seriesNodes(series, sparklines, byChange),
    [series, sparklines, byChange],
  );

  const pick = (subject: Subject): void => {
    const blockToBlock = subject.block !== undefined && choice.block !== undefined;
    const { thread, block, counter } = subject;
    const kept = blockToBlock ? choice.metric : undefined;
    onChoose({
      ...choice,
      thread,
      block,
      counter,
      metric: kept,
      ...(counter !== undefined && { chart: undefined }),
    });
  };
  const time = `${metric === "self_ms" ? "Self" : "Total"} time per frame`;
  return (
    <aside class="card picker" aria-label="What to plot">
      <SearchTree
        label="Blocks and counters"
        roots={roots}
        selected={subjectKey(choice)}
        onPick={pick}
      />
      {reply.state === "failed" && <Await resource={reply}>{() => null}</Await>}
      <footer>
        <Segments
          label="Order"
          value={byChange ? "change" : "cost"}
          options={ORDERS}
          onChange={(sort) => onChoose({ ...choice, sort })}
        />
        <small>
          {time}
          {byChange ? ": its change over the commits shown." : " at the last commit shown."}
        </small>
      </footer>
    </aside>
  );
}
