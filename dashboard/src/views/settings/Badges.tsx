import type { JSX } from "preact";
import { api, collectorUrl } from "../../api/client";
import { useResource } from "../../api/resource";
import type { Project, Track } from "../../api/types";
import { Card } from "../../ui/Card";
import { links } from "../../ui/route";
import { Await } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";

function markdownOf(project: string, { id }: Track): string {
  const picture = `${collectorUrl()}/api/v1/${api.tracks(project)}/${id}/badge.svg`;
  return `[![frame time](${picture})](${collectorUrl()}/${links.trend(project, id)})`;
}

export function Badges({ project }: { project: Project }): JSX.Element {
  const reply = useResource(api.tracks(project.slug));
  const columns: Column<Track>[] = [
    {
      title: "Benchmark",
      cell: ({ benchmark, variant, machine }) => (
        <>
          {benchmark} · {variant}
          <small>{machine}</small>
        </>
      ),
    },
    { title: "Markdown", cell: (track) => <pre>{markdownOf(project.slug, track)}</pre> },
  ];
  const note =
    project.public || project.public_badges
      ? "Each benchmark's latest frame time, for a README."
      : "A README can show these once anyone may see the project's badges.";
  return (
    <Card title="Badges" note={note}>
      <Await resource={reply}>
        {({ tracks }) =>
          tracks.length > 0 && <Table columns={columns} rows={tracks} initialRows={5} stacks />
        }
      </Await>
    </Card>
  );
}
