import { start, until } from "./programs.mjs";

/** Starts an X server of our own, and gives its DISPLAY and a function that ends it. */
export async function startDisplay() {
  const options = ["-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"];
  const { child, done } = start("Xvfb", options, { timeout: 1_200_000 });
  let number = "";
  child.stdout.on("data", (text) => (number += text));
  await until(() => number.endsWith("\n"), "Xvfb to start");
  const stop = async () => {
    child.kill();
    await done;
  };
  return { DISPLAY: `:${number.trim()}`, stop };
}
