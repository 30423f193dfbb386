import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";
import { recall, remember } from "../api/storage";

export type Theme = "light" | "dark";

/** For canvases, which must repaint when the style sheet's colours change. */
export const ThemeContext = createContext<Theme>("light");

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function systemTheme(): Theme {
  return prefersDark.matches ? "dark" : "light";
}

/** The style sheet changes before anything is redrawn, so canvases find the new colours. */
function applyTheme(): Theme {
  const chosen = recall("theme");
  const theme = chosen === "light" || chosen === "dark" ? chosen : systemTheme();
  document.documentElement.dataset.theme = theme;
  return theme;
}

/** The theme and a function that flips it. Flipping back to the system's follows it again. */
export function useTheme(): [Theme, () => void] {
  const [theme, setTheme] = useState(applyTheme);
  const refresh = (): void => setTheme(applyTheme());

  useEffect(() => {
    prefersDark.addEventListener("change", refresh);
    return () => prefersDark.removeEventListener("change", refresh);
  }, []);

  const flip = (): void => {
    const other = theme === "dark" ? "light" : "dark";
    remember("theme", other === systemTheme() ? null : other);
    refresh();
  };
  return [theme, flip];
}

/** The value of a colour in theme.css. */
export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
