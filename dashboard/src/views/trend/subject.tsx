// What a trend is of: the frame, a block or a counter. Addresses hold names, and the API takes ids.
import type { JSX } from "preact";
import type { Query } from "../../api/address";
import type { Measure, Series } from "../../api/types";
import { links, type TrendChoice } from "../../ui/route";
import { BlockName } from "../../ui/BlockName";
import { MAIN_THREAD } from "../../ui/path";
import type { BlockLink } from "../comparison/Blocks";
import { ADJUSTED, chosenMetric } from "./metrics";

export type Subject = Pick<TrendChoice, "thread" | "block" | "counter">;

export function subjectKey({ thread = MAIN_THREAD, block, counter }: Subject): string {
  return JSON.stringify(block === undefined ? [counter] : [thread, block]);
}

/** Undefined if the track's history has no such name. */
export function subjectQuery(series: Series, subject: Subject): Query | undefined {
  const { block: path, thread = MAIN_THREAD, counter: name } = subject;
  if (path !== undefined) {
    const block = series.blocks.find((known) => known.path === path && known.thread === thread);
    return block && { block: block.id };
  }
  if (name === undefined) return {};
  const counter = series.counters.find((known) => known.name === name);
  return counter && { counter: counter.id };
}

export function choiceOf({ block, counter, metric }: Measure): TrendChoice {
  return {
    thread: block?.thread,
    block: block?.path,
    counter: counter?.name,
    metric: metric.replace(ADJUSTED, ""),
    times: metric.startsWith(ADJUSTED) ? "adjusted" : "solo",
  };
}

export function selfTimeOf({ thread, path }: { thread: string; path: string }): TrendChoice {
  return { thread, block: path, metric: "self_ms" };
}

export function linkToTrend(project: string, track: string): BlockLink {
  return (block) => links.trend(project, track, selfTimeOf(block));
}

/** Whether a change shows in what is plotted. A block's total holds the blocks inside it. */
export function showsIn(change: Measure, choice: TrendChoice): boolean {
  const moved = choiceOf(change);
  const plotted = chosenMetric(choice);
  if (plotted.value !== "total_ms") {
    return subjectKey(moved) === subjectKey(choice) && chosenMetric(moved) === plotted;
  }
  const { thread = MAIN_THREAD, block = "" } = choice;
  return moved.thread === thread && `${moved.block ?? ""}/`.startsWith(`${block}/`);
}

export function subjectText({ block, counter }: Subject): string {
  return block ?? counter ?? "Frame time";
}

export function SubjectName({ subject }: { subject: Subject }): JSX.Element {
  if (subject.block === undefined) return <>{subjectText(subject)}</>;
  return <BlockName path={subject.block} thread={subject.thread ?? null} />;
}
