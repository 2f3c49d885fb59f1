// Paints the board, the canvas that shows the cells. The latest frame (an image from the server) is drawn at the
// camera's current position, so panning needs no round trip. The selection and other tool overlays go on top.

import { areaUnder, boxOf, camera, canvas, cellAt, pixelOf, stageMiddle } from "./camera.js";
import { contextOf } from "./dom.js";
import { areaOfCell, intersection, parseArea } from "./geometry.js";
import { state } from "./state.js";

/** @import { Frame, Palette } from "./frame.js" */
/** @import { Area } from "./geometry.js" */
/** @import { Paste } from "./state.js" */

const SELECTION_COLOR = "#4c9fff";

/** Grid lines are shown when a cell is at least this many CSS pixels wide. */
const MIN_CELL_WIDTH_FOR_GRID_LINES = 6;

const boardContext = contextOf(canvas, { alpha: false });

/**
 * Paints the cells, and then any dragged cells, paste preview, selection and pen outline.
 * @param {Palette} palette
 */
export function paintBoard(palette) {
  paintCells(boardContext, palette);
  const { selection, moving, paste, pointer, frame } = state;
  if (selection && moving && frame) {
    boardContext.fillStyle = palette.css(0);
    boardContext.fillRect(...visibleBox(selection));
    boardContext.save();
    boardContext.beginPath();
    boardContext.rect(...visibleBox(moving));
    boardContext.clip();
    paintFrame(boardContext, frame, palette, moving.x - selection.x, moving.y - selection.y);
    boardContext.restore();
  }
  if (paste) {
    const area = pasteDestination(paste);
    paintFrame(boardContext, paste.picture, palette, area.x - paste.area.x, area.y - paste.area.y);
    paintSelection(area);
  } else if (selection) {
    paintSelection(moving ?? selection);
  }
  if (pointer && !paste && state.tool === "draw" && camera.zoom >= 2) {
    outline(boardContext, areaOfCell(cellAt(pointer)), palette.css(state.pen));
  }
}

/**
 * Returns where a paste would be placed now: centered on the mouse, or else on the middle of the view.
 * @param {Paste} paste
 * @returns {Area}
 */
export function pasteDestination({ area: { width, height } }) {
  const { x, y } = cellAt(state.pointer ?? stageMiddle());
  return { x: x - width / 2n, y: y - height / 2n, width, height };
}

/**
 * Paints the view without the tool overlays. The PNG export uses this too.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 */
export function paintCells(context, palette) {
  const { frame, about, status } = state;
  const contrast = palette.isLight() ? "0 0 0" : "255 255 255";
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
      context.fillRect(...boxOf(areaOfCell(cell)));
    }
  }
  if (state.showsGridLines && 2 ** camera.zoom > MIN_CELL_WIDTH_FOR_GRID_LINES * devicePixelRatio - 0.01) {
    paintGridLines(context, palette, contrast);
  }
  const found = status?.highlights?.found;
  const declaredBox = about?.isMap ? about.box : null;
  // The box that the regions were found in also includes any cells drawn outside the declared box.
  const mapBox = found && "box" in found ? found.box : declaredBox;
  for (const edge of [grid, parseArea(mapBox)]) {
    if (edge) {
      outline(context, edge, `rgb(${contrast} / 45%)`);
    }
  }
}

/**
 * Paints `frame` at its position in the view, offset by `dx` and `dy` cells.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Palette} palette
 */
function paintFrame(context, frame, palette, dx = 0n, dy = 0n) {
  const area = frame.area();
  const box = boxOf({ ...area, x: area.x + dx, y: area.y + dy });
  // After the camera has zoomed in very far, the old frame is too enlarged to show anything useful.
  if (Math.max(box[2], box[3]) < 1e6) {
    frame.draw(context, palette, box);
  }
}

/**
 * Paints a glow around the cells of search matches, so that they are visible at any zoom.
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
  for (const index of frame.matches) {
    const x = left + (index % width) * side;
    const y = top + Math.floor(index / width) * side;
    context.rect(x - margin, y - margin, size, size);
  }
  context.fillStyle = "rgb(255 138 61 / 25%)";
  context.fill();
}

/**
 * Paints the lines between cells. Every tenth line is stronger.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {string} contrast The color that contrasts with the background, as "R G B".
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
  boardContext.fillStyle = `${SELECTION_COLOR}26`;
  boardContext.fillRect(...visibleBox(area));
  outline(boardContext, area, SELECTION_COLOR);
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
 * Returns the pixel box of `area`, clipped to slightly more than the canvas.
 * @param {Area} area
 * @returns {[number, number, number, number]}
 */
function visibleBox(area) {
  const visible = intersection(area, areaUnder([-8, -8, canvas.width + 16, canvas.height + 16]));
  return visible ? boxOf(visible) : [-16, -16, 0, 0];
}
