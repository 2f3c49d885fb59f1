// Everything that a button or a key can do. The list of keys and the buttons' tips are made from this table.

import { canvas, cellAt, centerOn, fit, glideTo, pan, stageMiddle, zoomSteps } from "./camera.js";
import { request, send } from "./connection.js";
import { ask, attempt } from "./dialogs.js";
import { create, input, part } from "./dom.js";
import * as edits from "./edits.js";
import * as files from "./files.js";
import { areaOf, hull, parseArea } from "./geometry.js";
import { dropDrag } from "./pointer.js";
import { state } from "./state.js";

/** @import { Area } from "./geometry.js" */
/** @import { Status, Tool } from "./state.js" */

/**
 * @typedef {object} Action
 * @property {string} text
 * @property {string[]} keys
 * @property {(key: string) => unknown} run It is told the key that was pressed, if one was.
 * @property {(status: Status) => unknown} [isEnabled]
 * @property {(status: Status) => boolean} [isOn]
 */

/** @type {Record<string, [number, number]>} */
const ARROWS = { "←": [-1, 0], "→": [1, 0], "↑": [0, -1], "↓": [0, 1] };

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", Escape: "Esc", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @type {Tool[]} */
const TOOLS = ["draw", "select", "pan"];

/** How many CSS pixels an arrow key pans by. */
const PAN_STEP = 60;

const hasSelection = () => state.selection;
const canTurn = () => state.selection ?? state.paste;
const isLife = () => !state.about?.isMap;

/**
 * What a fit takes in: the cells, and any map's box or finite grid.
 * @returns {Area}
 */
export function wholeArea() {
  const { about, status } = state;
  const grid = parseArea(about?.grid);
  const hasEdges = grid && grid.width < 1n << 33n && grid.height < 1n << 33n;
  const cells = parseArea(status?.bounds);
  const box = about?.isMap ? parseArea(about.box) : hasEdges ? grid : null;
  const around = box && cells ? hull(box, cells) : (box ?? cells);
  return around ?? { x: -24n, y: -16n, width: 48n, height: 32n };
}

/**
 * @param {"step" | "back"} type
 * @param {boolean} isSingle
 */
const step = (type, isSingle) => request(type, { isSingle });

async function goTo() {
  const boxes = ["go-generation", "go-x", "go-y"].map(input);
  for (const box of boxes) {
    box.value = "";
  }
  if (!(await ask("go-dialog"))) {
    return;
  }
  const [generation, x, y] = boxes.map((box) => box.value.trim());
  if (x || y) {
    const here = cellAt(stageMiddle());
    const place = await request("place", { x: x || String(here.x), y: y || String(here.y) });
    state.keepsFitted = false;
    centerOn(areaOf({ x: BigInt(place.x), y: BigInt(place.y) }));
  }
  if (generation) {
    await request("goTo", { generation });
  }
}

/** Puts away the paste, or else stops what is running, or else drops the selection. */
function dismiss() {
  if (state.paste) {
    state.paste = null;
  } else if (state.moving) {
    dropDrag();
  } else if (state.status?.isBusy || state.slowRequests > 0) {
    send({ type: "cancel" });
  } else {
    state.selection = null;
  }
}

/**
 * @param {Tool} tool
 * @param {string} text
 * @param {string[]} keys
 * @returns {Action}
 */
function toolAction(tool, text, keys) {
  return { text, keys, run: () => Object.assign(state, { tool }), isOn: () => state.tool === tool };
}

/**
 * @param {"showsPanel" | "showsGridLines" | "keepsFitted"} name
 * @param {string} text
 * @param {string[]} keys
 * @returns {Action}
 */
function switchAction(name, text, keys) {
  return { text, keys, run: () => Object.assign(state, { [name]: !state[name] }), isOn: () => state[name] };
}

/**
 * @param {"matches" | "regions"} kind
 * @param {() => unknown} show
 * @returns {Pick<Action, "run" | "isOn">}
 */
function highlightAction(kind, show) {
  const isOn = () => state.status?.highlights?.kind === kind;
  return { run: () => (isOn() ? request("hideHighlights") : show()), isOn };
}

export const showRegions = () => request("showRegions", { isDiagonal: input("diagonal").checked });

