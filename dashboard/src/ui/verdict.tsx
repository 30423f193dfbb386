// How the engine's verdicts look. Each has a word and a shape, so colour never speaks alone.
import type { JSX } from "preact";
import { Icon, type IconName } from "./Icon";

export type Tone = "worse" | "better" | "passed" | "undecided" | "neutral";

interface Look {
  label: string;
  tone: Tone;
  icon: IconName;
}

const LOOKS: Partial<Record<string, Look>> = {
  regression: { label: "Regression", tone: "worse", icon: "cross" },
  pass: { label: "Pass", tone: "passed", icon: "check" },
  improvement: { label: "Improvement", tone: "better", icon: "down" },
  inconclusive: { label: "Inconclusive", tone: "undecided", icon: "question" },
  no_baseline: { label: "No baseline", tone: "undecided", icon: "dash" },
  incomparable: { label: "Incomparable", tone: "undecided", icon: "dash" },
};

const STATUS_TONES: Partial<Record<string, Tone>> = {
  slower: "worse",
  added: "worse",
  faster: "better",
  removed: "better",
};

export function verdictLook(verdict: string): Look {
  return LOOKS[verdict] ?? { label: verdict, tone: "undecided", icon: "question" };
}

/** The tone of a block's or the warmup's status. */
export function statusTone(status: string): Tone {
  return STATUS_TONES[status] ?? "neutral";
}

/** A verdict, and what softens it. */
export interface Outcome {
  verdict: string;
  report_only?: boolean;
  accepted?: object | null;
}

/** A regression that fails no job must not look like one that does, nor an accepted one like a pass. */
export function outcomeLook({ verdict, report_only, accepted }: Outcome): Look {
  const look = verdictLook(verdict);
  if (accepted) return { ...look, label: `${look.label} (accepted)`, tone: "undecided" };
  if (!report_only) return look;
  const tone = look.tone === "worse" ? "undecided" : look.tone;
  return { ...look, label: `${look.label} (report only)`, tone };
}

export function VerdictBadge(outcome: Outcome): JSX.Element {
  const { label, tone, icon } = outcomeLook(outcome);
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

export function StatusBadge({ status }: { status: string }): JSX.Element {
  return <span class={`badge ${statusTone(status)}`}>{status}</span>;
}
