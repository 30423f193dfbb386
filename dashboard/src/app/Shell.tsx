// Decides what the reader may see, and picks the view.
import type { JSX } from "preact";
import { useContext, useEffect, useLayoutEffect } from "preact/hooks";
import { api, UNAUTHORIZED } from "../api/client";
import { usePageRefresh } from "../api/refresh";
import { refreshProjects, useResource } from "../api/resource";
import { CallerContext, SessionContext } from "../api/session";
import type { Project } from "../api/types";
import { CommitUrlContext } from "../ui/labels";
import { Await, Banner, Notice } from "../ui/states";
import { BuildsList } from "../views/builds/BuildsList";
import { BuildsView } from "../views/builds/BuildsView";
import { BetweenView } from "../views/comparison/BetweenView";
import { ComparisonList } from "../views/comparison/ComparisonList";
import { ComparisonView } from "../views/comparison/ComparisonView";
import { FindingList } from "../views/findings/FindingList";
import { FindingView } from "../views/findings/FindingView";
import { LiveView } from "../views/live/LiveView";
import { Overview } from "../views/project/Overview";
import { Projects } from "../views/project/Projects";
import { RunView } from "../views/run/RunView";
import { Settings } from "../views/settings/Settings";
import { TrendView } from "../views/trend/TrendView";
import { Header } from "./Header";
import { links, type ProjectRoute, type Route } from "../ui/route";
import { SignIn } from "./SignIn";
import { TokenBanners } from "./TokenBanners";
import type { Tokens } from "./tokens";

interface Props {
  route: Route;
  tokens: Tokens;
  onFlipTheme: () => void;
}

export function Shell({ route, tokens, onFlipTheme }: Props): JSX.Element {
  const failure = usePageRefresh();
  const reply = useResource(api.projects());
  const caller = useResource(api.caller());
  const wanted = "project" in route ? route.project : undefined;
  const projects = reply.state === "ready" ? reply.data.projects : [];
  const project = projects.find(({ slug }) => slug === wanted);
  const refused = reply.state === "failed" && reply.error.status === UNAUTHORIZED;
  const shutOut = reply.state === "ready" && wanted !== undefined && !project;

  useLayoutEffect(refreshProjects, [route.view, wanted]);
  useLayoutEffect(() => {
    if (refused && tokens.token !== null) tokens.refuse(tokens.token);
    else if (shutOut && tokens.spare) tokens.switchToSpare();
  }, [refused, shutOut, tokens]);
  return (
    <CallerContext.Provider value={caller.state === "ready" ? caller.data : undefined}>
      <Header route={route} projects={projects} project={project} onFlipTheme={onFlipTheme} />
      <main>
        {failure && (
          <Banner sticky>
            <span>This page is not getting data, and is out of date. {failure}</span>
          </Banner>
        )}
        <TokenBanners tokens={tokens} project={wanted} />
        <Await resource={reply}>
          {() => <Page route={route} projects={projects} project={project} />}
        </Await>
      </main>
    </CallerContext.Provider>
  );
}

interface PageProps {
  route: Route;
  projects: Project[];
  /** The route's project, if the reader may see it. */
  project?: Project;
}

function Page({ route, projects, project }: PageProps): JSX.Element {
  const signedIn = useContext(SessionContext).token !== null;
  const home = <a href={links.projects()}>See the projects</a>;

  if (route.view === "unknown") return <Notice title="There is no such page">{home}</Notice>;
  if (route.view === "sign-in") {
    return signedIn ? <Redirect to={`#${route.next ?? "/"}`} /> : <SignIn />;
  }
  if (route.view === "projects") {
    const [only, second] = projects;
    if (!only && !signedIn) return <SignIn />;
    if (only && !second) return <Redirect to={links.overview(only.slug)} />;
    return <Projects projects={projects} />;
  }
  if (project) {
    return (
      <CommitUrlContext.Provider value={project.commit_url}>
        <ProjectPage key={project.slug} route={route} project={project} />
      </CommitUrlContext.Provider>
    );
  }
  if (!signedIn) return <SignIn />;
  return (
    <Notice title={`No project named ${route.project}`}>
      <p>It does not exist, or your token is for another project.</p>
      {home}
    </Notice>
  );
}

function ProjectPage({ route, project }: { route: ProjectRoute; project: Project }): JSX.Element {
  switch (route.view) {
    case "overview":
      return <Overview {...route} />;
    case "settings":
      return <Settings project={project} choice={route.choice} />;
    case "trend":
      return <TrendView {...route} />;
    case "between":
      return <BetweenView {...route} />;
    case "findings":
      return <FindingList {...route} />;
    case "finding":
      return <FindingView key={route.id} {...route} />;
    case "live":
      return <LiveView {...route} />;
    case "builds-list":
      return <BuildsList {...route} />;
    case "builds":
      return <BuildsView {...route} />;
    case "comparisons":
      return <ComparisonList {...route} />;
    case "comparison":
      return <ComparisonView {...route} />;
    case "submission":
      return <RunView {...route} />;
  }
}

function Redirect({ to }: { to: string }): null {
  useEffect(() => location.replace(to), [to]);
  return null;
}
