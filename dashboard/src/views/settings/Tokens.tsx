import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import { SCOPES, type Token } from "../../api/types";
import { Card } from "../../ui/Card";
import { Button } from "../../ui/controls";
import { Field, Form } from "../../ui/fields";
import { useForm } from "../../ui/form";
import { Time } from "../../ui/labels";
import { ask } from "../../ui/question";
import { Await } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";

export function Tokens({ project }: { project: string }): JSX.Element {
  const reply = useResource(api.tokens(project));
  const form = useForm({ name: "Name", scope: "Scope" }, { name: "", scope: "read" });
  const [made, setMade] = useState<{ name: string; token: string }>();

  const create = async (): Promise<void> => {
    const body = { ...form.values, name: form.values.name.trim() };
    setMade((await form.save(api.newToken(project), { method: "POST", body })) ?? made);
  };
  const revoke = async ({ id, name }: Token): Promise<void> => {
    const loss = "Whatever uses it will be refused from now on.";
    if (await ask({ title: `Revoke the token ${name}?`, loss, action: "Revoke" })) {
      await form.send(api.token(project, id), { method: "DELETE" });
    }
  };
  const columns: Column<Token>[] = [
    { title: "Token", cell: ({ name }) => name },
    { title: "Scope", class: "fit", cell: ({ scope }) => scope },
    { title: "Made", class: "fit optional", cell: ({ created_at }) => <Time at={created_at} /> },
    {
      title: "State",
      class: "number",
      cell: (token) =>
        token.revoked_at === null ? (
          <Button disabled={form.busy} onClick={() => revoke(token)}>
            Revoke
          </Button>
        ) : (
          <span class="muted">revoked</span>
        ),
    },
  ];
  return (
    <Card
      title="Tokens"
      note="Give pull requests the pull_request scope, and the main branch write. Each scope includes those before it."
    >
      <Form form={form} action="Make a token" onSubmit={create}>
        <Field form={form} name="name" input={{ required: true, placeholder: "ci" }} />
        <Field form={form} name="scope" options={SCOPES} />
      </Form>
      {made && (
        <div class="card-body" role="status">
          Copy the token for {made.name} now. It is not shown again.
          <pre>{made.token}</pre>
        </div>
      )}
      <Await resource={reply}>
        {({ tokens }) =>
          tokens.length > 0 && <Table columns={columns} rows={tokens.toReversed()} />
        }
      </Await>
    </Card>
  );
}
