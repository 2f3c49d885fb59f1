// Opening, saving and exporting. Only `save` has the program write a file. All the rest are downloads.

import { paintCells } from "./board.js";
import { areaUnder, camera, stageBox } from "./camera.js";
import { checkSize, request } from "./connection.js";
import { ask, confirm, sentence, tell } from "./dialogs.js";
import { contextOf, create, element, input, showText } from "./dom.js";
import { Palette } from "./frame.js";
import { areaText, isEditable } from "./geometry.js";
import { brief } from "./numbers.js";
import { state } from "./state.js";

const PATTERN_FORMATS = {
  rle: "RLE",
  mc: "Macrocell, for huge patterns",
  cells: "Plaintext",
  json: "JSON",
};

const MAP_FORMATS = {
  txt: "Grid of X and O",
  json: "JSON, for vast maps",
  csv: "CSV",
  rle: "RLE",
};

/**
 * @param {string | object} what
 * @param {Blob} [file]
 */
async function open(what, file) {
  checkSize(file?.size ?? 0);
  const mayDropEdits = state.status?.isUnsaved ?? false;
  const question = "Your edits have not been saved to a file, and cannot be brought back once another pattern is open.";
  if (!mayDropEdits || (await confirm("Drop your edits?", question, "Drop them"))) {
    await request("open", { what, mayDropEdits }, file && new Uint8Array(await file.arrayBuffer()));
  }
}

/**
 * @param {File} file
 * @returns {Promise<void>}
 */
export const openFile = (file) => open({ file: file.name }, file);

export async function startAnew() {
  const choice = await ask("new-dialog");
  if (choice) {
    await open(choice.startsWith("empty") ? choice : { builtIn: choice });
  }
}

export async function save() {
  const { savedGeneration, name } = state.status ?? {};
  if (!savedGeneration) {
    return download();
  }
  const { revision, generation } = await request("pause");
  const question =
    `${name} holds generation ${brief(savedGeneration)}. ` +
    `Saving replaces that with generation ${brief(generation)}. To keep both, download this one.`;
  if (generation === savedGeneration || (await confirm("Replace the saved generation?", question, "Replace"))) {
    try {
      tell([(await request("save", { revision })).text]);
    } catch (error) {
      await download(`${name} was not saved. ${error instanceof Error ? sentence(error.message) : ""}`);
    }
  }
}

/**
 * A name for a download, without its extension.
 * @returns {string}
 */
function stem() {
  const name = state.status?.name ?? (state.about?.isMap ? "map" : "pattern");
  return name.replace(/\.[^.]*(\.gz)?$/, "");
}

export async function download(reason = "") {
  showText("download-reason", reason);
  const formats = Object.entries(state.about?.isMap ? MAP_FORMATS : PATTERN_FORMATS);
  const choice = element("download-format", HTMLSelectElement);
  choice.replaceChildren(...formats.map(([extension, text]) => new Option(`${text} (.${extension})`, extension)));
  input("download-name").value = stem();
  if (await ask("download-dialog")) {
    const name = `${input("download-name").value}.${choice.value}`;
    const { attachment, warnings } = await request("ask", { question: "download", name });
    offer(name, new Blob([attachment]));
    tell(warnings);
  }
}

export async function exportView() {
  const format = await ask("export-dialog");
  if (format) {
    offer(`${stem()}.${format}`, await (format === "gif" ? gif() : png()));
  }
}

/** @returns {Promise<Blob>} */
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

/** @returns {Promise<Blob>} */
async function gif() {
  const area = areaUnder(stageBox());
  const zoom = Math.floor(camera.zoom - Math.log2(devicePixelRatio));
  const { attachment } = await request("ask", {
    question: "animate",
    view: isEditable(area) ? [areaText(area), zoom] : null,
    frames: Number(input("gif-frames").value) || null,
    step: `2^${Math.max(0, state.status?.speed ?? 0)}`,
    milliseconds: Number(input("gif-time").value),
    isLight: state.theme === "light",
  });
  return new Blob([attachment], { type: "image/gif" });
}

/**
 * @param {string} name
 * @param {Blob} content
 */
function offer(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(create("a"), { href, download: name }).click();
  // A browser may read it only once the user has said where it goes.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
