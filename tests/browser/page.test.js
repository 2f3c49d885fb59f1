// End-to-end tests of `sparselife edit`. Each starts the program, operates its page in a real browser, and checks the
// cells on the canvas. `editor.js` has the helpers, `Program` and `Tab`.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { after, test } from "node:test";
import { launchBrowser, Program, ROOT, Tab } from "./editor.js";

const browser = await launchBrowser();
after(() => browser.close());

const rle = (body, rule = "B3/S23") => `x = 0, y = 0, rule = ${rule}\n${body}\n`;
const GLIDER_FILE = { "glider.rle": "#N My glider\nx = 3, y = 3\nbo$2bo$3o!\n" };

/**
 * Returns the cells of a drawing whose top left is at `x` and `y`. In `text`, `#` is a live cell and `/` ends a row.
 */
function picture(text, x = 0, y = 0) {
  return text.split("/").flatMap((row, dy) => [...row].flatMap((mark, dx) => (mark === "#" ? [[x + dx, y + dy]] : [])));
}

const GLIDER = picture(".#./..#/###");

/** Advances `cells` independently of the program. The rule is Life, with `births` as its birth counts. */
function advanced(cells, generations, births = [3]) {
  if (generations === 0) {
    return cells;
  }
  const counts = new Map();
  for (const [x, y] of cells) {
    for (const [dx, dy] of picture("###/#.#/###", -1, -1)) {
      counts.set(`${x + dx},${y + dy}`, (counts.get(`${x + dx},${y + dy}`) ?? 0) + 1);
    }
  }
  const live = new Set(cells.map(String));
  const next = [...counts].filter(([cell, count]) => (live.has(cell) ? [2, 3] : births).includes(count));
  return advanced(
    next.map(([cell]) => cell.split(",").map(Number)),
    generations - 1,
    births,
  );
}

/**
 * Defines a test. It starts the program on the first of `files` with `args`, opens one tab centered on the origin, and
 * calls `body`. The test also fails if the page logs an error.
 */
function withEditor(name, { args = [], files = {}, ...options }, body) {
  test(name, { timeout: 120_000 }, async (context) => {
    const program = await Program.start([...Object.keys(files).slice(0, 1), ...args], files);
    const window = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      colorScheme: "dark",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    context.after(async () => {
      await window.close();
      await program.stop();
    });
    const tab = await Tab.open(window, program.address);
    await tab.lookAt();
    await body(tab, program, window);
    assert.deepEqual(tab.pageErrors, []);
  });
}

withEditor("the editor steps, jumps, steps back and resets", { files: { "r.rle": rle("b2o$2o$bo!") } }, async (tab) => {
  const start = picture(".##/##./.#.");
  await tab.hasCells(start);
  await tab.press("Space", "Space", "Space");
  await tab.hasCells(advanced(start, 3));
  await tab.press("+", "+", "+", "Tab");
  assert.deepEqual([await tab.text("speed-text"), await tab.text("generation")], ["steps of 4", "7"]);
  await tab.goTo({ generation: 40 });
  await tab.hasCells(advanced(start, 40));
  await tab.click("Back");
  await tab.hasCells(advanced(start, 36));
  // The R-pentomino is known to settle at generation 1103, with 116 cells.
  await tab.goTo({ generation: "1103" });
  await tab.shows("generation", "1,103");
  assert.equal(await tab.text("population"), "116");
  await tab.click("Reset");
  await tab.hasCells(start);
});

withEditor("the editor plays and pauses, and can double its steps", { args: ["pentadecathlon"] }, async (tab) => {
  const start = [...(await tab.colors()).keys()].map((cell) => cell.split(",").map(Number));
  await tab.button("Keep doubling").click();
  await tab.button("Play").click();
  await tab.shows("generation", /e\d\d/);
  await tab.click("Pause");
  const generation = BigInt(await tab.page.getAttribute("#generation", "title"));
  await tab.hasCells(advanced(start, Number(generation % 15n)));
});

