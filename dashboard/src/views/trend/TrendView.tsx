// One benchmark over commits: what to plot on the left, the plot on the right.
import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource, useWholeList } from "../../api/resource";
import type { Finding } from "../../api/findings";
import type { Branch, Track } from "../../api/types";
import { go, links, type TrendChoice } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Select } from "../../ui/controls";
import { plural } from "../../ui/format";
import { Heading } from "../../ui/Heading";
import { Time } from "../../ui/labels";
import { Await, Notice } from "../../ui/states";
import { RecentComparisons } from "../comparison/ComparisonList";
import { Findings } from "../findings/FindingList";
import { MAX_OVERLAYS, OVERLAY_SEPARATOR, type Source, sourcesOf } from "./companions";
import { Overlays } from "./Overlays";
import { USUAL_LIMIT } from "./points";
import { SeriesPicker } from "./SeriesPicker";
import { TrendCard } from "./TrendCard";

const LIMITS = [100, 1000, 10_000];
const NO_FINDINGS: Finding[] = [];
const NO_COMMITS: TrendChoice = {
  around: undefined,
  from: undefined,
  to: undefined,
  pick: undefined,
};

interface Props {
  project: string;
  track: string;
  choice: TrendChoice;
}

export function TrendView(props: Props): JSX.Element {
  const reply = useResource(api.tracks(props.project));
  return <Await resource={reply}>{({ tracks }) => <Page {...props} tracks={tracks} />}</Await>;
}

function Page({ project, track: id, choice, tracks }: Props & { tracks: Track[] }): JSX.Element {
  const track = tracks.find((candidate) => candidate.id === id);
  if (!track) {
    return (
      <Notice title="There is no such benchmark">
        <a href={links.overview(project)}>See the benchmarks</a>
      </Notice>
    );
  }
  const branch = track.branches.find(({ name }) => name === (choice.branch ?? name));
  const sources = sourcesOf(tracks, track.benchmark);
  const own = sources.find((source) => source.track === id && source.branch === branch?.name);
  const others = sources.filter((source) => source !== own);
  const listed = choice.chart === undefined ? choice.overlay : undefined; // A stack has no room.
  const wanted = listed?.split(OVERLAY_SEPARATOR).slice(0, MAX_OVERLAYS) ?? [];
  const overlays = wanted.flatMap((key) => others.filter((source) => source.key === key));
  const overlay = (keys?: string): void =>
    go(links.trend(project, id, { ...choice, overlay: keys, chart: undefined }));
  return (
    <>
      <Heading
        title={`${track.benchmark} · ${track.variant}`}
        controls={
          <>
            {own && <Overlays offered={others} chosen={overlays} onChange={overlay} />}
            <Scope {...{ project, tracks, track, branch, choice }} />
          </>
        }
      >
        <span>{track.machine}</span>
        {branch && <span>{`${plural(branch.commits, "commit")} on ${branch.name}`}</span>}
        {branch?.latest && (
          <span>
            measured <Time at={branch.latest.created_at} />
          </span>
        )}
      </Heading>
      {own ? (
        <History project={project} track={id} choice={choice} sources={[own, ...overlays]} />
      ) : (
        <>
          <NoHistory project={project} track={track} branch={choice.branch} />
          <RecentComparisons project={project} track={id} />
        </>
      )}
    </>
  );
}

/** The machine is named only where it tells two tracks apart. */
function trackName({ id, benchmark, variant, machine }: Track, tracks: Track[]): string {
  const hasTwin = tracks.some(
    (other) => other.id !== id && other.benchmark === benchmark && other.variant === variant,
  );
  return [benchmark, variant, ...(hasTwin ? [machine] : [])].join(" · ");
}

interface ScopeProps {
  project: string;
  tracks: Track[];
  track: Track;
  branch?: Branch;
  choice: TrendChoice;
}

/** Chooses the benchmark, the branch and how far back to look, where there is a choice. */
function Scope({ project, tracks, track, branch, choice }: ScopeProps): JSX.Element {
  const { limit = USUAL_LIMIT } = choice;
  const change = (id: string, part: TrendChoice): void =>
    go(links.trend(project, id, { ...choice, ...NO_COMMITS, ...part }));
  return (
    <>
      {tracks.length > 1 && (
        <Select
          label="Benchmark"
          value={track.id}
          options={tracks.map((other) => ({ value: other.id, label: trackName(other, tracks) }))}
          onChange={(id) => change(id, { branch: undefined })}
        />
      )}
      {branch && track.branches.length > 1 && (
        <Select
          label="Branch"
          value={branch.name}
          options={track.branches.map(({ name }) => ({ value: name, label: name }))}
          onChange={(name) => change(track.id, { branch: name })}
        />
      )}
      {branch && branch.commits > Math.min(...LIMITS) && (
        <Select
          label="Range"
          value={limit}
          options={LIMITS.map((n) => ({ value: `${n}`, label: plural(n, "commit") }))}
          onChange={(next) => change(track.id, { limit: next, around: choice.around })}
        />
      )}
      {choice.around !== undefined && Number(branch?.commits) > Number(limit) && (
        <button onClick={() => change(track.id, {})}>Go to the latest commits</button>
      )}
    </>
  );
}

function History(props: Props & { sources: Source[] }): JSX.Element {
  const { project, track, sources } = props;
  const isAdjustable = sources.every(({ adjusted }) => adjusted);
  const choice = {
    ...props.choice,
    times: isAdjustable ? (props.choice.times ?? "adjusted") : undefined,
  };
  const series = useResource(api.series(project, track, { branch: sources[0]?.branch }));
  const found = useWholeList(
    (paging) => api.findings(project, { track, ...paging }),
    (page) => page.findings,
  );
  const findings = found.state === "ready" ? found.data : NO_FINDINGS;
  const onChoose = (next: TrendChoice): void => go(links.trend(project, track, next));
  const scope = {
    branch: sources[0]?.branch,
    limit: choice.limit ?? USUAL_LIMIT,
    around: choice.around,
  };
  const shared = { project, track, scope, choice, onChoose };
  return (
    <Await resource={series}>
      {(known) => (
        <div class="trend">
          <SeriesPicker {...shared} series={known} />
          <div class="stack">
            <TrendCard {...shared} series={known} sources={sources} findings={findings} />
            {findings.length > 0 && (
              <Card title="Findings">
                <Findings project={project} findings={findings} />
              </Card>
            )}
            <RecentComparisons project={project} track={track} />
          </div>
        </div>
      )}
    </Await>
  );
}

function NoHistory(props: { project: string; track: Track; branch?: string }): JSX.Element {
  const { project, track, branch } = props;
  return (
    <div class="card">
      <Notice title={branch === undefined ? "No history yet" : `No history on ${branch}`}>
        <p>A trend is drawn from uploads of a branch's commits. Pull requests stay out of it.</p>
        {track.branches[0] && (
          <a href={links.trend(project, track.id)}>See {track.branches[0].name}</a>
        )}
      </Notice>
    </div>
  );
}
