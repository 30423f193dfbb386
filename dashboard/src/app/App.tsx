// The frame around every view: the address, the token and the theme.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { SessionContext } from "../api/session";
import { recall, remember } from "../api/storage";
import { ThemeContext, useTheme } from "../ui/theme";
import { parseRoute, type Route, takeTokenFromAddress } from "../ui/route";
import { useScrollMemory } from "../ui/scroll";
import { Shell } from "./Shell";

interface Place {
  route: Route;
  saved: string | null;
  /** A link's token never replaces the saved one. It stays with the tab that opened the link. */
  linked: string | null;
}

function readPlace(): Place {
  const offered = takeTokenFromAddress();
  if (offered !== null && recall("token") === null) remember("token", offered);
  else if (offered !== null) remember("link-token", offered, "sessionStorage");
  const saved = recall("token");
  const linked = saved && recall("link-token", "sessionStorage");
  return { route: parseRoute(location.hash), saved, linked };
}

export function App(): JSX.Element {
  const [{ route, saved, linked }, setPlace] = useState(readPlace);
  const [linkedFor, setLinkedFor] = useState<string>();
  const project = "project" in route ? route.project : "";
  const token = linkedFor === project ? (linked ?? saved) : saved;
  const [theme, flipTheme] = useTheme();
  const refresh = (): void => setPlace(readPlace());

  useLayoutEffect(() => {
    addEventListener("hashchange", refresh);
    addEventListener("storage", refresh); // Signing out in one tab signs out of all.
    return () => {
      removeEventListener("hashchange", refresh);
      removeEventListener("storage", refresh);
    };
  }, []);

  const session = useMemo(() => {
    const setToken = (next: string | null): void => {
      remember("token", next);
      remember("link-token", null, "sessionStorage");
      refresh();
    };
    const hasOther = linked !== null && linked !== token;
    return { token, setToken, tryLinkToken: hasOther ? () => setLinkedFor(project) : undefined };
  }, [token, linked, project]);
  useScrollMemory();

  return (
    <SessionContext.Provider value={session}>
      <ThemeContext.Provider value={theme}>
        <Shell route={route} onFlipTheme={flipTheme} />
      </ThemeContext.Provider>
    </SessionContext.Provider>
  );
}
