// Handles mouse, trackpad and touch input on the board (the canvas): drawing, selecting, moving, panning and zooming.

import { camera, canvas, cellAt, pan, zoomBy, zoomSteps } from "./camera.js";
import { request } from "./connection.js";
import { runAction, showNotice } from "./dialogs.js";
import { finishPaste, finishStroke, move, onGrid, requireEditable } from "./edits.js";
import { areaOfCell, boundingBox, cellText, contains, line } from "./geometry.js";
import { scheduleRedraw, state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Stroke } from "./state.js" */

/** @typedef {[number, number]} Pixel A column and a row of the window, in device pixels. */
/**
 * A drag in progress. `move` is called for each position of the pointer, and `end` when the button is released.
 * @typedef {{move: (pixel: Pixel) => void, end: () => unknown}} Drag
 */

/** Wheel events that are less than this far apart belong to one gesture. */
const GESTURE_GAP_MS = 160;

/** A press counts as a click until the pointer has moved more than this many CSS pixels. */
const MAX_CLICK_MOVEMENT = 2;

/** The `wheelDeltaY` of one notch of a mouse wheel. Some browsers divide it by the device pixel ratio. */
const NOTCH_WHEEL_DELTA = 120;

/** A `deltaY` of at least this much is taken to come from a mouse wheel. */
const MIN_WHEEL_DELTA = 100;

/** With Ctrl, a `deltaY` of less than this is taken to come from a pinch. */
const MAX_PINCH_DELTA = 50;

/** The `deltaY` of a pinch that halves the size of the cells. */
const PINCH_DELTA_PER_DOUBLING = 70;

const PRIMARY_BUTTON = 0;

/** @type {Drag | null} */
let drag = null;
/** When a trackpad scroll last panned the view. */
let lastScrollTime = -GESTURE_GAP_MS;
/** The timer that snaps to a standard zoom when a pinch ends. */
let pinchTimer = 0;

/** Returns whether a cell is at least one pixel wide, which drawing needs. */
const showsSingleCells = () => camera.zoom >= 0;

/**
 * @param {MouseEvent} event
 * @returns {Pixel}
 */
function pixelOfEvent(event) {
  return [event.clientX * devicePixelRatio, event.clientY * devicePixelRatio];
}

/**
 * Returns a drag that pans the view.
 * @param {Pixel} start
 * @returns {Drag}
 */
function panning(start) {
  let [lastColumn, lastRow] = start;
  return {
    move([column, row]) {
      pan(column - lastColumn, row - lastRow);
      [lastColumn, lastRow] = [column, row];
    },
    end() {},
  };
}

/**
 * Returns a drag that sets cells to `state.pen`. If the first cell already has that value, the drag erases instead.
 * @param {Pixel} start
 * @returns {Drag}
 */
function drawing(start) {
  // This is the last cell that the pointer was on. An area of one cell has an `x` and a `y`, so it serves as a cell.
  let last = requireEditable(areaOfCell(cellAt(start)));
  // Check the unconfirmed strokes first, because the frame (the server's image of the cells) may not include them yet.
  const pendingStroke = state.strokes.findLast((stroke) => stroke.cells.has(cellText(last)));
  const startState = pendingStroke?.state ?? state.frame?.stateAt(last);
  // `revision` is the first version of the server's cells that includes the stroke. It is not known until the drag
  // ends. The page paints the stroke itself until the server reaches that version.
  /** @type {Stroke} */
  const stroke = { cells: new Map(), state: startState === state.pen ? 0 : state.pen, revision: Infinity };
  state.strokes.push(stroke);
  return {
    move(pixel) {
      // The user may have zoomed out during the drag.
      if (!showsSingleCells()) {
        return;
      }
      const next = areaOfCell(cellAt(pixel));
      for (const cell of line(last, next)) {
        if (onGrid(areaOfCell(cell))) {
          stroke.cells.set(cellText(cell), cell);
        }
      }
      last = next;
    },
    end: () => finishStroke(stroke),
  };
}

/**
 * Returns a drag that selects a rectangle. A click without movement clears the selection.
 * @param {Pixel} start
 * @returns {Drag}
 */
function selecting(start) {
  const first = areaOfCell(cellAt(start));
  const [startColumn, startRow] = start;
  let hasMoved = false;
  return {
    move(pixel) {
      const [column, row] = pixel;
      hasMoved ||= Math.hypot(column - startColumn, row - startRow) > MAX_CLICK_MOVEMENT * devicePixelRatio;
      state.selection = hasMoved ? onGrid(boundingBox(first, areaOfCell(cellAt(pixel)))) : null;
    },
    end() {},
  };
}

/**
 * Returns a drag that moves the cells of the selected `area`.
 * @param {Pixel} start
 * @param {Area} area
 * @returns {Drag}
 */
