// Frame times through one run or through two sides. Any frame can be pointed at and opened.
import type { JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import { amount, ms } from "../../../ui/format";
import { ThemeContext } from "../../../ui/theme";
import { adjust, useParameters } from "../parameters";
import {
  clamp,
  type FrameRange,
  hitchSpots,
  isHitch,
  type Line,
  nextHitch,
  placeOf,
  rangeOf,
  type Spot,
  spotAt,
  warmups,
  wholeRange,
} from "./lines";
import { createPlot, positionOf, spotNear } from "./plot";

const STEPS: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -50,
  PageDown: 50,
  Home: -Infinity,
  End: Infinity,
};
const HITCH_STEPS: Partial<Record<string, number>> = { "[": -1, "]": 1 };
const ZOOMS: Partial<Record<string, number>> = { "+": 0.5, "=": 0.5, "-": 2 };
const OPEN_HINT = "Click a frame to open it.";
const NEAREST_HINT = "Click to open the nearest frame that this file holds.";

interface Props {
  /** The same array for as long as the curves are the same. The last is drawn on top. */
  lines: Line[];
  chosen?: number;
  onOpen?: (spot: Spot) => void;
  /** A report holds only some frames. */
  opensNearest?: boolean;
}

function zoomTo(lines: Line[], [from, to]: FrameRange): void {
  const [, last] = wholeRange(lines);
  adjust({ from: from > 0 ? `${from}` : undefined, to: to < last ? `${to}` : undefined });
}

function moved(lines: Line[], range: FrameRange, spot: Spot, key: string): Spot | undefined {
  const { line, frame } = spot;
  const step = STEPS[key];
  if (step) return spotAt(line, clamp(frame + step * line.curve.step, ...range));
  const hitchStep = HITCH_STEPS[key];
  if (hitchStep) {
    const hitch = nextHitch(line, frame, hitchStep);
    return hitch && hitch.frame >= range[0] && hitch.frame <= range[1] ? hitch : spot;
  }
  const other = lines.find((candidate) => candidate !== line);
  return other && ["ArrowUp", "ArrowDown"].includes(key) ? spotAt(other, frame) : undefined;
}

export function FrameChart({ lines, chosen, onOpen, opensNearest }: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const [drawn, setDrawn] = useState<{ plot: uPlot }>();
  const [spot, setSpot] = useState<Spot>();
  const theme = useContext(ThemeContext);
  const parameters = useParameters();
  const range = rangeOf(lines, parameters.from, parameters.to);
  const [from, to] = range;
  const top = lines.at(-1);

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const onZoom = (next: FrameRange): void => zoomTo(lines, next);
    const plot = createPlot(element, { lines, range, onPoint: setSpot, onZoom });
    const observer = new ResizeObserver(() => {
      plot.batch(() => plot.setSize({ width: element.clientWidth, height: element.clientHeight }));
      setDrawn({ plot });
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [lines, from, to, theme]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (!top || event.altKey || event.ctrlKey || event.metaKey) return;
    const at = spot ?? spotAt(top, clamp(chosen ?? from, from, to));
    const next = moved(lines, range, at, event.key);
    const zoom = ZOOMS[event.key];
    const scaled = (end: number): number => Math.round(at.frame + (end - at.frame) * (zoom ?? 1));

    if (next) setSpot(next);
    else if (zoom) zoomTo(lines, [scaled(from), scaled(to)]);
    else if (event.key === "Enter") onOpen?.(at);
    else if (event.key === "Escape") setSpot(undefined);
    else return;
    event.preventDefault();
  };

  // A finger has not pointed at anything before it taps.
  const onClick = (event: MouseEvent): void => {
    if (!drawn?.plot.over.contains(event.target as Node)) return;
    const { left, top: areaTop } = drawn.plot.over.getBoundingClientRect();
    const hit = spotNear(drawn.plot, lines, event.clientX - left, event.clientY - areaTop);
    if (hit) onOpen?.(hit);
  };

  const inSight = (frame: number): boolean => frame >= from && frame <= to;
  return (
    <>
      <div
        class={`chart frame-chart ${onOpen ? "opens" : ""}`}
        role="application"
        aria-label="Frame times. Arrow keys move between frames, and Enter opens one."
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={onClick}
        onBlur={() => setSpot(undefined)}
      >
        <div class="chart-canvas" ref={host} />
        {drawn && chosen !== undefined && inSight(chosen) && (
          <ChosenMark plot={drawn.plot} frame={chosen} />
        )}
        <div aria-live="polite">
          {drawn && spot && inSight(spot.frame) && (
            <Details plot={drawn.plot} lines={lines} spot={spot} />
          )}
        </div>
      </div>
      <Legend
        lines={lines}
        range={range}
        hint={onOpen && (opensNearest ? NEAREST_HINT : OPEN_HINT)}
      />
    </>
  );
}

function ChosenMark({ plot, frame }: { plot: uPlot; frame: number }): JSX.Element {
  const { offsetLeft, offsetTop, offsetHeight } = plot.over;
  const left = offsetLeft + plot.valToPos(frame, "x");
  return <div class="chosen-frame" style={{ left, top: offsetTop, height: offsetHeight }} />;
}

function Details({ plot, lines, spot }: { plot: uPlot; lines: Line[]; spot: Spot }): JSX.Element {
  const { x, y } = positionOf(plot, spot);
  const left = plot.over.offsetLeft + x;
  const others = lines.filter((line) => line !== spot.line && spot.frame < line.curve.frames);
  const facts = [
    lines.length > 1 && `${spot.line.label}, run ${spot.run}`,
    ...placeOf(spot),
    isHitch(spot) && "hitch",
  ];
  return (
    <>
      <div class="spot" style={{ left, top: plot.over.offsetTop + y }} />
      <div
        class="tooltip"
        role="tooltip"
        style={left < plot.width / 2 ? { left } : { right: plot.width - left }}
      >
        <span>Frame {amount(spot.frame)}</span>
        <b>{ms(spot.ms)}</b>
        <span>{facts.filter(Boolean).join(" · ")}</span>
        {others.map((line) => (
          <span class="muted">
            {line.label}: {ms(spotAt(line, spot.frame).ms)}
          </span>
        ))}
      </div>
    </>
  );
}

function Legend(props: { lines: Line[]; range: FrameRange; hint?: string }): JSX.Element {
  const { lines, range, hint } = props;
  const zoomed = range[0] > 0 || range[1] < wholeRange(lines)[1];
  const curves = lines.map(({ curve }) => curve);
  const step = Math.max(...curves.map((curve) => curve.step));
  return (
    <div class="key-row">
      <ul class="legend">
        {lines.length > 1 &&
          lines.map((line) => <li class={`key-${line.colour}`}>{line.label}</li>)}
        {curves.some((curve) => warmups(curve).length > 0) && <li class="key-warmup">warmup</li>}
        {lines.some((line) => hitchSpots(line).length > 0) && <li class="key-hitch">hitch</li>}
        {step > 1 && <li>each point is the slowest of {step} frames</li>}
      </ul>
      {zoomed ? (
        <button class="link" onClick={() => zoomTo(lines, wholeRange(lines))}>
          Show all frames
        </button>
      ) : (
        <small>{hint} Drag to zoom.</small>
      )}
    </div>
  );
}
