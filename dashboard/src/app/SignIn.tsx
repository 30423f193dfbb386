import type { JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, type ApiError, call } from "../api/client";
import { SessionContext } from "../api/session";
import { useTitle } from "../ui/Heading";

/** `refusal` is why the collector turned down the token that the browser remembered. */
export function SignIn({ refusal }: { refusal?: string }): JSX.Element {
  const { setToken } = useContext(SessionContext);
  const [problem, setProblem] = useState(refusal);
  const [checking, setChecking] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useTitle("Sign in");
  useLayoutEffect(() => input.current?.focus(), []);

  const submit = (event: Event): void => {
    event.preventDefault();
    const token = input.current?.value.trim() ?? "";
    setChecking(true);
    call(api.projects(), token)
      .then(() => setToken(token))
      .catch((error: unknown) => setProblem((error as ApiError).message))
      .finally(() => setChecking(false));
  };

  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Sign in</h1>
      <p class="muted">
        Private projects need a token, and one with the <code>read</code> scope is enough. This
        browser keeps it until you sign out.
      </p>
      <label>
        Token
        <input ref={input} type="password" autocomplete="off" required />
      </label>
      {problem !== undefined && (
        <p class="worse toned sentence" role="alert">
          {problem}
        </p>
      )}
      <button class="primary" disabled={checking}>
        Sign in
      </button>
    </form>
  );
}
