// @ts-check

// What the run found. A Ref is a place in model.texts, where 0 is "". Times are microseconds since 1970.

/**
 * @typedef {number} Ref
 * @typedef {{gid: number, sid: number, rev: number, priority: number, message: Ref, category: Ref, metadata?: Ref[],
 *   count: number, listed: number, key: string}} Rule
 * @typedef {{index: number, time: number, flow?: number, from: Ref, to: Ref, fromPort?: number, toPort?: number, protocol: Ref,
 *   app: Ref, capture: Ref, packet?: number, subject: Ref, fields?: Ref[], isBare?: boolean}} Common
 * @typedef {Common & {rule: number, buffer: Ref, offset: number, length: number, excerpt: [Ref, Ref, Ref], payload: number,
 *   marked?: [number, number], isPayloadLeftOut?: boolean}} Alert
 * @typedef {Common & {name: Ref, size: number, md5: Ref, sha1: Ref, sha256: Ref, isPartial?: boolean, isStored?: boolean}} Carried
 * @typedef {Alert | Carried} Entry
 * @typedef {{packets?: [number, number], bytes?: [number, number], alerts?: Alert[], files?: Carried[], priority?: number}} Flow
 * @typedef {{first: number, last: number, count: number}} Span
 * @typedef {Span & {shift: number, flows?: Record<string, number>}} Activity
 * @typedef {{texts: string[], payloads: string[], rules: Rule[], alerts: Alert[], files: Carried[], flows: Record<number, Flow>,
 *   activity: Activity, leftOut: Record<string, Span>}} Model
 */

/** @type {Model} */
let model;

/** @param {string} base64 */
function decode(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

async function loadModel() {
  const packed = new Blob([decode(JSON.parse(byId("model").textContent ?? ""))]);
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  model = { rules: [], alerts: [], files: [], ...(await new Response(unpacked).json()) };
  nameRules();
  for (const rule of model.rules) rule.listed = 0;
  model.alerts.forEach((alert, index) => {
    const flow = flowOf(alert);
    alert.index = index;
    ruleOf(alert).listed++;
    flow.priority = Math.min(flow.priority ?? Infinity, ruleOf(alert).priority);
    (flow.alerts ??= []).push(alert);
  });
  model.files.forEach((file, index) => {
    file.index = index;
    (flowOf(file).files ??= []).push(file);
  });
}

/** Gives each rule its name in the address: its sid, with a number if others have that too. */
function nameRules() {
  /** @type {Map<number, number>} */
  const seen = new Map();
  for (const rule of model.rules) {
    const others = seen.get(rule.sid) ?? 0;
    rule.key = others ? `${rule.sid}.${others}` : String(rule.sid);
    seen.set(rule.sid, others + 1);
  }
}

/** @param {Ref} ref */
const text = (ref) => model.texts[ref];
/** @param {Alert} alert */
const ruleOf = (alert) => model.rules[alert.rule];
/** @param {Entry} entry @returns {Flow} */
const flowOf = (entry) => model.flows[entry.flow ?? 0] ?? {};
/** @param {Entry} entry @returns {entry is Alert} */
const isAlert = (entry) => "rule" in entry;

/** A file is as grave as the alerts of its flow. @param {Entry} entry */
const priorityOf = (entry) => (isAlert(entry) ? ruleOf(entry).priority : (flowOf(entry).priority ?? Infinity));

/** @param {Ref[]} refs @returns {[string, string][]} */
const pairs = (refs = []) => Array.from({ length: refs.length / 2 }, (_, i) => [text(refs[2 * i]), text(refs[2 * i + 1])]);
