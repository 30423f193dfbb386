import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { api, collectorUrl, NOT_FOUND } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Webhook as Stored } from "../../api/types";
import { Card } from "../../ui/Card";
import { Button } from "../../ui/controls";
import { Field, Form, Problem } from "../../ui/fields";
import { useForm } from "../../ui/form";
import { plural } from "../../ui/format";
import { ask } from "../../ui/question";
import { Await } from "../../ui/states";

export function Webhook({ project }: { project: string }): JSX.Element {
  const reply = useResource(api.webhook(project));
  const isUnset = reply.state === "failed" && reply.error.status === NOT_FOUND;
  return (
    <Card title="Webhook" note="New findings are announced there, in Slack's format.">
      {isUnset ? (
        <Editor project={project} />
      ) : (
        <Await resource={reply}>{(stored) => <Editor project={project} stored={stored} />}</Await>
      )}
    </Card>
  );
}

function describe({ host, last_error, waiting }: Stored): string {
  if (last_error === null) return `Findings go to ${host}.`;
  return `${host} fails, with ${plural(waiting, "finding")} waiting: ${last_error}.`;
}

function Editor({ project, stored }: { project: string; stored?: Stored }): JSX.Element {
  const form = useForm(
    { url: stored ? "Another URL" : "URL", dashboard_url: "This dashboard's address, for links" },
    { url: "", dashboard_url: stored ? (stored.dashboard_url ?? "") : collectorUrl() },
  );
  const [tested, setTested] = useState<{ failure: string | null }>();

  const save = async (): Promise<void> => {
    const body = { ...form.values, dashboard_url: form.values.dashboard_url || undefined };
    setTested(undefined);
    await form.save(api.webhook(project), { method: "PUT", body });
  };
  const test = async (): Promise<void> =>
    setTested(await form.send(api.webhookTest(project), { method: "POST" }));
  const remove = async (): Promise<void> => {
    const loss = "Findings will no longer be announced, and its URL cannot be shown again.";
    if (await ask({ title: "Remove the webhook?", loss, action: "Remove" })) {
      await form.send(api.webhook(project), { method: "DELETE" });
    }
  };
  const controls = stored && (
    <>
      <Button disabled={form.busy} onClick={test}>
        Send a test
      </Button>
      <Button disabled={form.busy} onClick={remove}>
        Remove
      </Button>
      {tested?.failure === null && <p role="status">The test was delivered.</p>}
      {tested?.failure && <Problem text={`The test failed: ${tested.failure}`} />}
    </>
  );
  return (
    <Form form={form} action="Set the webhook" onSubmit={save} controls={controls}>
      {stored && <p class="muted">{describe(stored)}</p>}
      <Field form={form} name="url" input={{ type: "url", required: true }} />
      <Field form={form} name="dashboard_url" input={{ type: "url" }} />
    </Form>
  );
}
