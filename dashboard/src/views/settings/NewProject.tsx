import type { JSX } from "preact";
import { useChanger } from "../../api/change";
import { api } from "../../api/client";
import { useMay } from "../../api/session";
import { Card } from "../../ui/Card";
import { Field, Form, Problem } from "../../ui/forms";
import { go, links } from "../../ui/route";

/** Only the collector's admin sees it. */
export function NewProject(): JSX.Element | null {
  const { send, busy, problem } = useChanger();
  if (!useMay("admin")) return null;

  const create = async (value: (name: string) => string): Promise<void> => {
    const made = await send(api.project(value("slug")), { method: "PUT", body: {} });
    if (made) go(links.overview(made.slug));
  };
  return (
    <Card title="New project" note="It is private, and has its own tokens and history.">
      <Form onSubmit={create}>
        <Field label="Project name">
          <input name="slug" required placeholder="my-game" pattern="[^.].*" />
        </Field>
        <div class="controls">
          <button disabled={busy}>Make the project</button>
        </div>
        <Problem text={problem} />
      </Form>
    </Card>
  );
}
