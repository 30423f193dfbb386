// A block's path is its names joined by `/`, with `/` and `\` in a name escaped by `\`.

export const MAIN_THREAD = "main";

/** History keeps sections and loadings as it does blocks, with these in place of a thread. */
export const SECTION_ROLE = "(section)";
export const LOADING_ROLE = "(loading)";

/** The names in a path, outermost first and still escaped. */
export function splitPath(path: string): string[] {
  return path.match(/(?:\\.|[^\\/])+/gs) ?? [path];
}

export function unescapeName(name: string): string {
  return name.replace(/\\(.)/gs, "$1");
}

/** An empty parent makes an outermost block. */
export function joinPath(parent: string, name: string): string {
  return `${parent}${parent && "/"}${name.replace(/[\\/]/g, "\\$&")}`;
}
