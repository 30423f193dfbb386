import assert from "node:assert/strict";
import { it } from "node:test";

import { fgrun, projectOf, randomSource } from "./fixtures.mjs";
import { outline, range, settledFindings, uploadHistory } from "./histories.mjs";

export function nameTests(collector) {
  const run = fgrun();

  it("stores the same order whether commits come one by one or shuffled", async () => {
    for (let seed = 1; seed <= 4; seed++) {
      // Main is m0, m1 and so on. Some are merges of a side branch that nobody measured.
      const random = randomSource(seed);
      const links = [];
      const uploads = range(1, 16).flatMap((place) => {
        const parents = [`m${place - 1}`];
        if (random() < 0.4) {
          let tip = `m${random.below(place)}`;
          for (const step of range(0, 1 + random.below(6))) {
            links.push({ commit: `s${place}.${step}`, parents: [tip] });
            tip = links.at(-1).commit;
          }
          parents.push(tip);
        }
        links.push({ commit: `m${place}`, parents });
        const build = {
          compiler: random.pick(["a", "a", "b"]),
          sha256: random.pick(["1", "2"]).repeat(64),
        };
        return random() < 0.8
          ? [[{ commit: `m${place}`, ancestry: [...links] }, [fgrun({ frames: 4, build })]]]
          : [];
      });

      const trends = [];
      for (const order of [uploads, random.shuffled(uploads)]) {
        const project = projectOf(collector, `order-${seed}-${trends.length}`);
        for (const upload of order) await project.upload(...upload);
        trends.push({ ...(await project.trend()), submission: null });
      }
      assert.deepEqual(trends[0], trends[1]);
      assert.deepEqual(
        trends[0].commit,
        uploads.map(([{ commit }]) => commit),
      );
      assert.ok(trends[0].marks.length > 0 && trends[0].same_binary.length > 0);
    }
  });

  it("finds nothing across a gap in the ancestry, until it is closed", async () => {
    const project = projectOf(collector, "gap");
    const name = (place) => `${place < 8 ? "z" : "a"}"\\${place}`;
    for (const place of range(0, 16)) {
      const parents = place % 8 ? [name(place - 1)] : undefined;
      await project.upload({ commit: name(place), parents }, [
        fgrun({ blocks: { ai: place < 8 ? 4 : 5 } }),
      ]);
    }
    assert.deepEqual([(await project.trend()).gaps, await settledFindings(project)], [[8], []]);

    await project.upload({ benchmark: "other", commit: name(8), parents: [name(7)] }, [run]);
    const findings = await settledFindings(project);
    assert.deepEqual(findings.map(outline), [`step slower ${name(7)}..${name(8)}`]);
  });

  it("follows the main branch through new names and back", async () => {
    const project = projectOf(collector, "main-names");
    await project.upload({ benchmark: "nightly", commit: "c0", branch: "master" }, [run]);
    const names = [
      { branch: "master" },
      { branch: "main" },
      { branch: "develop", on_main_branch: true },
      { branch: "master" },
    ];
    for (const [index, labels] of names.entries()) {
      await uploadHistory(project, range(3 * index, 3 * index + 3), () => ({
        blocks: { ai: 4 },
        labels,
      }));
      await project.upload(
        { commit: `f${index}`, parents: [`c${3 * index + 2}`], branch: "feature" },
        [run],
      );
      assert.equal((await project.get("")).main_branch, labels.branch);
      const { tracks } = await project.get("/overview");
      assert.deepEqual(
        tracks.map(({ commits }) => commits),
        [3 * index + 3, 1],
      );
    }
    await project.upload({ commit: "slow", pull_request: "1" }, [fgrun({ blocks: { ai: 6 } })]);
    assert.equal((await project.check({ commit: "slow", base: "c11" })).verdict, "regression");
  });

  it("follows a block that is renamed and back, and lets another take its name", async () => {
    const project = projectOf(collector, "block-names");
    const [forth, back] = [[{ from: "phys", to: "physics" }], [{ from: "physics", to: "phys" }]];
    const commits = [
      [{ "phys/solve": 1 }],
      [{ "physics/solve": 2 }, forth],
      [{ "phys/solve": 3 }, back],
      [{ "physics/solve": 4 }, forth],
      [{ "physics/solve": 5, "phys/solve": 9 }, forth],
      [{ "physics/solve": 6, "phys/solve": 8 }],
    ];
    const seriesAfter = async (places) => {
      let track;
      for (const place of places) {
        const [blocks, renames] = commits[place];
        ({ track } = await project.upload({ commit: `${place}`, renames }, [fgrun({ blocks })]));
      }
      const { blocks } = await project.get(`/tracks/${track}/series`);
      const trends = blocks.map(async ({ id, path }) => [
        path,
        (await project.trend(`block=${id}`)).value,
      ]);
      return Object.fromEntries(await Promise.all(trends));
    };
    assert.deepEqual(await seriesAfter([0, 1, 2]), { "phys/solve": [1, 2, 3] });
    assert.deepEqual(await seriesAfter([3]), { "physics/solve": [1, 2, 3, 4] });
    assert.deepEqual(await seriesAfter([5, 4]), {
      "phys/solve": [null, null, null, null, 9, 8],
      "physics/solve": [1, 2, 3, 4, 5, 6],
    });
  });

  it("follows a benchmark and a variant that are renamed and back", async () => {
    const project = projectOf(collector, "track-names");
    const upload = (commit, labels) =>
      project.upload({ commit, ...labels }, [fgrun({ blocks: { ai: Number(commit) } })]);
    const tracks = async () =>
      (await project.get("/overview")).tracks.map(
        (it) => `${it.id} ${it.benchmark} ${it.variant} ${it.commits}`,
      );
    const { track } = await upload("1", { variant: "o2" });
    await upload("2", { benchmark: "town", variant: "o2" });
    await upload("3", {
      benchmark: "town",
      variant: "release",
      former_benchmark: "city",
      former_variant: "o2",
    });
    assert.deepEqual(await tracks(), [`${track} town release 3`]);

    const { id } = await upload("4", { variant: "release", former_benchmark: "town" });
    assert.deepEqual(await tracks(), [`${track} city release 4`]);
    const { blocks } = await project.get(`/tracks/${track}/series`);
    assert.deepEqual((await project.trend(`block=${blocks[0].id}`)).value, [1, 2, 3, 4]);
    await project.must("DELETE", `/submissions/${id}`);
    assert.deepEqual(await tracks(), [`${track} town release 3`]);
  });

  it("lists a bounded number of names, the latest commit's first", async () => {
    const project = projectOf(collector, "many-names");
    let track;
    for (const commit of ["1", "2", "3"]) {
      const blocks = Object.fromEntries(range(0, 7000).map((mesh) => [`${commit}-${mesh}`, 0.001]));
      ({ track } = await project.upload({ commit }, [fgrun({ frames: 2, blocks })]));
    }
    const { blocks, partial } = await project.get(`/tracks/${track}/series`);
    const counts = ["1", "2", "3"].map(
      (commit) => blocks.filter(({ path }) => path[0] === commit).length,
    );
    assert.deepEqual([counts, partial], [[6000, 7000, 7000], true]);
  });
}
