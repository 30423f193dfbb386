// A trend's plot, driven by the pointer or the keyboard.
import type { CSSProperties, JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import { plural } from "../../../ui/format";
import { ThemeContext } from "../../../ui/theme";
import type { TrendMetric } from "../metrics";
import type { Point, Sheet } from "../points";
import { Details } from "./Details";
import type { Marks } from "./marks";
import { createPlot } from "./plot";

const STEPS: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/** uPlot hides a cursor that lies outside the plot. */
const NOWHERE = { left: -10, top: -10 };

interface Props {
  sheet: Sheet;
  metric: TrendMetric;
  marks: Marks;
  onPick: (point: Point) => void;
  /** Without commits, it asks for the whole trend again. */
  onZoom: (from?: string, to?: string) => void;
}

function pick({ sheet, onPick }: Props, place: number): void {
  const point = sheet.lines[0]?.points[place];
  if (point) onPick(point);
}

function zoom({ sheet, onZoom }: Props, from: number, to: number): void {
  const inside = sheet.lines[0]?.points.slice(Math.max(from, 0), to + 1).filter(Boolean) ?? [];
  if (from < 0 && to >= sheet.commits.length) onZoom();
  else if (inside.length > 1) onZoom(inside[0]?.commit, inside.at(-1)?.commit);
}

export function Chart(props: Props): JSX.Element {
  const { sheet, metric, marks } = props;
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const latest = useRef(props);
  const [cursor, setCursor] = useState<number | null>(null);
  const theme = useContext(ThemeContext);
  latest.current = props;

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const drawn = createPlot(element, {
      sheet,
      unit: metric.unit,
      marks: () => latest.current.marks,
      onCursor: setCursor,
      onClick: (place) => pick(latest.current, place),
      onDrag: (from, to) => zoom(latest.current, from, to),
    });
    const observer = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width !== drawn.width || height !== drawn.height) drawn.setSize({ width, height });
    });
    observer.observe(element);
    plot.current = drawn;
    setCursor(null);
    return () => {
      observer.disconnect();
      drawn.destroy();
    };
  }, [sheet, metric, theme]);
  useLayoutEffect(() => plot.current?.redraw(false), [marks]);

  const press = (event: KeyboardEvent): void => {
    if (!plot.current || event.altKey || event.ctrlKey || event.metaKey) return;
    const places = sheet.commits.length;
    const at = plot.current.cursor.idx ?? null;
    const step = STEPS[event.key];
    if (step !== undefined) {
      event.preventDefault();
      const place = Math.min(Math.max((at ?? places) + step, 0), places - 1);
      plot.current.setCursor({ left: plot.current.valToPos(place, "x"), top: 0 });
    }
    const reach = Math.ceil(places / 8);
    if (event.key === "+") zoom(props, (at ?? places - 1) - reach, (at ?? places - 1) + reach);
    if (event.key === "-") props.onZoom();
    if (event.key === "Enter" && at !== null) pick(props, at);
    if (event.key === "Escape") plot.current.setCursor(NOWHERE);
  };

  return (
    <div
      class="chart"
      role="application"
      aria-label={`Chart of ${plural(sheet.commits.length, "commit")}. Arrow keys move between them, Enter picks one, and + and - zoom.`}
      tabIndex={0}
      onKeyDown={press}
      onBlur={() => plot.current?.setCursor(NOWHERE)}
    >
      <div class="chart-canvas" ref={host} />
      <div aria-live="polite">
        {cursor !== null && plot.current && (
          <div class="tooltip" role="tooltip" style={besideCursor(plot.current)}>
            <Details sheet={sheet} place={cursor} metric={metric} />
          </div>
        )}
      </div>
    </div>
  );
}

/** On whichever side of the cursor's commit has more room. */
function besideCursor(plot: uPlot): CSSProperties {
  const x = plot.over.offsetLeft + plot.valToPos(plot.cursor.idx ?? 0, "x");
  return x < plot.width / 2 ? { left: x } : { right: plot.width - x };
}
