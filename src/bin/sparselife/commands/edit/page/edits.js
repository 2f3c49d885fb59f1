// What can be done to cells, to the selection and with the clipboard.

import { landingArea } from "./board.js";
import { request } from "./connection.js";
import { tell } from "./dialogs.js";
import { input } from "./dom.js";
import { Frame } from "./frame.js";
import { areaText, cellText, hull, intersection, isEditable, parseArea } from "./geometry.js";
import { changed, isUpToDate, state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Stroke } from "./state.js" */

/**
 * @param {Area} area
 * @returns {Area}
 */
export function editable(area) {
  if (!isEditable(area)) {
    throw new Error("cells more than 2^63 from the origin can be seen, but not edited");
  }
  return area;
}

/**
 * The part of `area` that is on the grid.
 * @param {Area} area
 * @returns {Area | null}
 */
export function onGrid(area) {
  const grid = parseArea(state.about?.grid);
  return grid ? intersection(area, grid) : area;
}

/**
 * The selection that an edit last made, to follow its cells.
 * @type {Area | null}
 */
let followed = null;

/**
 * Selects where an edit puts cells down, and fails if that is not all on the grid.
 * @param {Area} area
 */
function follow(area) {
  const part = onGrid(editable(area));
  if (!part || areaText(part) !== areaText(area)) {
    throw new Error("that would reach past the edge of the grid");
  }
  followed = area;
  state.selection = area;
}

/** @param {"undo" | "redo"} type */
export function undoOrRedo(type) {
  // The cells may go back to where they were, and the selection would then cut through them.
  if (state.selection === followed) {
    state.selection = null;
  }
  return request(type);
}

/** @returns {Area} */
function selection() {
  if (!state.selection) {
    throw new Error("nothing is selected");
  }
  return editable(state.selection);
}

/** @param {Stroke} stroke */
export async function finishStroke(stroke) {
  try {
    const reply = await request("draw", { cells: [...stroke.cells.keys()], state: stroke.state });
    stroke.revision = reply.revision;
  } catch (error) {
    stroke.revision = 0;
    throw error;
  } finally {
    changed();
  }
}

export async function selectAll() {
  // The bounds that the page has are out of date if the pattern is running, or an edit is on its way.
  const isKnown = state.status && !state.status.isBusy && isUpToDate();
  state.selection = null;
  state.selection = parseArea(isKnown ? state.status?.bounds : (await request("pause")).area);
  state.tool = "select";
}

export const clear = () => request("clear", { area: areaText(selection()) });

export function fill() {
  if (!input("density").reportValidity()) {
    return undefined;
  }
  return request("fill", { area: areaText(selection()), density: Number(input("density").value) / 100 });
}

/**
 * Moves the selected cells to `target`.
 * @param {Area} target
 */
export async function move(target, orientation = "identity") {
  const area = selection();
  // The selection goes first, so that a key which follows at once acts on the cells where they will be.
  follow(target);
  try {
    await request("move", { area: areaText(area), orientation, corner: cellText(target) });
  } catch (error) {
    state.selection = state.selection === target ? area : null;
    throw error;
  }
}

/**
 * @param {bigint} dx
 * @param {bigint} dy
 */
export function nudge(dx, dy) {
  const area = selection();
  return move({ ...area, x: area.x + dx, y: area.y + dy });
}

/**
 * Turns or flips what is being pasted, or else the selection, about its middle.
 * @param {string} orientation
 */
export function turn(orientation) {
  if (state.paste) {
    state.paste.turns.push(orientation);
    return beginPaste(state.paste.text, [...state.paste.turns]);
  }
  const area = selection();
  if (orientation.startsWith("flip")) {
    return move({ ...area }, orientation);
  }
  // Rounding toward zero lets the next quarter turn undo the error of this one.
  const shift = (area.width - area.height) / 2n;
  return move({ x: area.x + shift, y: area.y - shift, width: area.height, height: area.width }, orientation);
}

/**
 * Each advance waits for the one before, since it needs the selection that that one leaves.
 * @type {Promise<unknown>}
 */
let lastAdvance = Promise.resolve();

export function advance() {
  const advanceOnce = async () => {
    const area = selection();
    const placed = parseArea((await request("advance", { area: areaText(area) })).area);
    if (placed && state.selection === area) {
      follow(hull(area, placed));
    }
  };
  lastAdvance = lastAdvance.then(advanceOnce, advanceOnce);
  return lastAdvance;
}

export async function copy() {
  const text = request("ask", { question: "copy", area: areaText(selection()) }).then(
    ({ attachment }) => new Blob([attachment], { type: "text/plain" }),
  );
  // A browser allows a write only while it handles the key, so that is begun before the text is known.
  const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  await Promise.allSettled([text, written]);
  await text;
  await written;
  tell(["copied as RLE"]);
}

export async function cut() {
  const area = areaText(selection());
  // Cells are cleared only once they are in the clipboard, and only if they are still the same.
  const [{ revision }] = await Promise.all([request("pause"), copy()]);
  await request("clear", { area, revision });
}

/**
 * Has the cells of `text` follow the mouse until they are put down.
 * @param {Uint8Array} text
 * @param {string[]} turns
 */
export async function beginPaste(text, turns = []) {
  const reply = await request("preview", { turns }, text);
  const area = parseArea(reply.area);
  if (reply.setsRule) {
    await request("paste", { turns }, text);
    state.keepsFitted = true;
  } else if (area && (turns.length === 0 || state.paste?.turns.length === turns.length)) {
    state.paste = { text, turns, area, picture: new Frame(reply.frame, reply.attachment) };
  }
  tell(reply.warnings);
}

export async function finishPaste() {
  const { paste } = state;
  if (paste) {
    const area = landingArea(paste);
    follow(area);
    state.paste = null;
    await request("paste", { turns: paste.turns, corner: cellText(area) }, paste.text);
  }
}

/** Says what the selection is, or else the whole pattern. */
export async function describe() {
  const area = state.selection && selection();
  const { revision } = await request("pause");
  const { text } = await request("ask", { question: "describe", area: area && areaText(area) });
  state.description = { text, revision, selection: area };
  state.showsPanel = true;
}

export async function find() {
  const area = areaText(selection());
  await request("pause");
  await request("ask", { question: "find", area });
  state.showsPanel = true;
}