withEditor(
  "a glider is visible 2^100 cells away, and Fit shows it with the origin",
  { files: GLIDER_FILE },
  async (tab) => {
    await tab.goTo({ generation: "2^102" });
    await tab.settle();
    await tab.lookAt("2^100", "2^100");
    await tab.hasCells(GLIDER);
    await tab.press("d");
    await tab.drag([5, 5]);
    await tab.shows("notice", "not edited");
    await tab.hasCells(GLIDER);

    await tab.lookAt();
    await tab.drag([0, 0]);
    await tab.press("f");
    assert.match(await tab.text("scale"), /at 1:2\^91/);
    const lit = await tab.page.evaluate(() => {
      const canvas = document.querySelector("#board");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return Array.from(data.keys())
        .filter((at) => at % 4 === 1 && data[at] > 60)
        .map((at) => [(at >> 2) % canvas.width, Math.floor((at >> 2) / canvas.width)]);
    });
    assert.deepEqual(
      lit.map(([x, y]) => [x - lit[0][0], y - lit[0][1]]),
      [
        [0, 0],
        [512, 512],
      ],
    );
  },
);

withEditor(
  "the mouse, the trackpad and the keys pan and zoom",
  { files: GLIDER_FILE, deviceScaleFactor: 2 },
  async (tab) => {
    assert.equal(await tab.page.getAttribute("#board", "width"), "2560");
    await tab.hasCells(GLIDER);
    await tab.drag([0, 0], [5, -3]);
    await tab.hasCells(picture(".#./..#/###", 5, -3));
    await tab.press("ArrowRight");
    await tab.hasCells(picture(".#./..#/###", -10, -3));
    await tab.page.mouse.wheel(-16, 24);
    await tab.hasCells(picture(".#./..#/###", -8, -6));
    await tab.lookAt();
    await tab.page.mouse.move(...(await tab.positionOf([10, 10])));
    await tab.page.waitForTimeout(200);
    await tab.page.mouse.wheel(0, -120);
    await tab.shows("scale", "12:1");
    await tab.settle();
    assert.match(await tab.text("position"), /x 10\sy 10/);
  },
);

withEditor("strokes draw and erase, and each is undone and redone whole", {}, async (tab) => {
  await tab.drag([-2, 0], [2, 0]);
  await tab.drag([0, 0], [0, 0]);
  await tab.drag([4, 4], [6, 6]);
  const drawn = [...picture("##.##", -2, 0), [4, 4], [5, 5], [6, 6]];
  await tab.hasCells(drawn);
  await tab.press("Space");
  await tab.click("Undo");
  await tab.hasCells(picture("##.##", -2, 0));
  assert.equal(await tab.text("generation"), "0");
  await tab.press("z", "Control+z");
  await tab.hasCells([]);
  await tab.click("Redo", "Redo", "Redo");
  await tab.hasCells(drawn);
  assert.equal(await tab.button("Redo").isEnabled(), false);
});

withEditor(
  "a reset asks before it goes back past an edit, which can be redone",
  { files: GLIDER_FILE },
  async (tab) => {
    await tab.press("Space", "Space", "d");
    await tab.drag([-9, -9]);
    await tab.click("Reset", "Cancel");
    await tab.hasCells([...advanced(GLIDER, 2), [-9, -9]]);
    await tab.click("Reset", "Go back");
    await tab.hasCells(GLIDER);
    await tab.click("Redo");
    await tab.hasCells([...advanced(GLIDER, 2), [-9, -9]]);
  },
);

withEditor(
  "a selection is turned, flipped, moved, advanced and cleared",
  { files: { "l.rle": rle("4o$o9$3o!") } },
  async (tab) => {
    const blinker = picture("###", 0, 10);
    const states = [[...picture("####/#..."), ...blinker]];
    const expect = async (cells) => {
      states.push(cells);
      await tab.hasCells(cells);
    };
    await tab.select([0, 0], [3, 1]);
    assert.equal(await tab.text("selection-size"), "4 × 2");
    await tab.click("Turn right");
    await expect([...picture("##/.#/.#/.#", 1, -1), ...blinker]);
    await tab.press("x");
    await expect([...picture("##/#./#./#.", 1, -1), ...blinker]);
    await tab.press("y");
    await expect([...picture("#./#./#./##", 1, -1), ...blinker]);
    await tab.press("<");
    await expect([...picture("...#/####"), ...blinker]);
    await tab.drag([1, 1], [-9, -4]);
    await expect([...picture("...#/####", -10, -5), ...blinker]);
    await tab.press("Shift+ArrowRight");
    const moved = picture("...#/####", -9, -5);
    await expect([...moved, ...blinker]);

    await tab.select([0, 10], [2, 10]);
    await tab.click("Advance");
    await expect([...moved, ...advanced(blinker, 1)]);
    assert.deepEqual([await tab.text("generation"), await tab.text("selection-size")], ["0", "3 × 3"]);
    await tab.page.fill("#density", "100");
    await tab.click("Fill at random");
    await expect([...moved, ...picture("###/###/###", 0, 9)]);
    await tab.press("Delete");
    await tab.hasCells(moved);
    for (const cells of states.reverse()) {
      await tab.press("z");
      await tab.hasCells(cells);
    }
  },
);

