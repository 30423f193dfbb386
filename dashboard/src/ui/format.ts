// Numbers, commits and times as people read them. An unknown value is a dash, never a zero.
import type { Figure } from "../api/result";

export const UNKNOWN = "–";
const MINUS = "−";

const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const RELATIVE = new Intl.RelativeTimeFormat("en");
const MOMENT = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

/** A count or a mean of counts: three significant digits, or every digit before the point. */
export function amount(value: Figure): string {
  if (value === null) return UNKNOWN;
  return (Math.abs(value) >= 100 ? WHOLE : SMALL).format(value).replace("-", MINUS);
}

function duration(ms: number): string {
  if (ms === 0 || ms >= 100) return WHOLE.format(ms);
  if (ms >= 0.9995) return ms.toFixed(2);
  return ms.toFixed(ms >= 0.001 ? 3 : 5);
}

function share(percent: number): string {
  return percent >= 100 ? WHOLE.format(percent) : percent.toFixed(1);
}

function signed(value: Figure, magnitude: (size: number) => string, unit: string): string {
  if (value === null) return UNKNOWN;
  const text = magnitude(Math.abs(value));
  if (Number(text) === 0) return `0${unit}`;
  return `${value < 0 ? MINUS : "+"}${text}${unit}`;
}

export function withUnit(value: Figure, unit: string): string {
  return value === null ? UNKNOWN : `${amount(value)}${unit}`;
}

export function ms(value: Figure): string {
  return value === null ? UNKNOWN : `${duration(value)} ms`;
}

export function mib(value: Figure = null): string {
  return withUnit(value, " MiB");
}

export function percent(value: Figure): string {
  return withUnit(value, "%");
}

export function changeMs(value: Figure): string {
  return signed(value, duration, " ms");
}

export function changePercent(value: Figure): string {
  return signed(value, share, "%");
}

/** A difference between two percentages. */
export function changePoints(value: Figure): string {
  return signed(value, (points) => points.toFixed(2), " pt");
}

export function range(low: Figure, high: Figure, format: (value: Figure) => string): string {
  if (low === null) return high === null ? "interval unknown" : `at most ${format(high)}`;
  return high === null ? `at least ${format(low)}` : `${format(low)} to ${format(high)}`;
}

export function plural(count: number, noun: string): string {
  return `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Hashes are cut short. Other revisions, such as changelist numbers and tags, stay whole. */
export function shortHash(text: string): string {
  return /^[0-9a-f]{20,}$/i.test(text) ? text.slice(0, 8) : text;
}

export function moment(time: string): string {
  return MOMENT.format(new Date(time));
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return RELATIVE.format(-minutes, "minute");
  if (minutes < 48 * 60) return RELATIVE.format(-Math.floor(minutes / 60), "hour");
  return RELATIVE.format(-Math.floor(minutes / (24 * 60)), "day");
}

/** The plain difference between two measurements. It is not a verdict: noise shows in it too. */
export function stepPercent(before: Figure | undefined, after: Figure | undefined): string {
  return before && typeof after === "number" ? changePercent((after / before - 1) * 100) : UNKNOWN;
}
