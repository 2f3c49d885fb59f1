// Keeps the bars and the side panel in step with the state.

import { updateButtons } from "./actions.js";
import { camera, canvas, cellAt, stageMiddle } from "./camera.js";
import { sentence } from "./dialogs.js";
import { create, element, input, part, setHidden, setText, showText } from "./dom.js";
import { paintGraph } from "./graph.js";
import { brief, counted, powerOfTwo } from "./numbers.js";
import { cursor } from "./pointer.js";
import { changed, state } from "./state.js";

/** @import { Palette } from "./frame.js" */
/** @import { About, Status } from "./state.js" */

/** At speed 0 and above there are so many steps a second, if the pattern allows. */
const STEPS_A_SECOND = 64;

/** The ruler is at most so many CSS pixels long. */
const LONGEST_RULER = 120;

/** In play, the graph is drawn again after so many milliseconds. */
const GRAPH_TIME = 100;
let graphDrawn = -GRAPH_TIME;

/**
 * Shows what changes only with the pattern, its rule or the theme.
 * @param {About} about
 * @param {Palette} palette
 */
export function showAbout(about, palette) {
  document.documentElement.dataset.theme = state.theme;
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
      changed();
    };
    return button;
  });
  part("states").replaceChildren(...buttons);
}

/**
 * @param {Status} status
 * @param {number} time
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
    setText(name, brief(status[name]));
    part(name).title = status[name];
  }
  const { speed } = status;
  setText("speed-text", speed > 0 ? `steps of ${powerOfTwo(speed)}` : `${STEPS_A_SECOND * 2 ** speed} a second`);
  if (!input("speed").matches(":active")) {
    input("speed").valueAsNumber = speed;
  }
  for (const [pen, button] of [...part("states").children].entries()) {
    button.ariaPressed = String(pen === state.pen);
  }
  const { selection, description } = state;
  setText("selection-size", selection ? `${brief(selection.width, 7)} × ${brief(selection.height, 7)}` : "none");
  const isCurrent = description.revision === status.revision && description.selection === selection;
  showText("description", isCurrent ? sentence(description.text) : "");
  showText("hint", state.paste ? "Click to put it down. X and Y flip it, < and > turn it, and Esc cancels." : "");
  canvas.style.cursor = cursor();
  updateButtons(status);
  showHighlights(status);
  showProgress(status);
  showPlace();
  if (!status.isPlaying || time - graphDrawn >= GRAPH_TIME) {
    graphDrawn = time;
    paintGraph(status.curve);
  }
}

/** @param {Status} status */
function showHighlights({ highlights, isPlaying }) {
  const found = highlights?.found;
  let text = isPlaying ? "They are found again at a pause." : "Looking…";
  if (found && "error" in found) {
    text = sentence(found.error);
  } else if (found?.captured && found.open) {
    const cells = `${counted(found.captured, "cell", "cells")} captured, ${brief(found.open)} open`;
    text = `${counted(found.count, "region", "regions")}\n${cells}`;
  } else if (found) {
    text = counted(found.count, "match", "matches");
  }
  for (const kind of ["matches", "regions"]) {
    showText(kind, highlights?.kind === kind ? text : "");
  }
}

/** @param {Status} status */
function showProgress({ progress, generation }) {
  setHidden("working", !progress && state.slowRequests === 0);
  const bar = element("progress", HTMLProgressElement);
  if (!progress?.reached || !progress.goal) {
    bar.removeAttribute("value");
    setText("working-text", "Working");
    return;
  }
  const [now, reached, goal] = [generation, progress.reached, progress.goal].map(BigInt);
  const start = goal > now ? now : BigInt(state.status?.first ?? 0);
  bar.value = goal > start ? Number((1000n * (reached - start)) / (goal - start)) / 1000 : 0;
  setText("working-text", `Generation ${brief(reached)} of ${brief(goal)}`);
}

/** The cell under the mouse or in the middle, and the scale. */
function showPlace() {
  const { x, y } = cellAt(state.pointer ?? stageMiddle());
  setText("position", `x ${brief(x, 19)}\u2003y ${brief(y, 19)}`);

  // The ruler is 1, 2 or 5 times a power of ten cells long. Logarithms keep that within range at any zoom.
  const longest = Math.log10(LONGEST_RULER * devicePixelRatio) - camera.zoom * Math.log10(2);
  const zeros = Math.max(0, Math.floor(longest));
  const digit = [5, 2].find((it) => zeros + Math.log10(it) <= longest) ?? 1;
  const cells = zeros < 6 ? counted(BigInt(digit * 10 ** zeros), "cell", "cells") : `${digit}e${zeros} cells`;
  const { zoom } = camera;
  const ratio = zoom > -0.5 ? `${Math.round(2 ** zoom)}:1` : `1:${powerOfTwo(Math.round(-zoom))}`;
  setText("scale", `${cells}, at ${ratio}`);
  part("ruler").style.width = `${Math.round(LONGEST_RULER * digit * 10 ** (zeros - longest))}px`;
}
