// What stands in for content that is on its way, absent or out of reach.
import type { ComponentChildren, JSX } from "preact";
import { NOT_FOUND } from "../api/client";
import type { Resource } from "../api/resource";
import { Icon } from "./Icon";

interface NoticeProps {
  title: string;
  role?: "alert";
  children?: ComponentChildren;
}

export function Notice({ title, role, children }: NoticeProps): JSX.Element {
  return (
    <div class="notice" role={role}>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A line about the whole page, with a button if something can be done about it. */
export function Banner(props: { sticky?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <p class={`card warning banner ${props.sticky ? "sticky" : ""}`} role="alert">
      <Icon name="warning" />
      {props.children}
    </p>
  );
}

interface AwaitProps<Reply> {
  resource: Resource<Reply>;
  children: (data: Reply) => ComponentChildren;
}

export function Await<Reply>({ resource, children }: AwaitProps<Reply>): JSX.Element {
  if (resource.state === "ready") return <>{children(resource.data)}</>;
  if (resource.state === "loading") {
    return (
      <div class="notice loading" role="status">
        Loading…
      </div>
    );
  }
  const missing = resource.error.status === NOT_FOUND;
  return (
    <Notice title={missing ? "Not found" : "This could not be loaded"} role="alert">
      <p class="sentence">{resource.error.message}</p>
      {!missing && <button onClick={resource.retry}>Try again</button>}
    </Notice>
  );
}
