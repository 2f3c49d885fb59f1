// Opening, saving and exporting. Only `save` makes the server write a file; all other output is a browser download.

import { paintCells } from "./board.js";
import { areaUnder, camera, stageBox } from "./camera.js";
import { checkSize, request } from "./connection.js";
import { capitalize, confirm, showDialog, showNotice } from "./dialogs.js";
import { contextOf, create, element, input, showText } from "./dom.js";
import { Palette } from "./frame.js";
import { areaText, isEditable } from "./geometry.js";
import { formatCount } from "./numbers.js";
import { state } from "./state.js";

const PATTERN_FORMATS = {
  rle: "RLE",
  mc: "Macrocell, for huge patterns",
  cells: "Plaintext",
  json: "JSON",
};

/** The download formats for a map: a rectangle of X and O marks, which the editor can open instead of a pattern. */
const MAP_FORMATS = {
  txt: "Grid of X and O",
  json: "JSON, for vast maps",
  csv: "CSV",
  rle: "RLE",
};

/**
 * Opens another pattern, after asking whether to discard any unsaved edits.
 * @param {string | object} what An `OpenTarget`, as defined in `requests.rs`.
 * @param {Blob} [file] The contents, if `what` is a file.
 */
async function open(what, file) {
  checkSize(file?.size ?? 0);
  // Unsaved edits need the user's consent, which the request then passes on as `mayDropEdits`.
  const isUnsaved = state.status?.isUnsaved ?? false;
  const question = "Your edits have not been saved to a file, and cannot be brought back once another pattern is open.";
  if (!isUnsaved || (await confirm("Drop your edits?", question, "Drop them"))) {
    await request("open", { what, mayDropEdits: isUnsaved }, file && new Uint8Array(await file.arrayBuffer()));
  }
}

/**
 * @param {File} file
 * @returns {Promise<void>}
 */
export const openFile = (file) => open({ file: file.name }, file);

/** Opens the "New" dialog, and then the empty or built-in pattern that the user chooses. */
export async function openNew() {
  const choice = await showDialog("new-dialog");
  if (choice) {
    // The choice is "emptyPattern", "emptyMap" or the name of a built-in pattern.
    await open(choice.startsWith("empty") ? choice : { builtIn: choice });
  }
}

/** Saves to the input file. If there is none, or if saving fails, offers a download instead. */
export async function save() {
  const { savedGeneration, name } = state.status ?? {};
  // `savedGeneration` is a string, so generation 0 passes this test. It is null if there is no file to save to.
  if (!savedGeneration) {
    return download();
  }
  // `revision` identifies the paused cells. The server rejects the save if they have changed since.
  const { revision, generation } = await request("pause");
  const question =
    `${name} holds generation ${formatCount(savedGeneration)}. ` +
    `Saving replaces that with generation ${formatCount(generation)}. To keep both, download this one.`;
  if (generation === savedGeneration || (await confirm("Replace the saved generation?", question, "Replace"))) {
    try {
      showNotice([(await request("save", { revision })).text]);
    } catch (error) {
      await download(`${name} was not saved. ${error instanceof Error ? capitalize(error.message) : ""}`);
    }
  }
}

/**
 * Returns the default name for a download, without an extension.
 * @returns {string}
 */
function defaultFileStem() {
  const name = state.status?.name ?? (state.about?.isMap ? "map" : "pattern");
  return name.replace(/\.[^.]*(\.gz)?$/, "");
}

/** Opens the "Download" dialog, with `reason` as an explanation, and downloads the pattern in the chosen format. */
export async function download(reason = "") {
  showText("download-reason", reason);
  const formats = Object.entries(state.about?.isMap ? MAP_FORMATS : PATTERN_FORMATS);
  const formatMenu = element("download-format", HTMLSelectElement);
  formatMenu.replaceChildren(...formats.map(([extension, text]) => new Option(`${text} (.${extension})`, extension)));
  input("download-name").value = defaultFileStem();
  if (await showDialog("download-dialog")) {
    const name = `${input("download-name").value}.${formatMenu.value}`;
    const { attachment, warnings } = await request("ask", { question: "download", name });
    startDownload(name, new Blob([attachment]));
    showNotice(warnings);
  }
}

/** Opens the "Export" dialog, and downloads the view as a PNG or a GIF. */
export async function exportView() {
  const format = await showDialog("export-dialog");
  if (format) {
    startDownload(`${defaultFileStem()}.${format}`, await (format === "gif" ? gif() : png()));
  }
}

/**
 * Returns a PNG of the visible cells, drawn by the page.
 * @returns {Promise<Blob>}
 */
function png() {
  const [left, top, width, height] = stageBox();
  const picture = Object.assign(create("canvas"), { width, height });
  const context = contextOf(picture);
  context.translate(-left, -top);
  if (state.about) {
    paintCells(context, new Palette(state.about, state.theme));
  }
  return new Promise((resolve, reject) => {
    picture.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("the picture is too large"))));
  });
}

/**
 * Returns an animated GIF of the visible area, drawn by the server.
 * @returns {Promise<Blob>}
 */
async function gif() {
  const area = areaUnder(stageBox());
  // A cell is 2^zoom pixels wide. The camera counts device pixels, but the GIF's pixels correspond to CSS pixels, and
  // its zoom must be a whole number.
  const zoom = Math.floor(camera.zoom - Math.log2(devicePixelRatio));
  const { attachment } = await request("ask", {
    question: "animate",
    // The server accepts only 64-bit coordinates here. With null, it shows the whole pattern.
    view: isEditable(area) ? [areaText(area), zoom] : null,
    // With null, the GIF covers one period.
    frames: Number(input("gif-frames").value) || null,
    step: `2^${Math.max(0, state.status?.speed ?? 0)}`,
    milliseconds: Number(input("gif-time").value),
    isLight: state.theme === "light",
  });
  return new Blob([attachment], { type: "image/gif" });
}

/**
 * Makes the browser download `content` as a file called `name`.
 * @param {string} name
 * @param {Blob} content
 */
function startDownload(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(create("a"), { href, download: name }).click();
  // Keep the URL for ten minutes, because a browser may not read it until the user has chosen where to save.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
