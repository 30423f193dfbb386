import type { JSX } from "preact";
import type { Caveat } from "../../api/result";
import { Icon } from "../../ui/Icon";

export function Caveats({ caveats }: { caveats: Caveat[] }): JSX.Element | null {
  if (caveats.length === 0) return null;
  return (
    <ul class="card" aria-label="Caveats">
      {caveats.map(({ code, message }) => (
        <li class="warning">
          <Icon name="warning" />
          <span>{message}</span>
          <code class="muted optional">{code}</code>
        </li>
      ))}
    </ul>
  );
}
