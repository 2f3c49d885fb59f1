// Cells and areas (rectangles of cells). Their coordinates are `bigint`s, so they are exact at any distance.

/** @typedef {{x: bigint, y: bigint}} Cell */
/** @typedef {{x: bigint, y: bigint, width: bigint, height: bigint}} Area */

/** @type {(a: bigint, b: bigint) => bigint} */
const min = (a, b) => (a < b ? a : b);
/** @type {(a: bigint, b: bigint) => bigint} */
export const max = (a, b) => (a > b ? a : b);

/**
 * Parses an area from the server, or returns null if there is none.
 * @param {string | null | undefined} text As `X,Y,W,H`.
 * @returns {Area | null}
 */
export function parseArea(text) {
  if (!text) {
    return null;
  }
  const [x, y, width, height] = text.split(",").map(BigInt);
  return { x, y, width, height };
}

/**
 * Formats an area for the server, as `X,Y,W,H`.
 * @param {Area} area
 * @returns {string}
 */
export const areaText = (area) => `${area.x},${area.y},${area.width},${area.height}`;

/**
 * Formats a cell for the server, as `X,Y`.
 * @param {Cell} cell
 * @returns {string}
 */
export const cellText = (cell) => `${cell.x},${cell.y}`;

/**
 * Returns the area that consists of one cell.
 * @param {Cell} cell
 * @returns {Area}
 */
export const areaOfCell = (cell) => ({ x: cell.x, y: cell.y, width: 1n, height: 1n });

/**
 * Returns the smallest area that contains both `a` and `b`.
 * @param {Area} a
 * @param {Area} b
 * @returns {Area}
 */
export function boundingBox(a, b) {
  const x = min(a.x, b.x);
  const y = min(a.y, b.y);
  const width = max(a.x + a.width, b.x + b.width) - x;
  const height = max(a.y + a.height, b.y + b.height) - y;
  return { x, y, width, height };
}

/**
 * @param {Area} a
 * @param {Area} b
 * @returns {Area | null}
 */
export function intersection(a, b) {
  const x = max(a.x, b.x);
  const y = max(a.y, b.y);
  const width = min(a.x + a.width, b.x + b.width) - x;
  const height = min(a.y + a.height, b.y + b.height) - y;
  return width > 0n && height > 0n ? { x, y, width, height } : null;
}

/**
 * @param {Area} area
 * @param {Cell} cell
 * @returns {boolean}
 */
export const contains = (area, cell) => intersection(area, areaOfCell(cell)) !== null;

/**
 * Returns the cells of a straight line, including both ends.
 * @param {Cell} from
 * @param {Cell} to
 * @returns {Cell[]}
 */
export function line(from, to) {
  const dx = Number(to.x - from.x);
  const dy = Number(to.y - from.y);
  const steps = Math.max(Math.abs(dx), Math.abs(dy), 1);
  return Array.from({ length: steps + 1 }, (_, step) => ({
    x: from.x + BigInt(Math.round((dx * step) / steps)),
    y: from.y + BigInt(Math.round((dy * step) / steps)),
  }));
}

/**
 * Returns whether the server can edit `area`. Its coordinates must fit in an `i64`, and its sides in a `u64`.
 * @param {Area} area
 * @returns {boolean}
 */
export function isEditable({ x, y, width, height }) {
  const ends = [x, y, x + width - 1n, y + height - 1n];
  return ends.every((end) => BigInt.asIntN(64, end) === end) && max(width, height) < 1n << 64n;
}
