import type { JSX } from "preact";
import type { Figure } from "../api/result";
import { valueRange } from "./scale";

/** A series' shape, without axes. An absent value leaves a gap. */
export function Sparkline({ values }: { values: Figure[] }): JSX.Element {
  const known = values.filter((value) => value !== null);
  const [bottom, top] = valueRange(Math.min(...known), Math.max(...known));
  const steps = values.map((value, index) => {
    if (value === null) return "";
    const point = `${index} ${((top - value) / (top - bottom)).toFixed(3)}`;
    return (values[index - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  });
  return (
    <svg
      class="sparkline"
      viewBox={`0 0 ${Math.max(values.length - 1, 1)} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={steps.join("")} />
    </svg>
  );
}
