import type { JSX } from "preact";
import type { Figure, Headline } from "../../api/result";
import { changePercent } from "../../ui/format";

export function figureOf({ change_pct, figure }: Headline): string {
  return change_pct === null ? figure : changePercent(change_pct);
}

/** For a list: the figure that decided, or the change in the mean where none did. */
export function Decided(props: { headline?: Headline | null; meanPct: Figure }): JSX.Element {
  const { headline, meanPct } = props;
  if (!headline && meanPct === null) return <>{changePercent(null)}</>;
  return (
    <>
      {headline ? figureOf(headline) : changePercent(meanPct)}
      <small class="optional">{headline?.label ?? "Mean frame time"}</small>
    </>
  );
}
