import type { JSX } from "preact";
import { collectorUrl } from "../../api/client";
import { useMay } from "../../api/session";
import { Card } from "../../ui/Card";
import { links } from "../../ui/route";

function shellWord(text: string): string {
  return /^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The commands that fill a project, or that make the first one. */
export function FirstSteps({ project }: { project?: string }): JSX.Element {
  const isAdmin = useMay("admin", project);
  return (
    <Card title="Nothing is measured yet" note="This page changes when the first runs arrive.">
      <ol class="steps card-body">
        <li>
          Put {project ? "a token with the write scope" : "the admin token"} in{" "}
          <code>FRAMEGATE_TOKEN</code>, and point the runner here.{" "}
          {project && isAdmin && <a href={links.settings(project)}>Make a token</a>}
          <pre>
            export FRAMEGATE_URL={shellWord(collectorUrl())} FRAMEGATE_PROJECT=
            {project ?? "my-game"}
          </pre>
        </li>
        <li>
          In the game's repository, describe its benchmark and measure its last commits
          {project ? "" : ", which makes the project"}.
          <pre>{"framegate init\nframegate backfill HEAD~20..HEAD"}</pre>
        </li>
        <li>
          Or upload runs of any program that calls <code>FG_FRAME()</code>, or a CSV capture.
          <pre>
            {"framegate run --out runs -- ./game --benchmark\n"}
            framegate upload runs --benchmark city --commit "$(git rev-parse HEAD)"
          </pre>
        </li>
      </ol>
    </Card>
  );
}
