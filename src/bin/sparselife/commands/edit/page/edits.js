// The editing commands: drawing, changing the selected cells, the clipboard, and queries about the selection. Each
// sends requests to the server, which owns the pattern.

import { pasteDestination } from "./board.js";
import { request } from "./connection.js";
import { showNotice } from "./dialogs.js";
import { input } from "./dom.js";
import { Frame } from "./frame.js";
import { areaText, boundingBox, cellText, intersection, isEditable, parseArea } from "./geometry.js";
import { isUpToDate, scheduleRedraw, state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Stroke } from "./state.js" */

/**
 * Returns `area`, or throws if it is too far from the origin to be edited.
 * @param {Area} area
 * @returns {Area}
 */
export function requireEditable(area) {
  if (!isEditable(area)) {
    throw new Error("cells more than 2^63 from the origin can be seen, but not edited");
  }
  return area;
}

/**
 * Returns the part of `area` that is on the rule's bounded grid, or null if they do not overlap. If the rule runs on
 * the unbounded plane, returns `area`.
 * @param {Area} area
 * @returns {Area | null}
 */
export function onGrid(area) {
  const grid = parseArea(state.about?.grid);
  return grid ? intersection(area, grid) : area;
}

/**
 * The last selection that was set automatically, to follow the cells of an edit.
 * @type {Area | null}
 */
let automaticSelection = null;

/**
 * Selects the area where an edit places cells. Throws if that area is not entirely on the grid.
 * @param {Area} area
 */
function selectPlacedArea(area) {
  const onGridArea = onGrid(requireEditable(area));
  if (!onGridArea || areaText(onGridArea) !== areaText(area)) {
    throw new Error("that would reach past the edge of the grid");
  }
  automaticSelection = area;
  state.selection = area;
}

/** @param {"undo" | "redo"} type */
export function undoOrRedo(type) {
  // Drop the selection if an edit set it. Undo or redo may move that edit's cells, leaving only some of them selected.
  if (state.selection === automaticSelection) {
    state.selection = null;
  }
  return request(type);
}

/**
 * Returns the selection, or throws if there is none or it cannot be edited.
 * @returns {Area}
 */
function selection() {
  if (!state.selection) {
    throw new Error("nothing is selected");
  }
  return requireEditable(state.selection);
}

/**
 * Sends a finished stroke (the cells drawn in one drag) to the server. The page paints the stroke itself until the
 * server's revision counter reaches `stroke.revision`. After a failure, setting that to 0 stops the painting at once.
 * @param {Stroke} stroke
 */
export async function finishStroke(stroke) {
  try {
    const reply = await request("draw", { cells: [...stroke.cells.keys()], state: stroke.state });
    stroke.revision = reply.revision;
  } catch (error) {
    stroke.revision = 0;
    throw error;
  } finally {
    scheduleRedraw();
  }
}

export async function selectAll() {
  // The page's copy of the bounding box is out of date while the pattern is running or an edit is pending. The reply to
  // "pause" has the current box as its `area`.
  const isKnown = state.status && !state.status.isBusy && isUpToDate();
  // Drop the old selection first, so that no action uses it while the reply is awaited.
  state.selection = null;
  state.selection = parseArea(isKnown ? state.status?.bounds : (await request("pause")).area);
  state.tool = "select";
}

export const clear = () => request("clear", { area: areaText(selection()) });

/** Fills the selection with random cells, at the density that the side panel specifies. */
export function fill() {
  if (!input("density").reportValidity()) {
    return undefined;
  }
  return request("fill", { area: areaText(selection()), density: Number(input("density").value) / 100 });
}

/**
 * Moves the selected cells to `target`, rotating or flipping them by `orientation`.
 * @param {Area} target
 */
export async function move(target, orientation = "identity") {
  const area = selection();
  // Move the selection before the reply arrives, so that a key pressed meanwhile acts on the cells' new position.
  selectPlacedArea(target);
  try {
    await request("move", { area: areaText(area), orientation, corner: cellText(target) });
  } catch (error) {
    // Put the selection back, or drop it if it has changed again since the request was sent.
    state.selection = state.selection === target ? area : null;
    throw error;
  }
}

