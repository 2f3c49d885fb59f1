// Paints the board, the canvas that shows the cells. The latest frame (an image from the server) is drawn at the
// camera's current position, so panning needs no round trip. The selection and other tool overlays go on top.
//
// An "area" is a rectangle of cells, and a "box" is a rectangle of pixels, `[left, top, width, height]`.

import { areaUnder, boxOf, camera, canvas, cellAt, pixelOf, stageMiddle } from "./camera.js";
import { contextOf } from "./dom.js";
import { areaOfCell, intersection, parseArea } from "./geometry.js";
import { state } from "./state.js";

/** @import { Frame, Palette } from "./frame.js" */
/** @import { Area } from "./geometry.js" */
/** @import { Paste } from "./state.js" */

const SELECTION_COLOR = "#4c9fff";
/** The selection's color at 15% opacity. */
const SELECTION_FILL = `${SELECTION_COLOR}26`;

/** The cell under the pen is outlined from this zoom on, where a cell is four pixels wide. */
const MIN_ZOOM_FOR_PEN_OUTLINE = 2;

/** A frame is not painted if zooming in has stretched it to this many pixels a side, since it shows nothing useful. */
const MAX_FRAME_SIDE_PIXELS = 1e6;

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
    // Blank the selection, and paint its cells where they are being dragged to.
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
  if (pointer && !paste && state.tool === "draw" && camera.zoom >= MIN_ZOOM_FOR_PEN_OUTLINE) {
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
    // Tint everything outside the rule's bounded grid.
    context.fillStyle = `rgb(${contrast} / 7%)`;
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.fillStyle = palette.css(0);
    context.fillRect(...visibleBox(grid));
  }
  if (frame) {
    paintFrame(context, frame, palette);
    paintHalos(context, frame);
  }
  // A stroke is the cells that the user drew in one drag. It is painted here until the server's frames include it.
  for (const stroke of state.strokes) {
    context.fillStyle = palette.css(stroke.state);
    for (const cell of stroke.cells.values()) {
      context.fillRect(...boxOf(areaOfCell(cell)));
    }
  }
  // The 0.01 absorbs the rounding error in a zoom such as log2(6).
  if (state.showsGridLines && 2 ** camera.zoom > MIN_CELL_WIDTH_FOR_GRID_LINES * devicePixelRatio - 0.01) {
    paintGridLines(context, palette, contrast);
  }
  const searchResult = status?.highlights?.found;
  const declaredBounds = about?.isMap ? about.box : null;
  // Outline the bounded grid, and the bounds of a map (a rectangle of X and O marks that does not run). The user may
  // have drawn outside the bounds that the map's file declares, so prefer the area that the server searched for
  // enclosed regions, which includes those cells. Both `box` fields hold an area as text, not a rectangle of pixels.
  const mapBounds = searchResult && "box" in searchResult ? searchResult.box : declaredBounds;
  for (const area of [grid, parseArea(mapBounds)]) {
    if (area) {
      outline(context, area, `rgb(${contrast} / 45%)`);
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
  const [, , width, height] = box;
  if (Math.max(width, height) < MAX_FRAME_SIDE_PIXELS) {
    frame.draw(context, palette, box);
  }
}

/**
 * Paints a glow around the cells of search matches, so that they are visible at any zoom.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
function paintHalos(context, frame) {
  // `part` is the rectangle that the frame covers. Each of its pixels is 2^`level` cells a side.
  const { width, level } = frame.part;
  const [left, top] = pixelOf(frame.area());
  const framePixelSide = 2 ** (camera.zoom + level);
  const margin = Math.max(4 * devicePixelRatio, framePixelSide / 2);
  const haloSide = framePixelSide + 2 * margin;
  context.beginPath();
  for (const index of frame.matches) {
    const x = left + (index % width) * framePixelSide;
    const y = top + Math.floor(index / width) * framePixelSide;
    context.rect(x - margin, y - margin, haloSide, haloSide);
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
    // Erase first, so that the line has the same color over live and dead cells.
    context.fillStyle = palette.css(0);
    context.fillRect(...box);
    context.fillStyle = `rgb(${contrast} / ${line % 10n === 0n ? 13 : 5.5}%)`;
    context.fillRect(...box);
  };
  for (let line = x; line <= x + width; line++) {
    const [column] = pixelOf({ x: line, y });
    paintLine(line, [column, 0, thickness, canvas.height]);
  }
  for (let line = y; line <= y + height; line++) {
    const [, row] = pixelOf({ x, y: line });
    paintLine(line, [0, row, canvas.width, thickness]);
  }
}

/** @param {Area} area */
function paintSelection(area) {
  boardContext.fillStyle = SELECTION_FILL;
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
  const lineWidth = Math.round(devicePixelRatio);
  context.lineWidth = lineWidth;
  context.strokeStyle = color;
  // A line is centered on its path, so an offset of half its width makes it cover whole pixels.
  context.strokeRect(left + lineWidth / 2, top + lineWidth / 2, width, height);
}

/**
 * Returns the pixel box of `area`, clipped to slightly more than the canvas. If none of it is visible, returns an empty
 * box outside the canvas.
 * @param {Area} area
 * @returns {[number, number, number, number]}
 */
function visibleBox(area) {
  const margin = 8;
  const nearCanvas = areaUnder([-margin, -margin, canvas.width + 2 * margin, canvas.height + 2 * margin]);
  const visible = intersection(area, nearCanvas);
  return visible ? boxOf(visible) : [-2 * margin, -2 * margin, 0, 0];
}
