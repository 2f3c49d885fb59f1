// A picture of cells from the program, and its colors. `frame.rs` has the format.

import { contextOf, create } from "./dom.js";
import { contains } from "./geometry.js";

/** @import { Area, Cell } from "./geometry.js" */
/** @import { About, Theme } from "./state.js" */

/** @typedef {{x: string, y: string, level: number, width: number, height: number}} View */
/** @typedef {{view: View, part: View, groups: number}} FrameHeader */

const SHADES = 16;
const ALIVE = 2 * SHADES - 1;
const FIRST_LAYER = 256 * SHADES;

/** Six colors for regions, and then the one for matches. */
const LAYERS = [0xf28e5c, 0x4fc3a1, 0x62a8f0, 0xf2c94c, 0xc08ce8, 0xee6f8e, 0xff8a3d];
const MATCH = FIRST_LAYER + 6;

/** With more pixels of matches than this, they stand out by their color alone. */
const MOST_HALOS = 20_000;

/** The colors for every two-state rule, and for maps, in which `wall` is the color of X. */
const PLAIN = {
  dark: { ground: 0x121720, cell: 0x7fe7c4, wall: 0x8793a8 },
  light: { ground: 0xffffff, cell: 0x0b2f4f, wall: 0x333e52 },
};

/**
 * @param {number} color
 * @returns {number[]}
 */
const channelsOf = (color) => [color >> 16, (color >> 8) & 255, color & 255];

export class Palette {
  /**
   * @param {About} about
   * @param {Theme} theme
   */
  constructor(about, theme) {
    const { ground, cell, wall } = PLAIN[theme];
    const own = about.colors[theme];
    /** The red, green and blue of each state. */
    this.states = own.length > 2 ? own : [ground, about.isMap ? wall : cell].map(channelsOf);
    const bytes = new Uint8ClampedArray(4 * (FIRST_LAYER + LAYERS.length));
    const [under] = this.states;
    for (let ink = SHADES; ink < SHADES * this.states.length; ink++) {
      const share = (ink % SHADES) / (SHADES - 1);
      const color = this.states[Math.floor(ink / SHADES)];
      bytes.set([...color.map((full, at) => under[at] + (full - under[at]) * share), 255], 4 * ink);
    }
    for (const [number, color] of LAYERS.entries()) {
      bytes.set([...channelsOf(color), 255], 4 * (FIRST_LAYER + number));
    }
    /** A pixel for each ink. */
    this.pixels = new Uint32Array(bytes.buffer);
  }

  /**
   * @param {number} state
   * @returns {string}
   */
  css(state) {
    return `rgb(${this.states[state]})`;
  }

  /** @returns {boolean} */
  isPale() {
    return this.states[0].reduce((sum, channel) => sum + channel) > 384;
  }
}

/** Frames are colored here, one after another, since a new buffer for each would keep the collector busy. */
let scratch = new Uint32Array(0);

export class Frame {
  /**
   * @param {FrameHeader} header
   * @param {ArrayBuffer} bytes
   * @param {HTMLCanvasElement} [canvas] A canvas to reuse, from a frame that will not be shown again.
   */
  constructor(header, bytes, canvas = create("canvas")) {
    /** What was asked for, and the part of it that was drawn. */
    this.view = header.view;
    this.part = header.part;
    this.words = new Uint32Array(bytes, 0, 2 * header.groups);
    this.inks = new Uint16Array(bytes, 8 * header.groups);
    this.canvas = canvas;
    /**
     * The colors that the canvas has.
     * @type {Palette | null}
     */
    this.palette = null;
    /**
     * The pixels that show matches, by their places in reading order.
     * @type {number[]}
     */
    this.matches = [];
  }

  /**
   * @param {View} view
   * @returns {boolean}
   */
  isOf(view) {
    const keys = /** @type {const} */ (["x", "y", "level", "width", "height"]);
    return keys.every((key) => view[key] === this.view[key]);
  }

  /**
   * The cells under the part that was drawn.
   * @returns {Area}
   */
  area() {
    const { x, y, level, width, height } = this.part;
    const shift = BigInt(level);
    return { x: BigInt(x), y: BigInt(y), width: BigInt(width) << shift, height: BigInt(height) << shift };
  }

  /**
   * Calls `visit` with the place and the ink of each pixel that has any.
   * @param {(place: number, ink: number) => void} visit
   */
  forEachPixel(visit) {
    const { words, inks } = this;
    let next = 0;
    for (let index = 0; index < words.length; index += 2) {
      const last = 32 * words[index] + 31;
      for (let bits = words[index + 1] | 0; bits !== 0; bits &= bits - 1) {
        visit(last - Math.clz32(bits & -bits), inks.length > 0 ? inks[next++] : ALIVE);
      }
    }
  }

  /**
   * The state of a cell, if the frame shows single cells and that one is not highlighted.
   * @param {Cell} cell
   * @returns {number}
   */
  stateAt(cell) {
    const area = this.area();
    const wanted = contains(area, cell) ? Number((cell.y - area.y) * area.width + cell.x - area.x) : -1;
    let found = 0;
    this.forEachPixel((place, ink) => {
      if (place === wanted) {
        found = ink < FIRST_LAYER ? Math.floor(ink / SHADES) : Number(ink === MATCH);
      }
    });
    return found;
  }

  /**
   * Draws it into a box of pixels.
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {[number, number, number, number]} box
   */
  draw(context, palette, box) {
    if (this.words.length === 0) {
      return;
    }
    if (this.palette !== palette) {
      this.color(palette);
    }
    context.imageSmoothingEnabled = false;
    context.drawImage(this.canvas, 0, 0, this.part.width, this.part.height, ...box);
  }

  /** @param {Palette} palette */
  color(palette) {
    const { canvas } = this;
    const { width, height } = this.part;
    if (scratch.length < width * height) {
      scratch = new Uint32Array(2 * width * height);
    }
    const pixels = scratch.fill(0, 0, width * height);
    const colors = palette.pixels;
    /** @type {number[]} */
    const matches = [];
    this.forEachPixel((place, ink) => {
      pixels[place] = colors[ink];
      if (ink === MATCH && matches.length <= MOST_HALOS) {
        matches.push(place);
      }
    });
    if (canvas.width < width || canvas.height < height) {
      canvas.width = Math.max(canvas.width, this.view.width);
      canvas.height = Math.max(canvas.height, this.view.height);
    }
    const bytes = new Uint8ClampedArray(pixels.buffer, 0, 4 * width * height);
    contextOf(canvas).putImageData(new ImageData(bytes, width, height), 0, 0);
    this.palette = palette;
    this.matches = matches.length > MOST_HALOS ? [] : matches;
  }
}
