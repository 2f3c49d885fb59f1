// The table of actions: everything that a button or a keyboard shortcut can do. The shortcut list and the buttons'
// tooltips are generated from it. A button in `index.html` names its action in `data-action`.

import { animateZoomTo, canvas, cellAt, centerOn, fit, pan, stageMiddle, zoomSteps } from "./camera.js";
import { request, send } from "./connection.js";
import { runAction, showDialog } from "./dialogs.js";
import { byId, create, input } from "./dom.js";
import * as edits from "./edits.js";
import * as files from "./files.js";
import { areaOfCell, boundingBox, parseArea } from "./geometry.js";
import { cancelDrag } from "./pointer.js";
import { state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Status, Tool } from "./state.js" */

/**
 * @typedef {object} Action
 * @property {string} text The label in the shortcut list and in the tooltip.
 * @property {string[]} keys The shortcuts, written as `shortcutOf` writes them.
 * @property {(key: string) => unknown} run Receives the shortcut that was pressed, or "" for a click.
 * @property {(status: Status) => unknown} [isEnabled] Returns whether the action's button is enabled.
 * @property {(status: Status) => boolean} [isOn] For a toggle, returns whether its button shows as pressed.
 */

/** @type {Record<string, [number, number]>} */
const ARROWS = { "←": [-1, 0], "→": [1, 0], "↑": [0, -1], "↓": [0, 1] };

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", Escape: "Esc", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @type {Tool[]} */
const TOOLS = ["draw", "select", "pan"];

/** How many CSS pixels an arrow key pans by. */
const PAN_STEP_PIXELS = 60;

/** The area that "Fit" shows if there is nothing to fit. */
const DEFAULT_AREA = { x: -24n, y: -16n, width: 48n, height: 32n };

const hasSelection = () => state.selection;
/** A rotation or a flip applies to the selection, or to cells that are being pasted. */
const canTurn = () => state.selection ?? state.paste;
/** Returns whether a pattern is open, as opposed to a map of X and O marks. */
const isPattern = () => !state.about?.isMap;
/** Returns the number of states of the rule, by counting the colors: each state has one. */
const stateCount = () => state.about?.colors.dark.length ?? 2;

/**
 * Returns the area that "Fit" shows: the cells, together with a finite grid or, if a map of X and O marks is open, with
 * the map's rectangle.
 * @returns {Area}
 */
export function wholeArea() {
  const { about, status } = state;
  const grid = parseArea(about?.grid);
  // A grid that is unbounded along one axis is reported with a huge length along that axis.
  const hugeLength = 1n << 33n;
  const isFiniteGrid = grid && grid.width < hugeLength && grid.height < hugeLength;
  const finiteGrid = isFiniteGrid ? grid : null;
  const cells = parseArea(status?.bounds);
  const box = about?.isMap ? parseArea(about.box) : finiteGrid;
  if (box && cells) {
    return boundingBox(box, cells);
  }
  return box ?? cells ?? DEFAULT_AREA;
}

/** Opens the "Go to" dialog, and goes to the position and the generation that the user enters. */
async function goTo() {
  const fields = ["go-generation", "go-x", "go-y"].map(input);
  for (const field of fields) {
    field.value = "";
  }
  if (!(await showDialog("go-dialog"))) {
    return;
  }
  const [generation, x, y] = fields.map((field) => field.value.trim());
  if (x || y) {
    const here = cellAt(stageMiddle());
    // The server evaluates expressions such as 2^100.
    const parsed = await request("place", { x: x || String(here.x), y: y || String(here.y) });
    state.keepsFitted = false;
    centerOn(areaOfCell({ x: BigInt(parsed.x), y: BigInt(parsed.y) }));
  }
  if (generation) {
    await request("goTo", { generation });
  }
}

/**
 * Handles Esc, which cancels the first of these that exists: a paste, a drag that moves the selection, running work, or
 * the selection.
 */
function dismiss() {
  if (state.paste) {
    state.paste = null;
  } else if (state.moving) {
    cancelDrag();
  } else if (state.status?.isBusy || state.slowRequests > 0) {
    send({ type: "cancel" });
  } else {
    state.selection = null;
  }
}

/**
 * Returns an action that selects `tool`.
 * @param {Tool} tool
 * @param {string} text
 * @param {string[]} keys
 * @returns {Action}
 */
function toolAction(tool, text, keys) {
  return { text, keys, run: () => Object.assign(state, { tool }), isOn: () => state.tool === tool };
}

