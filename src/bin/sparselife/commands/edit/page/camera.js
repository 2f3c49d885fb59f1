// The camera: which part of the plane is visible, and the conversions between cells and pixels.
//
// Pixels here are device pixels, not CSS pixels. The canvas fills the window, and the "stage" is the part of it that no
// toolbar or panel covers. A "box" is a rectangle of pixels, `[left, top, width, height]`.

import { byId, element } from "./dom.js";
import { max } from "./geometry.js";
import { scheduleRedraw, state } from "./state.js";

/** @import { View } from "./frame.js" */
/** @import { Area, Cell } from "./geometry.js" */

/** The camera's position is a fixed-point number of cells, with this many fractional bits. */
const FRACTION_BITS = 16n;

/** The number of fractional bits that a pixel distance keeps when it is converted to or from a bigint. */
const PIXEL_BITS = 24;

/** How many more fractional bits a pixel distance has than the camera's position. */
const EXTRA_BITS = PIXEL_BITS - Number(FRACTION_BITS);

/** The cell widths, in pixels, that zooming snaps to. Further out, it snaps to widths of 1/2, 1/4 and so on. */
const CELL_WIDTHS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
/** The zoom for the widest of `CELL_WIDTHS`. */
const MAX_ZOOM = 7;

/** Pixel coordinates are clamped to this distance from the canvas's corner, so that they stay finite. */
const MAX_PIXEL_COORDINATE = 1e7;

/** A fitted area takes up at most this fraction of the stage's width and height. */
const FIT_FRACTION = 0.92;

/** Fitting never makes a cell wider than this many CSS pixels. */
const MAX_FIT_CELL_PIXELS = 24;

/** `keepFitted` zooms in if the area would still fit after zooming in by more than this many doublings. */
const REFIT_DOUBLINGS = 1.5;

/** The time constant of the zoom animation: in this time, the remaining distance shrinks by a factor of e. */
const ZOOM_TIME_CONSTANT_MS = 45;

export const canvas = element("board", HTMLCanvasElement);

/** `x` and `y` are the fixed-point position of the middle of the canvas. A cell is 2^`zoom` pixels wide. */
export const camera = { x: 0n, y: 0n, zoom: 4 };

/**
 * The running zoom animation: its target zoom, the pixel that stays fixed, and when it was last advanced.
 * @type {{zoom: number, anchor: [number, number], time: number} | null}
 */
let zoomAnimation = null;

/**
 * Converts a distance in pixels to a fixed-point distance in cells.
 * @param {number} pixels
 * @returns {bigint}
 */
function pixelsToDistance(pixels) {
  // This divides by 2^zoom in two parts: the zoom's fraction in floating point, and its whole part, which may be huge,
  // as a bigint shift. A negative shift goes the other way.
  const wholeZoom = Math.floor(camera.zoom);
  const scaled = Math.round(pixels * 2 ** (wholeZoom - camera.zoom + PIXEL_BITS));
  return BigInt(scaled) << BigInt(-wholeZoom - EXTRA_BITS);
}

/**
 * Converts a fixed-point distance in cells to a distance in pixels.
 * @param {bigint} distance
 * @returns {number}
 */
function distanceToPixels(distance) {
  // This reverses the two parts of `pixelsToDistance`.
  const wholeZoom = Math.floor(camera.zoom);
  const scaled = Number(distance << BigInt(wholeZoom + EXTRA_BITS));
  return scaled * 2 ** (camera.zoom - wholeZoom - PIXEL_BITS);
}

/**
 * Returns the cell under the middle of a pixel.
 * @param {[number, number]} pixel
 * @returns {Cell}
 */
export function cellAt([column, row]) {
  return {
    x: (camera.x + pixelsToDistance(Math.floor(column) + 0.5 - canvas.width / 2)) >> FRACTION_BITS,
    y: (camera.y + pixelsToDistance(Math.floor(row) + 0.5 - canvas.height / 2)) >> FRACTION_BITS,
  };
}

/**
 * Returns the top left pixel of a cell, clamped to ±`MAX_PIXEL_COORDINATE`.
 * @param {Cell} cell
 * @returns {[number, number]}
 */
