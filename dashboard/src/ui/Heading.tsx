import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = `${title} · framegate`;
    return () => {
      document.title = "framegate";
    };
  }, [title]);
}

interface Props {
  title: string;
  /** A line of facts under the title. */
  children?: ComponentChildren;
  controls?: ComponentChildren;
}

/** The top of a view. On arrival it takes the focus, as a newly loaded page would. */
export function Heading({ title, children, controls }: Props): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useTitle(title);
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <div class="heading">
      <div>
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {children && <p class="meta">{children}</p>}
      </div>
      {controls && <div class="controls">{controls}</div>}
    </div>
  );
}
