// Handles mouse, trackpad and touch input on the board (the canvas): drawing, selecting, moving, panning and zooming.

import { camera, canvas, cellAt, pan, zoomBy, zoomSteps } from "./camera.js";
import { request } from "./connection.js";
import { runAction, showNotice } from "./dialogs.js";
import { finishPaste, finishStroke, move, onGrid, requireEditable } from "./edits.js";
import { areaOfCell, boundingBox, cellText, contains, line } from "./geometry.js";
import { scheduleRedraw, state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Stroke } from "./state.js" */

/** @typedef {[number, number]} Pixel */
/**
 * A drag in progress. `move` is called for each position of the pointer, and `end` when the button is released.
 * @typedef {{move: (pixel: Pixel) => void, end: () => unknown}} Drag
 */

/** Wheel events that are less than this far apart belong to one gesture. */
const GESTURE_GAP_MS = 160;

/** @type {Drag | null} */
let drag = null;
let lastScroll = -GESTURE_GAP_MS;
let pinchTimer = 0;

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
  let last = start;
  return {
    move(pixel) {
      pan(pixel[0] - last[0], pixel[1] - last[1]);
      last = pixel;
    },
    end() {},
  };
}

/**
 * Returns a drag that draws with the pen. If it starts on a cell that is already in the pen's state, it erases instead.
 * @param {Pixel} start
 * @returns {Drag}
 */
function drawing(start) {
  let last = requireEditable(areaOfCell(cellAt(start)));
  const latest = state.strokes.findLast((stroke) => stroke.cells.has(cellText(last)));
  const found = latest?.state ?? state.frame?.stateAt(last);
  /** @type {Stroke} */
  const stroke = { cells: new Map(), state: found === state.pen ? 0 : state.pen, revision: Infinity };
  state.strokes.push(stroke);
  return {
    move(pixel) {
      const next = areaOfCell(cellAt(pixel));
      for (const cell of camera.zoom >= 0 ? line(last, next) : []) {
        if (onGrid(areaOfCell(cell))) {
          stroke.cells.set(cellText(cell), cell);
        }
      }
      last = camera.zoom >= 0 ? next : last;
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
  let hasMoved = false;
  return {
    move(pixel) {
      hasMoved ||= Math.hypot(pixel[0] - start[0], pixel[1] - start[1]) > 2 * devicePixelRatio;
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
      return target && cellText(target) !== cellText(area) && move(target);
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
  if (event.button === 0 && state.paste) {
    return finishPaste();
  }
  if (event.button !== 0 || state.tool === "pan") {
    drag = panning(pixel);
    return undefined;
  }
  if (state.tool === "draw" && camera.zoom < 0) {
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
  state.keepsFitted = false;
  return state.status?.isPlaying && request("pause");
}

/** Ends the current drag, if there is one. */
function release() {
  const ended = drag;
  drag = null;
  if (ended) {
    runAction(ended.end, true);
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
  const { deltaX, deltaY, wheelDeltaY = 1, timeStamp } = event;
  // One notch is a `wheelDeltaY` of 120, which some browsers divide by the device pixel ratio.
  const isOneNotch = [1, devicePixelRatio].some(
    (density) => Math.abs(Math.abs(wheelDeltaY) * density - 120) <= density,
  );
  const isInNotches = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL || isOneNotch || Math.abs(deltaY) >= 100;
  const isPinch = event.ctrlKey && Math.abs(deltaY) < 50;
  if (isPinch) {
    zoomBy(-deltaY / 70, pixel);
    clearTimeout(pinchTimer);
    pinchTimer = window.setTimeout(() => zoomSteps(0, pixel), GESTURE_GAP_MS);
  } else if (isInNotches && deltaX === 0 && timeStamp - lastScroll > GESTURE_GAP_MS) {
    zoomSteps(-Math.sign(deltaY), pixel);
  } else {
    lastScroll = timeStamp;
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
  if (state.tool === "draw" && camera.zoom >= 0) {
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
