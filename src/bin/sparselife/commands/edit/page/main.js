// The page's entry point. It installs the event listeners, applies the server's updates to the shared `state`, and
// redraws at most once per animation frame. `../mod.rs` explains how the page and the server fit together.

import { isTyping, listenToActions, showRegions, wholeArea } from "./actions.js";
import { paintBoard } from "./board.js";
import { advanceZoomAnimation, camera, canvas, fit, isZoomAnimating, keepFitted, view } from "./camera.js";
import { connect, request, send } from "./connection.js";
import { confirm, runAction, showNotice } from "./dialogs.js";
import { byId, element, input, setHidden } from "./dom.js";
import { beginPaste } from "./edits.js";
import { openFile } from "./files.js";
import { Frame, Palette } from "./frame.js";
import { areaText, parseArea } from "./geometry.js";
import { formatCount } from "./numbers.js";
import { showAbout, showStatus } from "./panels.js";
import { cancelDrag, listenToPointer } from "./pointer.js";
import { isUpToDate, scheduleRedraw, setDrawFunction, state } from "./state.js";

/** @import { Update } from "./connection.js" */
/** @import { About, Theme } from "./state.js" */

/** The `sessionStorage` keys that preserve the view, and the ID of the last notice shown, across a reload. */
const VIEW_KEY = `${location.pathname}view`;
const NOTICE_KEY = `${location.pathname}notice`;

/**
 * The current palette, and the inputs that it was made from.
 * @type {{palette: Palette, about: About, theme: Theme} | null}
 */
let colors = null;
/** The view that was last sent to the server, as JSON. */
let sentView = "";
/**
 * The number of updates received since the last redraw. The page acknowledges each with a `seen` message when it
 * redraws, and the server stops sending while too many are unacknowledged.
 */
let unseenUpdates = 0;

/**
 * Applies an update from the server to `state`.
 * @param {Update} update
 */
function applyUpdate({ status, about, frame, error, attachment }) {
  const previous = { status: state.status, about: state.about };
  state.status = status;
  state.about = about ?? state.about;
  // `about` describes the open pattern, and most updates leave it out. Its `number` is the pattern's ID.
  if (about && about.number !== previous.about?.number) {
    startPattern(about);
  }
  if (about && about.rule !== previous.about?.rule) {
    // Each theme has one color for each state. The pen is the state to draw in, and is reset if it is 0 or too high.
    const stateCount = about.colors.dark.length;
    if (state.pen >= stateCount || state.pen === 0) {
      state.pen = 1;
    }
  }
  if (frame) {
    state.frame = new Frame(frame, attachment, state.frame?.canvas);
  }
  // Keep the checkbox in step with the server, whose setting another tab may have changed.
  if (
    status.highlights?.isDiagonal !== previous.status?.highlights?.isDiagonal &&
    status.highlights?.kind === "regions"
  ) {
    input("diagonal").checked = status.highlights.isDiagonal ?? false;
  }
  if (error) {
    showNotice([error], { isError: true });
  } else if (status.notice.number !== Number(sessionStorage.getItem(NOTICE_KEY))) {
    sessionStorage.setItem(NOTICE_KEY, String(status.notice.number));
    showNotice(status.notice.text.split("\n"), { isError: status.notice.isError });
  }
  if (status.heldGoal !== (previous.status?.heldGoal ?? null)) {
    askAboutEdits(status.heldGoal);
  }
  unseenUpdates += 1;
  scheduleRedraw();
}

/**
 * Asks the user whether going back to generation `goal` may undo edits. A null `goal` means that the question has been
 * settled, perhaps in another tab, so the dialog is closed.
 * @param {string | null} goal
 */
async function askAboutEdits(goal) {
  if (goal === null) {
    element("confirm-dialog", HTMLDialogElement).close();
    return;
  }
  const text = `This undoes the edits made after generation ${formatCount(goal)}. Redo brings them back, until you edit again.`;
  const mayUndoEdits = await confirm("Go back past your edits?", text, "Go back");
  if (state.status?.heldGoal === goal) {
    // Clear the goal without waiting for an update. Otherwise, if the next update asked about the same goal again,
    // `applyUpdate` would see no change and would not ask the user.
    state.status.heldGoal = null;
    runAction(() => request("answer", { mayUndoEdits }));
  }
}

/**
 * Resets the view for a newly opened pattern, or restores the saved view after a reload.
 * @param {About} about
 */
function startPattern(about) {
  cancelDrag();
  Object.assign(state, { selection: null, paste: null, strokes: [], frame: null });
  // A map is a rectangle of X and O marks that is edited like a pattern, with a live cell for each X.
  document.body.classList.toggle("map", about.isMap);
  const saved = JSON.parse(sessionStorage.getItem(VIEW_KEY) ?? "null");
  if (saved?.pattern === about.number) {
    Object.assign(camera, { x: BigInt(saved.x), y: BigInt(saved.y), zoom: saved.zoom });
    Object.assign(state, { selection: parseArea(saved.selection), ...saved.choices });
  } else {
    state.tool = state.status?.bounds && !about.isMap ? "pan" : "draw";
    fit(wholeArea());
  }
}

