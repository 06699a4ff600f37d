// @ts-check

// The reader's choices live in the address, so they can be reloaded, sent on and taken back.

/** @typedef {Record<"search" | "rule" | "host" | "flow" | "from" | "to" | "view" | "order" | "item" | "theme", string>} Choices */

/** @type {Choices} */
const NO_CHOICES = { search: "", rule: "", host: "", flow: "", from: "", to: "", view: "", order: "", item: "", theme: "" };
const choices = { ...NO_CHOICES };

/** Browsers refuse to rewrite the address as often as a held key repeats. */
const REWRITE_DELAY_MS = 150;
const lastStep = { kind: "", rewrite: 0 };

function readAddress() {
  clearTimeout(lastStep.rewrite);
  Object.assign(lastStep, { kind: "", rewrite: 0 });
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of /** @type {(keyof Choices)[]} */ (Object.keys(choices))) choices[name] = given.get(name) ?? "";
}

const address = () => `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;

function rewriteAddress() {
  clearTimeout(lastStep.rewrite);
  if (lastStep.rewrite) history.replaceState(null, "", address());
  lastStep.rewrite = 0;
}

/**
 * Makes a step that Back undoes. Steps of one kind in a row, such as the letters of a word, are one.
 * @param {Partial<Choices>} changes @param {string} kind
 */
function go(changes, kind = "") {
  if (kind && kind === lastStep.kind) {
    Object.assign(choices, changes);
    clearTimeout(lastStep.rewrite);
    lastStep.rewrite = setTimeout(rewriteAddress, REWRITE_DELAY_MS);
  } else {
    rewriteAddress();
    const before = address();
    Object.assign(choices, changes);
    if (address() === before) return;
    history.pushState(null, "", address());
  }
  lastStep.kind = kind;
  draw();
}

/** No capture has a time beyond this, and a Date can hold it. */
const END_OF_TIME = 1e17;

/** @returns {[number, number] | undefined} the chosen time, without its end */
function chosenPeriod() {
  const [from, to] = [Number(choices.from), Number(choices.to)];
  const isTime = (/** @type {number} */ time) => Number.isInteger(time) && Math.abs(time) < END_OF_TIME;
  return isTime(from) && isTime(to) && from < to ? [from, to] : undefined;
}
