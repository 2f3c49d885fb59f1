// Helpers for testing `sparselife edit`: they start the program and a browser, and operate the page as a user would.
// Cells are read back from the pixels of the canvas.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");

/** The width of a cell in device pixels after `lookAt`. It is also the key that selects that zoom. */
const CELL_PIXELS = 8;

/** How many cells `colors` reads on each side of the middle. */
const READ_RADIUS_CELLS = 30;

/** Launches the Chromium that `$CHROMIUM` names, or else the one on the `PATH`. */
export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
}

/** A running `sparselife edit` process, with its own temporary working folder. */
export class Program {
  /** Writes `files`, an object that maps names to contents, to a new folder, and starts the program there. */
  static async start(args, files = {}, profile = "debug") {
    const program = new Program();
    program.folder = mkdtempSync(join(tmpdir(), "sparselife-"));
    for (const [name, text] of Object.entries(files)) {
      program.write(name, text);
    }
    program.process = spawn(join(TARGET, profile, "sparselife"), ["edit", "--no-open", ...args], {
      cwd: program.folder,
    });
    program.errors = "";
    program.process.stderr.on("data", (text) => {
      program.errors += text;
    });
    program.ended = once(program.process, "close");
    [program.address] = await Promise.race([once(createInterface(program.process.stdout), "line"), program.ended]);
    assert.match(String(program.address), /^http:/, program.errors);
    return program;
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  async stop() {
    this.process.kill("SIGKILL");
    await this.ended;
    rmSync(this.folder, { recursive: true });
  }
}

/** A browser tab that shows the editor. `pageErrors` collects the page's errors. */
export class Tab {
  static async open(context, address) {
    const tab = new Tab();
    tab.page = await context.newPage();
    tab.pageErrors = [];
    tab.page.on("pageerror", (error) => tab.pageErrors.push(error.message));
    tab.page.on("console", (message) => {
      if (message.type() === "error" && !message.text().includes("WebSocket")) {
        tab.pageErrors.push(message.text());
      }
    });
    await tab.page.goto(address);
    await tab.settle();
    return tab;
  }

  /** Waits until the page shows the results of all input so far: it must be idle for three frames in a row. */
  async settle() {
    await this.page.waitForFunction(async () => {
      for (let frames = 0; frames < 3; ) {
        await new Promise(requestAnimationFrame);
        frames = document.querySelector("#board").ariaBusy === "false" ? frames + 1 : 0;
      }
      return true;
    });
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
    await this.settle();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true }).last();
  }

  async click(...names) {
    for (const name of names) {
      await this.button(name).click();
      await this.settle();
    }
  }

  text(id) {
    return this.page.locator(`#${id}`).innerText();
  }

  /** Waits until the element with this ID contains `text`. */
  async shows(id, text) {
    await this.page.locator(`#${id}`).filter({ hasText: text }).waitFor();
  }

  /** Fills in and submits the "Go to" dialog. `fields` may have `generation`, `x` and `y`. */
  async goTo(fields) {
    await this.page.keyboard.press("g");
    for (const [name, value] of Object.entries(fields)) {
      await this.page.fill(`#go-${name}`, String(value));
    }
    await this.page.keyboard.press("Enter");
  }

  /**
   * Zooms to a known scale and centers the view on a cell. The other methods take coordinates relative to that cell.
   */
  async lookAt(x = 0, y = 0) {
    await this.press(String(CELL_PIXELS));
    await this.goTo({ x, y });
    await this.settle();
  }

  /** Returns the position of the middle of a cell, in CSS pixels. */
  async positionOf([x, y]) {
    const stage = await this.page.locator("#stage").boundingBox();
    const side = CELL_PIXELS / (await this.page.evaluate(() => devicePixelRatio));
    return [stage.x + stage.width / 2 + x * side, stage.y + stage.height / 2 + y * side];
  }

  async drag(from, to = from, button = "left") {
    const { mouse } = this.page;
    await mouse.move(...(await this.positionOf(from)));
    await mouse.down({ button });
    await mouse.move(...(await this.positionOf(to)), { steps: 2 });
    await mouse.up({ button });
    await this.settle();
  }

  async select(from, to) {
    await this.press("k", "e");
    await this.drag(from, to);
  }

  /** Returns a map from `x,y` to the color of each cell near the middle that clearly differs from the background. */
  async colors() {
    await this.settle();
    const found = await this.page.evaluate(
      ([middle, side, reach]) => {
        const canvas = document.querySelector("#board");
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const colorAt = (x, y) => [...data.subarray(4 * (y * width + x)).subarray(0, 3)];
        const [column, row] = middle.map((length) => Math.floor(length * devicePixelRatio));
        const backgroundSum = document.documentElement.dataset.theme === "light" ? 765 : 0;
        const entries = [];
        for (let y = -reach; y <= reach; y++) {
          for (let x = -reach; x <= reach; x++) {
            const color = colorAt(column + x * side, row + y * side);
            if (Math.abs(color[0] + color[1] + color[2] - backgroundSum) > 230) {
              entries.push([`${x},${y}`, color]);
            }
          }
        }
        return entries;
      },
      [await this.positionOf([0, 0]), CELL_PIXELS, READ_RADIUS_CELLS],
    );
    return new Map(found);
  }

  /** Asserts that the visible cells near the middle are exactly `expected`. */
  async hasCells(expected) {
    assert.deepEqual([...(await this.colors()).keys()].sort(), expected.map(String).sort());
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async paste(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.press("Control+v");
  }

  /** Drags and drops a file with this name and text onto the board. */
  async drop(name, text) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      [name, text],
    );
    await this.page.dispatchEvent("#board", "drop", { dataTransfer });
    await this.settle();
  }

  /** Clicks the named buttons in order, and returns the name and the bytes of the resulting download. */
  async download(...names) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.click(...names)]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
}
