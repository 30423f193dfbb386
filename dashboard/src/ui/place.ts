// Back and Forward return to where the reader was. The browser tries that before the page has
// fetched its contents, when it is still too short, and knows nothing of what was unfolded.
import { useLayoutEffect, useState } from "preact/hooks";

const PATIENCE_MS = 3000;
const INPUTS = ["wheel", "touchstart", "keydown", "pointerdown"];

/** What is remembered of one entry in the browser's history. */
interface Place {
  path: string;
  scrollY: number;
  values: Map<string, unknown>;
}

/** A toggle or a search changes only the address's parameters, and keeps the values. */
function newPlace(previous?: Place): Place {
  const [path = ""] = location.hash.split("?");
  return { path, scrollY: 0, values: new Map(previous?.path === path ? previous.values : []) };
}

let place = newPlace();

/** State that is not in the address, and that the reader finds again on coming back. */
export function usePlaceState<Value>(name: string, initial: Value): [Value, (next: Value) => void] {
  const [value, setValue] = useState((place.values.get(name) as Value | undefined) ?? initial);
  const change = (next: Value): void => {
    place.values.set(name, next);
    setValue(next);
  };
  return [value, change];
}

export function usePlaceMemory(): void {
  useLayoutEffect(() => {
    const places = new Map<unknown, Place>();
    let restoringUntil = 0;

    const restore = (): void => {
      if (performance.now() > restoringUntil) return;
      scrollTo(0, place.scrollY);
      requestAnimationFrame(restore);
    };
    // The address has changed, but the page still shows the place that is being left.
    const arrive = (): void => {
      if (performance.now() > restoringUntil) place.scrollY = scrollY;
      if (history.state === null) history.replaceState(Math.random(), "");
      const known = places.get(history.state);
      place = known ?? newPlace(place);
      places.set(history.state, place);
      restoringUntil = known ? performance.now() + PATIENCE_MS : 0;
      restore();
    };

    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    history.scrollRestoration = "manual";
    arrive();
    addEventListener("popstate", arrive, options);
    for (const input of INPUTS) addEventListener(input, () => (restoringUntil = 0), options);
    return () => listening.abort();
  }, []);
}
