import type { JSX } from "preact";
import type { Finding } from "../../api/findings";
import { Icon, type IconName } from "../../ui/Icon";
import { statusTone } from "../../ui/verdict";

export const STATES = [
  { value: "open", label: "Open" },
  { value: "accepted", label: "Accepted" },
  { value: "fixed", label: "Fixed" },
  { value: "noise", label: "Noise" },
];

export function findingLook({ kind, direction }: Finding): { label: string; icon: IconName } {
  const drift = kind === "drift";
  if (direction === "slower") return { label: drift ? "Drifting slower" : "Slower", icon: "up" };
  if (direction === "faster") return { label: drift ? "Drifting faster" : "Faster", icon: "down" };
  return { label: drift ? "Counters drift" : "Counters moved", icon: "dash" };
}

/** A block can clearly move while the frame's own noise hides it. */
export function frameMoved({ changes }: Finding): boolean {
  return changes.some(({ metric }) => metric.endsWith("mean_ms"));
}

export function FindingBadge({ finding }: { finding: Finding }): JSX.Element {
  const { label, icon } = findingLook(finding);
  return (
    <span class={`badge ${statusTone(finding.direction)}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}
