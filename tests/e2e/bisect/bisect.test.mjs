import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { bisect, bisectAll, briefly, config, frames, history, slow, timed } from "./history.mjs";

const broken = { "framegate.yml": config("echo no such header; exit 1") };
const mended = { "framegate.yml": config() };
const codes = (json) => json.caveats.map((caveat) => caveat.code);

test("the planted commit is found among 16, past one that does not build", async () => {
  const planted = { 8: broken, 9: mended, 11: slow };
  const repo = await history(...Array.from({ length: 17 }, (_, number) => planted[number]));
  const { code, json } = await bisectAll(repo, "--strict");
  assert.equal(code, 0);
  assert.deepEqual(json.culprit, {
    commit: repo.commits[11],
    author: "Test",
    subject: "Change 11",
  });
  assert.equal(json.closest.blocks[0].path, "physics");
  assert.deepEqual(
    json.steps.map(({ role, head, mark }) => `${role} ${repo.commits.indexOf(head)} ${mark}`),
    [
      "ends 16 bad",
      "search 8 skipped",
      "search 4 good",
      "search 12 bad",
      "search 6 good",
      "search 10 good",
      "search 11 bad",
      "confirm 11 bad",
    ],
  );
  assert.match(json.steps[1].reason, /no such header/);
});

test("a block is followed where the frame hides it", async () => {
  const repo = await history(timed({ physics: 4 }), timed({ physics: 7, render: 2 }), {});
  const patiently = ["bisect", "main~2", "main"]; // ruling out hitches takes more pairs
  const frame = await framegateJson(patiently, { cwd: repo.folder, env: repo.env });
  assert.deepEqual([frame.code, frame.json.outcome], [0, "no_regression"]);
  assert.deepEqual([frame.json.culprit, frame.json.first_bad], [null, null]);
  assert.match(frame.stderr, /warning: no revision was singled out/);

  const { json } = await bisectAll(repo, "--block", "physics");
  assert.equal(json.culprit.commit, repo.commits[1]);

  const typo = await bisectAll(repo, "--block", "physic");
  assert.equal(typo.code, 2);
  assert.match(typo.json.error.message, /physic/);
});

test("the file chooses a stream of the capture", async () => {
  const desktop = (editor, game) => ({
    "frames.csv": `Application,ProcessID,SwapChainAddress,MsBetweenPresents\n${`editor.exe,1,0x1,${editor}\ngame.exe,2,0x2,${game}\n`.repeat(30)}`,
  });
  const chosen = { "framegate.yml": `${config()}    stream: game\n` };
  const repo = await history({ ...chosen, ...desktop(5, 5) }, desktop(9, 5), desktop(9, 9));
  assert.equal((await bisectAll(repo)).json.culprit.commit, repo.commits[2]);
});

test("a slowdown among commits that do not build is pinned on none of them", async () => {
  const repo = await history({}, broken, slow, mended);
  const { code, json } = await bisectAll(repo, "--strict");
  assert.deepEqual([code, json.outcome, json.culprit], [3, "narrowed", null]);
  assert.deepEqual([json.last_good, json.first_bad], [repo.commits[0], repo.commits[3]]);
  assert.match(json.reason, /one of the 3 revisions/);
});

test("small steps have no culprit", async () => {
  const repo = await history(...[5, 5.1, 5.2, 5.3, 5.4].map((physics) => timed({ physics })));
  const { json } = await bisectAll(repo);
  assert.deepEqual([json.outcome, json.culprit], ["gradual", null]);
});

test("a culprit that explains only a part says so", async () => {
  const repo = await history({}, slow, timed({ physics: 9 }));
  const { json } = await bisectAll(repo);
  assert.equal(json.culprit.commit, repo.commits[1]);
  assert.deepEqual(codes(json), ["partial"]);
});

