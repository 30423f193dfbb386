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

const openApi = yaml.load(read("docs/openapi.yaml"));
const routePath = (path) => path.replace("{path}", "*").replace(/\{(\w+)\}/g, ":$1");

export function documentedRoutes() {
  const routes = Object.entries(openApi.paths).flatMap(([path, item]) =>
    Object.entries(item)
      .filter(([method]) => method !== "parameters")
      .map(([method, operation]) => ({
        method: method.toUpperCase(),
        path: routePath(path),
        scope: operation["x-scope"],
        neverPublic: operation["x-never-public"] ?? false,
      })),
  );
  return inOrder(routes);
}

/** The schemas that make up this one, with references followed. */
function partsOf(schema) {
  if (schema.$ref) return partsOf(openApi.components.schemas[schema.$ref.split("/").at(-1)]);
  return schema.allOf?.flatMap(partsOf) ?? [schema];
}

function fieldsBeyond(schema, value, place) {
  if (value === null) return [];
  const parts = partsOf(schema);
  if (Array.isArray(value)) {
    return value.flatMap((item) => fieldsBeyond(parts[0].items, item, place));
  }
  // A schema without properties is a plain value, or a document that another page describes.
  if (!parts.some((part) => part.properties)) return [];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return Object.entries(value).flatMap(([name, member]) =>
    properties[name]
      ? fieldsBeyond(properties[name], member, `${place}.${name}`)
      : `${place}.${name}`,
  );
}

/** The fields in a GET route's reply that the OpenAPI file lacks. A file has none. */
export function undocumentedFields(path, text) {
  const [, item] = Object.entries(openApi.paths).find(([name]) => routePath(name) === path);
  const schema = item.get.responses["2XX"].content?.["application/json"].schema;
  return schema ? fieldsBeyond(schema, JSON.parse(text), path) : [];
}
