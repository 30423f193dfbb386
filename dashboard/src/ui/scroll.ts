// Back and Forward return to where the reader was. The browser tries that before the page has
// fetched its contents, when it is still too short.
import { useLayoutEffect } from "preact/hooks";

const PATIENCE_MS = 3000;
const INPUTS = ["wheel", "touchstart", "keydown", "pointerdown"];

export function useScrollMemory(): void {
  useLayoutEffect(() => {
    const positions = new Map<unknown, number>();
    let entry: unknown; // Names the present entry of the browser's history.
    let restoringUntil = 0;

    const restore = (): void => {
      if (performance.now() > restoringUntil) return;
      scrollTo(0, positions.get(entry) ?? 0);
      requestAnimationFrame(restore);
    };
    const arrive = (): void => {
      if (history.state === null) history.replaceState(Math.random(), "");
      entry = history.state;
      restoringUntil = positions.has(entry) ? performance.now() + PATIENCE_MS : 0;
      restore();
    };
    const note = (): void => {
      if (performance.now() > restoringUntil) positions.set(entry, scrollY);
    };

    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    history.scrollRestoration = "manual";
    arrive();
    addEventListener("popstate", arrive, options);
    addEventListener("scroll", note, options);
    for (const input of INPUTS) addEventListener(input, () => (restoringUntil = 0), options);
    return () => listening.abort();
  }, []);
}
