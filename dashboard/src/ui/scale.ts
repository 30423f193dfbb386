/** An axis spans at least this share of its values, so that noise does not look like a cliff. */
const MIN_RELATIVE_SPAN = 0.1;

/** The ends of an axis that shows these values with some room around them. */
export function valueRange(min: number, max: number): [number, number] {
  const middle = (min + max) / 2;
  const half = Math.max((max - min) * 0.6, (Math.abs(middle) * MIN_RELATIVE_SPAN) / 2) || 1;
  return [min >= 0 ? Math.max(middle - half, 0) : middle - half, middle + half];
}
