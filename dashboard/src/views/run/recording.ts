// Where a set of runs is kept: in the collector, or in the page itself when that is a report.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Endpoint } from "../../api/client";
import { type Resource, useResource } from "../../api/resource";
import type { Frame } from "../../api/runs";
import { links, type RunChoice } from "../../ui/route";

export interface Recording {
  /** What its documents' addresses start with. */
  path: string[];
  /** The address of its run view. */
  link: (choice: RunChoice) => string;
  /** A report holds one run, and only these frames of it, in order. */
  only?: { run: number; frames: Frame[] };
}

export function storedRecording(project: string, submission: string): Recording {
  return {
    path: ["projects", project, "submissions", submission],
    link: (choice) => links.submission(project, submission, choice),
  };
}

/** The frame itself, unless a report lacks it: then the nearest that it holds, if there is one. */
export function nearestHeld({ only }: Recording, wanted: number): number | undefined {
  const distance = (frame: number): number => Math.abs(frame - wanted);
  const held = only?.frames.map(({ frame }) => frame) ?? [wanted];
  return held.sort((a, b) => distance(a) - distance(b))[0];
}

export function holds(recording: Recording, frame: number): boolean {
  return nearestHeld(recording, frame) === frame;
}

export function frameLink(recording: Recording, at: { run: number; frame: number }): string {
  return recording.link({ run: `${at.run}`, frame: nearestHeld(recording, at.frame)?.toString() });
}

/** It may be a hook, so it must not change while the page is open. */
export type Loader = <Reply>(endpoint: Endpoint<Reply>) => Resource<Reply>;

export const LoaderContext = createContext<Loader>(useResource);

export function useDocument<Reply>(endpoint: Endpoint<Reply>): Resource<Reply> {
  return useContext(LoaderContext)(endpoint);
}
