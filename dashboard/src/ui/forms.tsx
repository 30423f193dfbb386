import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

export function Problem({ text }: { text?: string }): JSX.Element | null {
  if (text === undefined) return null;
  return (
    <p class="worse toned sentence" role="alert">
      {text}
    </p>
  );
}

interface FormProps {
  /** `value` gives a field's text by its name, trimmed. That of a cleared checkbox is empty. */
  onSubmit: (value: (name: string) => string, form: HTMLFormElement) => Promise<void>;
  children: ComponentChildren;
}

export function Form({ onSubmit, children }: FormProps): JSX.Element {
  return (
    <form
      class="card-body fields"
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        const value = (name: string): string => ((values.get(name) ?? "") as string).trim();
        void onSubmit(value, event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

export function Field(props: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <label class="field">
      <span>{props.label}</span>
      {props.children}
    </label>
  );
}

/** A button for what cannot be undone. It asks once more, in its own place. */
export function Confirmed({ label, onClick }: { label: string; onClick: () => void }): JSX.Element {
  const [asking, setAsking] = useState(false);
  return (
    <button
      type="button"
      class={asking ? "worse toned" : undefined}
      onBlur={() => setAsking(false)}
      onClick={() => {
        if (asking) onClick();
        setAsking(!asking);
      }}
    >
      {asking ? `${label} for good?` : label}
    </button>
  );
}
