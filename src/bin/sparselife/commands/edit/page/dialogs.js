// Modal dialogs, notices (short messages shown over the board), and the reporting of errors from user actions.

import { byId, element, setText, showText } from "./dom.js";
import { scheduleRedraw, state } from "./state.js";

/** A notice that is not an error disappears after this time, plus `NOTICE_MS_PER_CHARACTER` for each character. */
const MIN_NOTICE_MS = 3000;
const NOTICE_MS_PER_CHARACTER = 50;
let noticeTimer = 0;

/**
 * Shows `lines` as the notice. An empty list hides the notice.
 * @param {string[]} lines
 */
export function showNotice(lines, { isError = false } = {}) {
  const text = lines.map(capitalize).join("\n");
  showText("notice", text);
  byId("notice").classList.toggle("error", isError);
  clearTimeout(noticeTimer);
  if (text && !isError) {
    noticeTimer = window.setTimeout(() => showNotice([]), MIN_NOTICE_MS + NOTICE_MS_PER_CHARACTER * text.length);
  }
}

/**
 * Capitalizes a message from the server, which starts in lowercase. The first word must be all letters, so that a
 * leading file name is left unchanged.
 * @param {string} text
 * @returns {string}
 */
export function capitalize(text) {
  return text.replace(/^[a-z](?=[a-z]*( |$))/, (first) => first.toUpperCase());
}

/**
 * Runs a user action, and shows its error if it fails. The current notice is cleared first, unless `keepsNotice` is
 * set.
 * @param {() => unknown} action
 */
export async function runAction(action, { keepsNotice = false } = {}) {
  if (!keepsNotice) {
    showNotice([]);
  }
  state.runningActions += 1;
  scheduleRedraw();
  try {
    await action();
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    // The server answers a cancelled request with the error "cancelled", which is shown as an ordinary notice.
    showNotice([text], { isError: text !== "cancelled" });
  }
  state.runningActions -= 1;
  scheduleRedraw();
}

/**
 * Opens the dialog with this ID. Returns the value of the button that closed it, or "" if it was cancelled.
 * @param {string} id
 * @returns {Promise<string>}
 */
export function showDialog(id) {
  const dialog = element(id, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  scheduleRedraw();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      scheduleRedraw();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * Asks a yes/no question, and returns whether the user agreed. `yes` is the label of the confirming button.
 * @param {string} title
 * @param {string} text
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
export async function confirm(title, text, yes) {
  setText("confirm-title", title);
  setText("confirm-text", text);
  setText("confirm-yes", yes);
  return (await showDialog("confirm-dialog")) === "yes";
}

for (const button of document.querySelectorAll("dialog .close")) {
  button.addEventListener("click", () => button.closest("dialog")?.close());
}
byId("notice").addEventListener("dblclick", () => showNotice([]));
