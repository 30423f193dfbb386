import type { JSX } from "preact";
import { Card } from "../../ui/Card";

function shellWord(text: string): string {
  return /^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The commands that fill a project, or that make the first one. */
export function FirstSteps({ project }: { project?: string }): JSX.Element {
  const url = new URL(".", location.href).href.replace(/\/$/, "");
  const token = project ? "a token with the write scope" : "the admin token";
  return (
    <Card title="Nothing is measured yet" note="Three steps put a benchmark here.">
      <ol class="steps card-body">
        <li>
          Put {token} in <code>FRAMEGATE_TOKEN</code>, and point the runner here.
          <pre>
            export FRAMEGATE_URL={shellWord(url)} FRAMEGATE_PROJECT={project ?? "my-game"}
          </pre>
        </li>
        <li>
          Measure a program that calls <code>FG_FRAME()</code>, or take a CSV capture.
          <pre>framegate run --out runs -- ./game --benchmark</pre>
        </li>
        <li>
          Upload the runs{project ? "" : ", which creates the project"}, and reload this page.
          <pre>framegate upload runs --benchmark city --commit "$(git rev-parse HEAD)"</pre>
        </li>
      </ol>
    </Card>
  );
}
