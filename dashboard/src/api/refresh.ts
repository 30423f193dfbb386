// Keeps what a page shows up to date. Its parts are fetched again together, and change together.
import { useEffect, useState } from "preact/hooks";
import type { ApiError } from "./client";

const PAGE_EVERY_MS = 5000;

/** A page that is slow to fetch waits longer, so that open tabs cannot keep the collector busy. */
const REST_PER_FETCH = 5;

/** Something on the page that comes from the collector. */
export interface Part {
  endpoint: string;
  /** False leaves it out of the page's periodic refresh. */
  isPeriodic: boolean;
  /** Resolves to a function that shows the outcome. It never rejects. */
  fetch: () => Promise<() => void>;
  /** Why what it shows is out of date. */
  failure?: ApiError;
}

const parts = new Set<Part>();
let showFailure: ((message?: string) => void) | undefined;

function reportFailure(): void {
  showFailure?.([...parts].find(({ failure }) => failure)?.failure?.message);
}

/** Returns a function that removes it. */
export function addPart(part: Part): () => void {
  parts.add(part);
  return () => {
    parts.delete(part);
    reportFailure();
  };
}

/** Fetches the parts again, all of them by default, and shows them once the last has answered. */
export async function refresh(isWanted: (part: Part) => boolean = () => true): Promise<void> {
  const outcomes = await Promise.all([...parts].filter(isWanted).map((part) => part.fetch()));
  for (const show of outcomes) show();
  reportFailure();
}

/** Does the work again and again while the tab is in sight. Returns a function that stops it. */
export function repeat(work: () => Promise<void>, everyMs: number): () => void {
  let isStopped = false;
  const round = async (): Promise<void> => {
    if (isStopped) return;
    const start = performance.now();
    if (!document.hidden) await work();
    const restMs = Math.min(REST_PER_FETCH * (performance.now() - start), 12 * everyMs);
    setTimeout(() => void round(), Math.max(everyMs, restMs));
  };
  setTimeout(() => void round(), everyMs);
  return () => (isStopped = true);
}

/** For the one component around every view. Returns why the page is out of date, if it is. */
export function usePageRefresh(): string | undefined {
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    const catchUp = (): void => {
      if (!document.hidden) void refresh();
    };
    const isDue = ({ isPeriodic, failure }: Part): boolean => isPeriodic || failure !== undefined;
    const stop = repeat(() => refresh(isDue), PAGE_EVERY_MS);
    showFailure = setFailure;
    document.addEventListener("visibilitychange", catchUp);
    return () => {
      stop();
      document.removeEventListener("visibilitychange", catchUp);
    };
  }, []);
  return failure;
}
