// What retraining would gain, beside the age of the stored profile.
import type { JSX } from "preact";
import type { ListedBuilds, ProfileCheck } from "../../api/builds";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import { Card } from "../../ui/Card";
import { plural, UNKNOWN } from "../../ui/format";
import { scaleFor } from "../../ui/Interval";
import { Commit } from "../../ui/labels";
import { links } from "../../ui/route";
import { type Column, Table } from "../../ui/Table";
import { ChangeCell, estimateOf } from "./status";

const INITIAL_ROWS = 10;
const HASH_DIGITS = 8;

type Row = ListedBuilds & ProfileCheck;

/** A card for each variant and machine whose profile was checked. */
export function ProfileChecks({ project }: { project: string }): JSX.Element | null {
  const reply = useResource(api.buildsList(project, { kind: "profile_check" }));
  if (reply.state !== "ready") return null;
  const cards = new Map<string, Row[]>();
  for (const listed of reply.data.builds) {
    if (!listed.profile_check) continue;
    const title = `The profile of ${listed.reference} · ${listed.machine}`;
    cards.set(title, [...(cards.get(title) ?? []), { ...listed, ...listed.profile_check }]);
  }
  return (
    <>
      {[...cards].map(([title, rows]) => (
        <Card title={title} note="The change in mean frame time that a fresh profile would bring.">
          <Table
            columns={columns(project, rows)}
            rows={oldestLast(rows)}
            initialRows={INITIAL_ROWS}
            stacks
          />
        </Card>
      ))}
    </>
  );
}

/** The checks of one profile stand together, in the order of their commits. */
function oldestLast(rows: Row[]): Row[] {
  const hashes = rows.map(({ build }) => build.profile_sha256);
  const place = ({ build }: Row): number => hashes.lastIndexOf(build.profile_sha256);
  const age = ({ build }: Row): number => build.profile_age_commits ?? 0;
  return [...rows].sort((a, b) => place(a) - place(b) || age(b) - age(a));
}

function columns(project: string, rows: Row[]): Column<Row>[] {
  const changes = rows.flatMap(({ benchmarks }) => benchmarks);
  const scale = scaleFor(changes.map(estimateOf));
  return [
    {
      title: "Checked at",
      class: "fit",
      cell: (row) => (
        <a class="row-link" href={links.builds(project, row.id)}>
          <Commit id={row.commit} />
        </a>
      ),
    },
    {
      title: "Profile",
      class: "fit",
      cell: ({ build }) => <code>{build.profile_sha256?.slice(0, HASH_DIGITS)}</code>,
    },
    {
      title: "Age",
      class: "number",
      cell: ({ build: { profile_age_commits: age } }) =>
        age === null ? UNKNOWN : plural(age, "commit"),
    },
    ...[...new Set(changes.map(({ name }) => name))].map((name) => ({
      title: name,
      class: "block-change",
      cell: ({ benchmarks }: Row) => {
        const change = benchmarks.find((each) => each.name === name);
        return change && <ChangeCell change={change} scale={scale} />;
      },
    })),
  ];
}
