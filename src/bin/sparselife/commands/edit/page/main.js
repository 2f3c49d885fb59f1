// Starts the page, takes in the program's updates, and draws once for each frame of the screen in which anything
// changed.

import { isTyping, listenToActions, showRegions, wholeArea } from "./actions.js";
import { paintBoard } from "./board.js";
import { camera, canvas, continueGlide, fit, isGliding, keepFitted, view } from "./camera.js";
import { connect, request, send } from "./connection.js";
import { attempt, confirm, tell } from "./dialogs.js";
import { element, input, part, setHidden } from "./dom.js";
import { beginPaste } from "./edits.js";
import { openFile } from "./files.js";
import { Frame, Palette } from "./frame.js";
import { areaText, parseArea } from "./geometry.js";
import { brief } from "./numbers.js";
import { showAbout, showStatus } from "./panels.js";
import { dropDrag, listenToPointer } from "./pointer.js";
import { changed, isUpToDate, onChange, state } from "./state.js";

/** @import { Update } from "./connection.js" */
/** @import { About, Theme } from "./state.js" */

/** Where the view, and the number of the last notice that was shown, are kept over a reload. */
const VIEW_KEY = `${location.pathname}view`;
const NOTICE_KEY = `${location.pathname}notice`;

/**
 * The palette, and what it was made from.
 * @type {{palette: Palette, about: About, theme: Theme} | null}
 */
let colors = null;
/** The view that the program was last told of. */
let sentView = "";
/**
 * The updates that have come since the page was last drawn. The program sends more only once it hears that they show.
 */
let unseen = 0;

/** @param {Update} update */
function takeUpdate({ status, about, frame, error, attachment }) {
  const before = { status: state.status, about: state.about };
  state.status = status;
  state.about = about ?? state.about;
  if (about && about.number !== before.about?.number) {
    startPattern(about);
  }
  if (about && about.rule !== before.about?.rule && (state.pen >= about.colors.dark.length || state.pen === 0)) {
    state.pen = 1;
  }
  if (frame) {
    state.frame = new Frame(frame, attachment, state.frame?.canvas);
  }
  if (
    status.highlights?.isDiagonal !== before.status?.highlights?.isDiagonal &&
    status.highlights?.kind === "regions"
  ) {
    input("diagonal").checked = status.highlights.isDiagonal ?? false;
  }
  if (error) {
    tell([error], true);
  } else if (status.notice.number !== Number(sessionStorage.getItem(NOTICE_KEY))) {
    sessionStorage.setItem(NOTICE_KEY, String(status.notice.number));
    tell(status.notice.text.split("\n"), status.notice.isError);
  }
  if (status.heldGoal !== (before.status?.heldGoal ?? null)) {
    askAboutEdits(status.heldGoal);
  }
  unseen += 1;
  changed();
}

/**
 * Asks whether a move to `goal` may undo edits. With none, another tab has answered, and the question is put away.
 * @param {string | null} goal
 */
async function askAboutEdits(goal) {
  if (goal === null) {
    element("confirm-dialog", HTMLDialogElement).close();
    return;
  }
  const text = `This undoes the edits made after generation ${brief(goal)}. Redo brings them back, until you edit again.`;
  const mayUndoEdits = await confirm("Go back past your edits?", text, "Go back");
  if (state.status?.heldGoal === goal) {
    // The same move may be held again before the program has said that this one is over.
    state.status.heldGoal = null;
    attempt(() => request("answer", { mayUndoEdits }));
  }
}

/**
 * Sets up the view for a pattern that has been opened, or finds it again after a reload.
 * @param {About} about
 */
