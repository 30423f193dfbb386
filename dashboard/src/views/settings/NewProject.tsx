import type { JSX } from "preact";
import { api } from "../../api/client";
import { useMay } from "../../api/session";
import { Card } from "../../ui/Card";
import { Field, Form } from "../../ui/fields";
import { useForm } from "../../ui/form";
import { go, links } from "../../ui/route";

const SLUG = { required: true, placeholder: "my-game", pattern: " *[^. ].*" };

/** Only the collector's admin sees it. */
export function NewProject(): JSX.Element | null {
  const form = useForm({ slug: "Project name" }, { slug: "" });
  if (!useMay("admin")) return null;

  const create = async (): Promise<void> => {
    const endpoint = api.project(form.values.slug.trim());
    const made = await form.save(endpoint, { method: "PUT", body: { must_be_new: true } });
    if (made) go(links.overview(made.slug));
  };
  return (
    <Card title="New project" note="It is private, and has its own tokens and history.">
      <Form form={form} action="Make the project" onSubmit={create}>
        <Field form={form} name="slug" input={SLUG} />
      </Form>
    </Card>
  );
}
