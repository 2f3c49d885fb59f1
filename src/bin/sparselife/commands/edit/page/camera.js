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

/** The cell widths, in pixels, that zooming snaps to. Below one pixel a cell, it snaps to each power of two. */
const CELL_WIDTHS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
const MAX_ZOOM = 7;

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
  const whole = Math.floor(camera.zoom);
  const scaled = Math.round(pixels * 2 ** (whole - camera.zoom + PIXEL_BITS));
  return BigInt(scaled) << BigInt(-whole - EXTRA_BITS);
}

/**
 * Converts a fixed-point distance in cells to a distance in pixels.
 * @param {bigint} distance
 * @returns {number}
 */
function distanceToPixels(distance) {
  const whole = Math.floor(camera.zoom);
  return Number(distance << BigInt(whole + EXTRA_BITS)) * 2 ** (camera.zoom - whole - PIXEL_BITS);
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
 * Returns the top left pixel of a cell. Each coordinate is clamped to ±10^7.
 * @param {Cell} cell
 * @returns {[number, number]}
 */
export function pixelOf({ x, y }) {
  /** @type {(distance: bigint, side: number) => number} */
  const along = (distance, side) =>
    Math.max(-1e7, Math.min(1e7, Math.ceil(distanceToPixels(distance) + side / 2 - 0.5001)));
  return [along((x << FRACTION_BITS) - camera.x, canvas.width), along((y << FRACTION_BITS) - camera.y, canvas.height)];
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
 * Returns the view for the server to draw. When zoomed out, its corner is aligned to a multiple of the cells per frame
 * pixel, so that the shading does not shimmer while panning.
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
 * Clamps `zoom` to the allowed range.
 * @param {number} zoom
 * @returns {number}
 */
function clampZoom(zoom) {
  return Math.max(-(state.about?.mostLevels ?? 0), Math.min(MAX_ZOOM, zoom));
}

/**
 * Snaps `zoom` to the nearest standard zoom level, and then moves `steps` levels in (or out, if negative).
 * @param {number} zoom
 * @returns {number}
 */
function snapZoom(zoom, steps = 0) {
  const zooms = CELL_WIDTHS.map(Math.log2);
  const distances = zooms.map((level) => Math.abs(level - zoom));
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
  const across = column - canvas.width / 2;
  const down = row - canvas.height / 2;
  camera.x += pixelsToDistance(across);
  camera.y += pixelsToDistance(down);
  camera.zoom = clampZoom(zoom);
  pan(across, down);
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
 * Starts an animated zoom by `steps` standard levels in (or out, if negative). With 0, it snaps to the nearest level.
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
  const remaining = (zoomAnimation.zoom - camera.zoom) * Math.exp((zoomAnimation.time - now) / ZOOM_TIME_CONSTANT_MS);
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
  camera.x = ((2n * x + width) << (FRACTION_BITS - 1n)) - pixelsToDistance(column - canvas.width / 2);
  camera.y = ((2n * y + height) << (FRACTION_BITS - 1n)) - pixelsToDistance(row - canvas.height / 2);
  scheduleRedraw();
}

/**
 * Returns the highest standard zoom level at which `area` fits the stage with a margin, up to 24 CSS pixels a cell.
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
  if (!isInside || fittingZoom(area) - camera.zoom > 1.5) {
    fit(area);
  }
}
