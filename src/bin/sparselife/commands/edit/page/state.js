// All that the page knows. Whoever changes it calls `changed`, and the page is then drawn again in the next frame.

/** @import { Area, Cell } from "./geometry.js" */
/** @import { Frame } from "./frame.js" */

/**
 * What the program says after each change. Counts are decimal strings, and areas are `X,Y,W,H`.
 * @typedef {object} Status
 * @property {number} revision How many orders have been carried out.
 * @property {string} first The generation that the pattern was opened at.
 * @property {string} generation
 * @property {string} population
 * @property {string | null} bounds
 * @property {boolean} hasLiveBackground
 * @property {boolean} isPlaying
 * @property {boolean} isBusy
 * @property {number} speed A step is 2 to this power generations. Below 0 it is one, and steps come more slowly.
 * @property {boolean} isDoubling
 * @property {string | null} heldGoal The goal of a move that would undo edits, and so waits for an answer.
 * @property {{reached: string | null, goal: string | null} | null} progress Of an order that is taking long.
 * @property {boolean} isUnsaved
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {string | null} name The name of the file.
 * @property {string | null} savedGeneration What the file holds, if there is one that can be saved to.
 * @property {{text: string, isError: boolean, number: number}} notice
 * @property {[number, number][]} curve Generations and their populations.
 * @property {Highlights | null} highlights
 */

/**
 * @typedef {object} Highlights
 * @property {"matches" | "regions"} kind
 * @property {boolean} [isDiagonal]
 * @property {{error: string} | {count: string, captured?: string, open?: string, box?: string} | null} found
 */

/**
 * What the program says when a pattern is opened, or its rule changes.
 * @typedef {object} About
 * @property {number} number It tells this pattern from those that were open before.
 * @property {string | null} name
 * @property {string | null} author
 * @property {string[]} comments
 * @property {boolean} isMap
 * @property {string | null} box
 * @property {string} rule
 * @property {string | null} grid
 * @property {Record<Theme, number[][]>} colors The red, green and blue of each state.
 * @property {number} mostBytes
 * @property {number} mostLevels
 */

/** @typedef {"dark" | "light"} Theme */
/** @typedef {"draw" | "select" | "pan"} Tool */

/**
 * Cells that have been drawn. The page shows them itself until it has a frame of `revision`, which includes them.
 * @typedef {{cells: Map<string, Cell>, state: number, revision: number}} Stroke
 */

/**
 * Pasted text that has yet to be put down.
 * @typedef {{text: Uint8Array, turns: string[], area: Area, picture: Frame}} Paste
 */

/** @returns {Theme} */
function firstTheme() {
  const prefersLight = matchMedia("(prefers-color-scheme: light)").matches;
  const chosen = localStorage.getItem("theme") ?? (prefersLight ? "light" : "dark");
  return chosen === "light" ? "light" : "dark";
}

export const state = {
  status: /** @type {Status | null} */ (null),
  about: /** @type {About | null} */ (null),
  frame: /** @type {Frame | null} */ (null),
  isOffline: false,
  /** How many things that the user asked for have yet to end. */
  actions: 0,
  /** The latest revision that a reply has told of. */
  revision: 0,
  /** How many requests wait for their replies, and how many of those have waited long. */
  requests: 0,
  slowRequests: 0,
  theme: firstTheme(),
  tool: /** @type {Tool} */ ("draw"),
  /** The state that is drawn. */
  pen: 1,
  showsGridLines: true,
  showsPanel: innerWidth > 800,
  keepsFitted: false,
  /** The pixel of the board that the mouse is over. */
  pointer: /** @type {[number, number] | null} */ (null),
  selection: /** @type {Area | null} */ (null),
  /** Where the selection is being dragged to. */
  moving: /** @type {Area | null} */ (null),
  strokes: /** @type {Stroke[]} */ ([]),
  paste: /** @type {Paste | null} */ (null),
  /** What some cells were found to be. It shows for as long as the revision and the selection are the same. */
  description: { text: "", revision: -1, selection: /** @type {Area | null} */ (null) },
};

/**
 * Whether the status includes the results of all that this page has asked for.
 * @returns {boolean}
 */
export const isUpToDate = () => state.requests === 0 && state.revision <= (state.status?.revision ?? 0);

/** @type {(time: number) => void} */
let draw = () => {};
let isDrawDue = false;

/** @param {(time: number) => void} drawPage */
export function onChange(drawPage) {
  draw = drawPage;
}

export function changed() {
  if (!isDrawDue) {
    isDrawDue = true;
    requestAnimationFrame((time) => {
      isDrawDue = false;
      draw(time);
    });
  }
}