withEditor("a random fill stays in the selection, and Redo gives the same one", {}, async (tab) => {
  await tab.select([0, 0], [19, 19]);
  await tab.press("5");
  const cells = [...(await tab.colors()).keys()];
  assert.ok(cells.length > 120 && cells.length < 280 && cells.every((cell) => /^1?\d,1?\d$/.test(cell)));
  await tab.press("z", "Shift+Z");
  await tab.hasCells(cells);
});

withEditor("cut and paste use RLE", { files: GLIDER_FILE }, async (tab) => {
  await tab.select([-2, -2], [4, 4]);
  await tab.press("Control+x");
  assert.equal(await tab.clipboard(), "#CXRLE Pos=0,0 Gen=0\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
  await tab.hasCells([]);
  await tab.click("Paste");
  await tab.drag([11, 11]);
  await tab.paste("#C From a forum\r\nx = 3, y = 2, rule = B3/S23\r\n3o$o!\r\n");
  await tab.press(">");
  await tab.drag([-9, -9]);
  await tab.hasCells([...picture(".#./..#/###", 10, 10), ...picture("##/.#/.#", -10, -10)]);
});

withEditor(
  "a bad paste, file or rule shows its cause and changes nothing",
  { files: GLIDER_FILE, args: ["--limit", "bytes=300", "--limit", "cells=50"] },
  async (tab) => {
    await tab.paste("x = 3, y = 3\n3o$\n2o?o!");
    await tab.shows("notice", "line 3");
    await tab.paste(rle("60o!"));
    await tab.shows("notice", "--limit cells");
    await tab.drop("broken.rle", "x = 3, y = 3\nb?o!");
    await tab.shows("notice", "broken.rle: line 2");
    await tab.drop("broken.txt", "XXX\nXOX\nXOX\nXX\n");
    await tab.shows("notice", "line 4");
    await tab.drop("long.rle", rle(`${"o$".repeat(200)}!`));
    await tab.shows("notice", "limit of 300 bytes");
    await tab.page.fill("#rule", "B9/S23");
    await tab.click("Set");
    await tab.shows("notice", "B9/S23");
    await tab.hasCells(GLIDER);
    assert.equal(await tab.button("Undo").isEnabled(), false);
  },
);

withEditor("the rule can be changed, and an empty pattern takes the rule of a paste", {}, async (tab) => {
  const replicator = picture("..###/.#..#/#...#/#..#./###..");
  await tab.paste(rle("2b3o$bo2bo$o3bo$o2bo$3o!", "B36/S23"));
  assert.equal(await tab.page.inputValue("#rule"), "B36/S23");
  await tab.lookAt();
  await tab.goTo({ generation: 12 });
  await tab.hasCells(advanced(replicator, 12, [3, 6]));
  await tab.page.fill("#rule", "Life");
  await tab.click("Set");
  await tab.goTo({ generation: 24 });
  await tab.hasCells(advanced(advanced(replicator, 12, [3, 6]), 12));
  await tab.click("Undo");
  assert.equal(await tab.page.inputValue("#rule"), "B36/S23");
});

withEditor(
  "each state is drawn in the rule's own color, in either theme",
  { files: { "wire.rle": rle("BA!", "WireWorld") } },
  async (tab) => {
    await tab.click("State 3");
    await tab.drag([2, 0], [4, 0]);
    const before = await tab.colors();
    const [tail, head, wire] = ["0,0", "1,0", "2,0"].map((cell) => before.get(cell));
    assert.equal(new Set([tail, head, wire].map(String)).size, 3);
    await tab.press("Space");
    assert.deepEqual([...(await tab.colors()).values()], [wire, tail, head, wire, wire]);
    await tab.click("Light");
    await tab.hasCells(picture("#####"));
  },
);

withEditor("nothing is drawn or moved off a bounded grid", { args: ["--rule", "B3/S23:T10,10"] }, async (tab) => {
  await tab.drag([2, 0], [8, 0]);
  await tab.press("a", "Shift+ArrowRight");
  await tab.shows("notice", "grid");
  await tab.hasCells(picture("###", 2, 0));
});

withEditor(
  "a selection is described, and its matches are highlighted",
  { files: { "three.rle": rle("bo8b2o$2bo7b2o$3o8$o$obo$2o!") } },
  async (tab) => {
    await tab.select([-1, -1], [3, 3]);
    await tab.click("Describe");
    await tab.shows("description", /glider.*c\/4/i);
    await tab.click("Find matches");
    await tab.shows("matches", "2 matches");
    await tab.press("k");
    const orange = [...(await tab.colors())].filter(([, [red, , blue]]) => red > 240 && blue < 90);
    assert.deepEqual(
      orange.map(([cell]) => cell).sort(),
      [...GLIDER, ...picture("#../#.#/##.", 0, 10)].map(String).sort(),
    );
  },
);

withEditor(
  "a map shows its captured regions as it is edited, and saves as a map",
  { files: { "yard.txt": "OOOOO\nOXXXO\nOXOXO\nOXOXO\nOXOXO\n" } },
  async (tab, program) => {
    const walls = picture("###/#.#/#.#/#.#", 1, 1);
    await tab.shows("regions", /0 regions\s0 cells captured, 16 open/);
    await tab.hasCells(walls);
    await tab.drag([2, 4]);
    await tab.shows("regions", /1 region\s2 cells captured, 13 open/);
    const colors = await tab.colors();
    assert.deepEqual(colors.get("2,2"), colors.get("2,3"));
    assert.notDeepEqual(colors.get("2,2"), colors.get("2,4"));
    await tab.hasCells(picture("###/###/###/###", 1, 1));
    await tab.click("Fill regions", "Save");
    assert.equal(program.read("yard.txt"), `OOOOO\n${"OXXXO\n".repeat(4)}`);
  },
);

withEditor("every built-in pattern and map opens", {}, async (tab) => {
  for (const file of readdirSync(join(ROOT, "patterns")).filter((name) => !name.endsWith(".md"))) {
    await tab.click("New");
    await tab.page.click(`#new-dialog [value="${parse(file).name}"]`);
    await tab.shows("title", parse(file).name);
    assert.notEqual(await tab.text("population"), "0");
  }
  await tab.shows("regions", "2 regions");
});

withEditor(
  "Save writes only to the input file, and otherwise offers a download",
  { files: GLIDER_FILE },
  async (tab, program) => {
    await tab.press("d");
    await tab.drag([0, 0]);
    await tab.click("Save");
    const saved = "#CXRLE Pos=0,0 Gen=0\n#N My glider\nx = 3, y = 3, rule = B3/S23\n2o$2bo$3o!\n";
    assert.equal(program.read("glider.rle"), saved);
    assert.equal(await tab.page.isVisible("#unsaved"), false);
    await tab.press("z", "Space", "Shift+Space");
    assert.equal(await tab.page.isVisible("#unsaved"), true);

    await tab.press("Space");
    await tab.click("Save");
    await tab.shows("confirm-text", "holds generation 0");
    await tab.press("Escape");
    await tab.drag([9, 9]);
    const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.click("Open")]);
    await chooser.setFiles({ name: "../block.rle", mimeType: "text/plain", buffer: Buffer.from(rle("2o$2o!")) });
    await tab.click("Drop them");
    const { name, bytes } = await tab.download("Save", "Download");
    assert.match(name, /block\.rle$/);
    assert.match(String(bytes), /2o\$2o!/);
    assert.deepEqual([readdirSync(program.folder), program.read("glider.rle")], [["glider.rle"], saved]);
  },
);

