// A flame graph of one side, coloured by what the engine found changed.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Result } from "../../api/result";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/controls";
import { changeMs, ms } from "../../ui/format";
import { statusTone } from "../../ui/verdict";
import { TintLegend } from "../run/bars/Bars";
import { Flame, type FlameBlock } from "../run/bars/Flame";
import { Crumbs, useFocus } from "../run/bars/focus";
import { adjust, useParameters } from "../run/parameters";

const SIDES = [
  { value: "base", label: "Base" },
  { value: "head", label: "Head" },
];

function flameBlocks(result: Result, side: "base" | "head"): FlameBlock[] {
  const largest = result.blocks.reduce(
    (most, { change_ms }) => Math.max(most, Math.abs(change_ms ?? 0)),
    0,
  );
  return result.blocks.map((block) => {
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
  const side = useParameters().widths === "base" ? "base" : "head";
  const blocks = useMemo(() => flameBlocks(result, side), [result, side]);
  return (
    <Card
      title="Flame graph"
      note={`Widths are ${side}'s mean frame. Colour is a change in self time.`}
      controls={
        <div class="controls flame-controls">
          <TintLegend worse="slower" better="faster" />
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
