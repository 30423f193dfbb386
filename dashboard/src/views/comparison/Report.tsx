// A comparison's result. It needs only the document, and repeats the engine's judgements without
// making any of its own.
import type { JSX } from "preact";
import type { Result } from "../../api/result";
import { BlockName } from "../../ui/BlockName";
import { changeMs, changePercent, ms, range } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Passage } from "../../ui/Passage";
import { outcomeLook, verdictLook } from "../../ui/verdict";
import { Blocks, type BlockLink } from "./Blocks";
import { Caveats } from "./Caveats";
import { Curves, type Recordings } from "./Curves";
import { figureOf } from "./Decided";
import { Counters, Hitches, Rules, WarmupChange } from "./details";
import { DifferenceFlame } from "./DifferenceFlame";
import { Functions, lineText } from "./Functions";
import { Metrics } from "./Metrics";
import { asDecided, Loadings, Sections } from "./Sections";
import { Figures, Identities } from "./sides";

const SCHEDULES: Partial<Record<string, string>> = {
  lockstep: "run in lockstep",
  interleaved: "interleaved runs",
  stored: "against stored runs",
  unpaired: "unpaired runs",
};

export function scheduleOf({ schedule }: Result): string {
  return SCHEDULES[schedule] ?? schedule;
}

interface Props {
  result: Result;
  /** Where the sides' runs are. Without them there are no curves, and no way to a frame. */
  recordings?: Recordings;
  blockLink?: BlockLink;
  /** A command that makes the comparison again. */
  reproduce?: string | null;
  /** Its times are those of a trend, which the sides' own figures would contradict. */
  adjusted?: boolean;
}

export function Report(props: Props): JSX.Element {
  const { result: whole, recordings, blockLink, reproduce, adjusted } = props;
  const result = asDecided(whole);
  return (
    <>
      <Headline result={result} blockLink={blockLink} />
      <Caveats caveats={result.caveats} />
      {result.rules.length > 0 && <Rules findings={result.rules} />}
      {!!whole.sections?.length && <Sections result={whole} blockLink={blockLink} />}
      {result.metrics.length > 0 && <Metrics result={result} />}
      {result.blocks.length > 0 && <Blocks result={result} blockLink={blockLink} />}
      {result.sampling && (
        <Functions sampling={result.sampling} functions={result.functions ?? []} />
      )}
      {recordings && <Curves result={whole} recordings={recordings} />}
      {!recordings && result.hitches.length > 0 && <Hitches result={result} />}
      {result.blocks.length + (result.calls?.length ?? 0) > 0 && (
        <DifferenceFlame result={result} />
      )}
      <div class="columns">
        <div class="stack">
          {!adjusted && <Figures result={result} />}
          {result.warmup && <WarmupChange warmup={result.warmup} frames={result.warmup_frames} />}
          {result.counters.length > 0 && <Counters counters={result.counters} />}
        </div>
        <div class="stack">
          {!!whole.loadings?.length && <Loadings result={whole} blockLink={blockLink} />}
          <Identities result={result} />
        </div>
      </div>
      {reproduce && <Passage title="Reproduce it" text={reproduce} />}
    </>
  );
}

const CONDITIONS = {
  own_code: "own code",
  same_work: "same work",
  free: "free to slow",
  not_slower: "not slower",
};
const MARKS: Partial<Record<string, string>> = { yes: "✓", no: "✗" };

function Conditions({ result: { conditions } }: Props): JSX.Element | null {
  if (!conditions || conditions.same_work === "unknown") return null;
  const states = Object.entries(CONDITIONS).map(
    ([name, words]) => `${MARKS[conditions[name] ?? ""] ?? "?"} ${words}`,
  );
  return <p class="muted">A pass needs: {states.join(" · ")}</p>;
}

function Headline({ result, blockLink }: Props): JSX.Element {
  const { label, tone, icon } = outcomeLook(result);
  const { frame, culprit, suspect, headline } = result;
  const change = headline ?? frame;
  const where = result.section ? ` in ${result.section}` : "";
  const mean = `${result.gate === null ? "Mean frame time" : "Mean time"}${where}`;
  return (
    <section class={`headline ${tone}`} aria-label="Verdict">
      <div class="headline-mark">
        <Icon name={icon} />
      </div>
      <div class="headline-words">
        <h2>{label}</h2>
        <p>{result.reason}</p>
        {verdictLook(result.verdict).tone === "undecided" && (
          <p>
            <b>This is not a pass.</b> {result.next_step}
          </p>
        )}
        {result.verdict === "regression" && result.next_step && <p>{result.next_step}</p>}
        {result.verdict !== "regression" && <Conditions result={result} />}
        {result.report_only && <p class="muted">Report only: this verdict fails no job.</p>}
        {culprit && (
          <p>
            Culprit:{" "}
            <BlockName
              {...culprit}
              href={result.blocks[0]?.outside ? undefined : blockLink?.(culprit)}
            />
            , <span class="unbroken">{changeMs(culprit.change_ms)}</span> a frame.
          </p>
        )}
        {suspect && (
          <p>
            Look at {suspect.file && `${lineText(suspect)} in `}
            <b>{suspect.function}</b>.
          </p>
        )}
      </div>
      {change && (
        <dl class="stats">
          {frame && (
            <div>
              <dt>{frame.undisturbed ? `${mean}, undisturbed frames` : mean}</dt>
              <dd class="large">{ms(frame.head_ms)}</dd>
              <dd class="muted">from {ms(frame.base_ms)}</dd>
            </div>
          )}
          <div>
            <dt>{!headline || headline.label === mean ? "Change" : headline.label}</dt>
            <dd class="large toned">
              {headline ? figureOf(headline) : changePercent(change.change_pct)}
            </dd>
            {change.change_pct !== null && (
              <dd class="muted">{range(change.low_pct, change.high_pct, changePercent)}</dd>
            )}
          </div>
        </dl>
      )}
    </section>
  );
}
