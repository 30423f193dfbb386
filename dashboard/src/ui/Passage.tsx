import type { JSX } from "preact";
import { Card } from "./Card";

/** Text to be read or copied as it is. */
export function Passage({ title, text }: { title: string; text: string }): JSX.Element {
  return (
    <Card title={title}>
      <div class="card-body">
        <pre>{text}</pre>
      </div>
    </Card>
  );
}
