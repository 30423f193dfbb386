import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource, useWholeList } from "../../api/resource";
import type { ListedComparison } from "../../api/types";
import { links } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Heading } from "../../ui/Heading";
import { Commit, Tag, Time } from "../../ui/labels";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { VerdictBadge } from "../../ui/verdict";
import { Decided } from "./Decided";

const RECENT = "8";

/** All of a project's comparisons, a page at a time. */
export function ComparisonList(props: { project: string; before?: string }): JSX.Element {
  const { project, before } = props;
  const reply = useResource(api.comparisons(project, { before }));
  return (
    <>
      <Heading key={before} title="Comparisons" />
      <Await resource={reply}>
        {({ comparisons, next }) => (
          <div class="card">
            <Comparisons
              project={project}
              comparisons={comparisons}
              older={next === null ? undefined : links.comparisons(project, next)}
            />
          </div>
        )}
      </Await>
    </>
  );
}

/** The last few of a project, or of one of its tracks. */
export function RecentComparisons(props: { project: string; track?: string }): JSX.Element {
  const { project, track } = props;
  const reply = useResource(api.comparisons(project, { track, limit: RECENT }));
  return (
    <Card title="Recent comparisons" controls={<a href={links.comparisons(project)}>See all</a>}>
      <Await resource={reply}>
        {({ comparisons }) => <Comparisons project={project} comparisons={comparisons} />}
      </Await>
    </Card>
  );
}

/** Those with a submission on either side. Without any, there is no card. */
export function ComparisonsUsing(props: {
  project: string;
  submission: string;
}): JSX.Element | null {
  const { project, submission } = props;
  const reply = useWholeList(
    (paging) => api.comparisons(project, { submission, ...paging }),
    (page) => page.comparisons,
  );
  if (reply.state !== "ready" || reply.data.length === 0) return null;
  return (
    <Card title="Comparisons that used these runs">
      <Table columns={columns(project)} rows={reply.data} initialRows={Number(RECENT)} />
    </Card>
  );
}

function Comparisons(props: {
  project: string;
  comparisons: ListedComparison[];
  older?: string;
}): JSX.Element {
  if (props.comparisons.length > 0) {
    return <Table columns={columns(props.project)} rows={props.comparisons} older={props.older} />;
  }
  return (
    <Notice title="No comparisons yet">
      <p>Upload a change's runs, then check them against the commit it started from.</p>
      <pre>framegate check --benchmark NAME --commit CHANGE --base START</pre>
    </Notice>
  );
}

function columns(project: string): Column<ListedComparison>[] {
  return [
    { title: "Verdict", class: "fit", cell: (row) => <VerdictBadge {...row} /> },
    {
      title: "Benchmark",
      cell: (row) => (
        <a class="row-link" href={links.comparison(project, row.id)}>
          <b>{row.benchmark}</b>
          <Tag>{row.variant}</Tag>
          <small>{origin(row)}</small>
        </a>
      ),
    },
    {
      title: "Change",
      class: "number",
      cell: (row) => <Decided headline={row.headline} meanPct={row.change_pct} />,
    },
    { title: "Commits", class: "fit optional", cell: (row) => <Commits {...row} /> },
    { title: "When", class: "number optional muted", cell: (row) => <Time at={row.created_at} /> },
  ];
}

/** The pull request and branch that were judged; empty if neither is known. */
export function origin(of: Pick<ListedComparison, "pull_request" | "branch">): string {
  const { pull_request, branch } = of;
  return [pull_request && `#${pull_request}`, branch].filter(Boolean).join(" ");
}

export function Commits(props: { base_commit: string | null; commit: string }): JSX.Element {
  const { base_commit, commit } = props;
  return (
    <span>
      {base_commit !== null && (
        <>
          <Commit id={base_commit} /> →{" "}
        </>
      )}
      <Commit id={commit} />
    </span>
  );
}
