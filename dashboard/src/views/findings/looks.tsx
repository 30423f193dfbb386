import type { JSX } from "preact";
import type { Change, Finding } from "../../api/findings";
import { changePercent } from "../../ui/format";
import { Icon, type IconName } from "../../ui/Icon";
import { SECTION_ROLE, unescapeName } from "../../ui/path";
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

/** The section that changed most, if any did. */
export function movedSection({ changes }: Finding): Change | undefined {
  return changes.find(({ block }) => block?.thread === SECTION_ROLE);
}

export function InSection({ finding }: { finding: Finding }): JSX.Element | null {
  const moved = movedSection(finding);
  if (!moved?.block) return null;
  return (
    <>
      {changePercent(moved.change_pct)} in {unescapeName(moved.block.path)}
    </>
  );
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
