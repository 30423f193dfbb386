// How a variant's change looks, for the frame and for a block alike.
import type { JSX } from "preact";
import type { VariantChange } from "../../api/builds";
import { changePercent, range, UNKNOWN } from "../../ui/format";
import { type Estimate, Interval, type Scale } from "../../ui/Interval";
import { statusTone, type Tone } from "../../ui/verdict";

const TONES: Partial<Record<string, Tone>> = {
  incorrect: "worse",
  mixed: "undecided",
  unknown: "undecided",
  incomparable: "undecided",
};

function toneOf(status: string): Tone {
  return TONES[status] ?? statusTone(status);
}

export function Status({ status }: { status: string }): JSX.Element {
  return <span class={`badge ${toneOf(status)}`}>{status}</span>;
}

/** An incorrect build's speed means nothing, so it is neither written nor drawn. */
export function isTimed({ status, change_pct }: VariantChange): boolean {
  return status !== "incorrect" && change_pct !== null;
}

export function estimateOf(change: VariantChange): Estimate {
  if (!isTimed(change)) return { value: null, low: null, high: null };
  return { value: change.change_pct, low: change.low_pct, high: change.high_pct };
}

export function rangeOf({ low_pct, high_pct }: VariantChange): string {
  return range(low_pct, high_pct, changePercent);
}

export function ChangeText({ change }: { change: VariantChange }): JSX.Element {
  if (!isTimed(change)) return <span class="muted">{UNKNOWN}</span>;
  const text = changePercent(change.change_pct);
  if (change.status === "noise") return <span class="muted">≈ {text}</span>;
  return <b class={`toned ${toneOf(change.status)}`}>{text}</b>;
}

export function ChangePlot(props: { change: VariantChange; scale: Scale }): JSX.Element {
  const { change, scale } = props;
  return (
    <Interval
      estimate={estimateOf(change)}
      scale={scale}
      tone={toneOf(change.status)}
      label={isTimed(change) ? rangeOf(change) : change.status}
    />
  );
}

export function ChangeCell({
  change,
  scale,
}: {
  change: VariantChange;
  scale: Scale;
}): JSX.Element {
  if (!isTimed(change)) return <Status status={change.status} />;
  return (
    <div>
      <ChangeText change={change} />
      <ChangePlot change={change} scale={scale} />
    </div>
  );
}
