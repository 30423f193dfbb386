import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";

interface Props {
  title: ComponentChildren;
  /** A sentence on how to read the contents. */
  note?: ComponentChildren;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, note, controls, children }: Props): JSX.Element {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <div>
          <h2 id={id}>{title}</h2>
          {note && <p class="muted">{note}</p>}
        </div>
        {controls}
      </header>
      {children}
    </section>
  );
}
