// Updates the toolbars and the side panel from the shared `state`.

import { updateButtons } from "./actions.js";
import { camera, canvas, cellAt, stageMiddle } from "./camera.js";
import { capitalize } from "./dialogs.js";
import { byId, create, element, input, setHidden, setText, showText } from "./dom.js";
import { paintGraph } from "./graph.js";
import { formatCount, formatQuantity, powerOfTwo } from "./numbers.js";
import { cursor } from "./pointer.js";
import { scheduleRedraw, state } from "./state.js";

/** @import { Palette } from "./frame.js" */
/** @import { About, Status } from "./state.js" */

/**
 * The steps per second during play when `Status.speed` is 0 or more, if the server can compute them that fast. It must
 * match `STEP_INTERVAL` in `../mod.rs`.
 */
const STEPS_PER_SECOND = 64;

/** The maximum length of the scale ruler, in CSS pixels. */
const MAX_RULER_PIXELS = 120;

/** Coordinates with up to this many digits are shown in full, which covers every 64-bit integer. */
const MAX_COORDINATE_DIGITS = 19;

/** The selection's width and height are shown in full up to this many digits. */
const MAX_SIZE_DIGITS = 7;

/** The minimum time between redraws of the population graph during play. */
const GRAPH_INTERVAL_MS = 100;
let graphDrawnAt = -GRAPH_INTERVAL_MS;

/**
 * Updates the elements that change only with the pattern, its rule or the theme.
 * @param {About} about
 * @param {Palette} palette
 */
export function showAbout(about, palette) {
  document.documentElement.dataset.theme = state.theme;
  // A map is a rectangle of X and O marks that is edited like a pattern, with a live cell for each X.
  document.body.classList.toggle("map", about.isMap);
  input("rule").value = about.rule;
  setText("population-name", about.isMap ? "Cells of X" : "Population");
  const byline = [about.name, about.author].filter(Boolean).join("\n");
  showText("pattern-name", byline);
  showText("comments", about.comments.join("\n"));
  setHidden("about", !byline && about.comments.length === 0);

  setHidden("states-section", palette.states.length <= 2);
  const buttons = palette.states.map((_, pen) => {
    const button = create("button", String(pen));
    button.ariaLabel = `State ${pen}`;
    button.style.setProperty("--state", palette.css(pen));
    button.onclick = () => {
      Object.assign(state, { pen, tool: "draw" });
      canvas.focus();
      scheduleRedraw();
    };
    return button;
  });
  byId("states").replaceChildren(...buttons);
}

/**
 * Updates the elements that may change at any redraw.
 * @param {Status} status
 * @param {number} time The current time in milliseconds.
 */
export function showStatus(status, time) {
  const title = status.name ?? "Untitled";
  setText("title", title);
  if (document.title !== `${title} – sparselife`) {
    document.title = `${title} – sparselife`;
  }
  setHidden("unsaved", !status.isUnsaved);
  setHidden("offline", !state.isOffline);
  setHidden("background", !status.hasLiveBackground);
  setText("play", status.isPlaying ? "Pause" : "Play");
  for (const name of /** @type {const} */ (["generation", "population"])) {
    setText(name, formatCount(status[name]));
    byId(name).title = status[name];
  }
  const { speed } = status;
  // A positive `speed` makes each step 2^speed generations long, and a negative one makes single steps less frequent.
  setText("speed-text", speed > 0 ? `steps of ${powerOfTwo(speed)}` : `${STEPS_PER_SECOND * 2 ** speed} a second`);
  // Leave the slider alone while the user is dragging it.
  if (!input("speed").matches(":active")) {
    input("speed").valueAsNumber = speed;
  }
  for (const [pen, button] of [...byId("states").children].entries()) {
    button.ariaPressed = String(pen === state.pen);
  }
  const { selection, description } = state;
  const sides = selection ? [selection.width, selection.height] : null;
  setText("selection-size", sides?.map((side) => formatCount(side, MAX_SIZE_DIGITS)).join(" × ") ?? "none");
  const isCurrent = description.revision === status.revision && description.selection === selection;
  showText("description", isCurrent ? capitalize(description.text) : "");
  showText("hint", state.paste ? "Click to put it down. X and Y flip it, < and > turn it, and Esc cancels." : "");
  canvas.style.cursor = cursor();
  updateButtons(status);
  showHighlights(status);
  showProgress(status);
  showPositionAndScale();
  if (!status.isPlaying || time - graphDrawnAt >= GRAPH_INTERVAL_MS) {
    graphDrawnAt = time;
    paintGraph(status.curve);
  }
}

