import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Comparison } from "../../api/types";
import { links } from "../../ui/route";
import { Heading } from "../../ui/Heading";
import { Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { linkToTrend } from "../trend/subject";
import type { Caveat } from "../../api/result";
import { Caveats } from "./Caveats";
import { Commits, origin } from "./ComparisonList";
import { storedRecordings } from "./Curves";
import { Report, scheduleOf } from "./Report";

export function ComparisonView({ project, id }: { project: string; id: string }): JSX.Element {
  const reply = useResource(api.comparison(project, id));
  return <Await resource={reply}>{(data) => <Page project={project} comparison={data} />}</Await>;
}

/** History never expires, and the runs of a pull request may. */
function withdrawals({ base_withdrawn, head_withdrawn, result }: Comparison): Caveat[] {
  const base = result.schedule === "stored" ? "withdrawn" : "withdrawn, or have expired";
  const messages = [
    base_withdrawn && `The base's runs were ${base}. This verdict was made with them.`,
    head_withdrawn && "The head's runs were withdrawn, or have expired.",
  ];
  return messages.flatMap((message) => (message ? [{ code: "withdrawn", message }] : []));
}

function Page({ project, comparison }: { project: string; comparison: Comparison }): JSX.Element {
  const { benchmark, variant, machine, track, result, base_submission, head_submission } =
    comparison;
  const base = comparison.base_withdrawn ? null : base_submission;
  return (
    <>
      <Heading
        title={`${benchmark} · ${variant}`}
        controls={
          <a class="button" href={links.trend(project, track)}>
            See the trend
          </a>
        }
      >
        {origin(comparison) && <span>{origin(comparison)}</span>}
        <Commits {...comparison} />
        <span>{scheduleOf(result)}</span>
        <span>{machine}</span>
        <Time at={comparison.created_at} />
      </Heading>
      <Caveats caveats={withdrawals(comparison)} />
      <Report
        result={result}
        reproduce={comparison.reproduce}
        recordings={
          comparison.head_withdrawn ? undefined : storedRecordings(project, base, head_submission)
        }
        blockLink={linkToTrend(project, track)}
      />
    </>
  );
}
