import type { BlockChange, Result } from "../../api/result";

/** The engine's first choice. A failure that only a rule caused has none among the blocks. */
export function culpritOf({ blocks: [first], metrics }: Result): BlockChange | undefined {
  const slowed = metrics.some((metric) => metric.verdict === "regression");
  return slowed && (first?.change_ms ?? 0) > 0 ? first : undefined;
}
