// One benchmark of a job, and the run that the file holds of each side.
import type { JSX } from "preact";
import { Card } from "../ui/Card";
import { ms, plural } from "../ui/format";
import { Heading } from "../ui/Heading";
import { Commit } from "../ui/labels";
import { Passage } from "../ui/Passage";
import { Caveats } from "../views/comparison/Caveats";
import type { Recordings } from "../views/comparison/Curves";
import { origin } from "../views/comparison/ComparisonList";
import { Report, scheduleOf } from "../views/comparison/Report";
import type { Recording } from "../views/run/recording";
import { Run } from "../views/run/Run";
import { type Entry, entryLink, type Job, type SideName } from "./contents";

function titleOf({ benchmark, variant }: Entry): string {
  return [benchmark, variant].filter(Boolean).join(" · ") || "Comparison";
}

function Links({ job, entry }: { job: Job; entry: Entry }): JSX.Element {
  return (
    <>
      {job.benchmarks.length > 1 && (
        <a class="button" href="#/">
          All benchmarks
        </a>
      )}
      {entry.link && /^https?:\/\//.test(entry.link) && (
        <a class="button" href={entry.link}>
          Open in the dashboard
        </a>
      )}
    </>
  );
}

export function EntryView(props: { job: Job; entry: Entry; recordings?: Recordings }): JSX.Element {
  const { job, entry, recordings } = props;
  const { result, measured, error, reference, reproduce } = entry;
  return (
    <>
      <Heading title={titleOf(entry)} controls={<Links job={job} entry={entry} />}>
        {origin(job) && <span>{origin(job)}</span>}
        {job.commit && (
          <span>
            {reference && <Commit id={reference} />}
            {reference && " → "}
            <Commit id={job.commit} />
          </span>
        )}
        {result && <span>{scheduleOf(result)}</span>}
        {entry.owners && <span>owned by {entry.owners.join(", ")}</span>}
      </Heading>
      <Caveats caveats={job.caveats} />
      {entry.skipped && <Passage title="Skipped" text="The change touches none of its paths." />}
      {error && <Passage title="It could not be measured" text={error.message} />}
      {measured && (
        <Card title="Measured" note={`${plural(measured.runs, "run")}, compared with nothing.`}>
          <p class="card-body">
            The mean frame takes <b>{ms(measured.frame.mean_ms)}</b>, and the 99th percentile is{" "}
            {ms(measured.frame.p99_ms)}.
          </p>
        </Card>
      )}
      {result && <Report result={result} recordings={recordings} reproduce={reproduce} />}
      {!result && reproduce && <Passage title="Reproduce it" text={reproduce} />}
    </>
  );
}

interface SideProps {
  entry: Entry;
  index: number;
  side: SideName;
  recording: Recording;
}

export function SideView({ entry, index, side, recording }: SideProps): JSX.Element {
  const run = recording.only?.run ?? 1;
  return (
    <>
      <Heading
        title={`${titleOf(entry)} · ${side}`}
        controls={
          <a class="button" href={entryLink(index)}>
            Back to the comparison
          </a>
        }
      >
        <span>
          Run {run} of {entry.result?.[side]?.runs}, the one that this file holds
        </span>
      </Heading>
      <Run recording={recording} runs={[run]} />
    </>
  );
}
