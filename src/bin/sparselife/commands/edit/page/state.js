// The page's shared state, and the types of the data that the server sends. Code that modifies `state` must call
// `scheduleRedraw`.
//
// An "operation" is a unit of work on the server, such as a step or an edit. A "map" is a rectangle of X and O marks,
// which is edited like a pattern but does not run.

/** @import { Area, Cell } from "./geometry.js" */
/** @import { Frame } from "./frame.js" */

/**
 * The server's status, which comes with every update. Counts are decimal strings, and areas are `X,Y,W,H`.
 * @typedef {object} Status
 * @property {number} revision A counter that increases as the server completes operations.
 * @property {string} first The generation at which the pattern was opened.
 * @property {string} generation
 * @property {string} population
 * @property {string | null} bounds The bounding box of the cells.
 * @property {boolean} hasLiveBackground Whether empty space is alive in this generation, as under some B0 rules.
 * @property {boolean} isPlaying
 * @property {boolean} isBusy Whether the pattern is playing or an operation is running.
 * @property {number} speed A step is 2^speed generations. Below 0, a step is one generation and steps are less
 * frequent.
 * @property {boolean} isDoubling Whether the step length doubles after each step of play.
 * @property {string | null} heldGoal A generation that the server will go back to if the user agrees to undo edits.
 * @property {{reached: string | null, goal: string | null} | null} progress During a slow operation, the generation
 * that it has reached and the one that it is going to.
 * @property {boolean} isUnsaved
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {string | null} name The name of the file.
 * @property {string | null} savedGeneration The generation in the input file, or null if there is no file to save to.
 * @property {{text: string, isError: boolean, number: number}} notice The latest message, whose ID is `number`.
 * @property {[number, number][]} curve Pairs of a generation and its population, for the graph.
 * @property {Highlights | null} highlights
 */

/**
 * What is highlighted: the matches of a search, or the captured (enclosed) regions. `found` is null until the result
 * for the current cells is ready.
 * @typedef {object} Highlights
 * @property {"matches" | "regions"} kind
 * @property {boolean} [isDiagonal] Whether regions also connect through the corners of cells.
 * @property {{error: string} | {count: string, captured?: string, open?: string, box?: string} | null} found `count` is
 * the number of matches or regions. For regions, `captured` and `open` count the empty cells that are and are not
 * enclosed, within the area `box`.
 */

/**
 * The data that the server sends only when a pattern is opened or its rule changes.
 * @typedef {object} About
 * @property {number} number The ID of this pattern, which differs from that of any pattern opened before.
 * @property {string | null} name
 * @property {string | null} author
 * @property {string[]} comments
 * @property {boolean} isMap
 * @property {string | null} box The area that the file declares, which for a map is its bounds.
 * @property {string} rule
 * @property {string | null} grid The area of the rule's bounded grid, if it has one.
 * @property {Record<Theme, number[][]>} colors The red, green and blue of each state.
 * @property {number} mostBytes The maximum size of an upload.
 * @property {number} mostLevels The maximum zoom out: a pixel covers at most 2^mostLevels cells a side.
 */

/** @typedef {"dark" | "light"} Theme */
/** @typedef {"draw" | "select" | "pan"} Tool */

/**
 * The cells drawn in one drag, keyed by `X,Y`, and the cell state that they were given. The page paints them itself
 * until the server's status reaches `revision`, the first revision that includes them.
 * @typedef {{cells: Map<string, Cell>, state: number, revision: number}} Stroke
 */

/**
 * Pasted text that has not been placed yet, the rotations and flips to apply to its cells, and their preview.
 * @typedef {{text: Uint8Array, turns: string[], area: Area, picture: Frame}} Paste
 */

/**
 * Returns the theme that the user last chose, or else the system's.
 * @returns {Theme}
 */
function initialTheme() {
  const prefersLight = matchMedia("(prefers-color-scheme: light)").matches;
  const chosen = localStorage.getItem("theme") ?? (prefersLight ? "light" : "dark");
  return chosen === "light" ? "light" : "dark";
}

/** In a window that is no wider than this many CSS pixels, the side panel starts hidden. */
const NARROW_WINDOW_PIXELS = 800;

export const state = {
  status: /** @type {Status | null} */ (null),
  about: /** @type {About | null} */ (null),
  /** The latest image of the cells from the server. */
  frame: /** @type {Frame | null} */ (null),
  isOffline: false,
  /** The number of user actions that have not finished. */
  runningActions: 0,
  /** The latest `Status.revision` that the server has named in a reply to a request. */
  repliedRevision: 0,
  /** The number of requests that await a reply. */
  openRequests: 0,
  /** The number of requests that have waited long enough to be shown as work in progress. */
  slowRequests: 0,
  theme: initialTheme(),
  tool: /** @type {Tool} */ ("draw"),
  /** The cell state that drawing gives to cells. */
  pen: 1,
  showsGridLines: true,
  showsPanel: innerWidth > NARROW_WINDOW_PIXELS,
  /** Whether the camera follows the pattern automatically. */
  keepsFitted: false,
  /** The pixel of the canvas that the mouse is over. */
  pointer: /** @type {[number, number] | null} */ (null),
  selection: /** @type {Area | null} */ (null),
  /** Where the selection is being dragged to. */
  moving: /** @type {Area | null} */ (null),
  strokes: /** @type {Stroke[]} */ ([]),
  paste: /** @type {Paste | null} */ (null),
  /** The result of "Describe". It is shown only while the revision and the selection are unchanged. */
  description: { text: "", revision: -1, selection: /** @type {Area | null} */ (null) },
};

/**
 * Returns whether `state.status` includes the results of all of this page's requests.
 * @returns {boolean}
 */
export const isUpToDate = () => state.openRequests === 0 && state.repliedRevision <= (state.status?.revision ?? 0);

/** @type {(time: number) => void} */
let draw = () => {};
let isDrawDue = false;

/**
 * Sets the function that redraws the page.
 * @param {(time: number) => void} drawPage
 */
export function setDrawFunction(drawPage) {
  draw = drawPage;
}

/** Schedules a redraw for the next animation frame, unless one is already scheduled. */
export function scheduleRedraw() {
  if (!isDrawDue) {
    isDrawDue = true;
    requestAnimationFrame((time) => {
      isDrawDue = false;
      draw(time);
    });
  }
}