export function pixelOf({ x, y }) {
  /** @type {(distanceFromMiddle: bigint, canvasSide: number) => number} */
  const alongAxis = (distanceFromMiddle, canvasSide) => {
    // Subtracting 0.5 and rounding up gives the first pixel whose middle is in the cell, as in `cellAt`. The extra
    // 0.0001 absorbs rounding errors.
    const pixel = Math.ceil(distanceToPixels(distanceFromMiddle) + canvasSide / 2 - 0.5001);
    return Math.max(-MAX_PIXEL_COORDINATE, Math.min(MAX_PIXEL_COORDINATE, pixel));
  };
  return [
    alongAxis((x << FRACTION_BITS) - camera.x, canvas.width),
    alongAxis((y << FRACTION_BITS) - camera.y, canvas.height),
  ];
}

/**
 * Returns the pixel box of an area. It is at least one pixel wide and high.
 * @param {Area} area
 * @returns {[number, number, number, number]}
 */
export function boxOf(area) {
  const [left, top] = pixelOf(area);
  const [right, bottom] = pixelOf({ x: area.x + area.width, y: area.y + area.height });
  return [left, top, Math.max(right - left, 1), Math.max(bottom - top, 1)];
}

/**
 * Returns the pixel box of the stage.
 * @returns {[number, number, number, number]}
 */
