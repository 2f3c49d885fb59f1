// Formats numbers for display.

/**
 * Formats an integer with commas if it has at most `maxDigits` digits, and otherwise approximately, as in `~1.234e30`.
 * @param {bigint | string} number
 * @returns {string}
 */
export function formatCount(number, maxDigits = 15) {
  const value = BigInt(number);
  const sign = value < 0n ? "-" : "";
  const digits = String(value).slice(sign.length);
  if (digits.length <= maxDigits) {
    return value.toLocaleString("en-US");
  }
  return `~${sign}${digits[0]}.${digits.slice(1, 4)}e${digits.length - 1}`;
}

/**
 * Formats 2^`exponent`: in decimal up to 65,536, and as a power above that.
 * @param {number} exponent
 * @returns {string}
 */
export function powerOfTwo(exponent) {
  return exponent <= 16 ? formatCount(1n << BigInt(exponent)) : `2^${exponent}`;
}

/**
 * Formats a count with the singular (`one`) or plural (`many`) of a noun, as in "2 cells".
 * @param {bigint | string} count
 * @param {string} one
 * @param {string} many
 * @returns {string}
 */
export function formatQuantity(count, one, many) {
  return `${formatCount(count)} ${BigInt(count) === 1n ? one : many}`;
}
