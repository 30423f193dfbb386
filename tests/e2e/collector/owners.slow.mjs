// Owners, from framegate.yml to a finding and all that shows it.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { ci } from "../ci/jobs.mjs";
import { frames, recordedGame } from "../ci/recorded-game.mjs";
import { startBrowser } from "../dashboard/browser.mjs";
import { startCollector } from "../support/collector.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate, until } from "../support/programs.mjs";
import { projectOf, sql } from "./fixtures.mjs";
import { range, settledFindings, uploadHistory } from "./histories.mjs";
import { SKIP_WAITS, startChannel } from "./webhook.mjs";

const ODD = "<!here> & 'ü'";

describe("the owners of findings", () => {
  let collector, channel, project, env;
  const findings = (...args) => framegate(["findings", ...args], { env });
  const listed = async (...args) =>
    JSON.parse((await findings("list", "--json", ...args)).stdout).findings.map(
      ({ benchmark }) => benchmark,
    );

  before(async () => {
    [collector, channel] = await Promise.all([startCollector(), startChannel()]);
    project = projectOf(collector, "game");
    await project.must("PUT", "", { body: {} });
    await project.must("PUT", "/webhook", { body: { url: channel.url } });
    env = collector.environment("game", (await project.token("write")).token);

    const owners = "owners: { '@example/physics': { blocks: physics } }\nadjusted: false\n";
    const repo = await gameRepo(recordedGame(owners));
    for (const place of range(0, 14)) {
      const physics = (place < 8 ? 9 : 12) + ((place * 7) % 5) / 500;
      await repo.commit(`Step ${place}`, { "city.csv": frames(physics) });
      await ci(repo, 0, { args: ["--history"], env });
    }
    await settledFindings(project);
    await uploadHistory(project, range(0, 14), (place) => ({
      blocks: { render: place < 8 ? 2 : 3 },
      labels: { benchmark: "menu", policy: { owners: [{ name: ODD }] } },
    }));
  });
  after(() => Promise.all([collector.stop(), channel.close()]));

  it("are in the API and in the webhook's message", async () => {
    const all = await settledFindings(project);
    assert.deepEqual(
      all.map(({ owners }) => owners),
      [[ODD], ["@example/physics"]],
    );
    const text = () => channel.received.map((message) => message.text).join("\n");
    await until(() => {
      sql(collector, SKIP_WAITS);
      return text().match(/Owners/g)?.length === 2;
    }, "the messages");
    assert.match(text(), /^Owners: `@example\/physics`$/m);
    assert.match(text(), /^Owners: `&lt;!here&gt; &amp; 'ü'`$/m);
  });

  it("filter the findings page", async (t) => {
    const browser = await startBrowser();
    t.after(browser.stop);
    await project.must("PUT", "", { body: { public: true } });
    await browser.withPage({}, async (page) => {
      await page.goto(`${collector.url}/#/p/game/findings`);
      await page.getByText("owned by @example/physics").waitFor();
      await page.getByLabel("Owner").selectOption(ODD);
      await page.getByText("owned by @example/physics").waitFor({ state: "detached" });
      await page.getByText(`owned by ${ODD}`).click();
      await page.getByText(`Owned by ${ODD}.`).waitFor();
    });
  });

  it("filter `framegate findings`, which also marks them", async () => {
    assert.deepEqual(await listed("--owner", ODD), ["menu"]);
    assert.deepEqual(await listed("--owner", "@example"), []);
    assert.match((await findings("list", "--limit", "1")).stderr, /There are more/);
    const { stdout } = await findings("list", "--owner", "@example/physics");
    const [, id] =
      /(\d+) +open +city .* slower +\+\d+\.\d% +\w{10} +physics +@example\/physics/.exec(stdout);

    const marked = await findings("mark", id, "--state", "accepted", "--note", "Cloth");
    assert.match(marked.stdout, /state +accepted[^]*note +Cloth/);
    assert.deepEqual(
      [await listed(), await listed("--state", "all")],
      [["menu"], ["menu", "city"]],
    );
    const missing = await findings("mark", "999", "--state", "fixed");
    assert.deepEqual([missing.code, /has no finding 999/.test(missing.stderr)], [2, true]);
  });

  it("are none on a finding from before there were owners, over several pages", async () => {
    const columns =
      "project_id, track_id, kind, direction, base_revision, base_submission_id, revision, submission_id";
    const copies = `SELECT ${columns}, evidence - 'owners' FROM findings, generate_series(1, 60)`;
    sql(collector, `INSERT INTO findings (${columns}, evidence) ${copies}`);
    assert.deepEqual((await project.get("/findings")).findings[0].owners, []);
    assert.equal((await listed("--limit", "500")).length, 121);
  });
});