/**
 * Returns an action that toggles the boolean `state[name]`.
 * @param {"showsPanel" | "showsGridLines" | "keepsFitted"} name
 * @param {string} text
 * @param {string[]} keys
 * @returns {Action}
 */
function toggleAction(name, text, keys) {
  return { text, keys, run: () => Object.assign(state, { [name]: !state[name] }), isOn: () => state[name] };
}

/**
 * Returns the parts of an action that toggles one kind of highlight. `show` turns that kind on.
 * @param {"matches" | "regions"} kind
 * @param {() => unknown} show
 * @returns {Pick<Action, "run" | "isOn">}
 */
function highlightAction(kind, show) {
  const isOn = () => state.status?.highlights?.kind === kind;
  return { run: () => (isOn() ? request("hideHighlights") : show()), isOn };
}

/** Highlights the *captured regions*: the groups of empty cells that live cells, or a map's X marks, enclose. */
export const showRegions = () => request("showRegions", { isDiagonal: input("diagonal").checked });

/**
 * The actions by name, grouped under their headings in the shortcut list.
 * @type {Record<string, Record<string, Action>>}
 */
const GROUPS = {
  Run: {
    play: {
      text: "Play or pause",
      keys: ["Enter"],
      // During a paste, Enter places the cells instead, but the button (an empty `key`) still plays.
      run: (key) => (key && state.paste ? edits.finishPaste() : request("playOrPause")),
    },
    // A step is the number of generations that playing advances at a time. `isSingle` asks for one generation instead.
    next: {
      text: "Next generation",
      keys: ["Space"],
      run: () => request("step", { isSingle: true }),
      isEnabled: isPattern,
    },
    step: { text: "Next step", keys: ["Tab"], run: () => request("step", { isSingle: false }), isEnabled: isPattern },
    previous: { text: "Previous generation", keys: ["Shift+Space"], run: () => request("back", { isSingle: true }) },
    stepBack: {
      text: "Previous step",
      keys: ["B"],
      run: () => request("back", { isSingle: false }),
      isEnabled: (status) => status.generation !== status.first,
    },
    reset: {
      text: "Reset",
      keys: ["R"],
      // `first` is the generation at which the pattern was opened.
      run: () => request("goTo", { generation: state.status?.first }),
      isEnabled: isPattern,
    },
    faster: { text: "Faster", keys: ["+", "="], run: () => request("changeSpeed", { doublings: 1 }) },
    slower: { text: "Slower", keys: ["-", "_"], run: () => request("changeSpeed", { doublings: -1 }) },
    doubling: {
      text: "Double the step each time",
      keys: ["U"],
      run: () => request("toggleDoubling"),
      isOn: (status) => status.isDoubling,
    },
    goTo: { text: "Go to a generation or a place", keys: ["G"], run: goTo },
    dismiss: { text: "Stop, or select nothing", keys: ["Esc"], run: dismiss },
    cancel: { text: "Stop what is under way", keys: [], run: () => send({ type: "cancel" }) },
  },
  Files: {
    new: { text: "New, or a built-in pattern", keys: ["N"], run: files.openNew },
    open: { text: "Open a file", keys: ["Ctrl+O"], run: () => input("file").click() },
    save: { text: "Save", keys: ["Ctrl+S"], run: files.save },
    download: { text: "Download", keys: ["Ctrl+Shift+S"], run: () => files.download() },
    export: { text: "Export a PNG or a GIF", keys: ["Ctrl+E"], run: files.exportView },
  },
  View: {
    pan: {
      text: "Pan",
      keys: Object.keys(ARROWS),
      run(key) {
        // The cells move in the opposite direction to the arrow.
        const [dx, dy] = ARROWS[key].map((sign) => -sign * PAN_STEP_PIXELS * devicePixelRatio);
        pan(dx, dy);
      },
    },
    zoomIn: { text: "Zoom in", keys: ["]"], run: () => zoomSteps(1) },
    zoomOut: { text: "Zoom out", keys: ["["], run: () => zoomSteps(-1) },
    scale: {
      text: "1 to 16 pixels a cell",
      keys: ["1", "2", "4", "8", "6"],
      // Each key gives its own number of pixels, except that 6 stands for 16.
      run: (key) => animateZoomTo(Math.log2(key === "6" ? 16 : Number(key))),
    },
    fit: { text: "Fit the pattern", keys: ["F"], run: () => fit(wholeArea()) },
    fitSelection: {
      text: "Fit the selection",
      keys: ["Shift+F"],
      run() {
        state.keepsFitted = false;
        fit(state.selection ?? wholeArea());
      },
    },
    keepFitted: toggleAction("keepsFitted", "Keep the pattern fitted", ["T"]),
    middle: {
      text: "Go to the origin",
      keys: ["M"],
      run() {
        state.keepsFitted = false;
        centerOn(areaOfCell({ x: 0n, y: 0n }));
      },
    },
    gridLines: toggleAction("showsGridLines", "Grid lines", ["L"]),
    theme: {
      text: "Light or dark",
      keys: ["Shift+L"],
      run() {
        state.theme = state.theme === "light" ? "dark" : "light";
        localStorage.setItem("theme", state.theme);
      },
      isOn: () => state.theme === "light",
    },
    panel: toggleAction("showsPanel", "Side panel", [";"]),
    keys: { text: "This list", keys: ["?", "H"], run: () => showDialog("keys-dialog") },
  },
  Tools: {
    drawTool: toolAction("draw", "Draw", ["D", "F2"]),
    selectTool: toolAction("select", "Select", ["E", "F4"]),
    panTool: toolAction("pan", "Pan", ["P"]),
    nextTool: {
      text: "Next tool",
      keys: ["C"],
      run: () => Object.assign(state, { tool: TOOLS[(TOOLS.indexOf(state.tool) + 1) % TOOLS.length] }),
    },
    nextState: {
      text: "Next state to draw",
      keys: ["."],
      run: () => Object.assign(state, { pen: (state.pen + 1) % stateCount() }),
      isEnabled: () => stateCount() > 2,
    },
  },
  Edit: {
    undo: {
      text: "Undo",
      keys: ["Z", "Ctrl+Z"],
      run: () => edits.undoOrRedo("undo"),
      isEnabled: (status) => status.canUndo,
    },
    redo: {
      text: "Redo",
      keys: ["Shift+Z", "Ctrl+Shift+Z"],
      run: () => edits.undoOrRedo("redo"),
      isEnabled: (status) => status.canRedo,
    },
    selectAll: { text: "Select all", keys: ["A", "Ctrl+A"], run: edits.selectAll },
    selectNone: { text: "Select nothing", keys: ["K"], run: () => Object.assign(state, { selection: null }) },
    copy: { text: "Copy as RLE", keys: ["Ctrl+C"], run: edits.copy, isEnabled: hasSelection },
    cut: { text: "Cut", keys: ["Ctrl+X"], run: edits.cut, isEnabled: hasSelection },
    paste: {
      text: "Paste",
      keys: ["V", "Ctrl+V"],
      run: async () => edits.beginPaste(new TextEncoder().encode(await navigator.clipboard.readText())),
    },
    clear: { text: "Clear", keys: ["Delete", "Backspace"], run: edits.clear, isEnabled: hasSelection },
    nudge: {
      text: "Move, with any arrow",
      keys: Object.keys(ARROWS).map((arrow) => `Shift+${arrow}`),
      run(key) {
        const arrow = key.slice(-1);
        const [dx, dy] = ARROWS[arrow].map(BigInt);
        return edits.nudge(dx, dy);
      },
      isEnabled: hasSelection,
    },
    turnLeft: { text: "Turn left", keys: ["<"], run: () => edits.turn("rotate-270"), isEnabled: canTurn },
    turnRight: { text: "Turn right", keys: [">"], run: () => edits.turn("rotate-90"), isEnabled: canTurn },
    flipX: { text: "Flip left to right", keys: ["X"], run: () => edits.turn("flip-x"), isEnabled: canTurn },
    flipY: { text: "Flip top to bottom", keys: ["Y"], run: () => edits.turn("flip-y"), isEnabled: canTurn },
    fill: { text: "Fill at random", keys: ["5", "Ctrl+5"], run: edits.fill, isEnabled: hasSelection },
    advance: {
      text: "Advance the selection a step",
      keys: ["Ctrl+Space"],
      run: edits.advance,
      isEnabled: () => hasSelection() && isPattern(),
    },
  },
  Analyze: {
    describe: { text: "Describe the selection, or all", keys: ["I"], run: edits.describe, isEnabled: isPattern },
    find: {
      text: "Find matches of the selection",
      keys: ["/"],
      ...highlightAction("matches", edits.find),
      isEnabled: (status) => hasSelection() || status.highlights?.kind === "matches",
    },
    regions: { text: "Show captured regions", keys: ["O"], ...highlightAction("regions", showRegions) },
    fillRegions: {
      text: "Turn the captured regions to X",
      keys: [],
      run: () => request("fillRegions", { isDiagonal: input("diagonal").checked }),
      isEnabled: (status) => status.highlights?.kind === "regions",
    },
  },
};

