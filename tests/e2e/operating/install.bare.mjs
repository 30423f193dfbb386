// The ways to get framegate, each in a Debian that has nothing installed.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { bareRoot, inside, needsRoot } from "../support/bare-root.mjs";

/** To save time, words that narrow `make test` as its ONLY does. By default it runs whole. */
const SUITES = (process.env.BARE_SUITES ?? "").split(" ");

const install = (packages) => `apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${packages}`;

async function succeedInside(folder, script, cwd) {
  const result = await inside(folder, `set -e\n${script}`, { cwd });
  assert.equal(result.code, 0, `${script}\n${result.output}`);
  return result;
}

/** The installed doctor must find that these work, with an installed collector to talk to. */
async function examine(folder, checks) {
  const { stdout } = await succeedInside(
    folder,
    `export FRAMEGATE_ADMIN_TOKEN=a-token-that-is-long-enough-for-the-collector
    mkdir -p /var/lib/framegate
    framegate-collector --listen 127.0.0.1:0 >/tmp/collector.log &
    until url=$(sed -n 's/^Listening on //p' /tmp/collector.log | grep .); do kill -0 $!; sleep 0.1; done
    export FRAMEGATE_URL=$url FRAMEGATE_TOKEN=$FRAMEGATE_ADMIN_TOKEN
    framegate project create default >&2
    framegate doctor --json ${checks.join(" ")}
    kill $! && wait`,
  );
  const working = JSON.parse(stdout).checks.filter(({ result }) => result === "works");
  assert.deepEqual(
    working.map(({ name }) => name),
    checks,
    stdout,
  );
}

async function installFromGit() {
  const folder = await bareRoot();
  await succeedInside(
    folder,
    `${install("git make")}
    git clone file:///source /root/framegate && cd /root/framegate
    make packages
    make -j"$(nproc)"
    make install`,
  );
  return folder;
}

let builder;

test("the README's two commands need only make", needsRoot, async (t) => {
  const folder = await bareRoot();
  await succeedInside(folder, install("make"));

  await t.test("make demo", async () => {
    const { stdout, stderr } = await succeedInside(folder, "make demo", "/source");
    assert.match(stdout, /Installing missing packages[^]*regression[^]*The dashboard is at/);
    assert.doesNotMatch(stderr, /^make: .*(No such file|not found)/m);
  });
  for (const word of SUITES) {
    const command = word ? `make test ONLY=${word}` : "make test";
    await t.test(command, async () => {
      const { stdout } = await succeedInside(folder, command, "/source");
      assert.match(stdout, /^[1-9]\d* passed, 0 failed\n$(?![^])/m);
    });
  }
});

test("an install from a git URL works once the clone is gone", needsRoot, async () => {
  const folder = await (builder ??= installFromGit());
  await succeedInside(folder, "mv /root/framegate /root/moved");
  try {
    await examine(folder, ["compiler", "sampler", "lines", "collector", "token"]);
  } finally {
    await succeedInside(folder, "mv /root/moved /root/framegate");
  }
});

test("the package brings what it needs, and can be removed", needsRoot, async () => {
  const built = await (builder ??= installFromGit());
  await succeedInside(built, "make deb", "/root/framegate");
  const build = join(built, "root/framegate/build");
  const deb = readdirSync(build).find((name) => name.endsWith(".deb"));
  const folder = await bareRoot();
  cpSync(join(build, deb), join(folder, "tmp", deb));

  await succeedInside(folder, install(`/tmp/${deb}`));
  assert.match(
    (await succeedInside(folder, "framegate doctor")).stdout,
    /not tried +compiler[^]*not tried +hook[^]*works +sampler/,
  );

  // The package suggests PostgreSQL and a graphics driver is the machine's own.
  await succeedInside(folder, install("postgresql libegl1 libgl1-mesa-dri"));
  await examine(folder, ["hook", "sampler", "collector", "token"]);

  await succeedInside(
    folder,
    "dpkg --purge framegate; test ! -e /usr/bin/framegate; test ! -e /usr/lib/framegate",
  );
});
