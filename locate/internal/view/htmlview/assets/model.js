// @ts-check
"use strict";

// The types that model.go writes, with the links that load adds.
/** @typedef {{object: string, symbol?: string, offset: string, address?: string, shared?: boolean}} Target */
/** @typedef {{line?: number, address?: string, text: string, role?: string, l1_misses?: number, misses?: number, samples?: number}} Row */
/** @typedef {{title: string, isAttack: boolean, tone: string, place: number, targets?: Target[]}} Finding */
/**
 * @typedef {object} Place A function or loop, over all its contexts.
 * @property {boolean} [isLoop]
 * @property {string} name
 * @property {string} where
 * @property {string} [object]
 * @property {string} [address]
 * @property {number} [iterations]
 * @property {number[]} [values]
 * @property {string} [pattern]
 * @property {number} [line]
 * @property {Target[]} [data]
 * @property {Row[]} [source]
 * @property {Row[]} [disassembly]
 * @property {Context[]} contexts
 * @property {Finding[]} findings
 */
/**
 * @typedef {object} Context A node of the tree.
 * @property {number} parent
 * @property {number} place
 * @property {number[]} values
 * @property {number} [entries]
 * @property {number} [iterations]
 * @property {number[]} [findings]
 * @property {number} [omitted]
 * @property {boolean} [recursive]
 * @property {Context[]} children
 * @property {number} leaves
 * @property {Finding} [leadsTo] The gravest finding at or beneath it.
 */
/** @typedef {{metrics: {name: string, label: string}[], lead: number, source: string, places: Place[], nodes: Context[], findings: Finding[]}} Model */

/** Spells out what could hide or reorder the text around it. @param {string} text */
const harmless = (text) =>
  text.replace(/[^\P{Cc}\t]|\p{Bidi_Control}/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** @param {string} json @returns {Model} */
function load(json) {
  /** @type {Model} */
  const loaded = JSON.parse(json, (_, value) => (typeof value === "string" ? harmless(value) : value));
  for (const place of loaded.places) Object.assign(place, { contexts: [], findings: [] });
  for (const finding of loaded.findings) loaded.places[finding.place].findings.push(finding);
  for (const node of loaded.nodes) {
    Object.assign(node, { children: [], leaves: 0 });
    loaded.nodes[node.parent]?.children.push(node);
    loaded.places[node.place].contexts.push(node);
  }
  for (const node of loaded.nodes.toReversed()) {
    node.leaves ||= 1;
    const own = loaded.findings[node.findings?.[0] ?? -1];
    if (own && !node.leadsTo?.isAttack) node.leadsTo = own;
    const parent = loaded.nodes[node.parent];
    if (!parent) continue;
    parent.leaves += node.leaves;
    if (node.leadsTo && !parent.leadsTo?.isAttack) parent.leadsTo = node.leadsTo;
  }
  return loaded;
}

const model = load(document.getElementById("model")?.textContent ?? "");
const root = model.nodes[0];

/** What the reader has picked. Every view redraws from it. */
const view = {
  metric: model.lead,
  /** @type {Place | undefined} */ place: undefined,
  /** @type {Context | undefined} */ context: undefined,
};

/** @param {Context} node */
const placeOf = (node) => model.places[node.place];
/** Where nothing was measured, each path weighs the same. @param {Context} node */
const weight = (node) => node.values[view.metric] ?? node.leaves;
/** @param {Context} node */
const shareOf = (node) => weight(node) / (weight(root) || 1);
/** @param {Context[]} nodes */
const heaviestFirst = (nodes) => nodes.toSorted((a, b) => weight(b) - weight(a));
/** @param {Place} place */
const labelOf = (place) => (place.isLoop ? `loop ${place.where}` : place.name);
/** @param {Finding | undefined} finding */
const toneOf = (finding) => finding?.tone ?? "";

/** Returns the nodes from the root down to one. @param {Context} node */
function pathTo(node) {
  const path = [];
  for (let step = node; step; step = model.nodes[step.parent]) path.push(step);
  return path.reverse();
}

/** @param {Context} node */
function classesOf(node) {
  const own = model.findings[node.findings?.[0] ?? -1];
  return [
    placeOf(node).isLoop ? "loop" : "function",
    node.leadsTo ? "guilty" : "",
    own ? "named" : "",
    toneOf(own ?? node.leadsTo),
    node === view.context ? "chosen" : "",
  ].join(" ");
}

/** @param {Context} node */
function tooltipOf(node) {
  const place = placeOf(node);
  const lines = [place.isLoop ? `${labelOf(place)} in ${place.name}` : place.name];
  model.metrics.forEach(({ label }, i) => node.values[i] && lines.push(`${label}: ${number(node.values[i])}`));
  return lines.join("\n");
}