/** @type {Record<string, Action>} */
const ACTIONS = Object.assign({}, ...Object.values(GROUPS));

/** @type {[HTMLButtonElement, Action][]} */
const BUTTONS = [...document.querySelectorAll("button")]
  .filter((button) => button.dataset.action)
  .map((button) => [button, ACTIONS[button.dataset.action ?? ""]]);

/**
 * Returns the name of a key press as the table of actions writes it, such as "Ctrl+Shift+S". Shift is omitted for
 * digits and punctuation, because keyboard layouts differ in which of those need it.
 * @param {KeyboardEvent} event
 * @returns {string}
 */
function shortcutOf(event) {
  const name = KEY_NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const isSymbol = event.key.length === 1 && !/[a-z ]/i.test(event.key);
  // Some systems report AltGr, which types a symbol, as Ctrl+Alt.
  const hasControl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const hasAlt = event.altKey && !isSymbol;
  const hasShift = event.shiftKey && !isSymbol;
  return `${hasControl ? "Ctrl+" : ""}${hasAlt ? "Alt+" : ""}${hasShift ? "Shift+" : ""}${name}`;
}

/**
 * Returns whether a dialog or a text field has the keyboard, in which case shortcuts and pastes must be left to it.
 * @returns {boolean}
 */
export function isTyping() {
  return document.querySelector("dialog[open], input:focus:not([type=range], [type=checkbox])") !== null;
}

