// What is known of a build and a machine.
import type { JSX } from "preact";
import type { Fact } from "../../ui/identity";

/** A line never breaks inside a flag. With `other`, the words that it lacks stand out. */
export function Words({ text, other = text }: { text: string; other?: string }): JSX.Element {
  const shared = new Set(other.split(" "));
  const words = text.split(" ");
  const alike = words.some((word) => shared.has(word));
  return (
    <>
      {words.map((word, index) => (
        <>
          {index > 0 && " "}
          <span class="word">{alike && !shared.has(word) ? <mark>{word}</mark> : word}</span>
        </>
      ))}
    </>
  );
}

export function Facts({ facts }: { facts: Fact[] }): JSX.Element {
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
