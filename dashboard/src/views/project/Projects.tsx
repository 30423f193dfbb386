import type { JSX } from "preact";
import type { Project } from "../../api/types";
import { links } from "../../ui/route";
import { Heading } from "../../ui/Heading";
import { NewProject } from "../settings/NewProject";
import { FirstSteps } from "./FirstSteps";

export function Projects({ projects }: { projects: Project[] }): JSX.Element {
  return (
    <>
      <Heading title="Projects" />
      {projects.length === 0 ? (
        <FirstSteps />
      ) : (
        <ul class="tiles">
          {projects.map((project) => (
            <li>
              <a class="card" href={links.overview(project.slug)}>
                <b>{project.slug}</b>
                <small>{project.public ? "Public" : "Private"}</small>
              </a>
            </li>
          ))}
        </ul>
      )}
      <NewProject />
    </>
  );
}
