import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { api, type ApiError, call } from "../../api/client";
import type { Finding } from "../../api/findings";
import { SessionContext } from "../../api/session";
import { links } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { Time } from "../../ui/labels";
import { STATES } from "./looks";

export function MarkForm(props: { project: string; finding: Finding }): JSX.Element {
  const { token } = useContext(SessionContext);
  const [saved, setSaved] = useState(props.finding);
  const [state, setState] = useState(saved.state);
  const [note, setNote] = useState(saved.note ?? "");
  const [problem, setProblem] = useState<string>();

  const save = (event: Event): void => {
    event.preventDefault();
    setProblem(undefined);
    const mark = { state, note: note.trim() || undefined };
    call(api.mark(props.project, saved.id), token, mark).then(setSaved, (error: unknown) =>
      setProblem((error as ApiError).message),
    );
  };
  const history = saved.marked_at !== null && (
    <span role="status">
      Marked as {saved.state} by {saved.marked_by}, <Time at={saved.marked_at} />.
    </span>
  );
  return (
    <Card title="What was decided" note={history || "Nobody has marked it yet."}>
      {token === null ? (
        <div class="card-body">
          <p>{saved.note}</p>
          <a href={links.signIn()}>Sign in to mark it</a>
        </div>
      ) : (
        <form class="card-body mark" onSubmit={save}>
          <Segments label="State" value={state} options={STATES} onChange={setState} />
          <input
            aria-label="Note"
            placeholder="A note for the team"
            value={note}
            onInput={(event) => setNote(event.currentTarget.value)}
          />
          <button class="primary">Save</button>
          {problem !== undefined && (
            <p class="worse toned sentence" role="alert">
              {problem}
            </p>
          )}
        </form>
      )}
    </Card>
  );
}
