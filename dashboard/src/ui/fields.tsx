// The elements of a form. form.ts holds their values.
import type { ComponentChildren, InputHTMLAttributes, JSX } from "preact";
import { Button } from "./controls";
import type { FormState, FormValues } from "./form";

export function Problem({ text }: { text?: string }): JSX.Element | null {
  if (text === undefined) return null;
  return (
    <p class="worse toned sentence" role="alert">
      {text}
    </p>
  );
}

interface FormProps<Values extends FormValues> {
  form: FormState<Values>;
  /** The label of the button that submits it. */
  action: string;
  onSubmit: () => Promise<unknown>;
  /** What follows that button. */
  controls?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Form<Values extends FormValues>(props: FormProps<Values>): JSX.Element {
  const { form, action, onSubmit, controls, children } = props;
  return (
    <form
      class={`card-body ${props.class ?? "fields"}`}
      onSubmit={(event) => {
        event.preventDefault();
        void onSubmit();
      }}
    >
      {children}
      <div class="controls">
        <Button type="submit" class={form.isEdited ? "primary" : undefined} disabled={form.busy}>
          {action}
        </Button>
        {controls}
      </div>
      <Problem text={form.problem} />
    </form>
  );
}

interface FieldProps<Values extends FormValues> {
  form: FormState<Values>;
  name: keyof Values;
  /** Makes it a choice among these. */
  options?: readonly string[];
  input?: Pick<InputHTMLAttributes, "required" | "placeholder" | "pattern" | "min"> & {
    type?: "number" | "url";
  };
}

export function Field<Values extends FormValues>(props: FieldProps<Values>): JSX.Element {
  const { form, name, options, input } = props;
  const value = form.values[name];
  if (typeof value === "boolean") {
    return (
      <label class="check">
        <input
          type="checkbox"
          checked={value}
          onChange={(event) => form.edit(name, event.currentTarget.checked)}
        />
        {form.labels[name]}
      </label>
    );
  }
  const onInput = (event: { currentTarget: { value: string } }): void =>
    form.edit(name, event.currentTarget.value);
  return (
    <label class="field">
      <span>{form.labels[name]}</span>
      {options ? (
        <select value={value} onInput={onInput}>
          {options.map((option) => (
            <option>{option}</option>
          ))}
        </select>
      ) : (
        <input {...(input as object)} autocomplete="off" value={value} onInput={onInput} />
      )}
    </label>
  );
}
