// What is measured of a run beside its frames' times. The build takes the rows from
// core/run/figures.h.
import type { Figure } from "../api/result";
import { mib, ms } from "./format";

declare const RUN_FIGURE_ROWS: [name: string, label: string, meaning: string][];

export interface RunFigure {
  name: string;
  label: string;
  description: string;
  format: (value: Figure) => string;
  unit: string;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const RUN_FIGURES = RUN_FIGURE_ROWS.map(([name, label, meaning]): RunFigure => ({
  name,
  label: capitalised(label),
  description: `${capitalised(label)}: ${meaning}`,
  ...(name.endsWith("_mib") ? { format: mib, unit: " MiB" } : { format: ms, unit: " ms" }),
}));
