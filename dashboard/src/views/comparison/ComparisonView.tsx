import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Comparison } from "../../api/types";
import { links } from "../../ui/route";
import { Heading } from "../../ui/Heading";
import { Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { linkToTrend } from "../trend/subject";
import { Commits, origin } from "./ComparisonList";
import { storedRecordings } from "./Curves";
import { Report, scheduleOf } from "./Report";

export function ComparisonView({ project, id }: { project: string; id: string }): JSX.Element {
  const reply = useResource(api.comparison(project, id));
  return <Await resource={reply}>{(data) => <Page project={project} comparison={data} />}</Await>;
}

function Page({ project, comparison }: { project: string; comparison: Comparison }): JSX.Element {
  const { benchmark, variant, machine, track, result, base_submission, head_submission } =
    comparison;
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
      <Report
        result={result}
        reproduce={comparison.reproduce}
        recordings={storedRecordings(project, base_submission, head_submission)}
        blockLink={linkToTrend(project, track)}
      />
    </>
  );
}
