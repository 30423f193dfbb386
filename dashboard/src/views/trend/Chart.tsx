// A trend's plot, with details for the commit under the pointer or the keyboard's cursor.
import type { CSSProperties, JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import { plural, range, stepPercent } from "../../ui/format";
import { Commit } from "../../ui/labels";
import { ThemeContext } from "../../ui/theme";
import type { TrendMetric } from "./metrics";
import { createPlot } from "./plot";
import type { Point } from "./points";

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
  points: Point[];
  metric: TrendMetric;
}

export function Chart({ points, metric }: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const [cursor, setCursor] = useState<number | null>(null);
  const theme = useContext(ThemeContext);

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const drawn = createPlot(element, { points, unit: metric.unit, onCursor: setCursor });
    const observer = new ResizeObserver(() =>
      drawn.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    plot.current = drawn;
    return () => {
      observer.disconnect();
      drawn.destroy();
    };
  }, [points, metric, theme]);

  const moveCursor = (event: KeyboardEvent): void => {
    if (event.key === "Escape") plot.current?.setCursor(NOWHERE);
    const step = STEPS[event.key];
    if (step === undefined || event.altKey || !plot.current) return;
    event.preventDefault();
    const from = plot.current.cursor.idx ?? points.length;
    const index = Math.min(Math.max(from + step, 0), points.length - 1);
    plot.current.setCursor({ left: plot.current.valToPos(index, "x"), top: 0 });
  };

  const point = cursor === null ? undefined : points[cursor];
  return (
    <div
      class="chart"
      role="application"
      aria-label={`Chart of ${plural(points.length, "commit")}. Arrow keys move between them.`}
      tabIndex={0}
      onKeyDown={moveCursor}
      onBlur={() => plot.current?.setCursor(NOWHERE)}
    >
      <div class="chart-canvas" ref={host} />
      <div aria-live="polite">
        {point && plot.current && (
          <Details point={point} metric={metric} style={besideCursor(plot.current)} />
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

interface DetailsProps {
  point: Point;
  metric: TrendMetric;
  style: CSSProperties;
}

function Details({ point, metric, style }: DetailsProps): JSX.Element {
  const { commit, value, previous, low, high, runs, changed } = point;
  return (
    <div class="tooltip" role="tooltip" style={style}>
      <Commit id={commit} />
      <b>{value === null ? "absent" : metric.format(value)}</b>
      {value !== null && Boolean(previous) && (
        <span>{stepPercent(previous, value)} from the commit before</span>
      )}
      <span class="muted">
        {plural(runs, "run")}
        {runs > 1 && value !== null && `: ${range(low, high, metric.format)}`}
      </span>
      {changed !== undefined && <span class="undecided toned">Changed: {changed}</span>}
    </div>
  );
}
