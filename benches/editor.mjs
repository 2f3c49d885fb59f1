// Measures the editor's frame rate at 1920x1080, with the whole pattern in view and one generation per frame.
//
//   cargo build --release --features cli && npm ci --prefix tests/browser && node benches/editor.mjs [FILE...]
//
// The benchmark plays a 1000x1000 soup, and then each FILE. A frame counts only if it shows a new generation. Each
// result is printed beside the browser's idle frame rate, which is the upper limit.

import { execFileSync } from "node:child_process";
import { basename, join, resolve } from "node:path";
import { launchBrowser, Program, ROOT, Tab } from "../tests/browser/editor.js";

const WARM_UP_MS = 2000;
const DURATION_MS = 10_000;

const options = ["soup", "--size", "1000x1000", "--seed", "1", "--density", "0.5"];
const soup = execFileSync(join(ROOT, "target/release/sparselife"), options, { maxBuffer: 1 << 24 });
const cases = [["soup.rle", { "soup.rle": soup }], ...process.argv.slice(2).map((file) => [resolve(file), {}])];

/** Counts the browser's frames for `duration` milliseconds, and those that show a new generation. Runs in the page. */
async function countFrames(duration) {
  const counts = { all: 0, new: 0 };
  let shown = "";
  for (const end = performance.now() + duration; performance.now() < end; counts.all++) {
    await new Promise(requestAnimationFrame);
    const generation = document.querySelector("#generation").textContent;
    counts.new += Number(generation !== shown);
    shown = generation;
  }
  return counts;
}

const browser = await launchBrowser();
for (const [input, files] of cases) {
  const program = await Program.start([input], files, "release");
  const window = await browser.newContext({ viewport: { width: 1920, height: 1080 } });
  try {
    const tab = await Tab.open(window, program.address);
    const idle = await tab.page.evaluate(countFrames, WARM_UP_MS);
    await tab.press("+");
    await tab.page.keyboard.press("Enter");
    await tab.page.waitForTimeout(WARM_UP_MS);
    const playing = await tab.page.evaluate(countFrames, DURATION_MS);
    const rate = ((1000 * playing.new) / DURATION_MS).toFixed(1);
    const idleRate = ((1000 * idle.all) / WARM_UP_MS).toFixed(1);
    console.log(
      `${basename(input)}: ${rate} frames a second, of the browser's ${idleRate}; ${await tab.text("scale")}`,
    );
  } finally {
    await window.close();
    await program.stop();
  }
}
await browser.close();
