import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useChanger } from "../../api/change";
import { api } from "../../api/client";
import { refresh, useResource } from "../../api/resource";
import { SCOPES, type Token } from "../../api/types";
import { Card } from "../../ui/Card";
import { Confirmed, Field, Form, Problem } from "../../ui/forms";
import { Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";

export function Tokens({ project }: { project: string }): JSX.Element {
  const reply = useResource(api.tokens(project));
  const { send, busy, problem } = useChanger();
  const [made, setMade] = useState<{ name: string; token: string }>();

  const create = async (value: (name: string) => string): Promise<void> => {
    const body = { name: value("name"), scope: value("scope") };
    setMade(await send(api.newToken(project), { method: "POST", body }));
    refresh(api.tokens(project));
  };
  const revoke = async ({ id }: Token): Promise<void> => {
    await send(api.token(project, id), { method: "DELETE" });
    refresh(api.tokens(project));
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
          <Confirmed key={token.id} label="Revoke" onClick={() => void revoke(token)} />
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
      <Form onSubmit={create}>
        <Field label="Name">
          <input name="name" required placeholder="ci" />
        </Field>
        <Field label="Scope">
          <select name="scope">
            {SCOPES.map((scope) => (
              <option>{scope}</option>
            ))}
          </select>
        </Field>
        <div class="controls">
          <button disabled={busy}>Make a token</button>
        </div>
        <Problem text={problem} />
        {made && (
          <div role="status">
            Copy the token for {made.name} now. It is not shown again.
            <pre>{made.token}</pre>
          </div>
        )}
      </Form>
      <Await resource={reply}>
        {({ tokens }) =>
          tokens.length > 0 && <Table columns={columns} rows={tokens.toReversed()} />
        }
      </Await>
    </Card>
  );
}
