// A game on its own clock, which is quick only if the compiler really had counts for its hot,
// static function: it then puts that into a section of its own, which the build looks for.
import { clockedSource, withProbe } from "../support/clocked-game.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate } from "../support/programs.mjs";

/** `edit` is a statement within the hot function. */
export const hotSource = ({ edit = "", extra = 0 } = {}) => `volatile int sum;
static __attribute__((noinline)) void step(int i)
{
    sum += i;
    ${edit}
}
void (*volatile next)(int) = step;
int cost(void) { return ${extra}; }
`;

export const HARMLESS = "if (sum == -1) sum = i % 3 ? sum / 7 : 2;";

// Sources have absolute paths, as CMake gives them.
const buildScript = async () => `set -e
mkdir -p out && top=$PWD && cd out
\${CC:-cc} -O2 -c "$top/hot.c" -o hot.o
readelf -SW hot.o | grep -q 'text\\.hot' && base=1000 || base=1500
\${CC:-cc} -O2 -DBASE=$base "$top/game.c" hot.o ${await withProbe()} -o game
`;

export const configWith = (variants) => `build: sh build.sh
binary: out/game
explain: never
threshold: 10
benchmarks: { city: { command: out/game, runs: 3, warmup: 2 } }
variants: ${variants}
`;

export async function profiledGame(variants, env = {}) {
  const repo = await gameRepo({
    "game.c": clockedSource(
      "BASE + cost()",
      "extern void (*volatile next)(int); for (int i = 0; i < 1000000; i++) next(i);",
    ),
    "hot.c": hotSource(),
    "build.sh": await buildScript(),
    ".gitignore": "out\n",
    "framegate.yml": configWith(variants),
  });
  const run = async (args, more = {}, cwd = repo.folder) => {
    const words = args.split(" ");
    const command = words.splice(0, words[0] === "profile" ? 2 : 1);
    const ending = await framegate([...command, "--json", ...words], {
      cwd,
      env: { ...repo.env, ...env, ...more },
    });
    return { ...ending, json: JSON.parse(ending.stdout) };
  };
  return { ...repo, run };
}
