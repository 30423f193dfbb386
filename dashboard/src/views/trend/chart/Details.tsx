// What a chart's colours stand for, and the figures at one of its places.
import type { ComponentChildren, JSX } from "preact";
import type { Figure } from "../../../api/result";
import { moment, plural, range, shortHash, stepPercent } from "../../../ui/format";
import { ADJUSTED, type TrendMetric } from "../metrics";
import { noteOf, type Point, restAt, type Sheet, THE_REST } from "../points";
import { colourOf } from "./drawing";
import type { Marks } from "./marks";

function Key(props: { sheet: Sheet; line: number; children: ComponentChildren }): JSX.Element {
  const { sheet, line, children } = props;
  const shape = sheet.stacked ? "key-layer" : `key-line ${line > 0 ? "dashed" : ""}`;
  return (
    <li class={shape} style={{ "--key": `var(--${colourOf(sheet, line)})` }}>
      {children}
    </li>
  );
}

export function Legend(props: { sheet: Sheet; metric: TrendMetric; marks: Marks }): JSX.Element {
  const { sheet, metric, marks } = props;
  const own = sheet.lines[0]?.points ?? [];
  const isAdjusted = metric.value.startsWith(ADJUSTED);
  const ofRuns = metric.value === "max_ms" ? "highest run" : "median of runs";
  const alone = isAdjusted ? "adjusted time" : ofRuns;
  const keys = sheet.lines.map(({ label }, line) => (
    <Key sheet={sheet} line={line}>
      {sheet.stacked && line === 0 ? THE_REST : sheet.lines.length === 1 ? alone : label}
    </Key>
  ));
  return (
    <ul class="legend card-body" aria-label="Legend">
      {sheet.stacked ? [...keys.slice(1), keys[0]] : keys}
      {!sheet.stacked && own.some((point) => typeof point?.low === "number") && (
        <li class="key-band">{isAdjusted ? "95% interval" : "lowest to highest run"}</li>
      )}
      {own.some((point) => point?.solo) && <li class="key-solo">solo times only</li>}
      {own.some((point) => point?.changed) && <li class="key-mark">build or workload changed</li>}
      {own.some((point) => point && marks.findings.has(point.commit)) && (
        <li class="key-finding">finding</li>
      )}
    </ul>
  );
}

function spreadText({ runs, value, low, high }: Point, metric: TrendMetric): string {
  const spread = range(low, high, metric.format);
  if (metric.value.startsWith(ADJUSTED)) return low === null ? "" : spread;
  return plural(runs, "run") + (runs > 1 && value !== null ? `: ${spread}` : "");
}

export function Details(props: { sheet: Sheet; place: number; metric: TrendMetric }): JSX.Element {
  const { sheet, place, metric } = props;
  const commit = sheet.commits[place] ?? "";
  const own = sheet.lines[0]?.points[place];
  const note = own && noteOf(own);
  const shown = (value: Figure): string => (value === null ? "absent" : metric.format(value));
  const others = sheet.lines.map(({ label, points }, line) => {
    const point = points[place];
    if (line === 0 || !point) return null;
    return (
      <Key sheet={sheet} line={line}>
        {label}
        {point.commit !== commit && ` at ${shortHash(point.commit)}`}: {shown(point.value)}
      </Key>
    );
  });
  return (
    <>
      <code>{shortHash(commit)}</code>
      {own && own.subject !== null && <span>{own.subject}</span>}
      {own && own.date !== null && (
        <span class="muted">
          {own.author}, {moment(own.date)}
        </span>
      )}
      {own && <b>{shown(own.value)}</b>}
      {own && own.value !== null && Boolean(own.previous) && (
        <span>{stepPercent(own.previous, own.value)} from the commit before</span>
      )}
      {own && <span class="muted">{spreadText(own, metric)}</span>}
      {note !== undefined && <span class="undecided toned sentence">{note}</span>}
      <ul class="legend">
        {others}
        {sheet.stacked && (
          <Key sheet={sheet} line={0}>
            {THE_REST}: {shown(restAt(sheet, place))}
          </Key>
        )}
      </ul>
    </>
  );
}
