import type { JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, type ApiError, call } from "../api/client";
import { SessionContext } from "../api/session";
import { useTitle } from "../ui/Heading";
import { Problem } from "../ui/fields";

export function SignIn(): JSX.Element {
  const { setToken } = useContext(SessionContext);
  const [problem, setProblem] = useState<string>();
  const [checking, setChecking] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useTitle("Sign in");
  useLayoutEffect(() => input.current?.focus(), []);

  const submit = (event: Event): void => {
    event.preventDefault();
    const token = input.current?.value.trim() ?? "";
    if (token === "") {
      setProblem("The token is blank.");
      return;
    }
    setChecking(true);
    call(api.caller(), token)
      .then(() => setToken(token))
      .catch((error: unknown) => setProblem((error as ApiError).message))
      .finally(() => setChecking(false));
  };

  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Sign in</h1>
      <p class="muted">
        Private projects need a token, and one with the <code>read</code> scope is enough. This
        browser keeps it until you sign out. A new collector prints where its admin token is.
      </p>
      <label>
        Token
        <input ref={input} type="password" autocomplete="off" required />
      </label>
      <Problem text={problem} />
      <button class="primary" disabled={checking}>
        Sign in
      </button>
    </form>
  );
}
