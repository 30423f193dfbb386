// The frame around every view: the address, the token and the theme.
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { SessionContext } from "../api/session";
import { usePlaceMemory } from "../ui/place";
import { ThemeContext, useTheme } from "../ui/theme";
import { parseRoute, type Route, takeTokenFromAddress } from "../ui/route";
import { Shell } from "./Shell";
import { acceptLinkToken, useTokens } from "./tokens";

/** The last two tell of signing out in another tab, which signs out of all. */
const EVENTS = ["hashchange", "storage", "pageshow"];

function readAddress(): Route {
  const offered = takeTokenFromAddress();
  if (offered !== null) acceptLinkToken(offered);
  return parseRoute(location.hash);
}

export function App(): JSX.Element {
  const [route, setRoute] = useState(readAddress);
  const tokens = useTokens("project" in route ? route.project : "");
  const [theme, flipTheme] = useTheme();

  useLayoutEffect(() => {
    const read = (): void => setRoute(readAddress());
    for (const event of EVENTS) addEventListener(event, read);
    return () => EVENTS.forEach((event) => removeEventListener(event, read));
  }, []);
  usePlaceMemory();

  return (
    <SessionContext.Provider value={tokens}>
      <ThemeContext.Provider value={theme}>
        <Shell route={route} tokens={tokens} onFlipTheme={flipTheme} />
      </ThemeContext.Provider>
    </SessionContext.Provider>
  );
}
