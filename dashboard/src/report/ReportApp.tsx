// The frame around a report's views. Its addresses are `#/`, `#/ENTRY` and `#/ENTRY/SIDE`.
import type { JSX } from "preact";
import { useErrorBoundary, useMemo } from "preact/hooks";
import { Icon } from "../ui/Icon";
import { usePlaceMemory } from "../ui/place";
import { Notice } from "../ui/states";
import { ThemeContext, useTheme } from "../ui/theme";
import { ThemeButton } from "../ui/ThemeButton";
import { useParameters, wholeNumber } from "../views/run/parameters";
import { LoaderContext } from "../views/run/recording";
import { type Contents, readContents } from "./contents";
import { EntryView, SideView } from "./EntryView";
import { JobView } from "./JobView";

export function ReportApp(): JSX.Element {
  const [theme, flipTheme] = useTheme();
  // `framegate report` takes its job from a file, which may have been edited.
  const damaged = useErrorBoundary()[0] !== undefined;
  return (
    <ThemeContext.Provider value={theme}>
      <header class="top">
        <span class="brand">
          <Icon name="logo" />
          framegate
        </span>
        <div class="top-actions">
          <ThemeButton onFlip={flipTheme} />
        </div>
      </header>
      <main>
        {damaged ? (
          <Notice title="This report cannot be shown" role="alert">
            <p>Its data is damaged, or is not what this version of framegate writes.</p>
          </Notice>
        ) : (
          <Views />
        )}
      </main>
    </ThemeContext.Provider>
  );
}

function Views(): JSX.Element {
  const contents = useMemo(readContents, []);
  useParameters();
  usePlaceMemory();
  const [path = ""] = location.hash.slice(1).split("?");
  return (
    <LoaderContext.Provider value={contents.load}>
      <View key={path} contents={contents} segments={path.split("/").filter(Boolean)} />
    </LoaderContext.Provider>
  );
}

function View({ contents, segments }: { contents: Contents; segments: string[] }): JSX.Element {
  const { job, recordings } = contents;
  const [number, side] = segments;
  if (number === undefined && job.benchmarks.length !== 1) return <JobView job={job} />;

  const index = (wholeNumber(number ?? "1") ?? 0) - 1;
  const entry = job.benchmarks[index];
  const sides = recordings.get(index);
  if (entry && side === undefined) return <EntryView job={job} entry={entry} recordings={sides} />;
  if (entry && (side === "base" || side === "head") && sides?.[side]) {
    return <SideView entry={entry} index={index} side={side} recording={sides[side]} />;
  }
  return (
    <Notice title="There is no such page">
      <a href="#/">See the report</a>
    </Notice>
  );
}
