// One finding: what moved, where in history, and what the team makes of it.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { api } from "../../api/client";
import type { Change, Finding } from "../../api/findings";
import { useResource } from "../../api/resource";
import type { Trend } from "../../api/types";
import { go, links, type TrendChoice } from "../../ui/route";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { changeMs, changePercent, ms, plural } from "../../ui/format";
import { Heading } from "../../ui/Heading";
import { Icon } from "../../ui/Icon";
import { Commit, Tag, Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { statusTone } from "../../ui/verdict";
import { Chart } from "../trend/chart/Chart";
import { chosenMetric, plottedMetric } from "../trend/metrics";
import { changesInWords, lineUp, pointsOf, USUAL_LIMIT } from "../trend/points";
import { choiceOf, selfTimeOf, SubjectName } from "../trend/subject";
import { findingLook, frameMoved, InSection, movedSection } from "./looks";
import { MarkForm } from "./MarkForm";

/** How many commits are drawn on each side of the change. */
const CONTEXT = 50;

interface Props {
  project: string;
  finding: Finding;
}

/** The trend of what moved, at the finding's commit however old that is. */
function trendAt({ project, finding }: Props, choice: TrendChoice): string {
  const { track, commit } = finding;
  return links.trend(project, track, { around: commit, pick: commit, ...choice });
}

export function FindingView({ project, id }: { project: string; id: string }): JSX.Element {
  const reply = useResource(api.finding(project, id));
  return <Await resource={reply}>{(data) => <Page project={project} finding={data} />}</Await>;
}

function Page({ project, finding }: Props): JSX.Element {
  const { changes, change_count, culprit } = finding;
  const lead = changes.find(({ block }) => block && block.id === culprit?.id) ?? changes[0];
  const omitted = change_count - changes.length;
  return (
    <>
      <Heading
        title={`${finding.benchmark} · ${finding.variant}`}
        controls={
          <a
            class="button"
            href={links.between(project, finding.base_submission, finding.submission)}
          >
            Compare the two commits
          </a>
        }
      >
        <span>{finding.machine}</span>
        <span>
          found <Time at={finding.created_at} />
        </span>
      </Heading>
      <Headline project={project} finding={finding} />
      {lead && <Surroundings project={project} finding={finding} change={lead} />}
      <Card
        title="What moved"
        note={omitted > 0 && `${plural(omitted, "smaller change")} left out.`}
      >
        <Table columns={columns({ project, finding })} rows={changes} initialRows={12} />
      </Card>
      <MarkForm project={project} finding={finding} />
    </>
  );
}

function Headline(props: Props): JSX.Element {
  const { finding } = props;
  const { label, icon } = findingLook(finding);
  const { culprit, frame, changed } = finding;
  return (
    <section class={`headline ${statusTone(finding.direction)}`} aria-label="Finding">
      <div class="headline-mark">
        <Icon name={icon} />
      </div>
      <div class="headline-words">
        <h2>{label}</h2>
        {changed.includes("driver") || changed.includes("machine") ? (
          <p>
            With a new {changesInWords(changed)}, between <Commit id={finding.base_commit} /> and{" "}
            <Commit id={finding.commit} />. The commits need not be the cause.
          </p>
        ) : (
          <>
            <p>
              After <Commit id={finding.base_commit} />, {finding.kind === "drift" ? "up to" : "by"}{" "}
              <Commit id={finding.commit} />.
              {changed.length > 0 && ` Also changed there: ${changesInWords(changed)}.`}
            </p>
            <CommitSubject {...props} />
          </>
        )}
        {movedSection(finding) && (
          <p>
            The mean frame changed by <InSection finding={finding} />.
          </p>
        )}
        {culprit && (
          <p>
            Likeliest culprit: <BlockName {...culprit} href={trendAt(props, selfTimeOf(culprit))} />
            , <span class="unbroken">{changeMs(culprit.change_ms)}</span> a frame.
          </p>
        )}
        {finding.owners.length > 0 && <p>Owned by {finding.owners.join(", ")}.</p>}
        {finding.withdrawn && <p class="muted">Withdrawn: later commits no longer show it.</p>}
      </div>
      <dl class="stats">
        <div>
          <dt>Mean frame time</dt>
          <dd class="large">{ms(frame.after_ms)}</dd>
          <dd class="muted">from {ms(frame.before_ms)}</dd>
        </div>
        <div>
          <dt>Change</dt>
          <dd class="large toned">{changePercent(frame.change_pct)}</dd>
          {!frameMoved(finding) && <dd class="muted">could be noise</dd>}
        </div>
      </dl>
    </section>
  );
}

function CommitSubject({ project, finding }: Props): JSX.Element | null {
  const { track, commit } = finding;
  const reply = useResource(
    api.trend(project, track, { around: commit, limit: "1", details: "true" }),
  );
  const [point] = reply.state === "ready" ? pointsOf(reply.data) : [];
  if (point?.commit !== commit || !point.subject) return null;
  return (
    <p>
      <Commit id={commit} /> is <q>{point.subject}</q>
      {point.author && `, by ${point.author}`}.
    </p>
  );
}

function Surroundings(props: Props & { change: Change }): JSX.Element {
  const { project, finding, change } = props;
  const query = { block: change.block?.id, counter: change.counter?.id, metric: change.metric };
  const span = { around: finding.commit, limit: USUAL_LIMIT, details: "true" };
  const reply = useResource(api.trend(project, finding.track, { ...query, ...span }));
  const choice = choiceOf(change);
  return (
    <Card
      title={<SubjectName subject={choice} />}
      note={`${plottedMetric(choice).description}.`}
      controls={<a href={trendAt(props, choice)}>See the trend</a>}
    >
      <div class="trend-body finding-chart">
        <Await resource={reply}>{(trend) => <Excerpt {...props} trend={trend} />}</Await>
      </div>
    </Card>
  );
}

/** Picking and zooming carry on in the whole trend. */
function Excerpt(props: Props & { change: Change; trend: Trend }): JSX.Element {
  const { finding, change, trend } = props;
  const choice = choiceOf(change);
  const { sheet, marks } = useMemo(() => {
    const start = Math.max(trend.commit.indexOf(finding.base_commit) - CONTEXT, 0);
    const end = trend.commit.indexOf(finding.commit) + CONTEXT + 1;
    return {
      sheet: { ...lineUp([["", pointsOf(trend).slice(start, end)]], true), stacked: false },
      marks: { findings: new Map([[finding.commit, finding.direction]]) },
    };
  }, [trend, finding]);
  return (
    <Chart
      sheet={sheet}
      marks={marks}
      metric={plottedMetric(choice)}
      onPick={({ commit }) => go(trendAt(props, { ...choice, pick: commit }))}
      onZoom={(from, to) => go(trendAt(props, { ...choice, from, to }))}
    />
  );
}

function columns(props: Props): Column<Change>[] {
  const format = (change: Change, value: number): string =>
    chosenMetric(choiceOf(change)).format(value);
  return [
    {
      title: "Series",
      cell: (change) => (
        <a class="row-link" href={trendAt(props, choiceOf(change))}>
          <SubjectName subject={choiceOf(change)} />
          <Tag>{chosenMetric(choiceOf(change)).label}</Tag>
        </a>
      ),
    },
    { title: "Before", class: "number optional", cell: (change) => format(change, change.before) },
    { title: "After", class: "number", cell: (change) => format(change, change.after) },
    {
      title: "Change",
      class: "number",
      cell: (change) => <b>{changePercent(change.change_pct)}</b>,
    },
  ];
}
