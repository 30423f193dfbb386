// Where to start looking.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Frame } from "../../api/runs";
import { amount, ms } from "../../ui/format";
import { isHitch, type Line, type Spot, spotAt } from "./chart/lines";
import { linkWith } from "./parameters";

const SLOWEST_FRAMES = 6;

function FrameLinks({ label, spots }: { label: string; spots: Spot[] }): JSX.Element {
  return (
    <nav class="frame-links" aria-label={label}>
      <span class="muted">{label}</span>
      {spots.map((spot) => (
        <a class="button" href={linkWith({ frame: `${spot.frame}` })}>
          {isHitch(spot) && <span class="worse toned">▼ </span>}
          <b>{amount(spot.frame)}</b> <span class="muted">· {ms(spot.ms)}</span>
        </a>
      ))}
    </nav>
  );
}

function slowestOf(line: Line): Spot[] {
  const { ms: times, step, warmup_frames } = line.curve;
  return times
    .map((_, index) => spotAt(line, index * step))
    .filter(({ frame }) => frame >= warmup_frames)
    .sort((a, b) => b.ms - a.ms)
    .slice(0, SLOWEST_FRAMES);
}

export function SlowestFrames({ line }: { line: Line }): JSX.Element {
  return <FrameLinks label="Slowest frames" spots={useMemo(() => slowestOf(line), [line])} />;
}

export function HeldFrames({ line, frames }: { line: Line; frames: Frame[] }): JSX.Element {
  const spots = frames.map(({ frame, ms: time }) => ({ line, run: line.run, frame, ms: time }));
  return <FrameLinks label="Frames in this file" spots={spots} />;
}
