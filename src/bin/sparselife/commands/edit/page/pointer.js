// The mouse, the trackpad and touch, on the board.

import { camera, canvas, cellAt, pan, zoomBy, zoomSteps } from "./camera.js";
import { request } from "./connection.js";
import { attempt, tell } from "./dialogs.js";
import { editable, finishPaste, finishStroke, move, onGrid } from "./edits.js";
import { areaOf, cellText, contains, hull, line } from "./geometry.js";
import { changed, state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Stroke } from "./state.js" */

/** @typedef {[number, number]} Pixel */
/**
 * What a button that is held down does.
 * @typedef {{move: (pixel: Pixel) => void, end: () => unknown}} Drag
 */

/** Wheel events that are closer than so many milliseconds belong to one gesture. */
const GESTURE_GAP = 160;

/** @type {Drag | null} */
let drag = null;
let lastScroll = -GESTURE_GAP;
let pinchTimer = 0;

/**
 * @param {MouseEvent} event
 * @returns {Pixel}
 */
function pixelOfEvent(event) {
  return [event.clientX * devicePixelRatio, event.clientY * devicePixelRatio];
}

/**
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
 * A stroke that starts on a cell in the pen's state erases.
 * @param {Pixel} start
 * @returns {Drag}
 */
function drawing(start) {
  let last = editable(areaOf(cellAt(start)));
  const latest = state.strokes.findLast((stroke) => stroke.cells.has(cellText(last)));
  const found = latest?.state ?? state.frame?.stateAt(last);
  /** @type {Stroke} */
  const stroke = { cells: new Map(), state: found === state.pen ? 0 : state.pen, revision: Infinity };
  state.strokes.push(stroke);
  return {
    move(pixel) {
      const next = areaOf(cellAt(pixel));
      for (const cell of camera.zoom >= 0 ? line(last, next) : []) {
        if (onGrid(areaOf(cell))) {
          stroke.cells.set(cellText(cell), cell);
        }
      }
      last = camera.zoom >= 0 ? next : last;
    },
    end: () => finishStroke(stroke),
  };
}

/**
 * A click with no drag selects nothing.
 * @param {Pixel} start
 * @returns {Drag}
 */
function selecting(start) {
  const first = areaOf(cellAt(start));
  let hasMoved = false;
  return {
    move(pixel) {
      hasMoved ||= Math.hypot(pixel[0] - start[0], pixel[1] - start[1]) > 2 * devicePixelRatio;
      state.selection = hasMoved ? onGrid(hull(first, areaOf(cellAt(pixel)))) : null;
    },
    end() {},
  };
}

/**
 * @param {Pixel} start
 * @param {Area} area
 * @returns {Drag}
 */
function moving(start, area) {
  const held = cellAt(start);
  return {
    move(pixel) {
      const { x, y } = cellAt(pixel);
      state.moving = { ...area, x: area.x + x - held.x, y: area.y + y - held.y };
    },
    end() {
      const target = state.moving;
      state.moving = null;
      return target && cellText(target) !== cellText(area) && move(target);
    },
  };
}

/**
 * The selection, if the select tool would move it from `pixel`.
 * @param {Pixel | null} pixel
 * @returns {Area | null}
 */
function selectionUnder(pixel) {
  const { selection } = state;
  return pixel && selection && contains(selection, cellAt(pixel)) ? selection : null;
}

/**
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
    tell(["zoom in to single cells to draw"]);
    drag = panning(pixel);
    return undefined;
  }
  const held = selectionUnder(pixel);
  drag = state.tool === "draw" ? drawing(pixel) : held ? moving(pixel, held) : selecting(pixel);
  drag.move(pixel);
  state.keepsFitted = false;
  return state.status?.isPlaying && request("pause");
}

function release() {
  const ended = drag;
  drag = null;
  if (ended) {
    attempt(ended.end, true);
  }
}

/**
 * A browser does not say what turned its wheel. A mouse goes in notches and only up or down, and a pinch comes with
 * Ctrl.
 * @param {WheelEvent & {wheelDeltaY?: number}} event
 */
function turnWheel(event) {
  event.preventDefault();
  const pixel = pixelOfEvent(event);
  const { deltaX, deltaY, wheelDeltaY = 1, timeStamp } = event;
  // A notch is 120 of `wheelDeltaY`, which some browsers divide by the density of the display.
  const isWhole = [1, devicePixelRatio].some((density) => Math.abs(Math.abs(wheelDeltaY) * density - 120) <= density);
  const isInNotches = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL || isWhole || Math.abs(deltaY) >= 100;
  const isPinch = event.ctrlKey && Math.abs(deltaY) < 50;
  if (isPinch) {
    zoomBy(-deltaY / 70, pixel);
    clearTimeout(pinchTimer);
    pinchTimer = window.setTimeout(() => zoomSteps(0, pixel), GESTURE_GAP);
  } else if (isInNotches && deltaX === 0 && timeStamp - lastScroll > GESTURE_GAP) {
    zoomSteps(-Math.sign(deltaY), pixel);
  } else {
    lastScroll = timeStamp;
    pan(-deltaX * devicePixelRatio, -deltaY * devicePixelRatio);
  }
}

/**
 * The name of the mouse cursor that shows what a press would do.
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

/** Forgets a drag that is under way. */
export function dropDrag() {
  state.moving = null;
  drag = null;
}

export function listenToPointer() {
  canvas.addEventListener("pointerdown", (event) => {
    if (!drag && event.isPrimary) {
      attempt(() => press(event));
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.isPrimary) {
      state.pointer = pixelOfEvent(event);
      drag?.move(state.pointer);
      changed();
    }
  });
  canvas.addEventListener("pointerleave", () => {
    state.pointer = null;
    changed();
  });
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("lostpointercapture", release);
  window.addEventListener("pagehide", release);
  canvas.addEventListener("wheel", turnWheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
