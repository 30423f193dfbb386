import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import { mib, plural } from "../../ui/format";

/** How much a project stores. It is left out until it is known, and for an empty project. */
export function Size({ project }: { project: string }): JSX.Element | null {
  const reply = useResource(api.size(project));
  if (reply.state !== "ready" || reply.data.submissions === 0) return null;
  const { submissions, raw_bytes, frame_time_bytes, archive_bytes } = reply.data;
  const inMib = (bytes: number): string => mib(bytes / 2 ** 20);
  return (
    <span>
      {plural(submissions, "upload")}, with {inMib(raw_bytes + frame_time_bytes)} of runs
      {archive_bytes > 0 && ` and ${inMib(archive_bytes)} of archived files`}
    </span>
  );
}
