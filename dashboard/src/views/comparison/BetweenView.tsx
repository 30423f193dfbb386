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
import { Report } from "./Report";

interface Props {
  project: string;
  base: string;
  head: string;
  times?: string;
}

export function BetweenView(props: Props): JSX.Element {
  const { project } = props;
  const reply = useResource(api.between(project, props.base, props.head, props.times));
  return (
    <Await resource={reply}>
      {({ base, head, times, result, reproduce }) => (
        <>
          <Heading
            title={`${head.benchmark} · ${head.variant}`}
            controls={
              <>
                {times === "adjusted" && (
                  <a class="button" href={links.between(project, base.id, head.id, "solo")}>
                    Compare their solo runs
                  </a>
                )}
                <a class="button" href={links.trend(project, head.track)}>
                  See the trend
                </a>
              </>
            }
          >
            <Commits base_commit={base.commit} commit={head.commit} />
            <span>{times === "adjusted" ? "adjusted times" : "solo runs"}</span>
            <span>{head.machine}</span>
          </Heading>
          <Report
            result={result}
            reproduce={reproduce}
            recordings={times === "solo" ? storedRecordings(project, base.id, head.id) : undefined}
            adjusted={times === "adjusted"}
            blockLink={linkToTrend(project, head.track)}
          />
        </>
      )}
    </Await>
  );
}