function startPattern(about) {
  dropDrag();
  Object.assign(state, { selection: null, paste: null, strokes: [], frame: null });
  document.body.classList.toggle("map", about.isMap);
  const kept = JSON.parse(sessionStorage.getItem(VIEW_KEY) ?? "null");
  if (kept?.pattern === about.number) {
    Object.assign(camera, { x: BigInt(kept.x), y: BigInt(kept.y), zoom: kept.zoom });
    Object.assign(state, { selection: parseArea(kept.selection), ...kept.choices });
  } else {
    state.tool = state.status?.bounds && !about.isMap ? "pan" : "draw";
    fit(wholeArea());
  }
}

function keepView() {
  const { about, selection, tool, pen, keepsFitted, showsGridLines, showsPanel } = state;
  const kept = {
    pattern: about?.number,
    x: String(camera.x),
    y: String(camera.y),
    zoom: camera.zoom,
    selection: selection && areaText(selection),
    choices: { tool, pen, keepsFitted, showsGridLines, showsPanel },
  };
  sessionStorage.setItem(VIEW_KEY, JSON.stringify(kept));
}

/** @param {number} time */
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
  continueGlide();
  if (state.keepsFitted) {
    keepFitted(wholeArea());
  }
  const currentView = view();
  const wanted = JSON.stringify(currentView);
  if (wanted !== sentView && send({ type: "view", ...currentView })) {
    sentView = wanted;
  }
  for (; unseen > 0; unseen--) {
    send({ type: "seen" });
  }
  state.strokes = state.strokes.filter((stroke) => stroke.revision > status.revision);
  paintBoard(colors.palette);
  showStatus(status, time);
  // It tells assistive tools, and tests, that what shows is about to change.
  const isWaiting = isGliding() || state.strokes.length > 0 || !state.frame?.isOf(currentView);
  const isActing = state.actions > 0 && !document.querySelector("dialog[open]");
  canvas.ariaBusy = String(isWaiting || isActing || status.isBusy || !isUpToDate());
}

/**
 * Gives the canvas one pixel for each of the screen's.
 * @param {ResizeObserverEntry} [entry]
 */
function resize(entry) {
  // Safari does not give the exact number.
  const exact = entry?.devicePixelContentBoxSize?.[0];
  const rough = [innerWidth, innerHeight].map((length) => Math.round(length * devicePixelRatio));
  const isExact = exact && Math.abs(exact.inlineSize - rough[0]) <= 1;
  [canvas.width, canvas.height] = isExact ? [exact.inlineSize, exact.blockSize] : rough;
  draw(performance.now());
}

function listenToForms() {
  part("rule-form").addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(async () => {
      tell((await request("rule", { rule: input("rule").value })).warnings);
      canvas.focus();
    });
  });
  // The box is the one place that shows the rule, so it must not keep one that was typed but not set.
  part("rule-form").addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && part("rule-form").contains(relatedTarget))) {
      input("rule").value = state.about?.rule ?? "";
    }
  });
  // Safari would move the focus out of the form before the click.
  part("set-rule").addEventListener("mousedown", (event) => event.preventDefault());
  input("speed").addEventListener("input", () =>
    attempt(() => request("setSpeed", { speed: input("speed").valueAsNumber })),
  );
  input("diagonal").addEventListener("change", () => attempt(showRegions));
  for (const id of ["speed", "diagonal"]) {
    input(id).addEventListener("pointerup", () => setTimeout(() => canvas.focus()));
  }
}

function listenToFiles() {
  /** @type {(files: FileList | null | undefined) => void} */
  const openFirst = (files) => {
    const file = files?.[0];
    if (file) {
      attempt(() => openFile(file));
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
      attempt(() => beginPaste(new TextEncoder().encode(text)));
    }
  });
}

document.documentElement.dataset.theme = state.theme;
setHidden("panel", !state.showsPanel);
onChange(draw);
resize();
new ResizeObserver(([entry]) => resize(entry)).observe(canvas);
window.addEventListener("resize", () => resize());
window.addEventListener("pagehide", keepView);
listenToActions();
listenToPointer();
listenToForms();
listenToFiles();
canvas.focus();
connect(() => {
  sentView = "";
  unseen = 0;
}, takeUpdate);