export function stageBox() {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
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
 * Returns the area of the cells under a pixel box.
 * @param {[number, number, number, number]} box
 * @returns {Area}
 */
export function areaUnder([left, top, width, height]) {
  const first = cellAt([left, top]);
  const last = cellAt([left + width - 1, top + height - 1]);
  return { ...first, width: last.x - first.x + 1n, height: last.y - first.y + 1n };
}

/**
 * Returns the view for the server to draw as a frame (an image of the cells). Each frame pixel covers 2^`level` cells a
 * side. The corner is aligned to a multiple of that, so that the shading does not shimmer while panning.
 * @returns {View}
 */
export function view() {
  const level = Math.max(0, Math.ceil(-camera.zoom));
  const shift = BigInt(level);
  const { x, y } = cellAt([-1, -1]);
  const framePixelWidth = 2 ** (camera.zoom + level);
  // The view starts outside the canvas and is then aligned, so it needs a few more frame pixels to reach the far edges.
  const margin = 3;
  return {
    x: String((x >> shift) << shift),
    y: String((y >> shift) << shift),
    level,
    width: Math.ceil(canvas.width / framePixelWidth) + margin,
    height: Math.ceil(canvas.height / framePixelWidth) + margin,
  };
}

/**
 * Pans so that the cells move right and down by the given numbers of pixels.
 * @param {number} right
 * @param {number} down
 */
export function pan(right, down) {
  camera.x -= pixelsToDistance(right);
  camera.y -= pixelsToDistance(down);
  state.keepsFitted = false;
  scheduleRedraw();
}

/**
 * Clamps `zoom` to the allowed range. The server limits zooming out: a pixel is at most 2^`mostLevels` cells wide.
 * @param {number} zoom
 * @returns {number}
 */
function clampZoom(zoom) {
  return Math.max(-(state.about?.mostLevels ?? 0), Math.min(MAX_ZOOM, zoom));
}

/**
 * Snaps `zoom` to the nearest standard zoom (see `CELL_WIDTHS`), and then moves in by `steps`, or out if negative.
 * @param {number} zoom
 * @returns {number}
 */
function snapZoom(zoom, steps = 0) {
  const zooms = CELL_WIDTHS.map(Math.log2);
  const distances = zooms.map((standard) => Math.abs(standard - zoom));
  // An index of 0 or more refers to `zooms`. A negative index is itself the zoom, because the standard zooms below 0
  // are the whole numbers.
  const nearest = zoom < 0 ? Math.round(zoom) : distances.indexOf(Math.min(...distances));
  const index = nearest + steps;
  return clampZoom(index < 0 ? index : (zooms[index] ?? MAX_ZOOM));
}

/**
 * Sets the zoom without animation, keeping the same point under the anchor pixel.
 * @param {number} zoom
 * @param {[number, number]} anchor
 */
function setZoom(zoom, [column, row]) {
  // Move the camera to the anchor, zoom there, and move back by the same number of pixels.
  const right = column - canvas.width / 2;
  const down = row - canvas.height / 2;
  camera.x += pixelsToDistance(right);
  camera.y += pixelsToDistance(down);
  camera.zoom = clampZoom(zoom);
  pan(right, down);
}

/**
 * Zooms in by a number of doublings, which may be fractional, without animation. Pinch gestures use this.
 * @param {number} doublings
 * @param {[number, number]} anchor
 */
export function zoomBy(doublings, anchor) {
  zoomAnimation = null;
  setZoom(camera.zoom + doublings, anchor);
}

/**
 * Starts an animated zoom to `zoom`, keeping the same point under the `anchor` pixel.
 * @param {number} zoom
 */
export function animateZoomTo(zoom, anchor = stageMiddle()) {
  zoomAnimation = { zoom, anchor, time: zoomAnimation?.time ?? performance.now() };
  state.keepsFitted = false;
  scheduleRedraw();
}

/**
 * Starts an animated zoom: in by `steps` standard zooms, or out if negative. With 0, it snaps to the nearest one.
 * @param {number} steps
 */
export function zoomSteps(steps, anchor = stageMiddle()) {
  animateZoomTo(snapZoom(zoomAnimation?.zoom ?? camera.zoom, steps), anchor);
}

/** Advances the zoom animation, if one is running, to the current time. */
export function advanceZoomAnimation() {
  if (!zoomAnimation) {
    return;
  }
  const now = performance.now();
  const elapsed = now - zoomAnimation.time;
  const remaining = (zoomAnimation.zoom - camera.zoom) * Math.exp(-elapsed / ZOOM_TIME_CONSTANT_MS);
  const hasArrived = Math.abs(remaining) < 0.01;
  setZoom(hasArrived ? zoomAnimation.zoom : zoomAnimation.zoom - remaining, zoomAnimation.anchor);
  zoomAnimation = hasArrived ? null : { ...zoomAnimation, time: now };
}

/** @returns {boolean} */
export const isZoomAnimating = () => zoomAnimation !== null;

/**
 * Centers an area on the stage.
 * @param {Area} area
 */
export function centerOn({ x, y, width, height }) {
  const [column, row] = stageMiddle();
  camera.zoom = zoomAnimation?.zoom ?? camera.zoom;
  zoomAnimation = null;
  /** @type {(start: bigint, length: bigint) => bigint} The middle of a range of cells, in fixed point. */
  const middleOf = (start, length) => (2n * start + length) << (FRACTION_BITS - 1n);
  camera.x = middleOf(x, width) - pixelsToDistance(column - canvas.width / 2);
  camera.y = middleOf(y, height) - pixelsToDistance(row - canvas.height / 2);
  scheduleRedraw();
}

/**
 * Returns the highest standard zoom at which `area` fits the stage with a margin.
 * @param {Area} area
 * @returns {number}
 */
function fittingZoom(area) {
  /** @type {(count: bigint) => number} */
  const log2 = (count) => {
    // `count` may be too large for a number, so convert only its top 52 bits.
    const droppedBits = max(0n, BigInt(count.toString(2).length) - 52n);
    return Number(droppedBits) + Math.log2(Number(count >> droppedBits));
  };
  const [, , width, height] = stageBox();
  const exact = Math.min(
    Math.log2(FIT_FRACTION * width) - log2(area.width),
    Math.log2(FIT_FRACTION * height) - log2(area.height),
    Math.log2(MAX_FIT_CELL_PIXELS * devicePixelRatio),
  );
  const nearest = snapZoom(exact);
  return nearest > exact ? snapZoom(nearest, -1) : nearest;
}

/**
 * Zooms and centers so that `area` fits the stage.
 * @param {Area} area
 */
export function fit(area) {
  zoomAnimation = null;
  camera.zoom = fittingZoom(area);
  centerOn(area);
}

/**
 * Fits `area` only if it has left the stage or has become much smaller than it, so that the view otherwise stays still.
 * @param {Area} area
 */
export function keepFitted(area) {
  const [left, top, width, height] = boxOf(area);
  const [stageLeft, stageTop, stageWidth, stageHeight] = stageBox();
  const isInside =
    left >= stageLeft &&
    top >= stageTop &&
    left + width <= stageLeft + stageWidth &&
    top + height <= stageTop + stageHeight;
  if (!isInside || fittingZoom(area) - camera.zoom > REFIT_DOUBLINGS) {
    fit(area);
  }
}