function moving(start, area) {
  const grabbed = cellAt(start);
  return {
    move(pixel) {
      const { x, y } = cellAt(pixel);
      state.moving = { ...area, x: area.x + x - grabbed.x, y: area.y + y - grabbed.y };
    },
    end() {
      const target = state.moving;
      state.moving = null;
      return target && cellText(target) !== cellText(area) ? move(target) : undefined;
    },
  };
}

/**
 * Returns the selection if it contains the cell at `pixel`, and otherwise null.
 * @param {Pixel | null} pixel
 * @returns {Area | null}
 */
function selectionUnder(pixel) {
  const { selection } = state;
  return pixel && selection && contains(selection, cellAt(pixel)) ? selection : null;
}

/**
 * Handles a button press: places a pending paste, or starts the drag for the button and the current tool.
 * @param {PointerEvent} event
 * @returns {unknown}
 */
function press(event) {
  const pixel = pixelOfEvent(event);
  state.pointer = pixel;
  canvas.setPointerCapture(event.pointerId);
  if (event.button === PRIMARY_BUTTON && state.paste) {
    return finishPaste();
  }
  if (event.button !== PRIMARY_BUTTON || state.tool === "pan") {
    drag = panning(pixel);
    return undefined;
  }
  if (state.tool === "draw" && !showsSingleCells()) {
    showNotice(["zoom in to single cells to draw"]);
    drag = panning(pixel);
    return undefined;
  }
  const grabbed = selectionUnder(pixel);
  if (state.tool === "draw") {
    drag = drawing(pixel);
  } else {
    drag = grabbed ? moving(pixel, grabbed) : selecting(pixel);
  }
  drag.move(pixel);
  // Stop the camera from following the pattern during the drag.
  state.keepsFitted = false;
  return state.status?.isPlaying ? request("pause") : undefined;
}

/** Ends the current drag, if there is one. */
function release() {
  const ended = drag;
  drag = null;
  if (ended) {
    runAction(ended.end, { keepsNotice: true });
  }
}

/**
 * Handles a wheel event: a mouse wheel or a pinch zooms, and a trackpad scroll pans. Browsers do not report the device,
 * so it is inferred: a mouse wheel moves in notches and only vertically, and a pinch has `ctrlKey` set.
 * @param {WheelEvent & {wheelDeltaY?: number}} event
 */
function handleWheel(event) {
  event.preventDefault();
  const pixel = pixelOfEvent(event);
  // `wheelDeltaY` is nonstandard. If it is missing, the default is a value that does not count as a notch.
  const { deltaX, deltaY, wheelDeltaY = 1, timeStamp } = event;
  // `wheelDeltaY` is rounded, so it may be off by one before it is scaled.
  const isOneNotch = [1, devicePixelRatio].some(
    (scale) => Math.abs(Math.abs(wheelDeltaY) * scale - NOTCH_WHEEL_DELTA) <= scale,
  );
  const isInNotches =
    event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL || isOneNotch || Math.abs(deltaY) >= MIN_WHEEL_DELTA;
  const isPinch = event.ctrlKey && Math.abs(deltaY) < MAX_PINCH_DELTA;
  // A fast trackpad scroll can look like a wheel, so events that closely follow a scroll are part of it.
  const isAfterScrollGap = timeStamp - lastScrollTime > GESTURE_GAP_MS;
  if (isPinch) {
    zoomBy(-deltaY / PINCH_DELTA_PER_DOUBLING, pixel);
    clearTimeout(pinchTimer);
    pinchTimer = window.setTimeout(() => zoomSteps(0, pixel), GESTURE_GAP_MS);
  } else if (isInNotches && deltaX === 0 && isAfterScrollGap) {
    zoomSteps(-Math.sign(deltaY), pixel);
  } else {
    lastScrollTime = timeStamp;
    pan(-deltaX * devicePixelRatio, -deltaY * devicePixelRatio);
  }
}

/**
 * Returns the CSS cursor that indicates what a button press would do.
 * @returns {string}
 */
export function cursor() {
  if (state.paste) {
    return "copy";
  }
  if (state.tool === "select") {
    return state.moving || (!drag && selectionUnder(state.pointer)) ? "move" : "crosshair";
  }
  if (state.tool === "draw" && showsSingleCells()) {
    return "crosshair";
  }
  return drag ? "grabbing" : "grab";
}

/** Abandons the current drag without applying it. */
export function cancelDrag() {
  state.moving = null;
  drag = null;
}

export function listenToPointer() {
  canvas.addEventListener("pointerdown", (event) => {
    if (!drag && event.isPrimary) {
      runAction(() => press(event));
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.isPrimary) {
      state.pointer = pixelOfEvent(event);
      drag?.move(state.pointer);
      scheduleRedraw();
    }
  });
  canvas.addEventListener("pointerleave", () => {
    state.pointer = null;
    scheduleRedraw();
  });
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("lostpointercapture", release);
  window.addEventListener("pagehide", release);
  canvas.addEventListener("wheel", handleWheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
