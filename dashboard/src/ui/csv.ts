// Tables as files for spreadsheets.

export type Cell = string | number | null | undefined;

/** Makes Excel read the file as UTF-8. */
const BYTE_ORDER_MARK = "\uFEFF";

/** A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. */
function cellText(cell: Cell): string {
  if (typeof cell !== "string") return `${cell ?? ""}`;
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return `"${inert.replaceAll('"', '""')}"`;
}

export function saveCsv(name: string, rows: Cell[][]): void {
  const lines = rows.map((row) => `${row.map(cellText).join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
