export type Query = Partial<Record<string, string>>;

/** `a/b?c=d`, with every part escaped and undefined parameters left out. */
export function address(segments: string[], query: Query = {}): string {
  const parameters = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  const path = segments.map(encodeURIComponent).join("/");
  return parameters.length === 0 ? path : `${path}?${parameters.join("&")}`;
}
