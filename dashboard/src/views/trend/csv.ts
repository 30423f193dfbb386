// A trend's figures, for a spreadsheet.
import type { Cell } from "../../ui/csv";
import { MAIN_THREAD } from "../../ui/path";
import type { TrendMetric } from "./metrics";
import { restAt, type Sheet, THE_REST } from "./points";
import { type Subject, subjectText } from "./subject";

export function csvRows(sheet: Sheet, subject: Subject, metric: TrendMetric): Cell[][] {
  const thread = subject.thread ?? MAIN_THREAD;
  const rows = sheet.lines.flatMap(({ label, points }, line) =>
    points
      .filter((point) => point !== undefined)
      .map(({ commit, value, low, high, runs, changed }): Cell[] => [
        ...(sheet.stacked ? [label, null] : [subjectText(subject), label]),
        ...[commit, value, low, high, runs, changed],
        subject.block !== undefined || (sheet.stacked && line > 0) ? thread : null,
      ]),
  );
  const rest = sheet.commits.map((commit, place): Cell[] => {
    const value = restAt(sheet, place);
    return [
      THE_REST,
      null,
      commit,
      value && Number(value.toFixed(6)),
      null,
      null,
      null,
      null,
      thread,
    ];
  });
  const titles = [
    "series",
    "line",
    "commit",
    metric.value,
    "low",
    "high",
    "runs",
    "changed",
    "thread",
  ];
  return [titles, ...rows, ...(sheet.stacked ? rest : [])];
}
