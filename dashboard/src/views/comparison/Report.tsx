// A comparison's result. It needs only the document, and repeats the engine's judgements without
// making any of its own.
import type { JSX } from "preact";
import type { Caveat, Result } from "../../api/result";
import { BlockName } from "../../ui/BlockName";
import { changeMs, changePercent, ms, range } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { verdictLook } from "../../ui/verdict";
import { Blocks, type BlockLink } from "./Blocks";
import { Counters, Hitches, Rules, WarmupChange } from "./details";
import { Metrics } from "./Metrics";
import { Figures, Identities } from "./sides";

interface Props {
  result: Result;
  blockLink?: BlockLink;
}

export function Report({ result, blockLink }: Props): JSX.Element {
  return (
    <>
      <Headline result={result} blockLink={blockLink} />
      {result.caveats.length > 0 && <Caveats caveats={result.caveats} />}
      {result.rules.length > 0 && <Rules findings={result.rules} />}
      {result.metrics.length > 0 && <Metrics result={result} />}
      {result.blocks.length > 0 && <Blocks result={result} blockLink={blockLink} />}
      {result.hitches.length > 0 && <Hitches result={result} />}
      <div class="columns">
        <div class="stack">
          <Figures result={result} />
          {result.warmup && <WarmupChange warmup={result.warmup} frames={result.warmup_frames} />}
        </div>
        <div class="stack">
          <Identities result={result} />
          {result.counters.length > 0 && <Counters counters={result.counters} />}
        </div>
      </div>
    </>
  );
}

function Headline({ result, blockLink }: Props): JSX.Element {
  const { label, tone, icon } = verdictLook(result.verdict);
  const { frame } = result;
  const [first] = result.blocks;
  // A failure that only a rule caused has no culprit among the blocks.
  const slowed = result.metrics.some((metric) => metric.verdict === "regression");
  const culprit = slowed && (first?.change_ms ?? 0) > 0 && first;
  return (
    <section class={`headline ${tone}`} aria-label="Verdict">
      <div class="headline-mark">
        <Icon name={icon} />
      </div>
      <div class="headline-words">
        <h2>{label}</h2>
        <p>{result.reason}</p>
        {result.report_only && <p class="muted">Report only: this verdict fails no job.</p>}
        {culprit && (
          <p>
            Likeliest culprit: <BlockName {...culprit} href={blockLink?.(culprit)} />,{" "}
            <span class="unbroken">{changeMs(culprit.change_ms)}</span> a frame.
          </p>
        )}
      </div>
      {frame && (
        <dl class="stats">
          <div>
            <dt>{result.gate === null ? "Mean frame time" : "Mean time"}</dt>
            <dd class="large">{ms(frame.head_ms)}</dd>
            <dd class="muted">from {ms(frame.base_ms)}</dd>
          </div>
          <div>
            <dt>Change</dt>
            <dd class="large toned">{changePercent(frame.change_pct)}</dd>
            <dd class="muted">{range(frame.low_pct, frame.high_pct, changePercent)}</dd>
          </div>
        </dl>
      )}
    </section>
  );
}

function Caveats({ caveats }: { caveats: Caveat[] }): JSX.Element {
  return (
    <ul class="card" aria-label="Caveats">
      {caveats.map(({ code, message }) => (
        <li class="warning">
          <Icon name="warning" />
          <span>{message}</span>
          <code class="muted optional">{code}</code>
        </li>
      ))}
    </ul>
  );
}
