import type { JSX } from "preact";
import { api } from "../../api/client";
import type { Finding } from "../../api/findings";
import { useResource } from "../../api/resource";
import { type FindingsChoice, go, links } from "../../ui/route";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { Segments, Select } from "../../ui/controls";
import { amount, changeMs, changePercent, plural, UNKNOWN } from "../../ui/format";
import { Heading } from "../../ui/Heading";
import { Tag } from "../../ui/labels";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { Commits } from "../comparison/ComparisonList";
import { changesInWords } from "../trend/points";
import { FindingBadge, frameMoved, InSection, movedSection, STATES } from "./looks";

const ALL = "all";
const ON_OVERVIEW = "8";

/** All of a project's findings, a page at a time. */
export function FindingList(props: { project: string; choice: FindingsChoice }): JSX.Element {
  const { project, choice } = props;
  const { state, owner, before } = choice;
  const reply = useResource(api.findings(project, { state, owner, before }));
  const filter = (value: string): void =>
    go(links.findings(project, { state: value === ALL ? undefined : value, owner }));
  const owners = new Set(reply.state === "ready" ? reply.data.owners : []);
  if (owner) owners.add(owner);
  const options = [{ value: ALL, label: "All" }, ...STATES];
  return (
    <>
      <Heading
        key={before}
        title="Findings"
        controls={
          <>
            {owners.size > 0 && (
              <Select
                label="Owner"
                value={owner ?? ""}
                options={["", ...owners].map((value) => ({ value, label: value || "Any owner" }))}
                onChange={(value) =>
                  go(links.findings(project, { state, owner: value || undefined }))
                }
              />
            )}
            <Segments label="State" value={state ?? ALL} options={options} onChange={filter} />
          </>
        }
      >
        <span>Steps and slow drift on the main branch</span>
      </Heading>
      <Await resource={reply}>
        {({ findings, next, pending }) => (
          <div class="card">
            {findings.length > 0 ? (
              <Table
                columns={columns(project)}
                rows={findings}
                older={
                  next === null
                    ? undefined
                    : links.findings(project, { state, owner, before: next })
                }
              />
            ) : (
              <Notice title="No findings">
                <p>
                  A change shows here once it is confirmed, or has held for four measured commits.
                </p>
              </Notice>
            )}
            {pending.length > 0 && (
              <p class="warning">Still searching {plural(pending.length, "benchmark")}.</p>
            )}
          </div>
        )}
      </Await>
    </>
  );
}

/** Those that nobody has marked yet. Without any, there is no card. */
export function OpenFindings({ project }: { project: string }): JSX.Element | null {
  const reply = useResource(api.findings(project, { state: "open", limit: ON_OVERVIEW }));
  if (reply.state === "loading") return null;
  if (reply.state === "ready" && reply.data.findings.length === 0) return null;
  return (
    <Card title="Open findings" controls={<a href={links.findings(project)}>See all</a>}>
      <Await resource={reply}>
        {({ findings }) => <Findings project={project} findings={findings} />}
      </Await>
    </Card>
  );
}

export function Findings(props: { project: string; findings: Finding[] }): JSX.Element {
  return <Table columns={columns(props.project)} rows={props.findings} />;
}

/** The block that is blamed, or else a counter that moved. */
function Culprit({ culprit, changes }: Finding): JSX.Element {
  const moved = changes.find(({ counter }) => counter);
  if (culprit) {
    return (
      <>
        <BlockName {...culprit} />
        <small>{changeMs(culprit.change_ms)} a frame</small>
      </>
    );
  }
  if (!moved) return <>{UNKNOWN}</>;
  return (
    <>
      <b>{moved.counter?.name}</b>
      <small>
        {amount(moved.before)} → {amount(moved.after)}
      </small>
    </>
  );
}

function columns(project: string): Column<Finding>[] {
  return [
    { title: "Change", class: "fit", cell: (row) => <FindingBadge finding={row} /> },
    {
      title: "Benchmark",
      cell: (row) => (
        <a class="row-link" href={links.finding(project, row.id)}>
          <b>{row.benchmark}</b>
          <Tag>{row.variant}</Tag>
          {row.state !== "open" && <Tag>{row.state}</Tag>}
          {row.withdrawn && <Tag>withdrawn</Tag>}
          <small>{row.machine}</small>
          {row.changed.length > 0 && <small>with a new {changesInWords(row.changed)}</small>}
          {row.owners.length > 0 && <small>owned by {row.owners.join(", ")}</small>}
          {row.note && <small>“{row.note}”</small>}
        </a>
      ),
    },
    {
      title: "Culprit",
      class: "optional",
      cell: (row) => <Culprit {...row} />,
    },
    {
      title: "Frame time",
      class: "number",
      cell: (row) => (
        <>
          {changePercent(row.frame.change_pct)}
          {movedSection(row) ? (
            <small>
              <InSection finding={row} />
            </small>
          ) : (
            !frameMoved(row) && <small>could be noise</small>
          )}
        </>
      ),
    },
    { title: "Commits", class: "fit optional", cell: (row) => <Commits {...row} /> },
  ];
}