withEditor("a file that another program has changed is not replaced", { files: GLIDER_FILE }, async (tab, program) => {
  program.write("glider.rle", rle("3o!"));
  await tab.click("Save");
  await tab.shows("download-reason", "changed by another program");
  assert.equal(program.read("glider.rle"), rle("3o!"));
});

withEditor(
  "the view is exported as a PNG and as a GIF of one period",
  { files: { "blinker.rle": rle("3o!") } },
  async (tab, _, window) => {
    const png = await tab.download("Export", "PNG");
    const gif = await tab.download("Export", "GIF");
    const viewer = await window.newPage();
    await viewer.route("**/*", (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await viewer.goto(tab.page.url());
    /** Returns the width and the height of the live cells in each frame of an image, to the nearest cell. */
    const sizesIn = ({ bytes }, type) =>
      viewer.evaluate(
        async ([bytes, type]) => {
          const decoder = new ImageDecoder({ data: new Uint8Array(bytes), type });
          await Promise.all([decoder.completed, decoder.tracks.ready]);
          const sizes = [];
          for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
            const { image } = await decoder.decode({ frameIndex });
            const context = new OffscreenCanvas(image.displayWidth, image.displayHeight).getContext("2d");
            context.drawImage(image, 0, 0);
            const { data, width } = context.getImageData(0, 0, image.displayWidth, image.displayHeight);
            const lit = Array.from(data.keys())
              .filter((at) => at % 4 === 1 && data[at] > 200)
              .map((at) => at >> 2);
            const lines = [lit.map((at) => at % width), lit.map((at) => Math.floor(at / width))];
            sizes.push(lines.map((all) => Math.round(new Set(all).size / 7.5)));
          }
          return sizes;
        },
        [[...bytes], type],
      );
    assert.deepEqual(await sizesIn(png, "image/png"), [[3, 1]]);
    assert.deepEqual(await sizesIn(gif, "image/gif"), [
      [3, 1],
      [1, 3],
    ]);
  },
);

withEditor("a pattern's name and comments are never treated as HTML", {}, async (tab) => {
  const markup = '<img src=x onerror="document.body.remove()">';
  await tab.drop("<b>.rle", `#N ${markup}\n#C </p><script>1</script>\n${rle("3o!")}`);
  await tab.shows("title", "<b>.rle");
  assert.deepEqual([await tab.text("pattern-name"), await tab.text("comments")], [markup, "</p><script>1</script>"]);
  assert.equal(await tab.page.locator("#about img, #about script, h1 b").count(), 0);
});

withEditor("a reload, a closed tab and a signal lose nothing", { files: GLIDER_FILE }, async (tab, program, window) => {
  await tab.press("d");
  await tab.drag([0, 0]);
  await tab.page.reload();
  await tab.hasCells(picture("##./..#/###"));
  await tab.drag([0, 1]);
  await tab.page.close();
  const next = await Tab.open(window, program.address);
  await next.lookAt();
  await next.hasCells(picture("##./#.#/###"));
  await next.click("Undo");

  program.process.kill("SIGTERM");
  assert.deepEqual(await program.ended, [0, null]);
  assert.match(program.errors, /sparselife-result\.mc/);
  await next.shows("offline", "cannot be reached");
  assert.equal(program.read("glider.rle"), GLIDER_FILE["glider.rle"]);
  const rescued = await Program.start(["rescued.mc"], { "rescued.mc": program.read("sparselife-result.mc") });
  try {
    const last = await Tab.open(window, rescued.address);
    await last.lookAt();
    await last.hasCells(picture("##./..#/###"));
  } finally {
    await rescued.stop();
  }
});

withEditor("two tabs edit one pattern", {}, async (first, program, window) => {
  const second = await Tab.open(window, program.address);
  await second.lookAt();
  await Promise.all([first.drag([0, 0], [3, 0]), second.drag([0, 5], [3, 5])]);
  for (const tab of [first, second]) {
    await tab.shows("population", "8");
    await tab.hasCells([...picture("####"), ...picture("####", 0, 5)]);
  }
});

withEditor(
  "a long jump shows its progress, lets the view pan, and can be cancelled",
  { files: GLIDER_FILE, args: ["--engine", "sparse"] },
  async (tab) => {
    // Under this rule an R-pentomino grows forever and never repeats.
    await tab.drop("chaos.rle", rle("b2o$2o$bo!", "B34/S234"));
    await tab.lookAt();
    await tab.goTo({ generation: "1e12" });
    await tab.shows("working-text", /Generation [\d,]+ of 1,000,000,000,000/);
    await tab.page.keyboard.press("ArrowLeft");
    await tab.shows("position", /x -[78]\s/);
    assert.equal(await tab.text("generation"), "0");
    await tab.click("Cancel");
    assert.notEqual(await tab.text("generation"), "0");
    assert.equal(await tab.page.isVisible("#working"), false);

    await tab.goTo({ generation: "1e12" });
    await tab.page.waitForFunction(() => document.querySelector("#board").ariaBusy === "true");
    await tab.press("r");
    assert.equal(await tab.text("generation"), "0");
  },
);

withEditor(
  "cells that are moved across others leave them as they were",
  { files: { "two.rle": rle("2o3b2o$2o3b2o!") } },
  async (tab) => {
    const standing = picture("##/##", 5, 0);
    await tab.select([-1, -1], [2, 2]);
    await tab.press(...Array(10).fill("Shift+ArrowRight"));
    await tab.hasCells([...standing, ...picture("##/##", 10, 0)]);
    await tab.paste(rle("3o!"));
    await tab.drag([6, 1]);
    await tab.press("Shift+ArrowDown");
    await tab.hasCells([...standing, ...picture("##/##", 10, 0), ...picture("###", 5, 2)]);
    await tab.press("z", "z", "z", "z");
    assert.equal(await tab.text("selection-size"), "none");
    await tab.hasCells([...standing, ...picture("##/##", 8, 0)]);
  },
);

withEditor(
  "under a B0 rule, cells are merged only if their backgrounds match",
  { files: { "b0.rle": rle("2o$2o!", "B013/S234") } },
  async (tab) => {
    await tab.press("Space");
    await tab.paste(rle("3o!"));
    await tab.shows("notice", "step one generation first");
    await tab.press("Space");
    const later = [...(await tab.colors()).keys()];
    await tab.press("r");
    await tab.press("a", "Control+Space");
    await tab.hasCells(later);
    assert.equal(await tab.text("generation"), "0");
  },
);

withEditor(
  "the user is warned about dropped markings and unread patterns",
  { files: { "two.rle": rle("A3.F!", "LifeHistory") + rle("3o!") } },
  async (tab) => {
    await tab.page.fill("#rule", "B2/S");
    await tab.click("Select all");
    assert.equal(await tab.page.inputValue("#rule"), "LifeHistory");
    await tab.click("Find matches");
    await tab.shows("matches", "1 match");
    await tab.page.fill("#rule", "Life");
    await tab.click("Set");
    await tab.shows("notice", "Only the live cells are kept");
    await tab.page.evaluate(() => window.addEventListener("pagehide", () => sessionStorage.clear()));
    await tab.page.reload();
    await tab.shows("notice", "first of 2 patterns");
  },
);

withEditor("a grid of X and O is pasted into an empty map", {}, async (tab) => {
  await tab.click("New", "Empty X/O map");
  await tab.lookAt(10, 10);
  await tab.paste("XXX\nXOX\nXXX\n");
  await tab.drag([0, 0]);
  await tab.shows("regions", /1 region\s1 cell captured/);
  await tab.hasCells(picture("###/###/###", -1, -1));
});

/** Returns RLE for a blinker at the origin and, far below it, enough scattered blocks to make play skip snapshots. */
function largePattern() {
  let seed = 1;
  const gap = () => {
    seed = (seed * 48271) % 2147483647;
    return 3 + (seed % 23);
  };
  const rows = Array.from({ length: 400 }, () => Array.from({ length: 400 }, () => `${gap()}b2o`).join(""));
  return rle(`3o100$${rows.map((row) => `${row}$${row}5$`).join("\n")}!`);
}

withEditor(
  "during play of a large pattern, each frame matches the displayed generation number",
  { files: { "large.rle": largePattern() } },
  async (tab) => {
    await tab.page.keyboard.press("Enter");
    const frames = await tab.page.evaluate(
      async ([x, y]) => {
        const frames = new Map();
        while (frames.size < 20) {
          await new Promise(requestAnimationFrame);
          const [, green] = document.querySelector("#board").getContext("2d").getImageData(x, y, 1, 1).data;
          frames.set(Number(document.querySelector("#generation").textContent), green > 128);
        }
        return [...frames];
      },
      await tab.positionOf([0, 0]),
    );
    assert.deepEqual(
      frames,
      frames.map(([generation]) => [generation, generation % 2 === 0]),
    );
    await tab.click("Pause");
    assert.equal(await tab.text("population"), "640,003");
    await tab.hasCells(advanced(picture("###"), Number(await tab.text("generation")) % 2));
  },
);
