// Questions and notices.

import { element, part, setText, showText } from "./dom.js";
import { changed, state } from "./state.js";

/** A notice goes away after so many milliseconds, and a little more for each letter. An error stays. */
const NOTICE_TIME = 3000;
let noticeTimer = 0;

/**
 * Shows some lines, or with none takes the notice away.
 * @param {string[]} lines
 */
export function tell(lines, isError = false) {
  const text = lines.map(sentence).join("\n");
  showText("notice", text);
  part("notice").classList.toggle("error", isError);
  clearTimeout(noticeTimer);
  if (text && !isError) {
    noticeTimer = window.setTimeout(() => tell([]), NOTICE_TIME + 50 * text.length);
  }
}

/**
 * The program's words start with a small letter. One that starts a file's name stays small.
 * @param {string} text
 * @returns {string}
 */
export function sentence(text) {
  return text.replace(/^[a-z](?=[a-z]*( |$))/, (first) => first.toUpperCase());
}

/**
 * Does what the user asked for, and shows why if that fails.
 * @param {() => unknown} action
 */
export async function attempt(action, keepsNotice = false) {
  if (!keepsNotice) {
    tell([]);
  }
  state.actions += 1;
  changed();
  try {
    await action();
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    tell([text], text !== "cancelled");
  }
  state.actions -= 1;
  changed();
}

/**
 * Returns the value of the button that closed the dialog, or "" if it was cancelled.
 * @param {string} id
 * @returns {Promise<string>}
 */
export function ask(id) {
  const dialog = element(id, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  changed();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      changed();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
export async function confirm(title, text, yes) {
  setText("confirm-title", title);
  setText("confirm-text", text);
  setText("confirm-yes", yes);
  return (await ask("confirm-dialog")) === "yes";
}

for (const button of document.querySelectorAll("dialog .close")) {
  button.addEventListener("click", () => button.closest("dialog")?.close());
}
part("notice").addEventListener("dblclick", () => tell([]));
