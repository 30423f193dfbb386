import type { JSX } from "preact";
import { api } from "../../api/client";
import { useResource } from "../../api/resource";
import { Heading } from "../../ui/Heading";
import { Commit, Time } from "../../ui/labels";
import { Await } from "../../ui/states";
import { BuildsReport } from "./BuildsReport";

export function BuildsView({ project, id }: { project: string; id: string }): JSX.Element {
  const reply = useResource(api.builds(project, id));
  return (
    <Await resource={reply}>
      {({ reference, commit, machine, created_at, table }) => (
        <>
          <Heading title={`Builds against ${reference}`}>
            <span>
              <Commit id={commit} />
            </span>
            <span>{machine}</span>
            <Time at={created_at} />
          </Heading>
          <BuildsReport table={table} />
        </>
      )}
    </Await>
  );
}
