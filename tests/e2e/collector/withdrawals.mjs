import assert from "node:assert/strict";
import { it } from "node:test";

import { until } from "../support/programs.mjs";
import { fgrun, projectOf, sql } from "./fixtures.mjs";
import { range, uploadHistory } from "./histories.mjs";

export function withdrawalTests(collector) {
  const plain = () => ({ blocks: { ai: 4 }, labels: { branch: "master" } });

  it("takes back the names, links, pin and track that a submission brought", async () => {
    const project = projectOf(collector, "undone");
    await uploadHistory(project, range(0, 5), plain);
    const [{ id }] = (await project.get("/tracks")).tracks;
    const paths = [
      "",
      "/tracks",
      "/pins",
      "/overview",
      "/size",
      `/tracks/${id}/series`,
      `/tracks/${id}/trend`,
    ];
    const state = () => Promise.all(paths.map(project.get));
    const before = await state();

    const mistakes = [
      {
        commit: "c5",
        parents: ["c4"],
        branch: "main",
        pinned: "c1",
        renames: [{ from: "ai", to: "typo" }],
      },
      { commit: "c0", parents: ["c3"], branch: "master" },
      { commit: "c9", benchmark: "typo", ancestry: [{ commit: "c-1", parents: ["c4"] }] },
    ];
    for (const labels of mistakes) {
      const wrong = await project.upload(labels, [fgrun({ blocks: { typo: 1 } })]);
      assert.notDeepEqual(await state(), before);
      await project.must("DELETE", `/submissions/${wrong.id}`);
      assert.deepEqual(await state(), before, labels.commit);
      assert.match(
        collector.output.stderr,
        new RegExp(`undone: submission ${wrong.id} was withdrawn`),
      );
    }
  });

  it("keeps a link that holds the line together, until its commit comes again", async () => {
    const project = projectOf(collector, "bridged");
    await uploadHistory(project, range(0, 5), plain);
    await project.must("DELETE", `/submissions/${(await project.trend()).submission[2]}`);
    assert.equal((await project.trend()).ordered, true);

    await project.upload({ commit: "c2", parents: ["c0"], branch: "master" }, [fgrun()]);
    assert.deepEqual((await project.trend()).depth, [1, 2, 2, 3, 4]);
  });

  it("expires nothing unasked or straight from a backup, and restores a run that is sent again", async () => {
    const project = projectOf(collector, "restored");
    const upload = () => project.upload({ commit: "x", pull_request: "1" }, [fgrun()]);
    const { id } = await upload();
    const ours = "(SELECT id FROM projects WHERE slug = 'restored')";
    const isExpired = async () => (await project.get(`/submissions/${id}`)).runs[0].expired;
    const afterLook = async (change) => {
      sql(collector, `UPDATE projects SET ${change} WHERE id = ${ours}`);
      await until(
        () => sql(collector, `SELECT expire_at > now() FROM projects WHERE id = ${ours}`) === "t",
        "a look",
      );
      return isExpired();
    };
    sql(
      collector,
      `UPDATE submissions SET created_at = now() - interval '10 years' WHERE id = ${id}`,
    );
    assert.equal(await afterLook("expire_at = now()"), false);
    assert.equal(
      await afterLook("keep_raw_days = 5, expire_at = now() - interval '40 days'"),
      false,
    );
    assert.equal(await afterLook("expire_at = now()"), true);
    assert.equal((await project.get("/size")).raw_bytes, 0);
    assert.match(
      collector.output.stderr,
      new RegExp(`restored: removing, after 5 days, the raw runs .*${id}`),
    );

    await upload();
    assert.equal(await afterLook("expire_at = now()"), false);
    assert.equal((await project.get("/size")).raw_bytes, fgrun().length);
  });
}