/** @type {Record<string, Record<string, Action>>} */
const GROUPS = {
  Run: {
    play: {
      text: "Play or pause",
      keys: ["Enter"],
      run: (key) => (key && state.paste ? edits.finishPaste() : request("playOrPause")),
    },
    next: { text: "Next generation", keys: ["Space"], run: () => step("step", true), isEnabled: isLife },
    step: { text: "Next step", keys: ["Tab"], run: () => step("step", false), isEnabled: isLife },
    previous: { text: "Previous generation", keys: ["Shift+Space"], run: () => step("back", true) },
    stepBack: {
      text: "Previous step",
      keys: ["B"],
      run: () => step("back", false),
      isEnabled: (status) => status.generation !== status.first,
    },
    reset: {
      text: "Reset",
      keys: ["R"],
      run: () => request("goTo", { generation: state.status?.first }),
      isEnabled: isLife,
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
    new: { text: "New, or a built-in pattern", keys: ["N"], run: files.startAnew },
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
        const [dx, dy] = ARROWS[key].map((sign) => -sign * PAN_STEP * devicePixelRatio);
        pan(dx, dy);
      },
    },
    zoomIn: { text: "Zoom in", keys: ["]"], run: () => zoomSteps(1) },
    zoomOut: { text: "Zoom out", keys: ["["], run: () => zoomSteps(-1) },
    scale: {
      text: "1 to 16 pixels a cell",
      keys: ["1", "2", "4", "8", "6"],
      run: (key) => glideTo(Math.log2(key === "6" ? 16 : Number(key))),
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
    keepFitted: switchAction("keepsFitted", "Keep the pattern fitted", ["T"]),
    middle: {
      text: "Go to the origin",
      keys: ["M"],
      run() {
        state.keepsFitted = false;
        centerOn(areaOf({ x: 0n, y: 0n }));
      },
    },
    gridLines: switchAction("showsGridLines", "Grid lines", ["L"]),
    theme: {
      text: "Light or dark",
      keys: ["Shift+L"],
      run() {
        state.theme = state.theme === "light" ? "dark" : "light";
        localStorage.setItem("theme", state.theme);
      },
      isOn: () => state.theme === "light",
    },
    panel: switchAction("showsPanel", "Side panel", [";"]),
    keys: { text: "This list", keys: ["?", "H"], run: () => ask("keys-dialog") },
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
      run: () => Object.assign(state, { pen: (state.pen + 1) % (state.about?.colors.dark.length ?? 2) }),
      isEnabled: () => (state.about?.colors.dark.length ?? 2) > 2,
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
        const [dx, dy] = ARROWS[key.slice(-1)].map(BigInt);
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
      isEnabled: () => hasSelection() && isLife(),
    },
  },
  Analyze: {
    describe: { text: "Describe the selection, or all", keys: ["I"], run: edits.describe, isEnabled: isLife },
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
 * A key as the table has it. Shift is not named for a sign, since layouts differ in which need it.
 * @param {KeyboardEvent} event
 * @returns {string}
 */
function nameOf(event) {
  const name = KEY_NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const isSign = event.key.length === 1 && !/[a-z ]/i.test(event.key);
  const hasControl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const hasAlt = event.altKey && !isSign;
  return `${hasControl ? "Ctrl+" : ""}${hasAlt ? "Alt+" : ""}${event.shiftKey && !isSign ? "Shift+" : ""}${name}`;
}

/**
 * Whether keys and pastes belong to a dialog, or to a box that is being typed in.
 * @returns {boolean}
 */
export function isTyping() {
  return document.querySelector("dialog[open], input:focus:not([type=range], [type=checkbox])") !== null;
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const key = nameOf(event);
  const action = Object.values(ACTIONS).find(({ keys }) => keys.includes(key));
  const isOnControl = document.activeElement?.matches("button, input");
  const isForControl = isOnControl && (["Tab", "Enter", "Space"].includes(key) || key in ARROWS);
  // The browser sends a paste event for Ctrl+V, which needs no permission.
  const isForBrowser = key === "Ctrl+V" || (key === "Ctrl+C" && getSelection()?.isCollapsed === false);
  if (!action || !state.status || isTyping() || isForControl || isForBrowser) {
    return;
  }
  event.preventDefault();
  // A key that is held down must not pile up steps which the user then has to wait for.
  const isPilingUp = event.repeat && state.status.isBusy && Object.values(GROUPS.Run).includes(action);
  if (!isPilingUp) {
    attempt(() => action.run(key));
  }
}

/** @param {Status} status */
export function updateButtons(status) {
  for (const [button, action] of BUTTONS) {
    button.toggleAttribute("disabled", action.isEnabled !== undefined && !action.isEnabled(status));
    if (action.isOn && button.ariaPressed !== String(action.isOn(status))) {
      button.ariaPressed = String(action.isOn(status));
    }
  }
}

export function listenToActions() {
  document.addEventListener("keydown", pressKey);
  for (const [button, action] of BUTTONS) {
    button.title = action.keys.length > 0 ? `${action.text} (${action.keys.join(" or ")})` : action.text;
    button.addEventListener("click", (event) => {
      // After a click of the mouse, keys go on acting on the board.
      if (event.detail > 0) {
        canvas.focus();
      }
      attempt(() => action.run(""));
    });
  }
  for (const [heading, actions] of Object.entries(GROUPS)) {
    const rows = Object.values(actions)
      .filter(({ keys }) => keys.length > 0)
      .flatMap((action) => {
        const keys = action === ACTIONS.nudge ? action.keys.slice(0, 1) : action.keys;
        return [create("dt", action.text), create("dd", ...keys.map((key) => create("kbd", key)))];
      });
    part("keys").append(create("h3", heading), create("dl", ...rows));
  }
}
