import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { adminToken } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, framegate } from "../support/programs.mjs";
import { elfRelease, sha256, sha256Of, symbols, windowsRelease } from "../symbols/programs.mjs";
import { assertRefused, projectOf, sql } from "./fixtures.mjs";

export function archiveTests(collector) {
  async function store(slug, cwd, ...args) {
    const { code, json } = await symbols(cwd, collector.environment(slug), ...args);
    assert.equal(code, 0, JSON.stringify(json));
    return json;
  }

  async function download(path, authorization = `Bearer ${adminToken}`) {
    const headers = authorization ? { authorization } : {};
    const reply = await fetch(collector.url + path, { headers });
    return reply.ok ? sha256(Buffer.from(await reply.arrayBuffer())) : reply.status;
  }

  const ofProject = (slug) => `project_id = (SELECT id FROM projects WHERE slug = '${slug}')`;
  const countFiles = (slug) =>
    Number(sql(collector, `SELECT count(*) FROM archive_files WHERE ${ofProject(slug)}`));

  it("gives back a build's binary, symbols, profile and manifest by its identity", async () => {
    const cwd = await elfRelease(3);
    mkdirSync(join(cwd, "counts/src"), { recursive: true });
    writeFileSync(join(cwd, "counts/src/game.profdata"), "counts");
    writeFileSync(join(cwd, "big.pak"), randomBytes(2.5 * 2 ** 20));
    writeFileSync(join(cwd, "empty.lock"), "");
    const more = ["--profile", "counts", "--attach", "big.pak", "--attach", "empty.lock"];
    const { build } = await store("round-trip", cwd, "game", "--commit", "41", ...more);

    const elsewhere = temporaryFolder();
    await store("round-trip", elsewhere, "--fetch", build.build_id.toUpperCase(), "--out", "old");
    const fetched = (name) => join(elsewhere, "old", name);
    for (const [name, original] of [
      ["game", "game"],
      ["game.debug", "game.debug"],
      ["profile/src/game.profdata", "counts/src/game.profdata"],
      ["attachments/big.pak", "big.pak"],
      ["attachments/empty.lock", "empty.lock"],
    ]) {
      assert.equal(sha256Of(fetched(name)), sha256Of(join(cwd, original)), name);
    }
    assert.equal((await execute(fetched("game"), [])).code, 3);

    const manifest = JSON.parse(readFileSync(fetched("manifest.json")));
    assert.deepEqual([manifest.commit, manifest.build.libraries], ["41", ["libc.so.6"]]);
    assert.match(`${manifest.build.compiler} ${manifest.build.flags}`, /GCC.* -O2/);

    const env = collector.environment("round-trip");
    const again = await symbols(elsewhere, env, "--fetch", build.sha256, "--out", "old");
    assert.match(again.json.error.message, /exists already/);

    const damage = `UPDATE archive_pieces SET data = 'x' WHERE piece = 2`;
    sql(collector, `${damage} AND ${ofProject("round-trip")}`);
    assert.equal((await symbols(elsewhere, env, "--fetch", build.sha256)).code, 2);
    assert.deepEqual(readdirSync(elsewhere), ["old"]);
  });

  it("keeps each content once, until the last archive that holds it goes", async () => {
    const cwd = await elfRelease(3);
    const first = await store("once", cwd, "game", "--commit", "1");
    assert.equal((await store("once", cwd, "game", "--commit", "1")).id, first.id);
    const env = collector.environment("once");
    const { stdout } = await framegate(["symbols", "game", "--commit", "2"], { cwd, env });
    assert.match(stdout, /symbols +1 file, \d+ bytes \(already there\)/);
    assert.equal(countFiles("once"), 2);

    const project = projectOf(collector, "once");
    const [second] = (await project.get("/archives?commit=2")).archives;
    await project.must("DELETE", `/archives/${first.id}`);
    assert.equal(countFiles("once"), 2);
    await project.must("DELETE", `/archives/${second.id}`);
    assert.equal(countFiles("once"), 0);
  });

  it("refuses another build's symbols, in the runner and in the collector", async () => {
    const [ours, theirs] = await Promise.all([elfRelease(3), elfRelease(4)]);
    const args = ["game", "--commit", "1", "--symbols", join(theirs, "game.debug")];
    const { code, json } = await symbols(ours, collector.environment("mixed"), ...args);
    assert.equal(code, 2);
    assert.match(json.error.message, /the symbols are from another build/);

    const project = projectOf(collector, "mixed");
    const put = async (role, folder, name) => {
      const body = readFileSync(join(folder, name));
      await project.must("PUT", `/archives/files/${sha256(body)}`, { body });
      return { role, name, sha256: sha256(body), bytes: body.length };
    };
    const binary = await put("binary", ours, "game");
    const file = (...files) =>
      project.api("POST", "/archives", { body: { commit: "1", build: {}, files } });
    assertRefused(await file(binary, await put("symbols", theirs, "game.debug")), 400, /another/);
    assertRefused(await file(await put("binary", ours, "game.c")), 400, /not an ELF or PE/);
    assertRefused(await file({ ...binary, name: "../game" }), 400, /not a relative path/);
    assertRefused(await file({ ...binary, sha256: sha256("x") }), 409, /has not been uploaded/);
    assert.equal((await project.api("GET", `/archives/files/${binary.sha256}`)).status, 404);

    const body = Buffer.from("y");
    const wrong = await project.api("PUT", `/archives/files/${sha256("x")}`, { body });
    assertRefused(wrong, 400, /did the file change/);
  });

  it("refuses a file of over 4 GiB before reading it", async () => {
    const cwd = await elfRelease(3);
    truncateSync(join(cwd, "game.debug"), 2 ** 32 + 1);
    const { json } = await symbols(cwd, collector.environment("huge"), "game", "--commit", "1");
    assert.match(json.error.message, /game.debug is larger than the limit of 4 GiB/);
  });

  it("answers in debuginfod's layout, and needs a token even in a public project", async () => {
    const cwd = await elfRelease(3);
    const { id, build } = await store("open", cwd, "game", "--commit", "1");
    const project = projectOf(collector, "open");
    await project.must("PUT", "", { body: { public: true } });
    const { token } = await project.token("read");
    const basic = (password) => `Basic ${btoa(`anyone:${password}`)}`;

    const at = `/symbols/open/buildid/${build.build_id}`;
    assert.equal(await download(`${at}/executable`, `Bearer ${token}`), build.sha256);
    assert.equal(
      await download(`${at}/debuginfo`, basic(token)),
      sha256Of(join(cwd, "game.debug")),
    );
    assert.equal(await download(`${at}/debuginfo`, basic("wrong")), 401);
    assert.equal(await download(`${at}0/debuginfo`), 404);

    await collector.api("PUT", "/projects/rival", { body: {} });
    const rival = (await projectOf(collector, "rival").token("admin")).token;
    const api = "/api/v1/projects/open/archives";
    for (const path of [`${at}/executable`, api, `${api}/${id}`, `${api}/files/${build.sha256}`]) {
      assert.equal(await download(path, null), 401, path);
      assert.ok([403, 404].includes(await download(path, `Bearer ${rival}`)), path);
    }
    assert.equal(await download(`/symbols/rival/buildid/${build.build_id}/executable`), 404);
    assert.equal(await download(api, basic(token)), 401);

    const proposer = (await project.token("pull_request")).token;
    for (const [method, path] of [
      ["POST", "/archives"],
      ["POST", "/archives/missing"],
      ["PUT", `/archives/files/${build.sha256}`],
      ["DELETE", `/archives/${id}`],
    ]) {
      assert.equal((await project.api(method, path, { token: proposer })).status, 403, path);
    }
  });

  it("answers in the layout of Microsoft's symbol servers, in any letter case", async () => {
    const cwd = await windowsRelease(3);
    const { build } = await store("windows", cwd, "Game.exe", "--commit", "1");

    // The key of a program is its header's time stamp and size of image.
    const image = readFileSync(join(cwd, "Game.exe"));
    const word = (offset) => image.readUInt32LE(image.readUInt32LE(0x3c) + offset).toString(16);
    const imageKey = word(8).padStart(8, "0").toUpperCase() + word(80);
    assert.equal(await download(`/symbols/windows/Game.exe/${imageKey}/Game.exe`), build.sha256);

    const pdb = `Game.pdb/${build.build_id}/Game.pdb`;
    for (const key of [pdb, pdb.toLowerCase()]) {
      assert.equal(await download(`/symbols/windows/${key}`), sha256Of(join(cwd, "Game.pdb")));
    }
    assert.equal(await download(`/symbols/windows/${pdb.slice(0, -1)}_`), 404);
    const challenge = await fetch(`${collector.url}/symbols/windows/${pdb}`);
    assert.match(challenge.headers.get("www-authenticate"), /^Basic /);
  });
}
