import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useChanger } from "../../api/change";
import { api } from "../../api/client";
import { refresh } from "../../api/resource";
import type { Project } from "../../api/types";
import { Card } from "../../ui/Card";
import { Field, Form, Problem } from "../../ui/forms";

function Days({ label, name, days }: { label: string; name: string; days: number }): JSX.Element {
  return (
    <Field label={label}>
      <input name={name} type="number" min="1" placeholder="for ever" defaultValue={days || ""} />
    </Field>
  );
}

export function General(props: { project: Project }): JSX.Element {
  const [project, setProject] = useState(props.project);
  const { send, busy, problem } = useChanger();
  const [isSaved, setSaved] = useState(false);

  // Only edits are sent. That keeps another admin's changes, and a main branch that is still guessed.
  const save = async (value: (name: string) => string): Promise<void> => {
    const entered = {
      main_branch: value("main_branch"),
      commit_url: value("commit_url"),
      keep_raw_days: Number(value("keep_raw_days")),
      keep_pull_request_days: Number(value("keep_pull_request_days")),
      public: value("public") !== "",
      public_badges: value("public_badges") !== "",
    };
    const edits = Object.entries(entered).filter(
      ([name, now]) => now !== (project[name as keyof Project] ?? ""),
    );
    const body = Object.fromEntries(edits);
    const reply = await send(api.project(project.slug), { method: "PUT", body });
    setSaved(reply !== undefined);
    if (reply) setProject({ ...project, ...entered });
    refresh(api.projects());
  };
  return (
    <Card title="Project" note="What is older than a limit is deleted for good.">
      <Form onSubmit={save}>
        <Field label="Main branch">
          <input name="main_branch" required defaultValue={project.main_branch} />
        </Field>
        <Field label="Link to a commit">
          <input
            name="commit_url"
            placeholder="https://example.com/game/commit/{commit}"
            defaultValue={project.commit_url ?? ""}
          />
        </Field>
        <Days label="Days to keep raw frames" name="keep_raw_days" days={project.keep_raw_days} />
        <Days
          label="Days to keep pull requests"
          name="keep_pull_request_days"
          days={project.keep_pull_request_days}
        />
        <label class="check">
          <input name="public" type="checkbox" defaultChecked={project.public} />
          Anyone may read it without a token
        </label>
        <label class="check">
          <input name="public_badges" type="checkbox" defaultChecked={project.public_badges} />
          Anyone may see its badges
        </label>
        <div class="controls">
          <button class="primary" disabled={busy}>
            Save
          </button>
          {isSaved && !busy && <p role="status">Saved.</p>}
        </div>
        <Problem text={problem} />
      </Form>
    </Card>
  );
}
