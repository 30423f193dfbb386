// Seeded repositories with known steps, merges, reverts and force-pushes. However their jobs
// arrive, the trend and the findings are those of the commits that the branch has in the end.
import assert from "node:assert/strict";
import { it } from "node:test";

import { fgrun, projectOf, randomSource } from "./fixtures.mjs";
import { range, ratios, settledFindings } from "./histories.mjs";

const SEEDS = Number(process.env.GRAPH_SEEDS ?? 4);
const frameMs = ({ code }) => code.ai + code.fog + 1;

/** `pushed` has all that was ever the branch's tip, and `main` what it holds in the end. */
function repository(random) {
  const [pushed, links] = [[], []];
  let main = [];
  function commit(code, ...others) {
    const parent = main.at(-1);
    const name = `g${random.below(1e9)}`;
    links.push({ commit: name, parents: parent ? [parent.name, ...others] : [] });
    main.push({ name, code, parent, date: 1.7e9 + 60 * pushed.length, known: links.length });
    pushed.push(main.at(-1));
  }
  const changed = ({ code }) => {
    const block = random.pick(["ai", "fog"]);
    return { ...code, [block]: code[block] * random.pick([0.7, 1.4]) };
  };

  commit({ ai: 4, fog: 4 });
  while (pushed.length < 22) {
    const [tip, dice] = [main.at(-1), random()];
    if (dice < 0.2) {
      commit(changed(tip));
    } else if (dice < 0.3) {
      commit((tip.parent ?? tip).code);
    } else if (dice < 0.4) {
      links.push({ commit: `side${links.length}`, parents: [random.pick(main).name] });
      commit(changed(tip), links.at(-1).commit);
    } else if (dice < 0.5 && main.length > 2) {
      main = main.slice(0, Math.max(main.length - 1 - random.below(4), 1));
      commit(random() < 0.5 ? changed(main.at(-1)) : main.at(-1).code);
    } else {
      commit(tip.code);
    }
  }
  return { pushed, main, links };
}

/** As the runner would: against the nearest ancestor that the collector has, and its reference. */
async function measure(project, { links }, commits, commit, load = 1) {
  const labels = { commit: commit.name, ancestry: links.slice(0, commit.known), warmup: 0 };
  const body = { benchmark: "city", commit: labels.commit, ancestry: labels.ancestry };
  const { previous } = commit.parent ? await project.must("POST", "/reference", { body }) : {};
  const against = (name) => ratios(commit.code, commits.get(name).code, name);
  const adjustment = previous ? { reference: against(previous.reference) } : {};
  if (previous && Math.abs(against(previous.commit).change_pct) >= 2)
    adjustment.step = against(previous.commit);
  adjustment.is_reference = Math.abs(adjustment.reference?.change_pct) > 25;

  const blocks = { ai: commit.code.ai * load, fog: commit.code.fog * load };
  return project.upload({ ...labels, adjustment, date_s: commit.date }, [
    fgrun({ frames: 10, blocks, outsideMs: load }),
  ]);
}

async function assertStory(project, main) {
  const findings = await settledFindings(project);
  const { commit, value, ordered, breaks } = await project.trend("metric=adjusted_mean_ms");
  const fixed = (ms) => ms.toFixed(2);
  assert.deepEqual([commit, ordered, breaks], [main.map(({ name }) => name), true, []]);
  for (const [place, each] of main.entries())
    assert.ok(Math.abs(value[place] / frameMs(each) - 1) < 1e-4, `${value}`);

  const steps = main.slice(1).flatMap((head) => {
    const base = head.parent;
    const culprit = ["ai", "fog"].find((block) => base.code[block] !== head.code[block]);
    const direction = frameMs(head) > frameMs(base) ? "slower" : "faster";
    return culprit
      ? [[base.name, head.name, direction, culprit, fixed(value[main.indexOf(head)])]]
      : [];
  });
  const found = findings.map((it) => [
    it.base_commit,
    it.commit,
    it.direction,
    it.culprit.path,
    fixed(it.frame.after_ms),
  ]);
  assert.deepEqual(found.sort(), steps.sort());
}

export function graphTests(collector) {
  for (const seed of range(1, SEEDS + 1)) {
    it(`gives graph ${seed} one story, in order and out of it`, async () => {
      const random = randomSource(Math.imul(seed, 0x9e3779b1) >>> 0);
      const graph = repository(random);
      const [first, ...rest] = graph.pushed;
      const commits = new Map(graph.pushed.map((commit) => [commit.name, commit]));

      const inOrder = projectOf(collector, `graph-${seed}`);
      for (const commit of graph.pushed) await measure(inOrder, graph, commits, commit);

      const shuffled = projectOf(collector, `shuffled-${seed}`);
      const twice = rest.filter(() => random() < 0.2);
      for (const commit of [first, ...random.shuffled([...rest, ...twice])]) {
        await measure(shuffled, graph, commits, commit);
        if (random() < 0.15) {
          const wrong = { ...commit, code: { ai: 20, fog: 1 } };
          const { id } = await measure(shuffled, graph, commits, wrong, 3);
          await shuffled.must("DELETE", `/submissions/${id}`);
        }
      }
      await assertStory(inOrder, graph.main);
      await assertStory(shuffled, graph.main);
    });
  }
}
