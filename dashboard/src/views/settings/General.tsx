import type { JSX } from "preact";
import { api } from "../../api/client";
import type { Project } from "../../api/types";
import { Card } from "../../ui/Card";
import { Field, Form } from "../../ui/fields";
import { useForm } from "../../ui/form";
import { agreeToPeriods } from "./retention";

const LABELS = {
  main_branch: "Main branch",
  commit_url: "Link to a commit",
  keep_raw_days: "Days to keep raw frames",
  keep_pull_request_days: "Days to keep pull requests",
  public: "Anyone may read it without a token",
  public_badges: "Anyone may see its badges",
};
const DAYS = { type: "number", min: 1, placeholder: "for ever" } as const;
const COMMIT_URL = { placeholder: "https://example.com/game/commit/{commit}" };

function days(text?: string): number | undefined {
  return text === undefined ? undefined : Number(text);
}

export function General({ project }: { project: Project }): JSX.Element {
  const form = useForm(LABELS, {
    main_branch: project.main_branch,
    commit_url: project.commit_url ?? "",
    keep_raw_days: `${project.keep_raw_days || ""}`,
    keep_pull_request_days: `${project.keep_pull_request_days || ""}`,
    public: project.public,
    public_badges: project.public_badges,
  });

  // Only edits are sent. That keeps another admin's changes, and a main branch that is still guessed.
  const save = async (): Promise<void> => {
    const { edits } = form;
    const body = {
      ...edits,
      main_branch: edits.main_branch?.trim(),
      commit_url: edits.commit_url?.trim(),
      keep_raw_days: days(edits.keep_raw_days),
      keep_pull_request_days: days(edits.keep_pull_request_days),
    };
    if (await agreeToPeriods(project, body, form.send)) {
      await form.save(api.project(project.slug), { method: "PUT", body });
    }
  };
  return (
    <Card title="Project" note="What is older than a limit is deleted for good.">
      <Form
        form={form}
        action="Save"
        onSubmit={save}
        controls={form.isSaved && <p role="status">Saved.</p>}
      >
        <Field form={form} name="main_branch" input={{ required: true }} />
        <Field form={form} name="commit_url" input={COMMIT_URL} />
        <Field form={form} name="keep_raw_days" input={DAYS} />
        <Field form={form} name="keep_pull_request_days" input={DAYS} />
        <Field form={form} name="public" />
        <Field form={form} name="public_badges" />
      </Form>
    </Card>
  );
}
