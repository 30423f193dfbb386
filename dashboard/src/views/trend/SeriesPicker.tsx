import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Series, SubmissionFigures } from "../../api/types";
import type { TrendChoice } from "../../app/route";
import { SearchTree } from "../../ui/SearchTree";
import { seriesNodes, type Subject, subjectKey } from "./nodes";

interface Props {
  series: Series;
  figures: SubmissionFigures;
  choice: TrendChoice;
  onChoose: (choice: TrendChoice) => void;
}

export function SeriesPicker({ series, figures, choice, onChoose }: Props): JSX.Element {
  const time = choice.metric === "self_ms" ? "self_ms" : "total_ms";
  const roots = useMemo(() => seriesNodes(series, figures, time), [series, figures, time]);

  const pick = (subject: Subject): void => {
    const { branch, limit } = choice;
    const blockToBlock = subject.block !== undefined && choice.block !== undefined;
    onChoose({ branch, limit, ...subject, metric: blockToBlock ? choice.metric : undefined });
  };
  return (
    <>
      <SearchTree
        label="Blocks and counters"
        roots={roots}
        selected={subjectKey(choice)}
        onPick={pick}
      />
      <small>{time === "self_ms" ? "Self" : "Total"} time per frame at the latest commit.</small>
    </>
  );
}
