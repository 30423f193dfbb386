// Slowdowns to plant in the example scene: one new line in one function.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const FRAMES = 120;
const HEADERS = "#include <math.h>\n#include <stdio.h>\n#include <string.h>\n#include <time.h>\n";

/** A statement that does `count` units of each kind of work. The last three call libraries. */
const KINDS = {
  arithmetic: (count) =>
    `for (unsigned long n = ${count}, x = 1; n--;) { x = x * 6364136223846793005u + 1; __asm__ volatile("" : "+r"(x)); }`,
  division: (count) => `for (volatile double n = ${count}, x = 3; n > 0; n--) x = 7 / x;`,
  memset: (count) =>
    `for (volatile int n = ${count}, size = 2048; n--;) { static _Thread_local char b[2048]; memset(b, n, size); __asm__ volatile("" : : "r"(b) : "memory"); }`,
  cbrt: (count) => `for (volatile double n = ${count}, x = 0; n > 0; n--) x += cbrt(n);`,
  snprintf: (count) =>
    `for (int n = ${count}; n--;) { char text[24]; snprintf(text, sizeof text, "%d", n); __asm__ volatile("" : : "r"(text) : "memory"); }`,
};

const MAIN = {
  "world/physics.c":
    "integrate sort_bounds broadphase narrowphase solve physics_step physics_raycast",
  "world/cull.c": "cull_buildings cull_bodies cull_cars cull_particles world_cull",
  "world/traffic.c": "drive traffic_step",
  "world/particles.c": "particles_step",
  "world/world.c": "move_camera world_update",
  "render/geometry.c": "transform_ground geometry_transform geometry_project geometry_bin",
  "render/post.c": "extract_bloom blur_bloom",
  "render/renderer.c": "renderer_draw",
};
const ON_WORKERS = {
  "render/raster.c": "clear fill_triangles shade draw_sprites raster_tile",
  "render/post.c": "post_tile",
};

const sitesOf = (files, workers) =>
  Object.entries(files).flatMap(([file, names]) =>
    names.split(" ").map((name) => ({ source: `benchmarks/scene/${file}`, name, workers })),
  );

export const PLANTS = [...sitesOf(MAIN, 0), ...sitesOf(ON_WORKERS, 2)].map((site, index) => ({
  ...site,
  kind: Object.keys(KINDS)[index % Object.keys(KINDS).length],
}));

/** The file's text with a statement added early in the function, and that statement's line. */
function insert(text, name, statement) {
  const start = new RegExp(`^\\w.*[ *]${name}\\([^;{]*\\{\\n(    FG_BEGIN.*\\n)?`, "m").exec(text);
  const before = text.slice(0, start.index + start[0].length);
  return {
    text: `${before}${statement}\n${text.slice(before.length)}`,
    line: before.split("\n").length,
  };
}

export function planted({ source, name, kind }, count) {
  return insert(HEADERS + readFileSync(source, "utf8"), name, KINDS[kind](count));
}

/** Gives for each plant the nanoseconds that a unit of its work adds to a frame. */
export function unitCosts(builder) {
  const texts = {};
  const add = (source, name, statement) => {
    texts[source] = insert(
      texts[source] ?? HEADERS + readFileSync(source, "utf8"),
      name,
      statement,
    ).text;
  };
  const UNITS = 200_000;
  const now =
    "({ struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); t.tv_sec * 1e9 + t.tv_nsec; })";
  for (const { source, name } of PLANTS) add(source, name, `puts("call ${name}");`);
  for (const [kind, statement] of Object.entries(KINDS))
    add(
      "benchmarks/scene/world/world.c",
      "world_new",
      `{ double began = ${now}; ${statement(UNITS)} printf("${kind} %f\\n", (${now} - began) / ${UNITS}); }`,
    );

  const program = builder.changed("counting", texts);
  const lines = execFileSync(program, ["--workers", "0"], { encoding: "utf8" }).split("\n");
  return PLANTS.map(({ name, kind, workers }) => {
    const calls = lines.filter((line) => line === `call ${name}`).length / FRAMES;
    const ns = Number(lines.find((line) => line.startsWith(`${kind} `)).split(" ")[1]);
    return (calls * ns) / Math.max(workers, 1);
  });
}
