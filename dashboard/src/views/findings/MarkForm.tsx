import type { JSX } from "preact";
import { useContext, useRef } from "preact/hooks";
import { api } from "../../api/client";
import type { Finding, Mark } from "../../api/findings";
import { SessionContext, useMay } from "../../api/session";
import { links } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { Form } from "../../ui/fields";
import { useForm } from "../../ui/form";
import { percent } from "../../ui/format";
import { Time } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { STATES } from "./looks";

const MARK_COLUMNS: Column<Mark>[] = [
  { title: "Mark", class: "fit", cell: ({ state }) => state },
  { title: "Note", cell: ({ note }) => note },
  { title: "By", class: "fit optional", cell: ({ marked_by }) => marked_by },
  { title: "When", class: "fit optional", cell: ({ marked_at }) => <Time at={marked_at} /> },
];

const LABELS = { state: "State", note: "Note" };

export function MarkForm({ project, finding }: { project: string; finding: Finding }): JSX.Element {
  const { token } = useContext(SessionContext);
  const form = useForm(LABELS, { state: finding.state, note: finding.note ?? "" });
  const { state, note } = form.values;
  const mayMark = useMay("write", project);

  // The collector refuses once if somebody else has decided since the reader began to edit.
  const seen = useRef<Finding>();
  if (!form.isEdited) seen.current = finding;
  const save = async (): Promise<void> => {
    const { marks, size_pct } = seen.current ?? finding;
    const body = { state, note: note.trim(), seen_marks: marks.length, seen_size_pct: size_pct };
    await form.save(api.mark(project, finding.id), { method: "PUT", body });
    seen.current = undefined;
  };
  const last = finding.marks.at(-1);
  const history = last && (
    <span role="status">
      Marked as {last.state} by {last.marked_by}, <Time at={last.marked_at} />.
      {last.state !== finding.state &&
        ` It has since grown from ${percent(last.size_pct)} to ${percent(finding.size_pct)}, so it is open again.`}
    </span>
  );
  return (
    <Card title="What was decided" note={history ?? "Nobody has marked it yet."}>
      {!mayMark ? (
        <div class="card-body">
          <p>{finding.note}</p>
          {token === null && <a href={links.signIn()}>Sign in to mark it</a>}
          {token !== null && mayMark === false && (
            <p class="muted">Marking it takes a token with the write scope.</p>
          )}
        </div>
      ) : (
        <Form form={form} action="Save" onSubmit={save} class="mark">
          <Segments
            label={LABELS.state}
            value={state}
            options={STATES}
            onChange={(next) => form.edit("state", next)}
          />
          <input
            aria-label={LABELS.note}
            placeholder="A note for the team"
            value={note}
            onInput={(event) => form.edit("note", event.currentTarget.value)}
          />
        </Form>
      )}
      {finding.marks.some((mark) => mark.note !== note.trim() && mark.note !== null) && (
        <Table columns={MARK_COLUMNS} rows={finding.marks.toReversed()} />
      )}
    </Card>
  );
}
