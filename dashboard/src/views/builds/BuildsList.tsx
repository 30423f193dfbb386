import type { JSX } from "preact";
import type { ListedBuilds } from "../../api/builds";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import { links } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Heading } from "../../ui/Heading";
import { Commit, Time } from "../../ui/labels";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { ProfileChecks } from "./ProfileChecks";
import { Status } from "./status";

/** All of a project's tables of builds, a page at a time. */
export function BuildsList({ project, before }: { project: string; before?: string }): JSX.Element {
  const reply = useResource(api.buildsList(project, { before }));
  return (
    <>
      <Heading key={before} title="Builds" />
      {before === undefined && <ProfileChecks project={project} />}
      <Await resource={reply}>
        {({ builds, next }) => (
          <div class="card">
            {builds.length > 0 ? (
              <Table
                columns={columns(project)}
                rows={builds}
                older={next === null ? undefined : links.buildsList(project, next)}
              />
            ) : (
              <Empty />
            )}
          </div>
        )}
      </Await>
    </>
  );
}

/** Without any, there is no card. */
export function RecentBuilds({ project }: { project: string }): JSX.Element | null {
  const reply = useResource(api.buildsList(project, { limit: "3" }));
  if (reply.state !== "ready" || reply.data.builds.length === 0) return null;
  return (
    <Card title="Recent builds" controls={<a href={links.buildsList(project)}>All builds</a>}>
      <Table columns={columns(project)} rows={reply.data.builds} />
    </Card>
  );
}

function Empty(): JSX.Element {
  return (
    <Notice title="No builds compared yet">
      <p>To compare your build with its LTO and PGO builds:</p>
      <pre>framegate builds</pre>
      <p>Or compare the variants that were already uploaded at a commit:</p>
      <pre>framegate builds --uploaded --commit COMMIT</pre>
    </Notice>
  );
}

function columns(project: string): Column<ListedBuilds>[] {
  return [
    {
      title: "Result",
      cell: (row) => (
        <a class="row-link" href={links.builds(project, row.id)}>
          <b>{row.summary}</b> {row.incorrect.length > 0 && <Status status="incorrect" />}
          <small>{row.variants.join(" · ")}</small>
        </a>
      ),
    },
    { title: "Machine", class: "optional muted", cell: (row) => row.machine },
    { title: "Commit", class: "fit", cell: (row) => <Commit id={row.commit} /> },
    { title: "When", class: "number optional muted", cell: (row) => <Time at={row.created_at} /> },
  ];
}
