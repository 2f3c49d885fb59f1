// Paints the canvas: the last frame, wherever the camera now puts it, and what the tools show over that.

import { areaUnder, boxOf, camera, canvas, cellAt, pixelOf, stageMiddle } from "./camera.js";
import { contextOf } from "./dom.js";
import { areaOf, intersection, parseArea } from "./geometry.js";
import { state } from "./state.js";

/** @import { Frame, Palette } from "./frame.js" */
/** @import { Area } from "./geometry.js" */
/** @import { Paste } from "./state.js" */

const SELECTION = "#4c9fff";

/** Grid lines show once a cell is so many CSS pixels wide. */
const GRID_FROM_CELL_WIDTH = 6;

const screen = contextOf(canvas, { alpha: false });

/** @param {Palette} palette */
export function paintBoard(palette) {
  paintCells(screen, palette);
  const { selection, moving, paste, pointer, frame } = state;
  if (selection && moving && frame) {
    screen.fillStyle = palette.css(0);
    screen.fillRect(...visibleBox(selection));
    screen.save();
    screen.beginPath();
    screen.rect(...visibleBox(moving));
    screen.clip();
    paintFrame(screen, frame, palette, moving.x - selection.x, moving.y - selection.y);
    screen.restore();
  }
  if (paste) {
    const area = landingArea(paste);
    paintFrame(screen, paste.picture, palette, area.x - paste.area.x, area.y - paste.area.y);
    paintSelection(area);
  } else if (selection) {
    paintSelection(moving ?? selection);
  }
  if (pointer && !paste && state.tool === "draw" && camera.zoom >= 2) {
    outline(screen, areaOf(cellAt(pointer)), palette.css(state.pen));
  }
}

/**
 * Where a paste would be put down now: around the mouse, or else in the middle.
 * @param {Paste} paste
 * @returns {Area}
 */
export function landingArea({ area: { width, height } }) {
  const { x, y } = cellAt(state.pointer ?? stageMiddle());
  return { x: x - width / 2n, y: y - height / 2n, width, height };
}

/**
 * The view without the marks of the tools.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 */
export function paintCells(context, palette) {
  const { frame, about, status } = state;
  const contrast = palette.isPale() ? "0 0 0" : "255 255 255";
  context.fillStyle = palette.css(0);
  context.fillRect(0, 0, canvas.width, canvas.height);
  const grid = parseArea(about?.grid);
  if (grid) {
    context.fillStyle = `rgb(${contrast} / 7%)`;
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.fillStyle = palette.css(0);
    context.fillRect(...visibleBox(grid));
  }
  if (frame) {
    paintFrame(context, frame, palette);
    paintHalos(context, frame);
  }
  for (const stroke of state.strokes) {
    context.fillStyle = palette.css(stroke.state);
    for (const cell of stroke.cells.values()) {
      context.fillRect(...boxOf(areaOf(cell)));
    }
  }
  if (state.showsGridLines && 2 ** camera.zoom > GRID_FROM_CELL_WIDTH * devicePixelRatio - 0.01) {
    paintGridLines(context, palette, contrast);
  }
  const found = status?.highlights?.found;
  const mapBox = found && "box" in found ? found.box : about?.isMap ? about.box : null;
  for (const edge of [grid, parseArea(mapBox)]) {
    if (edge) {
      outline(context, edge, `rgb(${contrast} / 45%)`);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Palette} palette
 */
function paintFrame(context, frame, palette, dx = 0n, dy = 0n) {
  const area = frame.area();
  const box = boxOf({ ...area, x: area.x + dx, y: area.y + dy });
  // After a long jump of the camera, the last frame says nothing about what now shows.
  if (Math.max(box[2], box[3]) < 1e6) {
    frame.draw(context, palette, box);
  }
}

/**
 * Puts a glow around the cells of matches, so that they can be seen at any zoom.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
function paintHalos(context, frame) {
  const { width, level } = frame.part;
  const [left, top] = pixelOf(frame.area());
  const side = 2 ** (camera.zoom + level);
  const margin = Math.max(4 * devicePixelRatio, side / 2);
  const size = side + 2 * margin;
  context.beginPath();
  for (const place of frame.matches) {
    const x = left + (place % width) * side;
    const y = top + Math.floor(place / width) * side;
    context.rect(x - margin, y - margin, size, size);
  }
  context.fillStyle = "rgb(255 138 61 / 25%)";
  context.fill();
}

/**
 * Every tenth line is stronger.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {string} contrast
 */
function paintGridLines(context, palette, contrast) {
  const { x, y, width, height } = areaUnder([0, 0, canvas.width, canvas.height]);
  const thickness = Math.max(1, Math.floor(devicePixelRatio / 1.5));
  /** @type {(line: bigint, box: [number, number, number, number]) => void} */
  const paintLine = (line, box) => {
    context.fillStyle = palette.css(0);
    context.fillRect(...box);
    context.fillStyle = `rgb(${contrast} / ${line % 10n === 0n ? 13 : 5.5}%)`;
    context.fillRect(...box);
  };
  for (let line = x; line <= x + width; line++) {
    paintLine(line, [pixelOf({ x: line, y })[0], 0, thickness, canvas.height]);
  }
  for (let line = y; line <= y + height; line++) {
    paintLine(line, [0, pixelOf({ x, y: line })[1], canvas.width, thickness]);
  }
}

/** @param {Area} area */
function paintSelection(area) {
  screen.fillStyle = `${SELECTION}26`;
  screen.fillRect(...visibleBox(area));
  outline(screen, area, SELECTION);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Area} area
 * @param {string} color
 */
function outline(context, area, color) {
  const [left, top, width, height] = visibleBox(area);
  const half = Math.round(devicePixelRatio) / 2;
  context.lineWidth = 2 * half;
  context.strokeStyle = color;
  context.strokeRect(left + half, top + half, width, height);
}

/**
 * The pixels of an area, cut off a little beyond the canvas.
 * @param {Area} area
 * @returns {[number, number, number, number]}
 */
function visibleBox(area) {
  const near = intersection(area, areaUnder([-8, -8, canvas.width + 16, canvas.height + 16]));
  return near ? boxOf(near) : [-16, -16, 0, 0];
}
