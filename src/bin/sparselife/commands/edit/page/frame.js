// Decodes and colors a frame: an image of cells from the server. `frame.rs` defines the format, including the 16-bit
// "code" that gives each pixel's state and shade, or its highlight layer.

import { contextOf, create } from "./dom.js";
import { contains } from "./geometry.js";

/** @import { Area, Cell } from "./geometry.js" */
/** @import { About, Theme } from "./state.js" */

/**
 * A rectangle of frame pixels. `x` and `y` are its top left cell, and each pixel covers 2^`level` cells a side.
 * @typedef {{x: string, y: string, level: number, width: number, height: number}} View
 */

/**
 * `view` is what the page asked for, and `part` is the part of it that was drawn. `groups` counts the nonempty groups
 * of 32 pixels.
 * @typedef {{view: View, part: View, groups: number}} FrameHeader
 */

const SHADES = 16;
const ALIVE_CODE = 2 * SHADES - 1;
const FIRST_LAYER_CODE = 256 * SHADES;

/** The color of each highlight layer: six for regions, and then one for matches. */
const LAYER_COLORS = [0xf28e5c, 0x4fc3a1, 0x62a8f0, 0xf2c94c, 0xc08ce8, 0xee6f8e, 0xff8a3d];
const MATCH_CODE = FIRST_LAYER_CODE + 6;

/** If matches cover more pixels than this, they get no halos and stand out only by their color. */
const MAX_HALOS = 20_000;

/** The colors for all two-state rules and for maps. `wall` is the color of a map's X marks. */
const TWO_STATE_COLORS = {
  dark: { ground: 0x121720, cell: 0x7fe7c4, wall: 0x8793a8 },
  light: { ground: 0xffffff, cell: 0x0b2f4f, wall: 0x333e52 },
};

/**
 * Splits a color of the form 0xRRGGBB into red, green and blue.
 * @param {number} color
 * @returns {number[]}
 */
const channelsOf = (color) => [color >> 16, (color >> 8) & 255, color & 255];

/** The colors for one rule in one theme. */
export class Palette {
  /**
   * @param {About} about
   * @param {Theme} theme
   */
  constructor(about, theme) {
    const { ground, cell, wall } = TWO_STATE_COLORS[theme];
    const ruleColors = about.colors[theme];
    /** The red, green and blue of each state. */
    this.states = ruleColors.length > 2 ? ruleColors : [ground, about.isMap ? wall : cell].map(channelsOf);
    const bytes = new Uint8ClampedArray(4 * (FIRST_LAYER_CODE + LAYER_COLORS.length));
    const [background] = this.states;
    for (let code = SHADES; code < SHADES * this.states.length; code++) {
      const strength = (code % SHADES) / (SHADES - 1);
      const color = this.states[Math.floor(code / SHADES)];
      const blended = color.map((full, channel) => background[channel] + (full - background[channel]) * strength);
      bytes.set([...blended, 255], 4 * code);
    }
    for (const [number, color] of LAYER_COLORS.entries()) {
      bytes.set([...channelsOf(color), 255], 4 * (FIRST_LAYER_CODE + number));
    }
    /** The RGBA value for each pixel code. */
    this.pixels = new Uint32Array(bytes.buffer);
  }

  /**
   * Returns the color of a state as a CSS string.
   * @param {number} state
   * @returns {string}
   */
  css(state) {
    return `rgb(${this.states[state]})`;
  }

  /**
   * Returns whether the background color is light.
   * @returns {boolean}
   */
  isLight() {
    return this.states[0].reduce((sum, channel) => sum + channel) > 384;
  }
}

/**
 * A pixel buffer that all frames reuse, because allocating one for each frame would keep the garbage collector busy.
 */
let scratch = new Uint32Array(0);

/** One image from the server. It is colored when it is first drawn, and again when the palette changes. */
export class Frame {
  /**
   * @param {FrameHeader} header
   * @param {ArrayBuffer} bytes
   * @param {HTMLCanvasElement} [canvas] A canvas to reuse, from a frame that will not be shown again.
   */
  constructor(header, bytes, canvas = create("canvas")) {
    this.view = header.view;
    this.part = header.part;
    /** Two words for each nonempty group of 32 pixels: the group's index, and a mask of its nonempty pixels. */
    this.words = new Uint32Array(bytes, 0, 2 * header.groups);
    /** The code of each nonempty pixel. The array is empty if every code is `ALIVE_CODE`. */
    this.codes = new Uint16Array(bytes, 8 * header.groups);
    this.canvas = canvas;
    /**
     * The palette that `canvas` was last colored with.
     * @type {Palette | null}
     */
    this.palette = null;
    /**
     * The indexes, in reading order, of the pixels that get a halo because they show a match.
     * @type {number[]}
     */
    this.matches = [];
  }

  /**
   * Returns whether this frame was drawn for `view`.
   * @param {View} view
   * @returns {boolean}
   */
  isForView(view) {
    const keys = /** @type {const} */ (["x", "y", "level", "width", "height"]);
    return keys.every((key) => view[key] === this.view[key]);
  }

  /**
   * Returns the area of cells that the drawn part covers.
   * @returns {Area}
   */
  area() {
    const { x, y, level, width, height } = this.part;
    const shift = BigInt(level);
    return { x: BigInt(x), y: BigInt(y), width: BigInt(width) << shift, height: BigInt(height) << shift };
  }

  /**
   * Calls `visit` with the index, in reading order, and the code of each nonempty pixel.
   * @param {(index: number, code: number) => void} visit
   */
  forEachPixel(visit) {
    const { words, codes } = this;
    let next = 0;
    for (let word = 0; word < words.length; word += 2) {
      const last = 32 * words[word] + 31;
      // `bits & -bits` isolates the lowest set bit, whose leading zeros are its distance from the group's last pixel.
      for (let bits = words[word + 1] | 0; bits !== 0; bits &= bits - 1) {
        visit(last - Math.clz32(bits & -bits), codes.length > 0 ? codes[next++] : ALIVE_CODE);
      }
    }
  }

  /**
   * Returns the state of a cell. The frame must have one pixel for each cell. A cell that is highlighted as a match
   * counts as state 1.
   * @param {Cell} cell
   * @returns {number}
   */
  stateAt(cell) {
    const area = this.area();
    const wanted = contains(area, cell) ? Number((cell.y - area.y) * area.width + cell.x - area.x) : -1;
    let found = 0;
    this.forEachPixel((index, code) => {
      if (index === wanted) {
        found = code < FIRST_LAYER_CODE ? Math.floor(code / SHADES) : Number(code === MATCH_CODE);
      }
    });
    return found;
  }

  /**
   * Draws the frame, scaled to fill a pixel box.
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

  /**
   * Renders the pixels into `this.canvas` with the colors of `palette`, and collects the pixels of matches.
   * @param {Palette} palette
   */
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
    this.forEachPixel((index, code) => {
      pixels[index] = colors[code];
      if (code === MATCH_CODE && matches.length <= MAX_HALOS) {
        matches.push(index);
      }
    });
    if (canvas.width < width || canvas.height < height) {
      canvas.width = Math.max(canvas.width, this.view.width);
      canvas.height = Math.max(canvas.height, this.view.height);
    }
    const bytes = new Uint8ClampedArray(pixels.buffer, 0, 4 * width * height);
    contextOf(canvas).putImageData(new ImageData(bytes, width, height), 0, 0);
    this.palette = palette;
    this.matches = matches.length > MAX_HALOS ? [] : matches;
  }
}
