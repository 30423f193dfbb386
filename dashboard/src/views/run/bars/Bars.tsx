// Rows of labelled bars, which flame graphs and timelines are made of. They take one tab stop.
import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";

export const ROW_PX = 24;
/** Narrower bars could be neither seen nor hit. */
export const MIN_WIDTH = 0.001;

/** A colour class of theme.css, and how much of it, from 0 to 1. */
export interface Tint {
  tone: string;
  strength: number;
}

export interface Bar {
  key: string;
  row: number;
  /** Shares of the whole width. */
  left: number;
  width: number;
  label: string;
  figure: string;
  /** All that is known of it, in a line. */
  description: string;
  tint?: Tint;
  wait: boolean;
  href: string;
}

interface Props {
  label: string;
  bars: Bar[];
  rows: number;
  /** What the line under the bars says while none is pointed at. */
  hint: string;
  /** Drawn behind the bars. */
  children?: ComponentChildren;
}

const MARKS: Partial<Record<string, string>> = { worse: "▲ ", better: "▼ " };

export function share(value: number): string {
  return `${100 * value}%`;
}

function neighbour(bars: Bar[], from: Bar, key: string): Bar | undefined {
  const middle = from.left + from.width / 2;
  const gap = (bar: Bar): number => Math.max(bar.left - middle, middle - bar.left - bar.width, 0);
  const isThatWay: Partial<Record<string, (bar: Bar) => boolean>> = {
    ArrowLeft: (bar) => bar.row === from.row && bar.left < from.left,
    ArrowRight: (bar) => bar.row === from.row && bar.left > from.left,
    ArrowUp: (bar) => bar.row < from.row,
    ArrowDown: (bar) => bar.row > from.row,
  };
  const rowsAway = (bar: Bar): number => Math.abs(bar.row - from.row);
  return bars
    .filter((bar) => isThatWay[key]?.(bar))
    .sort((a, b) => rowsAway(a) - rowsAway(b) || gap(a) - gap(b))[0];
}

export function Bars({ label, bars, rows, hint, children }: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState<string>();
  const [pointed, setPointed] = useState<string>();
  const stop = bars.find((bar) => bar.key === focused) ?? bars[0];

  const onKeyDown = (event: KeyboardEvent): void => {
    if (!stop || event.altKey || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const next = neighbour(bars, stop, event.key) ?? stop;
    host.current?.querySelectorAll<HTMLElement>(".bar")[bars.indexOf(next)]?.focus();
  };

  return (
    <div class="card-body">
      <div
        class="bars"
        role="group"
        aria-label={label}
        ref={host}
        style={{ height: rows * ROW_PX }}
        onKeyDown={onKeyDown}
        onMouseLeave={() => setPointed(undefined)}
      >
        {children}
        {bars.map((bar) => (
          <a
            key={bar.key}
            class={`bar ${bar.tint?.tone ?? ""} ${bar.wait ? "waiting" : ""}`}
            style={{
              top: bar.row * ROW_PX,
              left: share(bar.left),
              width: share(bar.width),
              "--strength": share(bar.tint ? 0.14 + 0.28 * bar.tint.strength : 0),
            }}
            href={bar.href}
            aria-label={bar.description}
            tabIndex={bar === stop ? 0 : -1}
            onMouseEnter={() => setPointed(bar.key)}
            onFocus={() => {
              setFocused(bar.key);
              setPointed(bar.key);
            }}
          >
            <span>
              {bar.tint && MARKS[bar.tint.tone]}
              {bar.label} <i>{bar.figure}</i>
            </span>
          </a>
        ))}
      </div>
      <p class="readout" aria-hidden="true">
        {bars.find((bar) => bar.key === pointed)?.description ?? <span class="muted">{hint}</span>}
      </p>
    </div>
  );
}

export function TintLegend({ worse, better }: { worse: string; better: string }): JSX.Element {
  return (
    <ul class="legend">
      <li class="key-tint worse">▲ {worse}</li>
      <li class="key-tint better">▼ {better}</li>
      <li class="key-tint waiting">waiting</li>
    </ul>
  );
}
