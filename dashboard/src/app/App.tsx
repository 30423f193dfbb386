// The frame around every view: the address, the token and the theme.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { SessionContext } from "../api/session";
import { recall, remember } from "../api/storage";
import { ThemeContext, useTheme } from "../ui/theme";
import { parseRoute, type Route, takeTokenFromAddress } from "../ui/route";
import { Shell } from "./Shell";

interface Place {
  route: Route;
  token: string | null;
}

function readPlace(): Place {
  const offered = takeTokenFromAddress();
  if (offered !== null) remember("token", offered);
  return { route: parseRoute(location.hash), token: recall("token") };
}

export function App(): JSX.Element {
  const [{ route, token }, setPlace] = useState(readPlace);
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
      refresh();
    };
    return { token, setToken };
  }, [token]);

  return (
    <SessionContext.Provider value={session}>
      <ThemeContext.Provider value={theme}>
        <Shell route={route} onFlipTheme={flipTheme} />
      </ThemeContext.Provider>
    </SessionContext.Provider>
  );
}
