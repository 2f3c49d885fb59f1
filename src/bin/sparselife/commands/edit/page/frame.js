// Decodes and colors a frame: an image of cells from the server. `frame.rs` defines the format, including the 16-bit
// "code" that gives each pixel's state and shade, or its highlight layer (a set of cells highlighted in one color).

import { contextOf, create } from "./dom.js";
import { contains } from "./geometry.js";

/** @import { Area, Cell } from "./geometry.js" */
/** @import { About, Theme } from "./state.js" */

/**
 * A rectangle of frame pixels. `x` and `y` are its top left cell, and each pixel covers 2^`level` cells a side.
 * @typedef {{x: string, y: string, level: number, width: number, height: number}} View
 */

/**
 * `view` is what the page asked for, and `part` is the part of it that was drawn. The pixels of `part` are sent in
 * groups of 32, and `groups` counts the nonempty ones.
 * @typedef {{view: View, part: View, groups: number}} FrameHeader
 */

// These codes must match `frame.rs`. A pixel of cells has the code `SHADES * state + shade`.
const SHADES = 16;
/** The code for state 1 at full shade. */
const ALIVE_CODE = 2 * SHADES - 1;
const FIRST_LAYER_CODE = 256 * SHADES;

/** The color of each highlight layer: six for captured (enclosed) regions, and then one for search matches. */
const LAYER_COLORS = [0xf28e5c, 0x4fc3a1, 0x62a8f0, 0xf2c94c, 0xc08ce8, 0xee6f8e, 0xff8a3d];
const MATCH_CODE = FIRST_LAYER_CODE + 6;

const RGBA_BYTES = 4;
const OPAQUE = 255;

/** If matches cover more pixels than this, they get no halos (glows around them) and stand out only by their color. */
const MAX_HALOS = 20_000;

/** The colors for all two-state rules. In a map (a rectangle of X and O marks), `xMark` replaces `cell`. */
const TWO_STATE_COLORS = {
  dark: { empty: 0x121720, cell: 0x7fe7c4, xMark: 0x8793a8 },
  light: { empty: 0xffffff, cell: 0x0b2f4f, xMark: 0x333e52 },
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
    const { empty, cell, xMark } = TWO_STATE_COLORS[theme];
    const ruleColors = about.colors[theme];
    /** The red, green and blue of each state. */
    this.states = ruleColors.length > 2 ? ruleColors : [empty, about.isMap ? xMark : cell].map(channelsOf);
    // The codes of state 0 are left transparent.
    const bytes = new Uint8ClampedArray(RGBA_BYTES * (FIRST_LAYER_CODE + LAYER_COLORS.length));
    const [background] = this.states;
    for (let code = SHADES; code < SHADES * this.states.length; code++) {
      const strength = (code % SHADES) / (SHADES - 1);
      const color = this.states[Math.floor(code / SHADES)];
      const blended = color.map((full, channel) => background[channel] + (full - background[channel]) * strength);
      bytes.set([...blended, OPAQUE], RGBA_BYTES * code);
    }
    for (const [number, color] of LAYER_COLORS.entries()) {
      bytes.set([...channelsOf(color), OPAQUE], RGBA_BYTES * (FIRST_LAYER_CODE + number));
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
    const [red, green, blue] = this.states[0];
    return red + green + blue > 3 * 128;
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
    this.codes = new Uint16Array(bytes, this.words.byteLength);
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
    let nextCode = 0;
    for (let word = 0; word < words.length; word += 2) {
      const lastPixel = 32 * words[word] + 31;
      // Each round handles the lowest set bit of the group's mask, and then clears it. `mask & -mask` isolates that
      // bit, whose leading zeros are its distance from the group's last pixel.
      for (let mask = words[word + 1] | 0; mask !== 0; mask &= mask - 1) {
        visit(lastPixel - Math.clz32(mask & -mask), codes.length > 0 ? codes[nextCode++] : ALIVE_CODE);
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
    const cellIndex = contains(area, cell) ? Number((cell.y - area.y) * area.width + cell.x - area.x) : -1;
    let state = 0;
    this.forEachPixel((index, code) => {
      if (index === cellIndex) {
        state = code < FIRST_LAYER_CODE ? Math.floor(code / SHADES) : Number(code === MATCH_CODE);
      }
    });
    return state;
  }

  /**
   * Draws the frame, scaled to fill `box`, which is `[left, top, width, height]` in canvas pixels.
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
      // Allocate twice what is needed, so that a growing pattern rarely needs a new buffer.
      scratch = new Uint32Array(2 * width * height);
    }
    const pixels = scratch.fill(0, 0, width * height);
    const colors = palette.pixels;
    /** @type {number[]} */
    const matches = [];
    this.forEachPixel((index, code) => {
      pixels[index] = colors[code];
      // Collecting one match more than the limit is enough to detect, below, that there are too many.
      if (code === MATCH_CODE && matches.length <= MAX_HALOS) {
        matches.push(index);
      }
    });
    if (canvas.width < width || canvas.height < height) {
      canvas.width = Math.max(canvas.width, this.view.width);
      canvas.height = Math.max(canvas.height, this.view.height);
    }
    const bytes = new Uint8ClampedArray(pixels.buffer, 0, RGBA_BYTES * width * height);
    contextOf(canvas).putImageData(new ImageData(bytes, width, height), 0, 0);
    this.palette = palette;
    this.matches = matches.length > MAX_HALOS ? [] : matches;
  }
}
