// A fetched trend: its chart, what can be done with it, and its figures.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Finding } from "../../api/findings";
import type { Trend } from "../../api/types";
import { go, links, type TrendChoice } from "../../ui/route";
import { saveCsv } from "../../ui/csv";
import { range, stepPercent } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Commit, Tag, Time } from "../../ui/labels";
import { Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { Chart } from "./chart/Chart";
import { Legend } from "./chart/Details";
import { csvRows } from "./csv";
import { plottedMetric, type TrendMetric } from "./metrics";
import { lineUp, noteOf, ownPoints, type Point, pointsOf, type Sheet, within } from "./points";
import { showsIn } from "./subject";

const LATEST_ROWS = 5;

export interface PlotPlace {
  project: string;
  track: string;
  choice: TrendChoice;
  onChoose: (choice: TrendChoice) => void;
  findings: Finding[];
}

interface Props extends PlotPlace {
  /** The track's own comes first. */
  trends: Trend[];
  labels: string[];
  stacked: boolean;
}

export function NeverMeasured(): JSX.Element {
  return (
    <Notice title="Nothing to plot">
      <p>None of these commits measured it. It may exist only in a pull request.</p>
    </Notice>
  );
}

function sheetOf({ trends, labels, stacked, choice: { from, to } }: Props): Sheet {
  const lines = trends.map((trend, index): [string, Point[]] => [
    labels[index] ?? "",
    index === 0 ? within(pointsOf(trend), from, to) : pointsOf(trend),
  ]);
  return { ...lineUp(lines, to !== undefined), stacked };
}

/** By commit, which way the findings moved what is plotted: a total moves by the sum of its parts. */
function directionsOf(findings: Finding[], choice: TrendChoice): Map<string, string> {
  return new Map(
    findings.flatMap(({ commit, changes, withdrawn }) => {
      const shown = withdrawn ? [] : changes.filter((change) => showsIn(change, choice));
      const moved = shown.reduce((sum, { before, after }) => sum + after - before, 0);
      return moved === 0 ? [] : [[commit, moved < 0 ? "faster" : "slower"] as const];
    }),
  );
}

export function Plot(props: Props): JSX.Element {
  const { project, choice, onChoose, trends, findings, stacked } = props;
  const metric = plottedMetric(stacked ? { ...choice, metric: undefined } : choice);
  const sheet = useMemo(() => sheetOf(props), [trends, choice.from, choice.to]);
  const all = useMemo(() => trends.slice(0, 1).flatMap(pointsOf), [trends]);
  const marks = useMemo(
    () => ({ findings: directionsOf(findings, choice), picked: choice.pick }),
    [findings, trends, choice.pick],
  );
  const points = ownPoints(sheet);
  const placeOf = (commit?: string): number => all.findIndex((point) => point.commit === commit);
  const picked = all[placeOf(choice.pick)];
  const zoomed = choice.from !== undefined || choice.to !== undefined;
  if (!zoomed && points.every((point) => point.value === null)) return <NeverMeasured />;

  const zoom = (from?: string, to?: string): void => onChoose({ ...choice, from, to });
  const pick = (point: Point): void => {
    if (!picked || picked.commit === point.commit) {
      onChoose({ ...choice, pick: picked ? undefined : point.commit });
      return;
    }
    const inOrder = placeOf(picked.commit) < placeOf(point.commit);
    const [base, head] = inOrder ? [picked, point] : [point, picked];
    go(links.between(project, base.submission, head.submission, choice.times));
  };

  return (
    <>
      <Chart sheet={sheet} metric={metric} marks={marks} onPick={pick} onZoom={zoom} />
      <Legend sheet={sheet} metric={metric} marks={marks} />
      <div class="chart-actions">
        {picked ? (
          <p role="status">
            <Commit id={picked.commit} /> is picked. Pick another to compare them, or{" "}
            <a href={links.submission(project, picked.submission)}>see its runs</a>.
          </p>
        ) : (
          <p class="muted">Drag to zoom. Pick two commits to compare them.</p>
        )}
        {zoomed && <button onClick={() => zoom()}>Show all commits</button>}
        <button onClick={() => saveCsv("trend.csv", csvRows(sheet, choice, metric))}>
          Export CSV
        </button>
      </div>
      {trends[0]?.ordered === false && (
        <p class="warning">
          <Icon name="warning" />
          <span>
            Ancestry does not connect these commits, so their order may be wrong, and no findings
            are made across the gaps. Upload from their git repository, or with{" "}
            <code>--parent</code>.
          </span>
        </p>
      )}
      <Table
        columns={columns(project, metric)}
        rows={points.toReversed()}
        initialRows={LATEST_ROWS}
      />
    </>
  );
}

function CommitCell({ point }: { point: Point }): JSX.Element {
  const { commit, subject, author, date } = point;
  const note = noteOf(point);
  return (
    <>
      <Commit id={commit} /> {subject}
      {note !== undefined && <Tag>{note}</Tag>}
      {date !== null && (
        <small>
          {author}, <Time at={date} />
        </small>
      )}
    </>
  );
}

function columns(project: string, { label, format }: TrendMetric): Column<Point>[] {
  return [
    {
      title: "Commit",
      cell: (point) => <CommitCell point={point} />,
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
        low !== null && (runs > 1 || low !== high) ? range(low, high, format) : undefined,
    },
    {
      title: "Runs",
      class: "number optional",
      cell: ({ runs, submission }) => <a href={links.submission(project, submission)}>{runs}</a>,
    },
  ];
}
