// Measures the frames per second that the editor shows at 1920x1080, with the whole pattern in view and one generation
// per frame.
//
//   cargo build --release --features cli && npm ci --prefix tests/browser && node benches/editor.mjs [FILE...]
//
// The script plays a 1000x1000 soup, and then each FILE. A frame counts only if it shows a new generation. Each result
// is printed with the browser's idle frame rate, which is the upper bound.

import { execFileSync } from "node:child_process";
import { basename, join, resolve } from "node:path";
import { launchBrowser, Program, ROOT, Tab } from "../tests/browser/editor.js";

// Both times are in milliseconds.
const WARM_UP = 2000;
const DURATION = 10_000;

const options = ["soup", "--size", "1000x1000", "--seed", "1", "--density", "0.5"];
const soup = execFileSync(join(ROOT, "target/release/sparselife"), options, { maxBuffer: 1 << 24 });
const cases = [["soup.rle", { "soup.rle": soup }], ...process.argv.slice(2).map((file) => [resolve(file), {}])];

/** Runs in the page for `duration` milliseconds. Counts all frames, and those in which the generation changed. */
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
    const idle = await tab.page.evaluate(countFrames, WARM_UP);
    await tab.press("+");
    await tab.page.keyboard.press("Enter");
    await tab.page.waitForTimeout(WARM_UP);
    const playing = await tab.page.evaluate(countFrames, DURATION);
    const rate = ((1000 * playing.new) / DURATION).toFixed(1);
    const idleRate = ((1000 * idle.all) / WARM_UP).toFixed(1);
    console.log(`${basename(input)}: ${rate} frames a second, of the browser's ${idleRate}; ${await tab.text("scale")}`);
  } finally {
    await window.close();
    await program.stop();
  }
}
await browser.close();
