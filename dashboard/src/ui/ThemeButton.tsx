import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { Icon } from "./Icon";
import { ThemeContext } from "./theme";

export function ThemeButton({ onFlip }: { onFlip: () => void }): JSX.Element {
  const dark = useContext(ThemeContext) === "dark";
  const label = `Switch to the ${dark ? "light" : "dark"} theme`;
  return (
    <button class="quiet" aria-label={label} title={label} onClick={onFlip}>
      <Icon name={dark ? "sun" : "moon"} />
    </button>
  );
}
