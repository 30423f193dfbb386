// An estimate and its interval, drawn against zero and a threshold.
import type { JSX } from "preact";
import type { Figure } from "../api/result";
import type { Tone } from "./verdict";

export interface Estimate {
  value: Figure;
  low: Figure;
  high: Figure;
  threshold?: Figure;
}

/** Maps a value to a percentage of the width. */
export type Scale = (value: number) => number;

const MARGIN_PCT = 6;

/** One scale that holds zero and all these estimates, so that their rows can be compared. */
export function scaleFor(estimates: Estimate[]): Scale {
  let min = 0;
  let max = 0;
  for (const { value, low, high, threshold } of estimates) {
    const room = (threshold ?? 0) * 1.5;
    min = Math.min(min, value ?? 0, low ?? 0, -room / 2);
    max = Math.max(max, value ?? 0, high ?? 0, room);
  }
  if (min === max) return () => 50;
  return (value) => MARGIN_PCT + ((value - min) / (max - min)) * (100 - 2 * MARGIN_PCT);
}

interface Props {
  estimate: Estimate;
  scale: Scale;
  tone: Tone;
  /** The same facts in words. */
  label: string;
}

export function Interval({ estimate, scale, tone, label }: Props): JSX.Element {
  const { value, low, high, threshold = null } = estimate;
  const at = (position: number): string => `${scale(position)}%`;
  return (
    <svg class={`interval ${tone}`} role="img" aria-label={label}>
      <title>{label}</title>
      {threshold !== null && (
        <>
          <rect class="beyond" x={at(threshold)} width="100%" height="100%" />
          <line class="threshold" x1={at(threshold)} x2={at(threshold)} y2="100%" />
        </>
      )}
      <line class="zero" x1={at(0)} x2={at(0)} y2="100%" />
      {value !== null && (
        <>
          <line
            class={low === null || high === null ? "span unbounded" : "span"}
            x1={low === null ? "0%" : at(low)}
            x2={high === null ? "100%" : at(high)}
            y1="50%"
            y2="50%"
          />
          <circle class="estimate" cx={at(value)} cy="50%" r="4.5" />
        </>
      )}
    </svg>
  );
}