test("noise that hides the answer is admitted", async () => {
  // Each side's runs take 5 and 20 ms of physics in turn, out of step with the other's.
  const swapping = config().replace(
    "cp game.csv capture.csv",
    "mv game.csv capture.csv; mv other.csv game.csv; cp capture.csv other.csv",
  );
  const repo = await history(
    { "framegate.yml": swapping, "other.csv": frames({ physics: 20 }) },
    { ...timed({ physics: 20 }), "other.csv": frames() },
  );
  const { code, json } = await bisectAll(repo, "--strict");
  assert.deepEqual([code, json.outcome, json.culprit], [3, "inconclusive", null]);
});

test("a guilty merge comes with the command that searches its branch", async () => {
  const repo = await history({});
  await repo.git("switch", "--quiet", "--create", "fog");
  const guilty = await repo.commit("Add \u001b[31mfog", slow);
  await repo.commit("Tune it");
  await repo.git("switch", "--quiet", "main");
  await repo.commit("Meanwhile", { notes: "" });
  await repo.git("merge", "--quiet", "--no-edit", "fog");

  const { json } = await bisect(repo, "main~1", "main");
  assert.deepEqual(codes(json), ["merge"]);
  const [, good, bad] = json.caveats[0].message.match(
    /framegate bisect (\w+) (\w+) --json --max-time/,
  );

  const { stdout } = await framegate(["bisect", good, bad, briefly], {
    cwd: repo.folder,
    env: repo.env,
  });
  assert.ok(stdout.includes(`${guilty.slice(0, 12)} is the first slow revision.`), stdout);
  assert.ok(stdout.includes("Add \\x1b[31mfog (Test)"), stdout);
  assert.ok(stdout.includes(`began at ${repo.commits[0].slice(0, 12)}`), stdout);
});

test("mistakes are named before anything is built", async () => {
  const repo = await history(broken, {});
  for (const [args, message] of [
    [["main", "main~1"], /give the older revision first/],
    [["nowhere", "main"], /no commit "nowhere"/],
    [["main~1", "main", "--benchmark", "citi"], /did you mean "city"/],
    [["main~1", "main", "--variant", "pgo"], /no variant "pgo"/],
    [["main~1", "main"], /GOOD cannot be measured.*no such header/s],
  ]) {
    const { code, json } = await bisect(repo, ...args);
    assert.equal(code, 2);
    assert.match(json.error.message, message);
  }

  const folder = temporaryFolder({ "framegate.yml": config() });
  const { json } = await bisect({ folder, env: repo.env }, "1", "2");
  assert.match(json.error.message, /Without git, the two are revision numbers/);
});

test("without git, fetch brings each revision number once, and a gap is stepped over", async () => {
  const depot = temporaryFolder();
  const fetch = `echo $FRAMEGATE_REVISION >>${depot}/log; sh sync.sh`;
  const folder = temporaryFolder({
    "framegate.yml": `fetch: ${fetch}\n${config()}`,
    "fast.csv": frames(),
    "slow.csv": frames({ physics: 8 }),
    "sync.sh": `set -e
      [ $FRAMEGATE_REVISION != 1004 ] || { echo no such change; exit 1; }
      [ $FRAMEGATE_REVISION -lt 1006 ] && speed=fast || speed=slow
      cp $speed.csv "$FRAMEGATE_DESTINATION/frames.csv"
      [ $FRAMEGATE_REVISION = 1000 ] || cp framegate.yml "$FRAMEGATE_DESTINATION"`,
  });
  const project = { folder, env: { FRAMEGATE_CACHE: temporaryFolder() } };

  const { json } = await bisect(project, "1000", "1008");
  assert.deepEqual(json.culprit, { commit: "1006", author: null, subject: null });
  assert.match(json.steps[1].reason, /"fetch" failed.*no such change/s);

  assert.equal((await bisect(project, "1005", "1006")).json.outcome, "found");
  const fetched = readFileSync(join(depot, "log"), "utf8").split("\n");
  assert.deepEqual(fetched, [...new Set(fetched)]);
});
