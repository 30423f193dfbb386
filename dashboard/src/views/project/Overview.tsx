import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Figure } from "../../api/result";
import type { Budget, TrackStatus } from "../../api/types";
import { links } from "../../ui/route";
import { Card } from "../../ui/Card";
import { ms, plural } from "../../ui/format";
import { Heading } from "../../ui/Heading";
import { Icon } from "../../ui/Icon";
import { Commit, Tag, Time } from "../../ui/labels";
import { Sparkline } from "../../ui/Sparkline";
import { Await } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { RecentBuilds } from "../builds/BuildsList";
import { RecentComparisons } from "../comparison/ComparisonList";
import { OpenFindings } from "../findings/FindingList";
import { RunningNow } from "../live/LiveView";
import { chosenMetric } from "../trend/metrics";
import { choiceOf } from "../trend/subject";
import { FirstSteps } from "./FirstSteps";
import { Size } from "./Size";

export function Overview({ project }: { project: string }): JSX.Element {
  const reply = useResource(api.overview(project));
  return (
    <>
      <Heading title={project}>
        <Size project={project} />
      </Heading>
      <RunningNow project={project} />
      <Await resource={reply}>
        {({ tracks }) =>
          tracks.length === 0 ? (
            <FirstSteps project={project} />
          ) : (
            <>
              {tracks.every(({ latest }) => latest === null) && <RecentBuilds project={project} />}
              <Card
                title="Benchmarks"
                note="At the main branch's latest commit. The mean is the trend's, and budgets go by solo runs."
              >
                <Table columns={columns(project)} rows={tracks.toSorted(historyFirst)} />
              </Card>
              <Silent project={project} tracks={tracks} />
              <OpenFindings project={project} />
              <RecentComparisons project={project} />
              {tracks.some(({ latest }) => latest) && <RecentBuilds project={project} />}
            </>
          )
        }
      </Await>
    </>
  );
}

function recentMeans(track: TrackStatus): Figure[] {
  return track.recent_adjusted_mean_ms ?? track.recent_mean_ms;
}

function historyFirst(a: TrackStatus, b: TrackStatus): number {
  return Number(a.latest === null) - Number(b.latest === null);
}

function nameColumn(project: string): Column<TrackStatus> {
  return {
    title: "Benchmark",
    cell: (track) => (
      <a class="row-link" href={links.trend(project, track.id)}>
        <b>{track.benchmark}</b>
        <Tag>{track.variant}</Tag>
        <small>{track.machine}</small>
      </a>
    ),
  };
}

function columns(project: string): Column<TrackStatus>[] {
  return [
    nameColumn(project),
    {
      title: "Recent commits",
      class: "fit optional",
      cell: (track) => <Sparkline values={recentMeans(track)} />,
    },
    {
      title: "Mean",
      class: "number",
      cell: (track) => <b>{ms(recentMeans(track).at(-1) ?? null)}</b>,
    },
    {
      title: "99th percentile, solo",
      class: "number optional",
      cell: ({ latest }) => ms(latest?.frame.p99_ms ?? null),
    },
    {
      title: "Budget",
      cell: ({ latest }) => <BudgetState budgets={latest?.budgets ?? []} />,
      class: "wide",
    },
    { title: "Latest", class: "fit optional", cell: (track) => <Latest track={track} /> },
  ];
}

/** Goes by the budget that has the least room left. */
function BudgetState({ budgets }: { budgets: Budget[] }): JSX.Element {
  const use = ({ over, value, max, min }: Budget): number =>
    Number(over) + ((max === null ? Number(min) / value : value / max) || 0);
  const [tightest] = budgets.toSorted((a, b) => use(b) - use(a));
  if (!tightest) return <span class="muted">none</span>;
  const { over, value, max, min = null, block, counter } = tightest;
  const { label, format } = chosenMetric(choiceOf(tightest));
  return (
    <>
      <span class={`badge ${over ? "worse" : "passed"}`}>
        <Icon name={over ? "cross" : "check"} />
        {over ? (max === null ? "Under" : "Over") : "Within"}
      </span>
      <small>
        {block?.path ?? counter?.name ?? label}: {format(value)}
        {max === null ? `, at least ${format(min)}` : ` of ${format(max)}`}
      </small>
    </>
  );
}

function Latest({ track: { latest, commits } }: { track: TrackStatus }): JSX.Element {
  if (!latest) return <span class="muted">no history</span>;
  return (
    <>
      <Commit id={latest.commit} />
      <small>
        <Time at={latest.created_at} />, {plural(commits, "commit")}
      </small>
    </>
  );
}

function silence({ stopped, commits_behind, missing, missing_count }: TrackStatus): string {
  if (stopped) return `Nothing for the last ${plural(commits_behind, "commit")}.`;
  const names = missing.map((series) => ("path" in series ? series.path : series.name));
  const more = missing_count - names.length;
  return `No longer reports ${names.join(", ")}${more > 0 ? ` and ${more} more` : ""}.`;
}

function Silent({
  project,
  tracks,
}: {
  project: string;
  tracks: TrackStatus[];
}): JSX.Element | null {
  const silent = tracks.filter(({ stopped, missing_count }) => stopped || missing_count > 0);
  if (silent.length === 0) return null;
  return (
    <Card title="Stopped reporting" note="What is not measured cannot fail a pull request.">
      <Table columns={[nameColumn(project), { title: "Missing", cell: silence }]} rows={silent} />
    </Card>
  );
}
