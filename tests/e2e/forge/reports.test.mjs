// Reports are read back by real parsers: cmark-gfm, which is GitHub's, and libxml2.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { startGitHub } from "../support/github.mjs";
import { startGitLab } from "../support/gitlab.mjs";
import { framegate, succeed } from "../support/programs.mjs";
import { COMMITS, comparison, jobOf, publish, report, resultOf } from "./saved-jobs.mjs";

// Each holds the word EVIL, which must never be seen outside code.
const hostile = [
  "<img src=x onerror=EVIL></details><!--",
  "[EVIL](https://example.com) ![EVIL](x) www.EVIL.example",
  "`` ` EVIL | cell \\| cell \\\\| `",
  "`EVIL`<b>EVIL `EVIL\\`. `` `EVIL``EVIL` `<b>EVIL",
  "@EVIL #EVIL **EVIL** ~~EVIL~~ :EVIL: &EVIL; $EVIL$",
  "\n\n# EVIL\n/merge\r\n::error::EVIL\r::stop-commands::EVIL",
  "::error::EVIL,title=EVIL%0A",
  "##[error]EVIL ##vso[task.complete]EVIL ##teamcity[buildStatus text='EVIL']",
  "\x1b[2J\x1b]0;EVIL\x07 \u009b2J \u202eEVIL",
  "\"EVIL'><failure>]]>&\uffff\x01",
];

function hostileJob(result) {
  const blocks = hostile.map((path) => ({ ...result.blocks[0], path }));
  const entries = hostile.flatMap((text, i) => {
    const names = { benchmark: text, variant: text, against: "pin", reference: text };
    const caveats = [{ code: "test", message: text }];
    const spoilt = { ...result, blocks: [blocks[i], ...blocks], reason: text, gate: text, caveats };
    return [
      { ...names, link: text, reproduce: text, result: spoilt },
      { ...names, error: { message: text } },
    ];
  });
  const caveats = hostile.map((message) => ({ code: "test", message }));
  return jobOf(entries, { name: hostile.join(" "), branch: hostile[0], caveats });
}

async function htmlOf(markdown) {
  const extensions = ["table", "autolink", "strikethrough"].flatMap((name) => ["-e", name]);
  return (await succeed("cmark-gfm", ["--unsafe", ...extensions], { input: markdown })).stdout;
}

const query = async (file, path) => (await succeed("xmllint", ["--xpath", path, file])).stdout;
const lines = (text) => text.split(/\r\n?|\n/);

