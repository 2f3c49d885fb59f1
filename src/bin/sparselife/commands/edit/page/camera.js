// Which part of the plane shows. Pixels here are the screen's own, and not those of CSS.

import { element, part } from "./dom.js";
import { max } from "./geometry.js";
import { changed, state } from "./state.js";

/** @import { View } from "./frame.js" */
/** @import { Area, Cell } from "./geometry.js" */

/** The camera's position is counted in cells, with so many bits after the point. */
const FRACTION = 16n;

/** A number of pixels keeps so many bits after the point while it is converted to or from a bigint. */
const PIXEL_BITS = 24;

/** How many more bits that is than the camera's position has. */
const EXTRA_BITS = PIXEL_BITS - Number(FRACTION);

/** The widths of a cell at which zooming in comes to rest. Further out it rests at each power of two. */
const CELL_WIDTHS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
const CLOSEST = 7;

/** A zoom comes most of the way to its goal in so many milliseconds. */
const GLIDE_TIME = 45;

export const canvas = element("board", HTMLCanvasElement);

/** `x` and `y` are at the middle of the canvas, and a cell is 2 to the power `zoom` pixels wide. */
export const camera = { x: 0n, y: 0n, zoom: 4 };

/** @type {{zoom: number, anchor: [number, number], time: number} | null} */
let glide = null;

/**
 * The distance that so many pixels show, in the camera's units.
 * @param {number} pixels
 * @returns {bigint}
 */
function distanceOf(pixels) {
  const whole = Math.floor(camera.zoom);
  const scaled = Math.round(pixels * 2 ** (whole - camera.zoom + PIXEL_BITS));
  return BigInt(scaled) << BigInt(-whole - EXTRA_BITS);
}

/**
 * @param {bigint} distance
 * @returns {number}
 */
function pixelsOf(distance) {
  const whole = Math.floor(camera.zoom);
  return Number(distance << BigInt(whole + EXTRA_BITS)) * 2 ** (camera.zoom - whole - PIXEL_BITS);
}

/**
 * The cell under the middle of a pixel.
 * @param {[number, number]} pixel
 * @returns {Cell}
 */
export function cellAt([column, row]) {
  return {
    x: (camera.x + distanceOf(Math.floor(column) + 0.5 - canvas.width / 2)) >> FRACTION,
    y: (camera.y + distanceOf(Math.floor(row) + 0.5 - canvas.height / 2)) >> FRACTION,
  };
}

/**
 * The first pixel of a cell. One that is very far off is given as less far.
 * @param {Cell} cell
 * @returns {[number, number]}
 */
export function pixelOf({ x, y }) {
  /** @type {(distance: bigint, side: number) => number} */
  const along = (distance, side) => Math.max(-1e7, Math.min(1e7, Math.ceil(pixelsOf(distance) + side / 2 - 0.5001)));
  return [along((x << FRACTION) - camera.x, canvas.width), along((y << FRACTION) - camera.y, canvas.height)];
}

/**
 * The left, top, width and height of an area, in pixels.
 * @param {Area} area
 * @returns {[number, number, number, number]}
 */
export function boxOf(area) {
  const [left, top] = pixelOf(area);
  const [right, bottom] = pixelOf({ x: area.x + area.width, y: area.y + area.height });
  return [left, top, Math.max(right - left, 1), Math.max(bottom - top, 1)];
}

/**
 * The left, top, width and height of the part of the canvas that no bar covers.
 * @returns {[number, number, number, number]}
 */
export function stageBox() {
  const { left, top, width, height } = part("stage").getBoundingClientRect();
  /** @type {(length: number) => number} */
  const scaled = (length) => Math.round(length * devicePixelRatio);
  return [scaled(left), scaled(top), Math.max(scaled(width), 1), Math.max(scaled(height), 1)];
}

/** @returns {[number, number]} */
export function stageMiddle() {
  const [left, top, width, height] = stageBox();
  return [left + (width >> 1), top + (height >> 1)];
}

/**
 * The cells under a box of pixels.
 * @param {[number, number, number, number]} box
 * @returns {Area}
 */
export function areaUnder([left, top, width, height]) {
  const first = cellAt([left, top]);
  const last = cellAt([left + width - 1, top + height - 1]);
  return { ...first, width: last.x - first.x + 1n, height: last.y - first.y + 1n };
}

/**
 * What to ask the program to draw. It starts on a whole pixel, so that shades do not shimmer in a pan.
 * @returns {View}
 */
export function view() {
  const level = Math.max(0, Math.ceil(-camera.zoom));
  const shift = BigInt(level);
  const { x, y } = cellAt([-1, -1]);
  const pixelWidth = 2 ** (camera.zoom + level);
  return {
    x: String((x >> shift) << shift),
    y: String((y >> shift) << shift),
    level,
    width: Math.ceil(canvas.width / pixelWidth) + 3,
    height: Math.ceil(canvas.height / pixelWidth) + 3,
  };
}

