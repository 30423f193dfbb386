import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";

export interface Option {
  value: string;
  label: string;
}

interface Props {
  label: string;
  value: string;
  options: Option[];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: Props): JSX.Element {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {options.map((option) => (
        <option value={option.value}>{option.label}</option>
      ))}
    </select>
  );
}

/** A few options side by side. They are radio buttons, so the arrow keys move among them. */
export function Segments({ label, value, options, onChange }: Props): JSX.Element {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          <span>{option.label}</span>
        </label>
      ))}
    </div>
  );
}

interface ButtonProps {
  type?: "submit";
  class?: string;
  disabled?: boolean;
  onClick?: () => unknown;
  children: ComponentChildren;
}

/** For what changes something. It ignores the second click of a double click. */
export function Button({ type, onClick, ...props }: ButtonProps): JSX.Element {
  return (
    <button
      {...props}
      type={type ?? "button"}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.())}
    />
  );
}
