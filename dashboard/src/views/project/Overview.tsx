import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Submission, Track } from "../../api/types";
import { links } from "../../app/route";
import { Card } from "../../ui/Card";
import { amount, ms, stepPercent } from "../../ui/format";
import { Heading } from "../../ui/Heading";
import { Commit, Tag, Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { RecentComparisons } from "../comparison/ComparisonList";
import { FirstSteps } from "./FirstSteps";

export function Overview({ project }: { project: string }): JSX.Element {
  const reply = useResource(api.tracks(project));
  return (
    <>
      <Heading title={project} />
      <Await resource={reply}>
        {({ tracks }) =>
          tracks.length === 0 ? (
            <FirstSteps project={project} />
          ) : (
            <>
              <Card title="Benchmarks" note="Frame times at the latest measured commit.">
                <Table columns={columns(project)} rows={tracks} />
              </Card>
              <RecentComparisons project={project} />
            </>
          )
        }
      </Await>
    </>
  );
}

function latest(track: Track): Submission | undefined {
  return track.branches[0]?.latest ?? undefined;
}

function columns(project: string): Column<Track>[] {
  return [
    {
      title: "Benchmark",
      cell: (track) => (
        <a class="row-link" href={links.trend(project, track.id)}>
          <b>{track.benchmark}</b>
          <Tag>{track.variant}</Tag>
          <small>{track.machine}</small>
        </a>
      ),
    },
    {
      title: "Mean",
      class: "number",
      cell: (track) => <b>{ms(latest(track)?.frame.mean_ms ?? null)}</b>,
    },
    {
      title: "Last step",
      class: "number",
      cell: (track) =>
        stepPercent(track.branches[0]?.previous?.frame.mean_ms, latest(track)?.frame.mean_ms),
    },
    {
      title: "99th percentile",
      class: "number optional",
      cell: (track) => ms(latest(track)?.frame.p99_ms ?? null),
    },
    {
      title: "Commits",
      class: "number optional",
      cell: (track) => amount(track.branches[0]?.commits ?? 0),
    },
    { title: "Latest", class: "fit optional", cell: (track) => <Latest track={track} /> },
  ];
}

function Latest({ track }: { track: Track }): JSX.Element {
  const submission = latest(track);
  if (!submission) return <span class="muted">no history</span>;
  return (
    <>
      <Commit id={submission.commit} />
      <small>
        {track.branches[0]?.name}, <Time at={submission.created_at} />
      </small>
    </>
  );
}
