import type { JSX } from "preact";

/** Strokes on a 16 by 16 grid. */
const SHAPES = {
  check: "M3 8.5l3.5 3.5L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  down: "M8 3v10M3.5 8.5L8 13l4.5-4.5",
  up: "M8 13V3M3.5 7.5L8 3l4.5 4.5",
  question: "M5.3 5.7a2.7 2.7 0 1 1 4 2.4C8.5 8.6 8 9 8 10M8 13v.01",
  dash: "M4 8h8",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
  chevron: "M6 4l4 4-4 4",
  moon: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.95 4.95 0 0 0 7 7z",
  sun: "M8 5a3 3 0 1 0 .01 0M8 1v1m0 12v1M1 8h1m12 0h1M3 3l1 1m8 8l1 1M13 3l-1 1m-8 8l-1 1",
  logo: "M2 13.5v-4M6 13.5v-5M10 13.5v-11M14 13.5v-4",
};

export type IconName = keyof typeof SHAPES;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[name]} />
    </svg>
  );
}
