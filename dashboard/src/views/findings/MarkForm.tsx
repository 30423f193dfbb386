import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { useChanger } from "../../api/change";
import { api, call } from "../../api/client";
import type { Finding, Mark } from "../../api/findings";
import { SessionContext, useMay } from "../../api/session";
import { links } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { percent } from "../../ui/format";
import { Problem } from "../../ui/forms";
import { Time } from "../../ui/labels";
import { type Column, Table } from "../../ui/Table";
import { STATES } from "./looks";

const MARK_COLUMNS: Column<Mark>[] = [
  { title: "Mark", class: "fit", cell: ({ state }) => state },
  { title: "Note", cell: ({ note }) => note },
  { title: "By", class: "fit optional", cell: ({ marked_by }) => marked_by },
  { title: "When", class: "fit optional", cell: ({ marked_at }) => <Time at={marked_at} /> },
];

export function MarkForm(props: { project: string; finding: Finding }): JSX.Element {
  const { project } = props;
  const { token } = useContext(SessionContext);
  const [saved, setSaved] = useState(props.finding);
  const [state, setState] = useState(saved.state);
  const [note, setNote] = useState(saved.note ?? "");
  const { send, busy, problem } = useChanger();
  const mayMark = useMay("write", project);

  // After a refusal, the form shows what somebody else has decided in the meantime.
  const save = async (event: Event): Promise<void> => {
    event.preventDefault();
    const seen = { seen_marks: saved.marks.length, seen_size_pct: saved.size_pct };
    const body = { state, note: note.trim(), ...seen };
    const marked = await send(api.mark(project, saved.id), { method: "PUT", body });
    setSaved(marked ?? (await call(api.finding(project, saved.id), token).catch(() => saved)));
  };
  const last = saved.marks.at(-1);
  const history = last && (
    <span role="status">
      Marked as {last.state} by {last.marked_by}, <Time at={last.marked_at} />.
      {last.state !== saved.state &&
        ` It has since grown from ${percent(last.size_pct)} to ${percent(saved.size_pct)}, so it is open again.`}
    </span>
  );
  return (
    <Card title="What was decided" note={history ?? "Nobody has marked it yet."}>
      {!mayMark ? (
        <div class="card-body">
          <p>{saved.note}</p>
          {token === null && <a href={links.signIn()}>Sign in to mark it</a>}
          {token !== null && mayMark === false && (
            <p class="muted">Marking it takes a token with the write scope.</p>
          )}
        </div>
      ) : (
        <form class="card-body mark" onSubmit={(event) => void save(event)}>
          <Segments label="State" value={state} options={STATES} onChange={setState} />
          <input
            aria-label="Note"
            placeholder="A note for the team"
            value={note}
            onInput={(event) => setNote(event.currentTarget.value)}
          />
          <button class="primary" disabled={busy}>
            Save
          </button>
          <Problem text={problem} />
        </form>
      )}
      {saved.marks.some((mark) => mark.note !== note.trim() && mark.note !== null) && (
        <Table columns={MARK_COLUMNS} rows={saved.marks.toReversed()} />
      )}
    </Card>
  );
}
