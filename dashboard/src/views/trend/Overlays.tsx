// Chooses other variants, machines and branches to draw beside a trend.
import type { JSX } from "preact";
import { Select } from "../../ui/controls";
import { Icon } from "../../ui/Icon";
import { MAX_OVERLAYS, OVERLAY_SEPARATOR, type Source } from "./companions";

interface Props {
  offered: Source[];
  chosen: Source[];
  onChange: (overlay: string | undefined) => void;
}

export function Overlays({ offered, chosen, onChange }: Props): JSX.Element {
  const keys = chosen.map(({ key }) => key);
  const rest = offered.filter(({ key }) => !keys.includes(key));
  const choose = (next: string[]): void => onChange(next.join(OVERLAY_SEPARATOR) || undefined);
  return (
    <>
      {chosen.map(({ key, label }) => (
        <button
          key={key}
          class="chip"
          aria-label={`Remove the overlay ${label}`}
          onClick={() => choose(keys.filter((other) => other !== key))}
        >
          {label}
          <Icon name="cross" />
        </button>
      ))}
      {rest.length > 0 && chosen.length < MAX_OVERLAYS && (
        <Select
          label="Overlay"
          value=""
          options={[
            { value: "", label: "Overlay…" },
            ...rest.map(({ key, label }) => ({ value: key, label })),
          ]}
          onChange={(key) => choose([...keys, key])}
        />
      )}
    </>
  );
}
