// Builds and machines in words.
import type { Identity } from "../api/result";
import { UNKNOWN, withUnit } from "./format";

const LABELS: Partial<Record<string, string>> = {
  compiler: "Compiler",
  linker: "Linker",
  flags: "Flags",
  optimised: "Optimisation",
  lto: "LTO",
  pgo: "PGO",
  instrumented: "Instrumentation",
  sanitizers: "Sanitizers",
  profile_sha256: "PGO profile",
  profile_commit: "Trained at",
  profile_benchmarks: "Trained on",
  profile_age_commits: "Profile age in commits",
  sha256: "Binary",
  build_id: "Build id",
  file_name: "Program",
  libraries_sha256: "Libraries",
  code_bytes: "Code size",
  name: "Machine",
  cpu: "CPU",
  cores: "Cores",
  cpu_quota: "CPU quota in cores",
  os: "OS",
  gpu: "GPU",
  driver: "Driver",
  host: "Host",
  checksum: "Output checksum",
};

export interface Fact {
  label: string;
  base: string;
  head: string;
  differs: boolean;
}

function describe(field: string, value: Identity[string]): string {
  if (value === null || value === undefined) return UNKNOWN;
  if (typeof value === "boolean") return value ? "on" : "off";
  if (typeof value === "number") return withUnit(value, field.endsWith("_bytes") ? " bytes" : "");
  if (Array.isArray(value)) return value.join(", ") || "none";
  return value;
}

const exactly = (value: Identity[string]): string => JSON.stringify(value ?? null);

/** Every field that either side knows. Without a base, nothing differs. */
export function sideBySide(base: Identity | null, head: Identity): Fact[] {
  const fields = new Set([...Object.keys(LABELS), ...Object.keys({ ...base, ...head })]);
  return [...fields]
    .filter((field) => (base?.[field] ?? head[field] ?? null) !== null)
    .map((field) => ({
      label: LABELS[field] ?? field,
      base: describe(field, base?.[field]),
      head: describe(field, head[field]),
      differs: base !== null && exactly(base[field]) !== exactly(head[field]),
    }));
}
