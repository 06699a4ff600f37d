// @ts-check

// An alert's payload, as text or as a dump, with the match marked.

/** @param {number} byte */
const hex = (byte) => byte.toString(16).padStart(2, "0");
/** @param {number} byte */
const isPrintable = (byte) => byte >= 0x20 && byte <= 0x7e;
/** @param {number} byte */
const dotted = (byte) => (isPrintable(byte) ? String.fromCharCode(byte) : ".");

/** @param {Uint8Array} bytes */
function looksLikeText(bytes) {
  const LEAST_SHARE = 0.75;
  return bytes.filter((byte) => isPrintable(byte) || byte === 0x0a || byte === 0x0d).length >= LEAST_SHARE * bytes.length;
}

/** Shows every byte, so the ends of lines are spelt out too. @param {Uint8Array} bytes @returns {(Node | string)[]} */
function spell(bytes) {
  /** @type {Record<string, string>} */
  const names = { "\r": "\\r", "\n": "\\n\n", "\t": "\\t" };
  const escape = (/** @type {string} */ letter) => names[letter] ?? `\\x${hex(letter.charCodeAt(0))}`;
  const runs = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("").split(/([^ -~]+)/);
  return runs.map((run, i) => (i % 2 ? element("span", "escape", Array.from(run, escape).join("")) : run));
}

/**
 * @param {Uint8Array} bytes @param {[number, number]} marked which may reach beyond them
 * @param {(part: Uint8Array) => (Node | string)[]} render
 */
function withMark(bytes, marked, render) {
  const [start, end] = marked.map((at) => Math.max(at, 0));
  const match = bytes.subarray(start, end);
  const middle = match.length ? [element("mark", "", ...render(match))] : [];
  return [...render(bytes.subarray(0, start)), ...middle, ...render(bytes.subarray(end))];
}

/** @param {Uint8Array} bytes @param {[number, number]} marked @param {number} perRow */
function dump(bytes, [start, end], perRow) {
  const rows = [];
  for (let at = 0; at < bytes.length; at += perRow) {
    const row = bytes.subarray(at, at + perRow);
    /** @type {[number, number]} */
    const marked = [start - at, end - at];
    rows.push(
      element("span", "escape", `${at.toString(16).padStart(4, "0")}  `),
      ...withMark(row, marked, (part) => [Array.from(part, (byte) => `${hex(byte)} `).join("")]),
      " ".repeat(1 + 3 * (perRow - row.length)),
      ...withMark(row, marked, (part) => [Array.from(part, dotted).join("")]),
      "\n",
    );
  }
  return rows;
}

function scrollToMark() {
  const view = byId("inspector").querySelector(".payload");
  const mark = view?.querySelector("mark");
  if (view && mark) view.scrollTop = mark.offsetTop - view.clientHeight / 2;
}

/** @param {Alert} alert @returns {Node[]} */
function payloadSection(alert) {
  const WIDTH_FOR_16 = 560;
  if (alert.isPayloadLeftOut) return [heading("Payload"), leftOutNote()];
  if (!alert.payload) return [];
  const bytes = decode(model.payloads[alert.payload]);
  const marked = alert.marked ?? [0, 0];
  const view = element("pre");
  const toggle = element("button");
  let isText = looksLikeText(bytes);
  const show = () => {
    view.className = `traffic bytes payload ${isText ? "" : "dump"}`;
    view.replaceChildren(...(isText ? withMark(bytes, marked, spell) : dump(bytes, marked, byId("inspector").clientWidth < WIDTH_FOR_16 ? 8 : 16)));
    toggle.textContent = isText ? "As hex" : "As text";
  };
  toggle.onclick = () => {
    isText = !isText;
    show();
    scrollToMark();
  };
  show();
  return [heading("Payload", plural(bytes.length, "byte"), toggle), view];
}
