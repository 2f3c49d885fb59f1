// Small, type-checked DOM helpers. Text from a file or a user is only ever inserted as text, never as HTML.

/**
 * Returns the element with this ID, and throws if it is missing or is not of the given type.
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
export const byId = (id) => element(id, HTMLElement);

/**
 * @param {string} id
 * @returns {HTMLInputElement}
 */
export const input = (id) => element(id, HTMLInputElement);

/**
 * Sets an element's text. Text that is unchanged is left alone, which keeps it selected and avoids a new layout.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}

/**
 * Sets an element's text, and hides the element if the text is empty.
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
  byId(id).toggleAttribute("hidden", isHidden);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function create(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

/**
 * Returns the 2D context of a canvas.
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
