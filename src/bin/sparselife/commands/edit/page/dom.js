// Small helpers for the document. Text from a file or a user is only ever set as `textContent`.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${type.name} called ${id}`);
  }
  return found;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export const part = (id) => element(id, HTMLElement);

/**
 * @param {string} id
 * @returns {HTMLInputElement}
 */
export const input = (id) => element(id, HTMLInputElement);

/**
 * Leaves text that is already right alone, so that it stays selected and needs no new layout.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (part(id).textContent !== text) {
    part(id).textContent = text;
  }
}

/**
 * Shows `text`, or hides the element if there is none.
 * @param {string} id
 * @param {string} text
 */
export function showText(id, text) {
  setText(id, text);
  setHidden(id, text === "");
}

/**
 * @param {string} id
 * @param {boolean} isHidden
 */
export function setHidden(id, isHidden) {
  part(id).toggleAttribute("hidden", isHidden);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function create(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 * @returns {CanvasRenderingContext2D}
 */
export function contextOf(canvas, settings) {
  const context = canvas.getContext("2d", settings);
  if (!context) {
    throw new Error("this browser cannot draw on a canvas");
  }
  return context;
}