/** Saves the camera, the selection and the settings in `sessionStorage`, so that they survive a reload. */
function saveView() {
  const { about, selection, tool, pen, keepsFitted, showsGridLines, showsPanel } = state;
  const saved = {
    pattern: about?.number,
    x: String(camera.x),
    y: String(camera.y),
    zoom: camera.zoom,
    selection: selection && areaText(selection),
    choices: { tool, pen, keepsFitted, showsGridLines, showsPanel },
  };
  sessionStorage.setItem(VIEW_KEY, JSON.stringify(saved));
}

/**
 * Redraws the page, sends the view to the server if it has changed, and acknowledges updates.
 * @param {number} time The current time in milliseconds.
 */
function draw(time) {
  const { status, about, theme } = state;
  if (!status || !about) {
    setHidden("offline", !state.isOffline);
    return;
  }
  if (colors?.about !== about || colors.theme !== theme) {
    colors = { palette: new Palette(about, theme), about, theme };
    showAbout(about, colors.palette);
  }
  setHidden("panel", !state.showsPanel);
  advanceZoomAnimation();
  if (state.keepsFitted) {
    keepFitted(wholeArea());
  }
  const currentView = view();
  const viewJson = JSON.stringify(currentView);
  if (viewJson !== sentView && send({ type: "view", ...currentView })) {
    sentView = viewJson;
  }
  for (; unseenUpdates > 0; unseenUpdates--) {
    send({ type: "seen" });
  }
  // The page paints a stroke (the cells drawn in one drag) itself only until the server's cells include it.
  state.strokes = state.strokes.filter((stroke) => stroke.revision > status.revision);
  paintBoard(colors.palette);
  showStatus(status, time);
  // `ariaBusy` signals to assistive tools, and to the tests, that the display is about to change.
  const isWaiting = isZoomAnimating() || state.strokes.length > 0 || !state.frame?.isForView(currentView);
  const isActing = state.runningActions > 0 && !document.querySelector("dialog[open]");
  canvas.ariaBusy = String(isWaiting || isActing || status.isBusy || !isUpToDate());
}

/**
 * Resizes the canvas to have one pixel for each device pixel.
 * @param {ResizeObserverEntry} [entry]
 */
function resize(entry) {
  // Safari does not report the size in device pixels, so estimate it as a fallback.
  const reported = entry?.devicePixelContentBoxSize?.[0];
  const [width, height] = [innerWidth, innerHeight].map((length) => Math.round(length * devicePixelRatio));
  const isPlausible = reported && Math.abs(reported.inlineSize - width) <= 1;
  [canvas.width, canvas.height] = isPlausible ? [reported.inlineSize, reported.blockSize] : [width, height];
  draw(performance.now());
}

/** Adds listeners to the rule field, the speed slider and the checkbox that connects regions diagonally. */
function listenToForms() {
  byId("rule-form").addEventListener("submit", (event) => {
    event.preventDefault();
    runAction(async () => {
      showNotice((await request("rule", { rule: input("rule").value })).warnings);
      canvas.focus();
    });
  });
  // This field is the only display of the rule, so it must not keep a rule that was typed but not set.
  byId("rule-form").addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && byId("rule-form").contains(relatedTarget))) {
      input("rule").value = state.about?.rule ?? "";
    }
  });
  // Without this, Safari would move the focus out of the form before the click, which would reset the field.
  byId("set-rule").addEventListener("mousedown", (event) => event.preventDefault());
  input("speed").addEventListener("input", () =>
    runAction(() => request("setSpeed", { speed: input("speed").valueAsNumber })),
  );
  input("diagonal").addEventListener("change", () => runAction(showRegions));
  // After the mouse has used one of these controls, return the focus to the board so that the shortcuts keep working.
  for (const id of ["speed", "diagonal"]) {
    input(id).addEventListener("pointerup", () => setTimeout(() => canvas.focus()));
  }
}

/** Opens files that are chosen or dropped, and handles the browser's paste event. */
function listenToFiles() {
  /** @type {(files: FileList | null | undefined) => void} */
  const openFirst = (files) => {
    const file = files?.[0];
    if (file) {
      runAction(() => openFile(file));
    }
  };
  input("file").addEventListener("change", () => {
    openFirst(input("file").files);
    input("file").value = "";
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    openFirst(event.dataTransfer?.files);
  });
  document.addEventListener("paste", (event) => {
    if (!isTyping()) {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      runAction(() => beginPaste(new TextEncoder().encode(text)));
    }
  });
}

/** Resets the record of what the server has been sent, for a new connection. */
function forgetSentMessages() {
  sentView = "";
  unseenUpdates = 0;
}

document.documentElement.dataset.theme = state.theme;
setHidden("panel", !state.showsPanel);
setDrawFunction(draw);
resize();
new ResizeObserver(([entry]) => resize(entry)).observe(canvas);
window.addEventListener("resize", () => resize());
window.addEventListener("pagehide", saveView);
listenToActions();
listenToPointer();
listenToForms();
listenToFiles();
canvas.focus();
connect(forgetSentMessages, applyUpdate);