/**
 * Moves the cells right and down by so many pixels.
 * @param {number} right
 * @param {number} down
 */
export function pan(right, down) {
  camera.x -= distanceOf(right);
  camera.y -= distanceOf(down);
  state.keepsFitted = false;
  changed();
}

/**
 * @param {number} zoom
 * @returns {number}
 */
function allowed(zoom) {
  return Math.max(-(state.about?.mostLevels ?? 0), Math.min(CLOSEST, zoom));
}

/**
 * The nearest zoom at which a cell or a pixel is whole, or one so many such `steps` on.
 * @param {number} zoom
 * @returns {number}
 */
function restingZoom(zoom, steps = 0) {
  const zooms = CELL_WIDTHS.map(Math.log2);
  const distances = zooms.map((rest) => Math.abs(rest - zoom));
  const nearest = zoom < 0 ? Math.round(zoom) : distances.indexOf(Math.min(...distances));
  const index = nearest + steps;
  return allowed(index < 0 ? index : (zooms[index] ?? CLOSEST));
}

/**
 * Zooms at once, and keeps what is under `anchor` where it is.
 * @param {number} zoom
 * @param {[number, number]} anchor
 */
function setZoom(zoom, [column, row]) {
  const across = column - canvas.width / 2;
  const down = row - canvas.height / 2;
  camera.x += distanceOf(across);
  camera.y += distanceOf(down);
  camera.zoom = allowed(zoom);
  pan(across, down);
}

/**
 * Follows a pinch.
 * @param {number} doublings
 * @param {[number, number]} anchor
 */
export function zoomBy(doublings, anchor) {
  glide = null;
  setZoom(camera.zoom + doublings, anchor);
}

/** @param {number} zoom */
export function glideTo(zoom, anchor = stageMiddle()) {
  glide = { zoom, anchor, time: glide?.time ?? performance.now() };
  state.keepsFitted = false;
  changed();
}

/**
 * Zooms in by so many steps, or out. With none, it comes to rest.
 * @param {number} steps
 */
export function zoomSteps(steps, anchor = stageMiddle()) {
  glideTo(restingZoom(glide?.zoom ?? camera.zoom, steps), anchor);
}

/** Moves a zoom that is under way on to where it should be now. */
export function continueGlide() {
  if (!glide) {
    return;
  }
  const now = performance.now();
  const left = (glide.zoom - camera.zoom) * Math.exp((glide.time - now) / GLIDE_TIME);
  const hasArrived = Math.abs(left) < 0.01;
  setZoom(hasArrived ? glide.zoom : glide.zoom - left, glide.anchor);
  glide = hasArrived ? null : { ...glide, time: now };
}

/** @returns {boolean} */
export const isGliding = () => glide !== null;

/**
 * Puts the middle of an area at the middle of the stage.
 * @param {Area} area
 */
export function centerOn({ x, y, width, height }) {
  const [column, row] = stageMiddle();
  camera.zoom = glide?.zoom ?? camera.zoom;
  glide = null;
  camera.x = ((2n * x + width) << (FRACTION - 1n)) - distanceOf(column - canvas.width / 2);
  camera.y = ((2n * y + height) << (FRACTION - 1n)) - distanceOf(row - canvas.height / 2);
  changed();
}

/**
 * The closest resting zoom at which `area` fits the stage, with a margin.
 * @param {Area} area
 * @returns {number}
 */
function fittingZoom(area) {
  /** @type {(count: bigint) => number} */
  const log2 = (count) => {
    const dropped = max(0n, BigInt(count.toString(2).length) - 52n);
    return Number(dropped) + Math.log2(Number(count >> dropped));
  };
  const [, , width, height] = stageBox();
  const exact = Math.min(
    Math.log2(0.92 * width) - log2(area.width),
    Math.log2(0.92 * height) - log2(area.height),
    Math.log2(24 * devicePixelRatio),
  );
  const nearest = restingZoom(exact);
  return nearest > exact ? restingZoom(nearest, -1) : nearest;
}

/** @param {Area} area */
export function fit(area) {
  glide = null;
  camera.zoom = fittingZoom(area);
  centerOn(area);
}

/**
 * Fits `area` only if it has left the stage or become small, so that the view holds still in between.
 * @param {Area} area
 */
export function keepFitted(area) {
  const [left, top, width, height] = boxOf(area);
  const [x, y, across, down] = stageBox();
  const isInside = left >= x && top >= y && left + width <= x + across && top + height <= y + down;
  if (!isInside || fittingZoom(area) - camera.zoom > 1.5) {
    fit(area);
  }
}
