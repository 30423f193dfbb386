import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useChanger } from "../../api/change";
import { api, collectorUrl, NOT_FOUND } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Webhook as Stored } from "../../api/types";
import { Card } from "../../ui/Card";
import { plural } from "../../ui/format";
import { Confirmed, Field, Form, Problem } from "../../ui/forms";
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

function Editor({ project, ...props }: { project: string; stored?: Stored }): JSX.Element {
  const { send, busy, problem } = useChanger();
  const [stored, setStored] = useState(props.stored);
  const [tested, setTested] = useState<{ failure: string | null }>();

  const save = async (value: (name: string) => string, form: HTMLFormElement): Promise<void> => {
    const body = { url: value("url"), dashboard_url: collectorUrl() };
    const reply = await send(api.webhook(project), { method: "PUT", body });
    if (!reply) return;
    setStored(reply);
    setTested(undefined);
    form.reset();
  };
  const test = async (): Promise<void> =>
    setTested(await send(api.webhookTest(project), { method: "POST" }));
  const remove = async (): Promise<void> => {
    if (await send(api.webhook(project), { method: "DELETE" })) setStored(undefined);
    setTested(undefined);
  };
  return (
    <Form onSubmit={save}>
      <Field label={stored ? "Another URL" : "URL"}>
        <input name="url" type="url" required autocomplete="off" />
      </Field>
      <div class="controls">
        <button disabled={busy}>Set the webhook</button>
        {stored && (
          <>
            <button type="button" disabled={busy} onClick={() => void test()}>
              Send a test
            </button>
            <Confirmed label="Remove" onClick={() => void remove()} />
          </>
        )}
      </div>
      {stored && <p class="muted">{describe(stored)}</p>}
      {tested?.failure === null && <p role="status">The test was delivered.</p>}
      <Problem
        text={problem ?? (tested?.failure ? `The test failed: ${tested.failure}` : undefined)}
      />
    </Form>
  );
}
