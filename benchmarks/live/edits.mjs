// Builds of the scene whose source was changed without changing what a frame does. Each edit moves
// the code or data that follows it to other addresses.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const words = (text) => text.trim().split(/\s+/);
const sources = words(process.env.SCENE_SOURCES);
const [compiler, ...flags] = words(`${process.env.CC} -O2 -g ${process.env.SCENE_FLAGS}`);
const cc = (...args) => execFileSync(compiler, [...flags, ...args], { stdio: "inherit" });

function statements(random) {
  const count = Math.ceil(random.between(0, 150));
  return Array.from({ length: count }, (_, i) => `*value = *value * ${i + 3}u + ${i}u;`).join("\n");
}

const additions = {
  "an unused function": (random) =>
    `void added(volatile unsigned *value) { ${statements(random)} }`,
  "a cold function": (random) =>
    `__attribute__((cold)) void added(volatile unsigned *value) { ${statements(random)} }`,
  "a table": (random) => `const char added[${Math.ceil(random.between(0, 9000))}] = "table";`,
  "a variable": (random) => `char added[${Math.ceil(random.between(0, 9000))}] = "state";`,
};

/**
 * Builds the unchanged scene as `base`. `edited` then gives a new { program, edit } each time, and
 * `changed(name, { source: text })` a program with those files replaced.
 */
export function sceneBuilder(folder) {
  mkdirSync(folder, { recursive: true });
  const objects = sources.map((source, index) => {
    const object = join(folder, `${index}.o`);
    cc("-c", source, "-o", object);
    return object;
  });
  const link = (name, inputs) => {
    cc(...inputs, "-lm", "-o", join(folder, name));
    return join(folder, name);
  };

  function edited(name, random) {
    const kind = random.pick(Object.keys(additions));
    const source = random.pick(sources.filter((path) => path.startsWith("benchmarks/")));
    const copy = join(folder, `${name}.c`);
    writeFileSync(copy, `${additions[kind](random)}\n${readFileSync(source, "utf8")}`);

    const inputs = objects.map((object, index) => (sources[index] === source ? copy : object));
    const reordered = random.pick([false, true]);
    return {
      program: link(name, reordered ? random.shuffled(inputs) : inputs),
      edit: `${kind} in ${source}${reordered ? ", linked in another order" : ""}`,
    };
  }

  function changed(name, texts) {
    mkdirSync(join(folder, "changed"), { recursive: true });
    const inputs = sources.map((source, index) => {
      const copy = join(folder, "changed", basename(source));
      if (texts[source]) writeFileSync(copy, texts[source]);
      return texts[source] ? copy : objects[index];
    });
    return link(name, inputs);
  }
  return { base: link("base", objects), edited, changed };
}
