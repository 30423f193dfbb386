// A flame graph of one side, coloured by what the engine found changed.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { BlockChange, Call, Result } from "../../api/result";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { changeMs, ms } from "../../ui/format";
import { joinPath } from "../../ui/path";
import { statusTone } from "../../ui/verdict";
import { TintLegend } from "../run/bars/Bars";
import { Flame, type FlameBlock } from "../run/bars/Flame";
import { Crumbs, useFocus } from "../run/bars/focus";
import { adjust, useParameters } from "../run/parameters";

const SIDES = [
  { value: "base", label: "Base" },
  { value: "head", label: "Head" },
];

const SUBJECTS = [
  { value: "blocks", label: "Blocks" },
  { value: "functions", label: "Functions" },
];

type Row = Pick<
  BlockChange,
  "thread" | "path" | "wait" | "base_ms" | "head_ms" | "change_ms" | "status"
>;

/** Each call is given a path of its callers' names, as if it were a block. */
function rowsOf(calls: Call[]): Row[] {
  const rows: Row[] = [];
  for (const { parent, name, ...times } of calls) {
    const above = rows[parent - 1];
    const place = above
      ? { thread: above.thread, path: joinPath(above.path, name ?? "?") }
      : { thread: name ?? "?", path: "" };
    const change_ms = (times.head_ms ?? 0) - (times.base_ms ?? 0);
    rows.push({ ...place, ...times, change_ms, wait: false });
  }
  return rows;
}

function flameBlocks(rows: Row[], side: "base" | "head"): FlameBlock[] {
  const largest = rows.reduce((most, { change_ms }) => Math.max(most, Math.abs(change_ms ?? 0)), 0);
  return rows.map((block) => {
    const { base_ms, head_ms, change_ms, status } = block;
    const tone = statusTone(status);
    const changed = tone !== "neutral";
    return {
      ...block,
      selfMs: block[`${side}_ms`] ?? 0,
      detail: `its own time ${ms(base_ms)} → ${ms(head_ms)}, ${changeMs(change_ms)}, ${status}`,
      figure: changed ? changeMs(change_ms) : undefined,
      tint: changed ? { tone, strength: Math.abs(change_ms ?? 0) / (largest || 1) } : undefined,
    };
  });
}

export function DifferenceFlame({ result }: { result: Result }): JSX.Element {
  const { widths, flame } = useParameters();
  const side = widths === "base" ? "base" : "head";
  const calls = result.calls?.length ? result.calls : undefined;
  const shownCalls = flame === "blocks" ? undefined : calls;
  const blocks = useMemo(
    () => flameBlocks(shownCalls ? rowsOf(shownCalls) : result.blocks, side),
    [result, shownCalls, side],
  );
  return (
    <Card
      title="Flame graph"
      note={`Widths are ${side}'s mean ${shownCalls ? "CPU time in a frame" : "frame"}. Colour is a change in self time.`}
      controls={
        <div class="controls flame-controls">
          <TintLegend worse="slower" better="faster" />
          {calls && (
            <Segments
              label="Show"
              value={shownCalls ? "functions" : "blocks"}
              options={SUBJECTS}
              onChange={(value) =>
                adjust({
                  flame: value === "blocks" ? value : undefined,
                  thread: undefined,
                  block: undefined,
                })
              }
            />
          )}
          <Segments
            label="Widths"
            value={side}
            options={SIDES}
            onChange={(value) => adjust({ widths: value === "base" ? value : undefined })}
          />
        </div>
      }
    >
      <Crumbs focus={useFocus()} />
      <Flame blocks={blocks} />
    </Card>
  );
}
