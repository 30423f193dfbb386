import type { ComponentChildren, JSX } from "preact";
import { amount } from "./format";
import { usePlaceState } from "./place";

const PAGE_ROWS = 100;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Classes from table.css: `number`, `fit`, `plot`, and `optional` to give way when narrow. */
  class?: string;
}

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  /** How many rows show before the reader asks for more. */
  initialRows?: number;
  /** What the rows beyond `initialRows` have in common, such as "with no clear change". */
  restLabel?: string;
  /** The address of the list's next page, if the rows are not its last. */
  older?: string;
  rowClass?: (row: Row) => string;
  /** For any number of columns: on a phone, each cell is a line under the first. */
  stacks?: boolean;
}

/** A run may have 65,536 blocks, so long tables are revealed a page at a time. */
export function Table<Row>(props: Props<Row>): JSX.Element {
  const { columns, rows, initialRows = PAGE_ROWS, restLabel = "", rowClass } = props;
  const [pages, setPages] = usePlaceState(columns.map(({ title }) => title).join(), 0);
  const shown = rows.slice(0, Math.min(initialRows, PAGE_ROWS) + pages * PAGE_ROWS);
  const hidden = rows.length - shown.length;
  const next = hidden > PAGE_ROWS ? `${PAGE_ROWS} of ${amount(hidden)}` : hidden;
  return (
    <>
      <div class={props.stacks ? "table stacks" : "table"}>
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th scope="col" class={column.class}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr class={rowClass?.(row)}>
                {columns.map((column) => (
                  <td class={column.class} data-title={column.title}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {hidden > 0 && (
        <button class="more" onClick={() => setPages(pages + 1)}>
          Show {next} more {shown.length >= initialRows && restLabel}
        </button>
      )}
      {hidden === 0 && props.older !== undefined && (
        <a class="more" href={props.older}>
          Show older ones
        </a>
      )}
    </>
  );
}
