import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { SubmissionFigures } from "../../api/types";
import { links } from "../../ui/route";
import { Heading } from "../../ui/Heading";
import { Commit, Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { ComparisonsUsing, origin } from "../comparison/ComparisonList";
import { storedRecording } from "./recording";
import { Run, RunPicker } from "./Run";

export function RunView({ project, id }: { project: string; id: string }): JSX.Element {
  const reply = useResource(api.submission(project, id));
  return <Await resource={reply}>{(data) => <Page project={project} submission={data} />}</Await>;
}

function Page(props: { project: string; submission: SubmissionFigures }): JSX.Element {
  const { project, submission } = props;
  const runs = Array.from({ length: submission.run_count }, (_, index) => index + 1);
  return (
    <>
      <Heading
        title={`${submission.benchmark} · ${submission.variant}`}
        controls={
          <>
            <RunPicker runs={runs} />
            <a class="button" href={links.trend(project, submission.track)}>
              See the trend
            </a>
          </>
        }
      >
        {origin(submission) && <span>{origin(submission)}</span>}
        <Commit id={submission.commit} />
        <span>{submission.machine}</span>
        <Time at={submission.created_at} />
      </Heading>
      <Run recording={storedRecording(project, submission.id)} runs={runs} />
      <ComparisonsUsing project={project} submission={submission.id} />
    </>
  );
}
