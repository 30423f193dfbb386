// Each of the doctor's checks, on a machine where the thing is really broken.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, framegate, root, startFramegate, succeed, until } from "../support/programs.mjs";
import { refusal, startStandIn } from "../support/stand-in.mjs";
import { assertCheck, assertLockstepWorks, checksOf, doctor } from "./doctor.mjs";

/** Without sanitizers, which must be the first library that a program loads. */
const shipped = join(root, "build/framegate");
const LIBRARIES = ["hook", "gpu", "sampler"].map((name) => `libframegate-${name}.so`);

/** A copy of the runner with only these of its libraries. */
function installed(libraries, place = "bin") {
  const folder = join(temporaryFolder(), place);
  for (const name of ["framegate", ...libraries]) {
    fs.cpSync(join(root, "build", name), join(folder, name));
  }
  return join(folder, "framegate");
}

async function library(source) {
  const cwd = temporaryFolder({ "fault.c": source });
  await succeed("cc", ["-D_GNU_SOURCE", "-shared", "-fPIC", "fault.c", "-o", "fault.so"], { cwd });
  return join(cwd, "fault.so");
}

/** A system whose monotonic clock gives this expression of `ns`, the true time since the start. */
const clockThatReads = (expression) =>
  library(`#include <dlfcn.h>
    #include <time.h>
    int clock_gettime(clockid_t id, struct timespec *time) {
      static int (*real)(clockid_t, struct timespec *);
      static long start;
      if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
      int status = real(id, time);
      if (id != CLOCK_MONOTONIC) return status;
      long now = time->tv_sec * 1000000000 + time->tv_nsec;
      if (!start) start = now;
      long ns = now - start;
      now = start + (${expression});
      *time = (struct timespec){ now / 1000000000, now % 1000000000 };
      return status;
    }`);

describe("a machine where all is well", () => {
  it("is examined in under a minute, and passes", async () => {
    const checks = await doctor([]);
    assert.ok(Object.values(checks).reduce((sum, check) => sum + check.elapsed_s, 0) < 60);
    assert.deepEqual(
      Object.values(checks).filter(({ result }) => result === "fails"),
      [],
    );
    await assertLockstepWorks(checks.lockstep, () => doctor(["lockstep"]));
  });

  it("is left clean by an interrupt", async () => {
    const cwd = temporaryFolder();
    const running = startFramegate(["doctor"], { cwd, env: { TMPDIR: cwd } });
    await until(() => running.output.stdout.includes("quota"), "lockstep to begin");
    running.child.kill("SIGINT");
    const { signal, stdout } = await running.done;
    assert.deepEqual([signal, fs.readdirSync(cwd)], ["SIGINT", []]);
    assert.doesNotMatch(stdout, /fails/);
  });
});

