// Numbers as people read them.

/**
 * In full, with commas, if it has at most so many digits. Otherwise its first digits, marked as rough.
 * @param {bigint | string} number
 * @returns {string}
 */
export function brief(number, mostDigits = 15) {
  const value = BigInt(number);
  const sign = value < 0n ? "-" : "";
  const digits = String(value).slice(sign.length);
  if (digits.length <= mostDigits) {
    return value.toLocaleString("en-US");
  }
  return `~${sign}${digits[0]}.${digits.slice(1, 4)}e${digits.length - 1}`;
}

/**
 * @param {number} exponent
 * @returns {string}
 */
export function powerOfTwo(exponent) {
  return exponent <= 16 ? brief(1n << BigInt(exponent)) : `2^${exponent}`;
}

/**
 * @param {bigint | string} count
 * @param {string} one
 * @param {string} many
 * @returns {string}
 */
export function counted(count, one, many) {
  return `${brief(count)} ${BigInt(count) === 1n ? one : many}`;
}
