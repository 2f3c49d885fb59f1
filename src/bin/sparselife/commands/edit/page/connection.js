// The WebSocket to the server. The page sends requests, and receives their replies and unprompted updates. `message.rs`
// defines the message format, and `requests.rs` lists the requests.

import { showNotice } from "./dialogs.js";
import { scheduleRedraw, state } from "./state.js";

/** @import { FrameHeader } from "./frame.js" */
/** @import { About, Status } from "./state.js" */

/**
 * The reply to a request. Each kind of request gets only some of these fields.
 * @typedef {object} Reply
 * @property {ArrayBuffer} attachment
 * @property {number} revision The first revision (version number of the server's cells) that includes the edit.
 * @property {string} generation
 * @property {string | null} area Where an edit placed cells, or the bounding box of pasted text or of the pattern.
 * @property {string} text
 * @property {string[]} warnings
 * @property {FrameHeader} frame
 * @property {boolean} setsRule Whether pasting the text will replace the rule of the open pattern.
 * @property {string} x A column that the user typed, such as `2^100`, converted to decimal.
 * @property {string} y The same for a row.
 */

/** @typedef {{status: Status, about?: About, frame?: FrameHeader, error?: string, attachment: ArrayBuffer}} Update */

/** A request with no reply after this long is shown as work in progress, which the user can cancel. */
const SLOW_REQUEST_MS = 500;
const RECONNECT_DELAY_MS = 1000;
const UNREACHABLE = "the program cannot be reached";
/** Each message starts with the length of its JSON header, in this many bytes. */
const LENGTH_BYTES = 4;
const LITTLE_ENDIAN = true;

/** @type {WebSocket | null} */
let socket = null;
let nextId = 0;
/**
 * The requests that await a reply, by ID.
 * @type {Map<number, {resolve: (reply: Reply) => void, reject: (error: Error) => void}>}
 */
const pendingRequests = new Map();

/**
 * Connects to the server, and reconnects whenever the connection is lost.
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
    const headerLength = new DataView(data).getUint32(0, LITTLE_ENDIAN);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, LENGTH_BYTES, headerLength)));
    const message = { ...header, attachment: data.slice(LENGTH_BYTES + headerLength) };
    if (header.type === "update") {
      onUpdate(message);
    } else if (header.error) {
      const pending = pendingRequests.get(header.id);
      if (pending) {
        pending.reject(new Error(header.error));
      } else {
        // An error that matches no pending request is the server rejecting a `view` message, which says what part of
        // the plane the page shows and is not a request.
        showNotice([header.error], { isError: true });
      }
    } else {
      pendingRequests.get(header.id)?.resolve(message);
    }
  };
  socket.onclose = () => {
    state.isOffline = true;
    for (const { reject } of pendingRequests.values()) {
      reject(new Error(UNREACHABLE));
    }
    scheduleRedraw();
    setTimeout(() => connect(onOpen, onUpdate), RECONNECT_DELAY_MS);
  };
}

/**
 * Sends a message without waiting for a reply. Returns false if the socket is not open.
 * @param {object} header
 * @param {Uint8Array} attachment
 * @returns {boolean}
 */
export function send(header, attachment = new Uint8Array()) {
  if (socket?.readyState !== WebSocket.OPEN) {
    return false;
  }
  const headerBytes = new TextEncoder().encode(JSON.stringify(header));
  const bytes = new Uint8Array(LENGTH_BYTES + headerBytes.length + attachment.byteLength);
  new DataView(bytes.buffer).setUint32(0, headerBytes.length, LITTLE_ENDIAN);
  bytes.set(headerBytes, LENGTH_BYTES);
  bytes.set(attachment, LENGTH_BYTES + headerBytes.length);
  socket.send(bytes);
  return true;
}

/**
 * Throws if an attachment of `size` bytes would exceed the server's limit.
 * @param {number} size
 */
export function checkSize(size) {
  const maxBytes = state.about?.mostBytes ?? 0;
  if (size > maxBytes) {
    throw new Error(`that is more than the limit of ${maxBytes} bytes; use \`--limit bytes=N\``);
  }
}

/**
 * Sends a request and returns its reply, or throws the server's error message. The server handles requests in the order
 * of the calls.
 * @param {string} type
 * @param {object} [fields]
 * @param {Uint8Array} [attachment]
 * @returns {Promise<Reply>}
 */
export async function request(type, fields = {}, attachment = undefined) {
  checkSize(attachment?.length ?? 0);
  // `pattern` is the ID of the open pattern, so that the server can refuse an edit if another has been opened since.
  const header = { ...fields, type, id: nextId++, pattern: state.about?.number };
  if (!send(header, attachment)) {
    throw new Error(UNREACHABLE);
  }
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    state.slowRequests += 1;
    scheduleRedraw();
  }, SLOW_REQUEST_MS);
  state.openRequests += 1;
  scheduleRedraw();
  try {
    /** @type {Reply} */
    const reply = await new Promise((resolve, reject) => pendingRequests.set(header.id, { resolve, reject }));
    state.repliedRevision = reply.revision ?? state.repliedRevision;
    return reply;
  } finally {
    clearTimeout(timer);
    pendingRequests.delete(header.id);
    state.openRequests -= 1;
    state.slowRequests -= Number(isSlow);
    scheduleRedraw();
  }
}
