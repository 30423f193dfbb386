// The collector's routes as { method, path, scope, neverPublic }, from two sources that must agree.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

import { root } from "../support/programs.mjs";

const yaml = createRequire(join(root, "dashboard/package.json"))("js-yaml");
const read = (path) => readFileSync(join(root, path), "utf8");
const inOrder = (routes) =>
  routes.sort((a, b) => (a.path + a.method).localeCompare(b.path + b.method));

export function tableRoutes() {
  const rows = read("collector/api/routes.c").matchAll(/\{ "([A-Z]+)",\s+([^,]+),([^}]*)\}/g);
  return inOrder(
    [...rows].map(([, method, path, rest]) => ({
      method,
      path: path.replace("PROJECT", "/api/v1/projects/:project").replace(/[" ]/g, ""),
      scope: /SCOPE_(\w+)/.exec(rest)?.[1].toLowerCase(),
      neverPublic: rest.includes("never_public"),
    })),
  );
}

export function documentedRoutes() {
  const routes = Object.entries(yaml.load(read("docs/openapi.yaml")).paths).flatMap(
    ([path, item]) =>
      Object.entries(item)
        .filter(([method]) => method !== "parameters")
        .map(([method, operation]) => ({
          method: method.toUpperCase(),
          path: path.replace("{path}", "*").replace(/\{(\w+)\}/g, ":$1"),
          scope: operation["x-scope"],
          neverPublic: operation["x-never-public"] ?? false,
        })),
  );
  return inOrder(routes);
}