describe("the compiler", () => {
  for (const [CC, pattern] of [
    ["no-such-compiler", /no-such-compiler.*could not build/],
    ["true", /wrote no program/],
    ["cc -DFRAMEGATE_DISABLE", /could not be measured.*no frames/],
  ])
    it(`fails as ${CC}`, async () =>
      assertCheck((await doctor(["compiler"], { CC })).compiler, "fails", pattern));

  describe("is read as a shell would, from the current folder", () => {
    const cwd = temporaryFolder({ "headers/empty.h": "" });
    const TMPDIR = join(temporaryFolder(), "it's $here");
    before(() => {
      fs.mkdirSync(TMPDIR);
      fs.mkdirSync(join(cwd, "my tools"));
      fs.writeFileSync(join(cwd, "my tools/my-clang"), '#!/bin/sh\nexec clang "$@"', {
        mode: 0o755,
      });
    });
    for (const [CC, pattern = /\(clang \d/] of [
      ["my tools/my-clang"],
      ['"my tools/my-clang" -m64'],
      ["env X='a b' './my tools/my-clang'"],
      ["X=1 clang"],
      ["my-clang -Iheaders -include empty.h"],
      ["$PWD/my\\ tools/my-clang", /built a program/],
      [" ", /`cc`/],
    ])
      it(`as ${JSON.stringify(CC)}`, async () => {
        const env = { CC, TMPDIR, PATH: `my tools:${process.env.PATH}` };
        const checks = checksOf(await framegate(["doctor", "--json", "compiler"], { cwd, env }));
        assertCheck(checks.compiler, "works", pattern);
        assert.deepEqual(fs.readdirSync(cwd).concat(fs.readdirSync(TMPDIR)), [
          "headers",
          "my tools",
        ]);
      });
  });

  it("needs the probe's sources", async () =>
    assertCheck((await doctor(["compiler"], {}, installed([]))).compiler, "fails", /sources/));

  it("gives no lines if it strips", async () => {
    const { compiler, lines } = await doctor(["compiler", "lines"], { CC: "cc -s" });
    assertCheck(compiler, "works");
    assertCheck(lines, "fails", /debug information/);
  });

  it("gives no lines if it links statically, which is not the sampler's fault", async () => {
    const { compiler, lines } = await doctor(["compiler", "lines"], { CC: "cc -static" });
    assertCheck(compiler, "works");
    assertCheck(lines, "fails", /take -static.* out of CC/);
  });

  it("is not tried for lines if its program records nothing", async () =>
    assertCheck((await doctor(["lines"], { CC: "cc -DFRAMEGATE_DISABLE" })).lines, "not_tried"));
});

describe("the hook and the sampler", () => {
  it("name the library that is missing", async () => {
    const { hook, sampler } = await doctor(["hook", "sampler"], {}, installed([]));
    assertCheck(hook, "fails", /libframegate-hook.so is missing/);
    assertCheck(sampler, "fails", /libframegate-sampler.so is missing/);
  });

  it("fail with libraries that do nothing", async () => {
    const program = installed([]);
    const idle = await library("int idle;");
    for (const name of LIBRARIES) fs.cpSync(idle, join(program, "..", name));
    const { hook, sampler } = await doctor(["hook", "sampler"], {}, program);
    assertCheck(hook, "fails", /OpenGL draws only without the hook.*no frames/);
    assertCheck(sampler, "fails");
  });

  for (const [place, pattern] of [
    ["a:b", /Move framegate to a path without ':'/],
    ["a; b", /Move framegate to a path without ';'/],
  ])
    it(`cannot be preloaded from "${place}"`, async () => {
      const program = installed(LIBRARIES, place);
      fs.symlinkSync(join(root, "probe"), join(program, "../../probe"));
      for (const check of Object.values(await doctor(["hook", "sampler", "lines"], {}, program))) {
        assertCheck(check, "fails", pattern);
      }
    });

  it("name what hides the layer from Vulkan", async () => {
    const TMPDIR = join(temporaryFolder({ "a:b/file": "" }), "a:b");
    for (const [env, pattern] of [
      [{ TMPDIR }, /Set TMPDIR to a path without ':'/],
      [{ VK_LOADER_LAYERS_DISABLE: "~implicit~" }, /Unset VK_LOADER_LAYERS_DISABLE/],
      [{ FRAMEGATE_NO_LAYER: "1" }, /Unset FRAMEGATE_NO_LAYER/],
    ]) {
      assertCheck((await doctor(["hook"], env)).hook, "fails", pattern);
    }
    assertCheck((await doctor(["hook"], { VK_LOADER_LAYERS_DISABLE: "*other*" })).hook, "works");
  });

  it("need no symbols in the runner", async () => {
    const program = installed(LIBRARIES);
    await succeed("strip", [program]);
    assertCheck((await doctor(["sampler"], {}, program)).sampler, "works");
  });

  it("tell a machine without a driver from a failure", async () => {
    const withoutVulkan = { VK_ICD_FILENAMES: "/dev/null" };
    const one = await doctor(["hook"], withoutVulkan);
    assertCheck(one.hook, "works", /OpenGL gave frames.*\nVulkan was not tried/);
    const none = await doctor(["hook"], {
      ...withoutVulkan,
      __EGL_VENDOR_LIBRARY_DIRS: temporaryFolder(),
    });
    assertCheck(none.hook, "not_tried", /OpenGL was not tried[^]*install its graphics driver/);
  });
});

describe("lockstep", () => {
  it("fails where programs lose its variable", async () => {
    const LD_PRELOAD = await library(`#include <stdlib.h>
      __attribute__((constructor)) static void scrub(void) { unsetenv("FRAMEGATE_LOCKSTEP"); }`);
    const { lockstep } = await doctor(["lockstep"], { LD_PRELOAD }, shipped);
    assertCheck(lockstep, "fails", /took no turns[^]*--schedule interleaved/);
  });

  it("fails where there is no temporary folder", async () => {
    const TMPDIR = join(temporaryFolder({ file: "" }), "file");
    assertCheck((await doctor(["lockstep"], { TMPDIR })).lockstep, "fails", /temporary folder/);
  });
});

describe("the clock", () => {
  it("fails if it is coarse", async () => {
    const LD_PRELOAD = await clockThatReads("ns / 1000000 * 1000000");
    assertCheck((await doctor(["clock"], { LD_PRELOAD }, shipped)).clock, "fails", /of 1000 µs/);
  });

  it("fails if it leaves the processor's counter behind, until the advice is taken", async (t) => {
    if (!(await doctor(["clock"])).clock.message.includes("tsc")) return t.skip("no counter");
    const LD_PRELOAD = await clockThatReads("ns < 30000000 ? ns : 15000000 + ns / 2");
    const { clock } = await doctor(["clock"], { LD_PRELOAD }, shipped);
    assertCheck(clock, "fails", /differs.*FRAMEGATE_CLOCK=monotonic/);
    const advised = { LD_PRELOAD, FRAMEGATE_CLOCK: "monotonic" };
    assertCheck((await doctor(["clock"], advised, shipped)).clock, "works");
  });
});

describe("a CPU quota", () => {
  /** The check, in a new control group below our own; null if there can be none. */
  async function under(cores) {
    const ours = fs.readFileSync("/proc/self/cgroup", "utf8");
    const [, old] = /^\d+:cpu(?:,\w+)?:(.*)/m.exec(ours) ?? [];
    const parent = old ? `/sys/fs/cgroup/cpu${old}` : `/sys/fs/cgroup${/^0::(.*)/m.exec(ours)[1]}`;
    const group = join(parent, `framegate-test-${process.pid}`);
    try {
      fs.mkdirSync(group);
      fs.writeFileSync(join(group, old ? "cpu.cfs_quota_us" : "cpu.max"), `${cores * 100_000}`);
    } catch {
      if (fs.existsSync(group)) fs.rmdirSync(group);
      return null;
    }
    const script = 'echo $$ >"$0/cgroup.procs" && exec "$1" doctor --json quota';
    const ending = await execute("sh", ["-c", script, group, shipped]);
    fs.rmdirSync(group);
    return checksOf(ending).quota;
  }

  for (const [cores, result, pattern] of [
    [0.25, "fails", /quota of 0.25 cores.* ran for [1-3]?\d% .*cpuset/],
    [1.5, "works", /allows 1.5 of .*Keep to 1 busy thread\./],
  ])
    it(`of ${cores} cores ${result}`, async (t) => {
      const check = await under(cores);
      if (!check) return t.skip("no control group can be made");
      assertCheck(check, result, pattern);
    });
});

describe("the collector", () => {
  let collector, project;
  before(async () => {
    collector = await startCollector();
    project = projectOf(collector, "game");
    await project.must("PUT", "", { body: {} });
  });
  after(() => collector.stop());

  async function ask(env) {
    const checks = await doctor(["collector", "token"], env);
    const token = env.FRAMEGATE_TOKEN.trim();
    assert.ok(!token || !JSON.stringify(checks).includes(token));
    return checks;
  }

  it("says what each token may do, and is only read from", async () => {
    const tokens = [
      [adminToken, /admin token/],
      [(await project.token("read")).token, /cannot upload/],
      [(await project.token("pull_request")).token, /history needs the scope write/],
      [`${(await project.token("write")).token}\r\n`, /scope write in the project "game"/],
    ];
    await project.get("/size");
    await until(() => collector.output.stderr.includes("/size"), "the collector's log");
    const logged = collector.output.stderr.length;
    for (const [token, pattern] of tokens) {
      const checks = await ask(collector.environment("game", token));
      assertCheck(checks.collector, "works");
      assertCheck(checks.token, "works", pattern);
    }
    const methods = collector.output.stderr.slice(logged).match(/[A-Z]+(?= \/)/g);
    assert.deepEqual([...new Set(methods)], ["GET"]);
  });

  it("tells a wrong token from a wrong address", async () => {
    const { token } = await project.token("write");
    for (const [slug, given, result, pattern] of [
      ["game", "fg_not-a-token", "fails", /not accepted.*framegate token create/],
      ["other", token, "fails", /FRAMEGATE_PROJECT=game/],
      ["game", "", "not_tried", /FRAMEGATE_TOKEN is not set/],
    ]) {
      const checks = await ask(collector.environment(slug, given));
      assertCheck(checks.collector, "works");
      assertCheck(checks.token, result, pattern);
    }
  });

  it("quotes no token that was put in the address", async () => {
    const env = collector.environment("game");
    const checks = await ask({ ...env, FRAMEGATE_URL: `${collector.url}/${adminToken}` });
    assertCheck(checks.collector, "fails", /\(the token\)/);
  });

  it("fails with another server, with one that is down, and with no address", async () => {
    const other = await startStandIn(() => refusal(404, "Not Found"));
    const env = { ...collector.environment("game"), FRAMEGATE_URL: other.url };
    assertCheck((await ask(env)).collector, "fails", /not as a collector does/);
    await other.stop();
    const down = await ask(env);
    assertCheck(down.collector, "fails", /cannot reach the collector/);
    assertCheck(down.token, "not_tried");
    assertCheck((await ask({ ...env, FRAMEGATE_URL: "game" })).collector, "fails", /FRAMEGATE_URL/);
  });
});
