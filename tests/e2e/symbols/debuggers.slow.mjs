// Real debuggers, for someone who has neither the build nor its source.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, root, succeed } from "../support/programs.mjs";
import { elfRelease, sha256Of, symbols, windowsRelease } from "./programs.mjs";

const OLD_LINE = 17;

describe("an old build in the archive", () => {
  let collector, token, old, address, desk;

  before(async () => {
    collector = await startCollector({ program: join(root, "build/framegate-collector") });
    const env = collector.environment("game");
    const [then, now] = await Promise.all([elfRelease(OLD_LINE), elfRelease(40)]);
    old = (await symbols(then, env, "game", "--commit", "100")).json.build;
    assert.equal((await symbols(now, env, "game", "--commit", "900")).code, 0);
    token = (await projectOf(collector, "game").token("read")).token;

    const { stdout } = await succeed("nm", ["game.debug"], { cwd: then });
    address = `0x${/^(\w+) T crash$/m.exec(stdout)[1]}`;
    desk = temporaryFolder();
    copyFileSync(join(then, "game"), join(desk, "game"));
    rmSync(then, { recursive: true });
  });

  after(() => collector?.stop());

  /** The collector is the only server that a debugger is told of, and nothing is cached. */
  const debugging = (more) => ({
    cwd: desk,
    env: {
      DEBUGINFOD_URLS: `${collector.url}/symbols/game`,
      DEBUGINFOD_CACHE_PATH: temporaryFolder(),
      DEBUGINFOD_HEADERS_FILE: "",
      no_proxy: "*",
      ...more,
    },
  });

  const byHeader = () => {
    const folder = temporaryFolder({ headers: `Authorization: Bearer ${token}\n` });
    return debugging({ DEBUGINFOD_HEADERS_FILE: join(folder, "headers") });
  };

  async function lineInGdb(options) {
    const args = ["-nx", "-batch", "-iex", "set debuginfod enabled on"];
    const { stdout } = await execute(
      "gdb",
      [...args, "-ex", `info line *${address}`, "game"],
      options,
    );
    return /^(Line \d+ of "game.c"|No line number)/m.exec(stdout)?.[1];
  }

  it("lets gdb turn an address into its source line, with a token and not without", async () => {
    const withPassword = `${collector.url.replace("//", `//x:${token}@`)}/symbols/game`;
    const line = `Line ${OLD_LINE} of "game.c"`;
    assert.equal(await lineInGdb(debugging()), "No line number");
    assert.equal(await lineInGdb(byHeader()), line);
    assert.equal(await lineInGdb(debugging({ DEBUGINFOD_URLS: withPassword })), line);
  });

  it("gives the token to no other server, when it is set up as the manual says", async (t) => {
    const seen = [];
    const other = createServer((request, reply) => {
      seen.push(request.headers.authorization);
      reply.writeHead(404).end();
    });
    await once(other.listen(0, "127.0.0.1"), "listening");
    t.after(() => other.close());
    const [setUp] = /^export DEBUGINFOD.*/m.exec(
      readFileSync(join(root, "docs/symbols.md"), "utf8"),
    );
    const local = setUp
      .replace("https", "http")
      .replace("perf.example.com", new URL(collector.url).host);
    const env = {
      DEBUGINFOD_URLS: `http://127.0.0.1:${other.address().port}`,
      FRAMEGATE_TOKEN: token,
    };
    const find = (id) =>
      execute("sh", ["-c", `${local}; debuginfod-find debuginfo ${id}`], debugging(env));
    assert.deepEqual([(await find(old.build_id)).code, (await find("00".repeat(20))).code], [0, 1]);
    assert.deepEqual([...new Set(seen)], [undefined]);
  });

  it("lets debuginfod-find get the program and its symbols from the build id alone", async () => {
    const find = async (what) =>
      (await succeed("debuginfod-find", [what, old.build_id], byHeader())).stdout.trim();
    assert.equal(sha256Of(await find("executable")), old.sha256);
    const { stdout } = await succeed("addr2line", ["-se", await find("debuginfo"), address]);
    assert.equal(stdout, `game.c:${OLD_LINE}\n`);
  });

  it("lets llvm-symbolizer resolve a Windows build that was fetched", async () => {
    const env = collector.environment("game");
    const built = await windowsRelease(OLD_LINE);
    const { build } = (await symbols(built, env, "Game.exe", "--commit", "100")).json;
    rmSync(built, { recursive: true });

    await symbols(desk, env, "--fetch", build.build_id, "--out", "windows");
    const args = ["--obj=windows/Game.exe", "--relative-address", "0x1000"];
    const { stdout } = await succeed("llvm-symbolizer", args, debugging());
    assert.match(stdout, new RegExp(`^crash\n.*game\\.c:${OLD_LINE}:`));
  });

  it("streams a file of 4 GiB both ways in little memory", async () => {
    const cwd = await elfRelease(5);
    truncateSync(join(cwd, "game.debug"), 2 ** 32);

    // The limit is on the heap, and leaves a file free to be mapped.
    const limited = ["-c", 'ulimit -d 131072 && exec "$@"', "sh", join(root, "build/framegate")];
    const options = { cwd, env: collector.environment("game"), timeout: 540_000 };
    const run = (...args) => succeed("sh", [...limited, "symbols", "--json", ...args], options);
    const { build } = JSON.parse((await run("game", "--commit", "901")).stdout);
    await run("--fetch", build.build_id, "--out", "back");
    assert.equal(statSync(join(cwd, "back/game.debug")).size, 2 ** 32);

    const status = readFileSync(`/proc/${collector.child.pid}/status`, "utf8");
    const peakKib = Number(/^VmHWM:\s+(\d+)/m.exec(status)[1]);
    assert.ok(peakKib < 128 * 1024, `the collector took ${peakKib} KiB`);
  });
});
