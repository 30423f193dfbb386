// What the browser remembers between visits. Collectors under different prefixes of one host keep
// their values apart. Where storage is forbidden, values last until the page is closed.

const unsaved = new Map<string, string | null>();

function key(name: string): string {
  return `framegate:${new URL(".", location.href).pathname}:${name}`;
}

/** In sessionStorage a value lasts as long as its tab. */
type Store = "localStorage" | "sessionStorage";

export function recall(name: string, store: Store = "localStorage"): string | null {
  try {
    return unsaved.get(name) ?? window[store].getItem(key(name));
  } catch {
    return null;
  }
}

/** Null forgets the value. */
export function remember(name: string, value: string | null, store: Store = "localStorage"): void {
  try {
    if (value === null) window[store].removeItem(key(name));
    else window[store].setItem(key(name), value);
  } catch {
    unsaved.set(name, value);
  }
}
