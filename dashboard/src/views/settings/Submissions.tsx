import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useChanger } from "../../api/change";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { ListedSubmission } from "../../api/types";
import { Card } from "../../ui/Card";
import { Button } from "../../ui/controls";
import { Problem } from "../../ui/fields";
import { ms, plural, shortHash } from "../../ui/format";
import { Commit, Tag, Time } from "../../ui/labels";
import { ask } from "../../ui/question";
import { go, links, type SubmissionsChoice } from "../../ui/route";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";

export function Submissions(props: { project: string; choice: SubmissionsChoice }): JSX.Element {
  const { project } = props;
  const { commit, before } = props.choice;
  const reply = useResource(api.submissions(project, { commit, before }));
  const { send, busy, problem } = useChanger();
  const [typed, setTyped] = useState("");
  useLayoutEffect(() => setTyped(commit ?? ""), [commit]);

  const find = (text: string): void => go(links.settings(project, { commit: text || undefined }));
  const withdraw = async (row: ListedSubmission): Promise<void> => {
    const title = `Withdraw ${row.benchmark} · ${row.variant} at ${shortHash(row.commit)}?`;
    const loss = `Its ${plural(row.run_count, "run")} on ${row.machine} will be deleted for good.`;
    if (await ask({ title, loss, action: "Withdraw" })) {
      await send(api.submission(project, row.id), { method: "DELETE" });
    }
  };
  const columns: Column<ListedSubmission>[] = [
    {
      title: "Benchmark",
      cell: (row) => (
        <>
          <a href={links.submission(project, row.id)}>
            <b>{row.benchmark}</b>
          </a>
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
      cell: (row) => (
        <Button disabled={busy} onClick={() => withdraw(row)}>
          Withdraw
        </Button>
      ),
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
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onChange={(event) => find(event.currentTarget.value.trim())}
        />
      }
    >
      <Problem text={problem} />
      <Await resource={reply}>
        {({ submissions, next }) =>
          submissions.length > 0 ? (
            <Table
              columns={columns}
              rows={submissions}
              initialRows={5}
              older={next === null ? undefined : links.settings(project, { commit, before: next })}
            />
          ) : (
            <Notice title="No submissions" />
          )
        }
      </Await>
    </Card>
  );
}
