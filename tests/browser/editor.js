// Starts the program and a browser, and works the page as a user would. Cells are read from the pixels of the canvas.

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

/** The pixels to a cell after `lookAt`, and how many cells are read on each side of the middle. */
const CELL = 8;
const REACH = 30;

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
}

/** `sparselife edit`, in a folder of its own that starts with `files`. */
export class Program {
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

export class Tab {
  static async open(context, address) {
    const tab = new Tab();
    tab.page = await context.newPage();
    tab.faults = [];
    tab.page.on("pageerror", (error) => tab.faults.push(error.message));
    tab.page.on("console", (message) => {
      if (message.type() === "error" && !message.text().includes("WebSocket")) {
        tab.faults.push(message.text());
      }
    });
    await tab.page.goto(address);
    await tab.settle();
    return tab;
  }

  /** Waits until the page shows the result of all that has been done. */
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

  /** Waits until an element has some text. */
  async shows(id, text) {
    await this.page.locator(`#${id}`).filter({ hasText: text }).waitFor();
  }

  async goTo(fields) {
    await this.page.keyboard.press("g");
    for (const [name, value] of Object.entries(fields)) {
      await this.page.fill(`#go-${name}`, String(value));
    }
    await this.page.keyboard.press("Enter");
  }

  /** Puts a cell in the middle. The cells of the other methods are counted from that one. */
  async lookAt(x = 0, y = 0) {
    await this.press(String(CELL));
    await this.goTo({ x, y });
    await this.settle();
  }

  /** Where the middle of a cell is, in CSS pixels. */
  async place([x, y]) {
    const stage = await this.page.locator("#stage").boundingBox();
    const side = CELL / (await this.page.evaluate(() => devicePixelRatio));
    return [stage.x + stage.width / 2 + x * side, stage.y + stage.height / 2 + y * side];
  }

  async drag(from, to = from, button = "left") {
    const { mouse } = this.page;
    await mouse.move(...(await this.place(from)));
    await mouse.down({ button });
    await mouse.move(...(await this.place(to)), { steps: 2 });
    await mouse.up({ button });
    await this.settle();
  }

  async select(from, to) {
    await this.press("k", "e");
    await this.drag(from, to);
  }

  /** The color of each cell near the middle that is clearly not that of the ground, by `x,y`. */
  async colors() {
    await this.settle();
    const found = await this.page.evaluate(
      ([middle, side, reach]) => {
        const canvas = document.querySelector("#board");
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const colorAt = (x, y) => [...data.subarray(4 * (y * width + x)).subarray(0, 3)];
        const [column, row] = middle.map((length) => Math.floor(length * devicePixelRatio));
        const ground = document.documentElement.dataset.theme === "light" ? 765 : 0;
        const entries = [];
        for (let y = -reach; y <= reach; y++) {
          for (let x = -reach; x <= reach; x++) {
            const color = colorAt(column + x * side, row + y * side);
            if (Math.abs(color[0] + color[1] + color[2] - ground) > 230) {
              entries.push([`${x},${y}`, color]);
            }
          }
        }
        return entries;
      },
      [await this.place([0, 0]), CELL, REACH],
    );
    return new Map(found);
  }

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

  /** Clicks each of some buttons, and returns the name and the bytes of the download that follows. */
  async download(...names) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.click(...names)]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
}
