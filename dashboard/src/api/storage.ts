// What the browser remembers between visits. Collectors under different prefixes of one host keep
// their values apart. Where storage is forbidden, values last until the page is closed.

const unsaved = new Map<string, string | null>();

function key(name: string): string {
  return `framegate:${new URL(".", location.href).pathname}:${name}`;
}

export function recall(name: string): string | null {
  try {
    return unsaved.get(name) ?? localStorage.getItem(key(name));
  } catch {
    return null;
  }
}

/** Null forgets the value. */
export function remember(name: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(key(name));
    else localStorage.setItem(key(name), value);
  } catch {
    unsaved.set(name, value);
  }
}
