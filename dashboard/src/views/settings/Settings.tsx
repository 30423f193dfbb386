// What a project's admin can change.
import type { JSX } from "preact";
import { useMay } from "../../api/session";
import type { Project } from "../../api/types";
import { Heading } from "../../ui/Heading";
import type { SubmissionsChoice } from "../../ui/route";
import { Notice } from "../../ui/states";
import { Badges } from "./Badges";
import { General } from "./General";
import { NewProject } from "./NewProject";
import { Submissions } from "./Submissions";
import { Tokens } from "./Tokens";
import { Webhook } from "./Webhook";

interface Props {
  project: Project;
  choice: SubmissionsChoice;
}

export function Settings({ project, choice }: Props): JSX.Element | null {
  const { slug } = project;
  const isAdmin = useMay("admin", slug);
  if (isAdmin === undefined) return null;
  if (!isAdmin) {
    return (
      <Notice title="Settings are for admins">
        <p>Sign in with a token that has the admin scope.</p>
      </Notice>
    );
  }
  return (
    <>
      <Heading title={`Settings of ${slug}`} />
      <General project={project} />
      <Tokens project={slug} />
      <Webhook project={slug} />
      <Badges project={project} />
      <Submissions project={slug} choice={choice} />
      <NewProject />
    </>
  );
}