/**
 * Shows the number of highlighted search matches, or of highlighted regions. A region is a group of empty cells that
 * live cells enclose. For regions, it also shows how many empty cells are in one ("captured") and in none ("open").
 * @param {Status} status
 */
function showHighlights({ highlights, isPlaying }) {
  const found = highlights?.found;
  let text = isPlaying ? "Highlights return when you pause." : "Looking…";
  if (found && "error" in found) {
    text = capitalize(found.error);
  } else if (found?.captured && found.open) {
    const cells = `${formatQuantity(found.captured, "cell", "cells")} captured, ${formatCount(found.open)} open`;
    text = `${formatQuantity(found.count, "region", "regions")}\n${cells}`;
  } else if (found) {
    text = formatQuantity(found.count, "match", "matches");
  }
  for (const kind of ["matches", "regions"]) {
    showText(kind, highlights?.kind === kind ? text : "");
  }
}

/**
 * Shows the progress bar while a slow operation or request is running.
 * @param {Status} status
 */
function showProgress({ progress, generation }) {
  setHidden("working", !progress && state.slowRequests === 0);
  const bar = element("progress", HTMLProgressElement);
  if (!progress?.reached || !progress.goal) {
    bar.removeAttribute("value");
    setText("working-text", "Working");
    return;
  }
  const [current, reached, goal] = [generation, progress.reached, progress.goal].map(BigInt);
  // To go back, the server runs forward from an earlier generation. The bar then starts at `first`, the generation at
  // which the pattern was opened.
  const start = goal > current ? current : BigInt(state.status?.first ?? 0);
  // Bigint division has no fractions, so compute the progress in thousandths.
  bar.value = goal > start ? Number((1000n * (reached - start)) / (goal - start)) / 1000 : 0;
  setText("working-text", `Generation ${formatCount(reached)} of ${formatCount(goal)}`);
}

/** Shows the coordinates of the cell under the mouse, or else of the middle of the view, and the scale ruler. */
function showPositionAndScale() {
  const { x, y } = cellAt(state.pointer ?? stageMiddle());
  setText("position", `x ${formatCount(x, MAX_COORDINATE_DIGITS)}\u2003y ${formatCount(y, MAX_COORDINATE_DIGITS)}`);

  // The ruler is `digit` * 10^`zeros` cells long, where `digit` is 1, 2 or 5. It is the longest such ruler that fits.
  // A cell is 2^`camera.zoom` device pixels wide. Logarithms avoid overflow at extreme zooms.
  const maxLog10Cells = Math.log10(MAX_RULER_PIXELS * devicePixelRatio) - camera.zoom * Math.log10(2);
  const zeros = Math.max(0, Math.floor(maxLog10Cells));
  const digit = [5, 2].find((candidate) => zeros + Math.log10(candidate) <= maxLog10Cells) ?? 1;
  const cells = zeros < 6 ? formatQuantity(BigInt(digit * 10 ** zeros), "cell", "cells") : `${digit}e${zeros} cells`;
  const { zoom } = camera;
  const pixelsToCells = zoom > -0.5 ? `${Math.round(2 ** zoom)}:1` : `1:${powerOfTwo(Math.round(-zoom))}`;
  setText("scale", `${cells}, at ${pixelsToCells}`);
  byId("ruler").style.width = `${Math.round(MAX_RULER_PIXELS * digit * 10 ** (zeros - maxLog10Cells))}px`;
}
