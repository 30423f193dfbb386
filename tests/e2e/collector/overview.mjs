import assert from "node:assert/strict";
import { it } from "node:test";

import { assertRefused, fgrun, projectOf } from "./fixtures.mjs";

export function overviewTests(collector) {
  const run = fgrun();
  const named = ({ block, counter, metric }) => block?.path ?? counter?.name ?? metric;

  it("holds the latest commit to its own budgets, as the engine would", async () => {
    const project = projectOf(collector, "budgets");
    const runs = [1, 2, 9].map((ai) =>
      fgrun({ blocks: { ai, audio: 1, alloc: 3 }, counters: { draws: 400 } }),
    );
    const rules = [
      { frame: "max_ms", max: 8 },
      { block: "a*", max: 1.5 },
      { block: "absent", max: 1 },
      { counter: "draws", max: 400 },
      { block: "ai", threshold_pct: 10 },
    ];
    const policy = { budget_ms: 16, rules, ignore: ["alloc"] };
    await project.upload({ commit: "2", policy }, runs);
    await project.upload({ commit: "1", policy: { budget_ms: 33 } }, runs);

    const { budgets } = (await project.get("/overview")).tracks[0].latest;
    assert.deepEqual(
      budgets.map((budget) => [named(budget), budget.value, budget.max, budget.over]),
      [
        ["max_ms", 7, 8, false],
        ["ai", 2, 1.5, true],
        ["draws", 400, 400, false],
        ["mean_ms", 7, 16, false],
      ],
    );
    const { result } = await project.check({ commit: "2", base: "1", policy });
    const broken = result.rules.filter(({ verdict }) => verdict === "regression");
    assert.deepEqual(
      broken.map(({ rule }) => rule),
      [rules[1]],
    );

    const wrong = await project.tryUpload({ commit: "3", policy: { budget: 1 } }, runs);
    assertRefused(wrong, 400, /policy.*budget/);
    const proposed = await project.tryUpload({ commit: "3", pull_request: "7", policy }, runs);
    assertRefused(proposed, 400, /only history/);
  });

  it("tells a track that stopped from one that reports seldom", async () => {
    const project = projectOf(collector, "silence");
    const measured = { busy: [...Array(22).keys()], seldom: [0, 7, 14], stopped: [12, 13, 14] };
    for (const [benchmark, commits] of Object.entries(measured)) {
      for (const commit of commits) await project.upload({ benchmark, commit: `${commit}` }, [run]);
    }
    await project.upload({ benchmark: "unmerged", commit: "x", pull_request: "1" }, [run]);

    const { tracks } = await project.get("/overview");
    assert.deepEqual(
      tracks.map((track) => [track.benchmark, track.commits, track.commits_behind, track.stopped]),
      [
        ["busy", 22, 0, false],
        ["seldom", 3, 7, false],
        ["stopped", 3, 7, true],
        ["unmerged", 0, 0, false],
      ],
    );
    assert.deepEqual(tracks[1].recent_mean_ms, [5, 5, 5]);

    const commits = async (query) =>
      (await project.get(`/tracks/${tracks[0].id}/sparklines?${query}`)).commit;
    const all = await commits("");
    assert.deepEqual([new Set(all).size, all[0], all.at(-1)], [20, "0", "21"]);
    assert.deepEqual(await commits("from=3&to=5"), ["3", "4", "5"]);
    assert.deepEqual(await commits("from=3&limit=2"), ["20", "21"]);
    assert.deepEqual(await commits("branch=other"), []);
  });

  it("misses a series that went away, but not one that was renamed", async () => {
    const project = projectOf(collector, "missing");
    const before = fgrun({ blocks: { sim: 2, fog: 1 }, counters: { draws: 9 } });
    const base = await project.upload({ commit: "a" }, [before]);
    const labels = { commit: "b", parents: ["a"], renames: [{ from: "sim", to: "physics" }] };
    const head = await project.upload(labels, [fgrun({ blocks: { physics: 30 } })]);

    const [{ id, missing }] = (await project.get("/overview")).tracks;
    assert.deepEqual(
      missing.map(({ path, name }) => path ?? name),
      ["fog", "draws"],
    );
    const { blocks } = await project.get(`/tracks/${id}/series`);
    const { frame, series } = await project.get(`/tracks/${id}/sparklines`);
    assert.deepEqual(frame, [4, 31]);
    assert.deepEqual(Object.fromEntries(blocks.map((block) => [block.path, series[block.id]])), {
      fog: [1, null],
      physics: [2, 30],
    });
    assert.deepEqual((await project.trend()).depth, [0, 1]);

    const { result } = await project.get(`/submissions/${head.id}/comparison?base=${base.id}`);
    assert.deepEqual([result.blocks[0].path, result.blocks[0].change_ms], ["physics", 28]);
  });

  it("compares two commits as a check would, and stores nothing", async () => {
    const project = projectOf(collector, "between");
    const policy = { threshold_pct: 5 };
    const ids = [];
    for (const [index, update] of [4, 4.02, 3.99, 4.01, 4, 3.98, 4.01, 4, 4.02, 6].entries()) {
      const runs = [-0.01, 0, 0.01].map((noise) => fgrun({ blocks: { update: update + noise } }));
      ids.push((await project.upload({ commit: `${index}`, policy }, runs)).id);
    }
    const { result } = await project.get(`/submissions/${ids[9]}/comparison?base=${ids[8]}`);
    assert.deepEqual((await project.get("/comparisons")).comparisons, []);
    assert.equal(result.verdict, "regression");
    assert.deepEqual(result, (await project.check({ commit: "9", base: "8", policy })).result);

    const other = await project.upload({ commit: "0", benchmark: "harbour" }, [run]);
    for (const base of [ids[9], other.id]) {
      const reply = await project.api("GET", `/submissions/${ids[9]}/comparison?base=${base}`);
      assertRefused(reply, 400, /different commits of one benchmark/);
    }
  });

  it("opens a private project's badges, and nothing else, when an admin says so", async () => {
    const project = projectOf(collector, "badges");
    const labels = { benchmark: "<a>&", commit: "1", policy: { budget_ms: 4 } };
    const { track } = await project.upload(labels, [run]);
    const anonymous = (path) => project.api("GET", `/tracks/${track}/${path}`, { token: null });
    assert.equal((await anonymous("badge.svg")).status, 401);

    await project.must("PUT", "", { body: { public_badges: true } });
    const { headers, bytes } = await anonymous("badge.svg");
    assert.equal(headers.get("content-type"), "image/svg+xml");
    assert.match(bytes.toString(), />&#60;a&#62;&#38;<.*>5\.00 ms, over budget</);
    assert.equal((await anonymous("trend")).status, 401);
  });

  it("takes only a web address for links to commits", async () => {
    const project = projectOf(collector, "links");
    const put = (body) => project.api("PUT", "", { body });
    const url = "https://git.example.com/game/commit/{commit}";
    await put({ commit_url: url });
    for (const wrong of ["javascript:alert({commit})", "https://git.example.com/"]) {
      assertRefused(await put({ commit_url: wrong }), 400, /commit_url/);
    }
    assert.equal((await put({ public: false })).json.commit_url, url);
    assert.equal((await put({ commit_url: "" })).json.commit_url, null);
  });
}
