// Two commits of a trend, compared on request.
import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import { links } from "../../ui/route";
import { Heading } from "../../ui/Heading";
import { Await } from "../../ui/states";
import { linkToTrend } from "../trend/subject";
import { Commits } from "./ComparisonList";
import { storedRecordings } from "./Curves";
import { Report, scheduleOf } from "./Report";

export function BetweenView(props: { project: string; base: string; head: string }): JSX.Element {
  const { project } = props;
  const reply = useResource(api.between(project, props.base, props.head));
  return (
    <Await resource={reply}>
      {({ base, head, result, reproduce }) => (
        <>
          <Heading
            title={`${head.benchmark} · ${head.variant}`}
            controls={
              <a class="button" href={links.trend(project, head.track)}>
                See the trend
              </a>
            }
          >
            <Commits base_commit={base.commit} commit={head.commit} />
            <span>{scheduleOf(result)}</span>
            <span>{head.machine}</span>
          </Heading>
          <Report
            result={result}
            reproduce={reproduce}
            recordings={storedRecordings(project, base.id, head.id)}
            blockLink={linkToTrend(project, head.track)}
          />
        </>
      )}
    </Await>
  );
}
