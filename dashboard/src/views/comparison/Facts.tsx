// What is known of a build and a machine.
import type { JSX } from "preact";
import type { Fact } from "../../ui/identity";

/** A line breaks inside a flag only if it must. With `other`, the words that it lacks stand out. */
export function Words({ text, other = text }: { text: string; other?: string }): JSX.Element {
  const shared = new Set(other.split(" "));
  const words = text.split(" ");
  return (
    <>
      {words.map((word, index) => (
        <>
          {index > 0 && " "}
          <span class="word">{shared.has(word) ? word : <mark>{word}</mark>}</span>
        </>
      ))}
    </>
  );
}

export function Facts({ facts }: { facts: Pick<Fact, "label" | "head">[] }): JSX.Element {
  return (
    <dl class="facts card-body">
      {facts.map((fact) => (
        <>
          <dt>{fact.label}</dt>
          <dd>
            <Words text={fact.head} />
          </dd>
        </>
      ))}
    </dl>
  );
}