/**
 * Moves the selected cells by an offset.
 * @param {bigint} dx
 * @param {bigint} dy
 */
export function nudge(dx, dy) {
  const area = selection();
  return move({ ...area, x: area.x + dx, y: area.y + dy });
}

/**
 * Rotates or flips the pending paste, or else the selection, about its center.
 * @param {string} orientation
 */
export function turn(orientation) {
  if (state.paste) {
    state.paste.turns.push(orientation);
    return beginPaste(state.paste.text, [...state.paste.turns]);
  }
  const area = selection();
  if (orientation.startsWith("flip")) {
    // A flip keeps the same area. Pass a copy of it, so that code that compares selections with `===` sees a change.
    return move({ ...area }, orientation);
  }
  // The division rounds toward zero, so that the next quarter turn cancels this one's rounding error.
  const shift = (area.width - area.height) / 2n;
  return move({ x: area.x + shift, y: area.y - shift, width: area.height, height: area.width }, orientation);
}

/**
 * The latest call of `advance`. Each call waits for the previous one, because it needs the resulting selection.
 * @type {Promise<unknown>}
 */
let lastAdvance = Promise.resolve();

/** Advances only the selected cells by one step, and extends the selection to include them all. */
export function advance() {
  const advanceOnce = async () => {
    const area = selection();
    const placed = parseArea((await request("advance", { area: areaText(area) })).area);
    if (placed && state.selection === area) {
      selectPlacedArea(boundingBox(area, placed));
    }
  };
  lastAdvance = lastAdvance.then(advanceOnce, advanceOnce);
  return lastAdvance;
}

export async function copy() {
  const text = request("ask", { question: "copy", area: areaText(selection()) }).then(
    ({ attachment }) => new Blob([attachment], { type: "text/plain" }),
  );
  // Browsers allow a clipboard write only during the user's key press or click, so start it with a promise of the text.
  const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  // Wait for both, and then throw the server's error in preference to the clipboard's.
  await Promise.allSettled([text, written]);
  await text;
  await written;
  showNotice(["copied as RLE"]);
}

export async function cut() {
  const area = areaText(selection());
  // Clear the cells only once they are in the clipboard, and only if they have not changed since.
  const [{ revision }] = await Promise.all([request("pause"), copy()]);
  await request("clear", { area, revision });
}

/**
 * Starts a paste: a preview of the cells in `text` follows the mouse until `finishPaste` places them. If the open
 * pattern is empty and takes on the rule of the text, the cells are placed at once instead, and the camera follows
 * them.
 * @param {Uint8Array} text
 * @param {string[]} turns The rotations and flips to apply, in order.
 */
export async function beginPaste(text, turns = []) {
  const reply = await request("preview", { turns }, text);
  const area = parseArea(reply.area);
  // A preview of a turned paste is out of date if the user has since turned it again, placed it or cancelled it.
  const isCurrent = turns.length === 0 || state.paste?.turns.length === turns.length;
  if (reply.setsRule) {
    await request("paste", { turns }, text);
    state.keepsFitted = true;
  } else if (area && isCurrent) {
    state.paste = { text, turns, area, picture: new Frame(reply.frame, reply.attachment) };
  }
  showNotice(reply.warnings);
}

/** Places the pending paste, if there is one, where its preview is. */
export async function finishPaste() {
  const { paste } = state;
  if (paste) {
    const area = pasteDestination(paste);
    selectPlacedArea(area);
    state.paste = null;
    await request("paste", { turns: paste.turns, corner: cellText(area) }, paste.text);
  }
}

/** Asks the server to analyze the selection, or else the whole pattern, and shows the result in the side panel. */
export async function describe() {
  // If there is a selection, `selection()` checks that it can be edited.
  const area = state.selection && selection();
  const { revision } = await request("pause");
  const { text } = await request("ask", { question: "describe", area: area && areaText(area) });
  state.description = { text, revision, selection: area };
  state.showsPanel = true;
}

/** Highlights all occurrences of the selected cells. */
export async function find() {
  const area = areaText(selection());
  await request("pause");
  await request("ask", { question: "find", area });
  state.showsPanel = true;
}
