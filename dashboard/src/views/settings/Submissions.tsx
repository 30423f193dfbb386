import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useChanger } from "../../api/change";
import { api } from "../../api/client";
import { refresh, useResource } from "../../api/resource";
import type { ListedSubmission } from "../../api/types";
import { Card } from "../../ui/Card";
import { ms } from "../../ui/format";
import { Confirmed, Problem } from "../../ui/forms";
import { Commit, Tag, Time } from "../../ui/labels";
import { links } from "../../ui/route";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";

export function Submissions({ project }: { project: string }): JSX.Element {
  const [commit, setCommit] = useState<string>();
  const endpoint = api.submissions(project, { commit });
  const reply = useResource(endpoint);
  const { send, problem } = useChanger();

  const withdraw = async ({ id }: ListedSubmission): Promise<void> => {
    await send(api.submission(project, id), { method: "DELETE" });
    refresh(endpoint);
    refresh(api.tracks(project));
  };
  const columns: Column<ListedSubmission>[] = [
    {
      title: "Benchmark",
      cell: (row) => (
        <>
          <a href={links.submission(project, row.id)}>{row.benchmark}</a>
          <Tag>{row.variant}</Tag>
          <small>
            <Commit id={row.commit} />, {row.kind}, <Time at={row.created_at} />
          </small>
        </>
      ),
    },
    { title: "Machine", class: "optional", cell: (row) => row.machine },
    { title: "Mean", class: "number optional", cell: (row) => ms(row.frame.mean_ms) },
    {
      title: "Action",
      class: "number",
      cell: (row) => <Confirmed key={row.id} label="Withdraw" onClick={() => void withdraw(row)} />,
    },
  ];
  return (
    <Card
      title="Submissions"
      note="Withdrawing one deletes its runs, and takes back what it did to trends and findings."
      controls={
        <input
          type="search"
          placeholder="Whole commit id"
          aria-label="Find by commit"
          onChange={(event) => setCommit(event.currentTarget.value.trim() || undefined)}
        />
      }
    >
      <Problem text={problem} />
      <Await resource={reply}>
        {({ submissions }) =>
          submissions.length > 0 ? (
            <Table columns={columns} rows={submissions} initialRows={5} />
          ) : (
            <Notice title="No submissions" />
          )
        }
      </Await>
    </Card>
  );
}