/**
 * Runs the action for a key press, unless the key belongs to a focused control or to the browser.
 * @param {KeyboardEvent} event
 */
function pressKey(event) {
  const key = shortcutOf(event);
  const action = Object.values(ACTIONS).find(({ keys }) => keys.includes(key));
  const isOnControl = document.activeElement?.matches("button, input");
  const isForControl = isOnControl && (["Tab", "Enter", "Space"].includes(key) || key in ARROWS);
  // Ctrl+V is left to the browser, whose paste event gives the text without asking for clipboard permission.
  const isForBrowser = key === "Ctrl+V" || (key === "Ctrl+C" && getSelection()?.isCollapsed === false);
  if (!action || !state.status || isTyping() || isForControl || isForBrowser) {
    return;
  }
  event.preventDefault();
  // Ignore auto-repeat while the server is busy, so that a held key does not queue steps that the user must wait for.
  const isPilingUp = event.repeat && state.status.isBusy && Object.values(GROUPS.Run).includes(action);
  if (!isPilingUp) {
    runAction(() => action.run(key));
  }
}

/**
 * Sets each button's enabled and pressed state.
 * @param {Status} status
 */
export function updateButtons(status) {
  for (const [button, action] of BUTTONS) {
    button.toggleAttribute("disabled", action.isEnabled !== undefined && !action.isEnabled(status));
    if (action.isOn && button.ariaPressed !== String(action.isOn(status))) {
      button.ariaPressed = String(action.isOn(status));
    }
  }
}

/** Connects the keyboard and the buttons to their actions, and fills in the shortcut list. */
export function listenToActions() {
  document.addEventListener("keydown", pressKey);
  for (const [button, action] of BUTTONS) {
    button.title = action.keys.length > 0 ? `${action.text} (${action.keys.join(" or ")})` : action.text;
    button.addEventListener("click", (event) => {
      // After a mouse click, return the focus to the board so that the shortcuts keep working.
      const isMouseClick = event.detail > 0;
      if (isMouseClick) {
        canvas.focus();
      }
      runAction(() => action.run(""));
    });
  }
  for (const [heading, actions] of Object.entries(GROUPS)) {
    const rows = Object.values(actions)
      .filter(({ keys }) => keys.length > 0)
      .flatMap((action) => {
        // The label of `nudge` says "with any arrow", so one of its keys is enough.
        const keys = action === ACTIONS.nudge ? action.keys.slice(0, 1) : action.keys;
        return [create("dt", action.text), create("dd", ...keys.map((key) => create("kbd", key)))];
      });
    byId("keys").append(create("h3", heading), create("dl", ...rows));
  }
}
