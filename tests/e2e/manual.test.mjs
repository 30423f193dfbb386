// The manual against itself and against the programs.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { framegate, root } from "./support/programs.mjs";

const names = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", "CHANGELOG.md", ...names.map((name) => join("docs", name))].map(
  (page) => join(root, page),
);
const read = (page) => readFileSync(page, "utf8");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const anchorsOf = (page) =>
  captures(read(page), /^#+ (.*)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link of the manual leads somewhere", () => {
  for (const page of pages) {
    for (const link of captures(read(page), /\]\((?!https:)([^)]+)\)/g)) {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(target), `${page}: ${link}`);
      assert.ok(!anchor || anchorsOf(target).includes(anchor), `${page}: ${link}`);
    }
  }
});

test("the manual has at most 33,000 words", () => {
  const manual = pages.filter((page) => !page.endsWith("CHANGELOG.md")).map(read);
  const words = manual.join("\n").match(/\S+/g).length;
  assert.ok(words <= 33_000, `${words} words`);
});

test("no page holds the marks of a merge", () => {
  for (const page of pages) assert.doesNotMatch(read(page), /^[<>]{7} /m, page);
});

/** Every option of a command, and of those within it, as "COMMAND --OPTION". */
async function optionsOf(words) {
  const { stdout } = await framegate([...words, "--help"]);
  const [, within = ""] = /^commands:\n(.*?)\n\n/ms.exec(stdout) ?? [];
  const inner = captures(within, /^ {2}([a-z]+) /gm).map((word) => optionsOf([...words, word]));
  const own = captures(stdout, /^ {2}(--[a-z-]+)/gm).map((option) => [...words, option].join(" "));
  return [...own, ...(await Promise.all(inner)).flat()];
}

test("the manual names every option of every command", async () => {
  const documented = new Set(captures(pages.map(read).join(), /(--[a-z-]+)/g));
  const options = await optionsOf([]);
  assert.ok(options.includes("token create --scope"));
  assert.deepEqual(
    options.filter((option) => !documented.has(option.split(" ").at(-1))),
    [],
  );
});