describe("reports", () => {
  let github, gitlab, slow, pass;
  const pullRequest = (number) => github.pullRequest({ number, ...COMMITS });
  before(async () => {
    [github, gitlab] = [await startGitHub(), await startGitLab()];
    [slow, pass] = [await resultOf(["physics"]), await resultOf(["physics"], 1)];
  });
  after(() => Promise.all([github.stop(), gitlab.stop()]));

  it("name the rule, the block, the dashboard and the command, worst first", async () => {
    const [link, reproduce] = [
      "https://example.com/comparisons/1",
      "framegate ci --benchmark city",
    ];
    const job = jobOf([
      { benchmark: "menu", result: pass },
      { benchmark: "dock", result: { ...pass, verdict: "inconclusive" } },
      { benchmark: "cave", error: { message: "it crashed" } },
      { benchmark: "city", result: slow, link, reproduce },
    ]);
    const { stdout, folder } = await report(job, ["--markdown", "a.md", "--junit", "a.xml"]);
    const junit = join(folder, "a.xml");
    const html = await htmlOf(readFileSync(join(folder, "a.md")));
    for (const text of [stdout, html, await query(junit, "string(//failure)")]) {
      for (const part of [slow.reason, "physics", link, reproduce]) assert.ok(text.includes(part));
    }
    assert.match(html, /<h3>.*city[^]*<h3>.*cave[^]*<h3>.*dock[^]*<details>[^]*<h3>.*menu/);
    assert.match(html, /<code>framegate ab<.code> measures/);
    assert.match(html, /<a href="https:..example.com.comparisons.1">/);
    const totals = "concat(//@tests, //@failures, //@errors, //@skipped)";
    assert.equal((await query(junit, totals)).trim(), "4111");
  });

  it("fit at 5,000 blocks, with the worst block of the worst benchmark", async () => {
    const blocks = Array.from({ length: 5000 }, (_, i) => ({
      ...slow.blocks[0],
      path: `${"système".repeat(12)}${i}`,
    }));
    const result = {
      ...slow,
      blocks,
      culprit: { ...slow.culprit, path: blocks[0].path },
      frame: { ...slow.frame, change_pct: 300 },
    };
    const smaller = { ...slow, blocks: blocks.slice(1, 30) };
    const others = Array.from({ length: 40 }, (_, i) => ({ benchmark: `b${i}`, result: smaller }));
    const env = pullRequest(1);
    const { code, stdout, stderr } = await publish(
      jobOf([...others, { benchmark: "city", result }]),
      env,
    );
    assert.equal(code, 0, stderr);

    const { body } = github.comments.at(-1);
    assert.ok(Buffer.byteLength(body) <= 65536);
    assert.match(body, /### ❌ `city`\n\n.*système0 added/);
    assert.ok(body.indexOf("### ❌ `city`") < body.indexOf("### ❌ `b0`"));
    assert.match(body, /4980 /);
    assert.match(body, /Details of \d+ more did not fit/);
    assert.match(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"), /### ❌ `b39`/);
    assert.equal(stdout.match(/^::error /gm).length, 10);
  });

  it("keep hostile names as text in Markdown and XML", async () => {
    const { folder } = await report(hostileJob(slow), ["--markdown", "a.md", "--junit", "a.xml"]);
    const html = await htmlOf(readFileSync(join(folder, "a.md")));
    assert.match(html, /<code>&lt;img src=x onerror=EVIL&gt;/);
    assert.doesNotMatch(html.replaceAll(/<code>[^<]*<\/code>/g, ""), /EVIL|<(a|img|h1|details)\b/);

    const junit = join(folder, "a.xml");
    assert.equal(Number(await query(junit, "count(//*)")), 3 + 4 * hostile.length);
    assert.match(await query(junit, "string(/*)"), /"EVIL'><failure>]]>&/);
  });

  it("keep them as text in terminals and in every system's log", async () => {
    const job = hostileJob(slow);
    const onGitHub = await publish(job, pullRequest(2));
    assert.equal(onGitHub.code, 0, onGitHub.stderr);
    const commands = lines(onGitHub.stdout).filter((line) => /^\s*::/.test(line));
    assert.deepEqual(commands, lines(onGitHub.stdout.trim()).slice(-10));
    for (const command of commands) assert.match(command, /^::error title=framegate[^:,]*::/);
    for (const log of [onGitHub.stdout, onGitHub.stderr]) {
      assert.doesNotMatch(log, /##\w*\[|\u202e|(?!\n)\p{Cc}/u);
    }

    const teamcity = { TEAMCITY_VERSION: "2024.12", BUILD_VCS_NUMBER: COMMITS.merge };
    const { stdout, stderr } = await report(job, ["--publish", "--json"], teamcity);
    assert.doesNotMatch(stdout, /##\w*\[/);
    assert.deepEqual(JSON.parse(stdout).caveats, job.caveats);
    for (const line of lines(stderr.trim())) {
      assert.match(line, /^##teamcity\[\w+( \w+='([^|'[\]]|\|[|'[\]nr])*')+\]$/);
    }
    assert.equal(stderr.match(/^##teamcity\[buildProblem /gm).length, job.benchmarks.length);

    const mergeRequest = gitlab.mergeRequest({ number: 2, head: COMMITS.merge });
    assert.equal((await publish(job, mergeRequest)).code, 0);
    assert.deepEqual([gitlab.notes.length, gitlab.quickActions], [1, []]);
  });

  it("give TeamCity figures to chart, but never lockstep's times", async () => {
    const env = { TEAMCITY_VERSION: "2024.12", BUILD_VCS_NUMBER: COMMITS.merge };
    const job = jobOf([
      { benchmark: "city", result: { ...pass, schedule: "lockstep" } },
      { benchmark: "menu", measured: { runs: 3, frame: { mean_ms: 4.25 } } },
    ]);
    assert.deepEqual((await publish(job, env)).stdout.match(/^##.*/gm), [
      "##teamcity[buildStatisticValue key='framegate.city.change_pct' value='0.000000']",
      "##teamcity[buildStatisticValue key='framegate.menu.mean_ms' value='4.250000']",
    ]);
  });

  it("come from compare too", async () => {
    const cwd = temporaryFolder();
    const args = [...comparison(["a<b>"]), "--markdown", "a.md", "--junit", "a.xml"];
    assert.equal((await framegate(args, { cwd })).code, 1);
    assert.match(readFileSync(join(cwd, "a.md"), "utf8"), /\| `a<b>` \|/);
    assert.match(await query(join(cwd, "a.xml"), "string(//failure/@message)"), /a<b> added/);
  });

  it("refuse what is not a job of this release", async () => {
    assert.match((await report(slow, [])).stderr, /report.json: not a job/);
    assert.match((await report(jobOf([], { job_format: 2 }), [])).stderr, /a later framegate/);
  });
});
