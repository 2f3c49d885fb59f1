// The socket to the program. `message.rs` has the form of a message, and `requests.rs` what can be asked.

import { tell } from "./dialogs.js";
import { changed, state } from "./state.js";

/** @import { FrameHeader } from "./frame.js" */
/** @import { About, Status } from "./state.js" */

/**
 * Each kind of request has only some of these.
 * @typedef {object} Reply
 * @property {ArrayBuffer} attachment
 * @property {number} revision The first that includes the edit.
 * @property {string} generation
 * @property {string | null} area Where cells were put down, or lie in a text, or else the bounds of the pattern.
 * @property {string} text
 * @property {string[]} warnings
 * @property {FrameHeader} frame
 * @property {boolean} setsRule
 * @property {string} x
 * @property {string} y
 */

/** @typedef {{status: Status, about?: About, frame?: FrameHeader, error?: string, attachment: ArrayBuffer}} Update */

/** A request that has no reply after so many milliseconds shows as work that can be cancelled. */
const NOTICEABLE = 500;
const RECONNECT_DELAY = 1000;
const UNREACHABLE = "the program cannot be reached";

/** @type {WebSocket | null} */
let socket = null;
let nextId = 0;
/** @type {Map<number, {resolve: (reply: Reply) => void, reject: (error: Error) => void}>} */
const waiting = new Map();

/**
 * Connects, and does so again whenever the link is lost.
 * @param {() => void} onOpen
 * @param {(update: Update) => void} onUpdate
 */
export function connect(onOpen, onUpdate) {
  socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    state.isOffline = false;
    onOpen();
  };
  socket.onmessage = (/** @type {MessageEvent<ArrayBuffer>} */ { data }) => {
    const length = new DataView(data).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
    const message = { ...header, attachment: data.slice(4 + length) };
    if (header.type === "update") {
      onUpdate(message);
    } else if (header.error) {
      // The server does not reply to a view message unless it refuses it.
      const fail = waiting.get(header.id)?.reject ?? ((error) => tell([error.message], true));
      fail(new Error(header.error));
    } else {
      waiting.get(header.id)?.resolve(message);
    }
  };
  socket.onclose = () => {
    state.isOffline = true;
    for (const { reject } of waiting.values()) {
      reject(new Error(UNREACHABLE));
    }
    changed();
    setTimeout(() => connect(onOpen, onUpdate), RECONNECT_DELAY);
  };
}

/**
 * Sends a message that has no reply. Returns whether there is a link.
 * @param {object} header
 * @param {Uint8Array} attachment
 * @returns {boolean}
 */
export function send(header, attachment = new Uint8Array()) {
  if (socket?.readyState !== WebSocket.OPEN) {
    return false;
  }
  const text = new TextEncoder().encode(JSON.stringify(header));
  const bytes = new Uint8Array(4 + text.length + attachment.byteLength);
  new DataView(bytes.buffer).setUint32(0, text.length, true);
  bytes.set(text, 4);
  bytes.set(attachment, 4 + text.length);
  socket.send(bytes);
  return true;
}

/**
 * Fails if so many bytes are more than the program would take.
 * @param {number} size
 */
export function checkSize(size) {
  const mostBytes = state.about?.mostBytes ?? 0;
  if (size > mostBytes) {
    throw new Error(`that is more than the limit of ${mostBytes} bytes; use \`--limit bytes=N\``);
  }
}

/**
 * Asks the program for something, and fails with its words if it refuses. Requests are carried out in the order of the
 * calls.
 * @param {string} type
 * @param {object} [fields]
 * @param {Uint8Array} [attachment]
 * @returns {Promise<Reply>}
 */
export async function request(type, fields = {}, attachment = undefined) {
  checkSize(attachment?.length ?? 0);
  const header = { ...fields, type, id: nextId++, pattern: state.about?.number };
  if (!send(header, attachment)) {
    throw new Error(UNREACHABLE);
  }
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    state.slowRequests += 1;
    changed();
  }, NOTICEABLE);
  state.requests += 1;
  changed();
  try {
    /** @type {Reply} */
    const reply = await new Promise((resolve, reject) => waiting.set(header.id, { resolve, reject }));
    state.revision = reply.revision ?? state.revision;
    return reply;
  } finally {
    clearTimeout(timer);
    waiting.delete(header.id);
    state.requests -= 1;
    state.slowRequests -= Number(isSlow);
    changed();
  }
}
