import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { SessionContext, useMay } from "../api/session";
import type { Project } from "../api/types";
import { Select } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { ThemeButton } from "../ui/ThemeButton";
import { go, links, type Route } from "../ui/route";

const SECTIONS = [
  { label: "Benchmarks", link: links.overview, views: ["overview", "trend"] },
  { label: "Findings", link: links.findings, views: ["findings", "finding"] },
  {
    label: "Comparisons",
    link: links.comparisons,
    views: ["comparisons", "comparison", "between"],
  },
  { label: "Builds", link: links.buildsList, views: ["builds-list", "builds"] },
];
const SETTINGS = { label: "Settings", link: links.settings, views: ["settings"] };

interface Props {
  route: Route;
  projects: Project[];
  project?: Project;
  onFlipTheme: () => void;
}

export function Header({ route, projects, project, onFlipTheme }: Props): JSX.Element {
  const { token, setToken } = useContext(SessionContext);
  const sections = useMay("admin", project?.slug) ? [...SECTIONS, SETTINGS] : SECTIONS;
  return (
    <header class="top">
      <a class="brand" href={links.projects()}>
        <Icon name="logo" />
        framegate
      </a>
      {project && (
        <>
          <Select
            label="Project"
            value={project.slug}
            options={projects.map(({ slug }) => ({ value: slug, label: slug }))}
            onChange={(slug) => go(links.overview(slug))}
          />
          <nav aria-label="Sections">
            {sections.map(({ label, link, views }) => (
              <a href={link(project.slug)} aria-current={views.includes(route.view)}>
                {label}
              </a>
            ))}
          </nav>
        </>
      )}
      <div class="top-actions">
        <ThemeButton onFlip={onFlipTheme} />
        {token === null ? (
          <a class="quiet" href={route.view === "sign-in" ? location.hash : links.signIn()}>
            Sign in
          </a>
        ) : (
          <button class="quiet" onClick={() => setToken(null)}>
            Sign out
          </button>
        )}
      </div>
    </header>
  );
}
