// The question before a project keeps its data for a shorter time.
import type { Changer } from "../../api/change";
import { api } from "../../api/client";
import type { Project } from "../../api/types";
import { plural } from "../../ui/format";
import { ask } from "../../ui/question";

type Periods = Partial<Pick<Project, "keep_raw_days" | "keep_pull_request_days">>;

/** Zero stands for "for ever". */
function ifShorter(days: number | undefined, before: number): number | undefined {
  return days && days < (before || Infinity) ? days : undefined;
}

/** Resolves to whether the periods may be saved. It asks only if one of them is shorter. */
export async function agreeToPeriods(
  project: Project,
  periods: Periods,
  send: Changer["send"],
): Promise<boolean> {
  const raw = ifShorter(periods.keep_raw_days, project.keep_raw_days);
  const pulls = ifShorter(periods.keep_pull_request_days, project.keep_pull_request_days);
  if (!raw && !pulls) return true;

  const query = { keep_raw_days: raw?.toString(), keep_pull_request_days: pulls?.toString() };
  const expiry = await send(api.expiry(project.slug, query));
  if (!expiry) return false;
  const loss = (
    <>
      {raw && (
        <p>
          Each frame's blocks, counters and log messages will be deleted after {plural(raw, "day")}.
          Those of <b>{plural(expiry.raw_submissions, "submission")}</b> go now.
        </p>
      )}
      {pulls && (
        <p>
          The runs of pull requests and of pairs, and the comparisons of pull requests, will be
          deleted after {plural(pulls, "day")}. <b>{plural(expiry.submissions, "submission")}</b>{" "}
          and <b>{plural(expiry.comparisons, "comparison")}</b> go now.
        </p>
      )}
    </>
  );
  return ask({ title: "Keep data for less time?", loss, action: "Save and delete" });
}
