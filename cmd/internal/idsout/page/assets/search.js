// @ts-check

// Which alerts and files the choices leave.

/**
 * A group is the alerts of a rule or of a host. Its rule is that of the first.
 * @typedef {{key: string, priority: number, count: number, rule: Rule, rules: Set<number>}} Group
 * @typedef {{alerts: Alert[], files: Carried[], rules: Group[], hosts: Group[]}} Found
 */

/** @type {{texts: string[], payloads: string[]} | undefined} */
let folded;

function foldModel() {
  const decoder = new TextDecoder();
  return {
    texts: model.texts.map((each) => each.toLowerCase()),
    payloads: model.payloads.map((each) => decoder.decode(decode(each)).toLowerCase()),
  };
}

/** Looks at each text once, however many entries have it. @param {string} term @returns {(entry: Entry) => boolean} */
function finder(term) {
  folded ??= foldModel();
  const inText = folded.texts.map((each) => each.includes(term));
  const inPayload = folded.payloads.map((each) => each.includes(term));
  const inValues = (/** @type {Ref[]} */ refs = []) => refs.some((ref, i) => i % 2 === 1 && inText[ref]);
  const inRule = model.rules.map(
    (rule) => inText[rule.message] || inText[rule.category] || inValues(rule.metadata) || `${rule.gid}:${rule.sid}:${rule.rev}`.includes(term),
  );
  const figure = /^\d+$/.test(term) ? Number(term) : NaN;
  const hasPort = /:\d+$/.test(term);

  /** @param {Entry} e */
  const inCommon = (e) =>
    inText[e.from] || inText[e.to] || inText[e.subject] || inText[e.protocol] || inText[e.app] || inValues(e.fields) ||
    e.fromPort === figure || e.toPort === figure || e.packet === figure || e.flow === figure || (hasPort && route(e).includes(term));
  /** @param {Alert} a */
  const inAlert = (a) =>
    inRule[a.rule] || inText[a.buffer] || inPayload[a.payload] || a.excerpt.map((ref) => folded?.texts[ref]).join("").includes(term);
  /** @param {Carried} f */
  const inFile = (f) => inText[f.name] || inText[f.md5] || inText[f.sha1] || inText[f.sha256];
  return (entry) => inCommon(entry) || (isAlert(entry) ? inAlert(entry) : inFile(entry));
}

/** Every word or "phrase" must be found, and none with a minus before it. @param {string} query */
function search(query) {
  let { alerts, files } = model;
  for (const [, minus, phrase, word] of query.toLowerCase().matchAll(/(-?)(?:"([^"]*)"?|(\S+))/g)) {
    const term = phrase ?? word;
    if (!term) continue;
    const has = finder(term);
    const isKept = (/** @type {Entry} */ entry) => has(entry) !== Boolean(minus);
    alerts = alerts.filter(isKept);
    files = files.filter(isKept);
  }
  return { query, alerts, files };
}

/** @type {ReturnType<typeof search> | undefined} */
let searched;

/** @param {Alert[]} alerts @param {(alert: Alert) => string[]} keysOf @returns {Group[]} gravest first, then commonest */
function group(alerts, keysOf) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const alert of alerts) {
    const rule = ruleOf(alert);
    for (const key of keysOf(alert)) {
      const known = groups.get(key) ?? { key, priority: rule.priority, count: 0, rule, rules: new Set() };
      known.priority = Math.min(known.priority, rule.priority);
      known.count++;
      known.rules.add(alert.rule);
      groups.set(key, known);
    }
  }
  return [...groups.values()].sort((a, b) => a.priority - b.priority || b.count - a.count || a.rule.sid - b.rule.sid);
}

/** Each list of groups ignores its own choice, so that the others stay in sight. @returns {Found} */
function find() {
  if (searched?.query !== choices.search) searched = search(choices.search);
  const [from, to] = chosenPeriod() ?? [-Infinity, Infinity];
  const flow = Number(choices.flow);
  const host = model.texts.indexOf(choices.host);
  const isInScope = (/** @type {Entry} */ entry) => entry.time >= from && entry.time < to && (!choices.flow || entry.flow === flow);
  const hasHost = (/** @type {Entry} */ entry) => !choices.host || entry.from === host || entry.to === host;
  const hasRule = (/** @type {Alert} */ alert) => !choices.rule || ruleOf(alert).key === choices.rule;
  const flowsOfRule = new Set(choices.rule ? model.alerts.filter(hasRule).map((alert) => alert.flow) : []);

  const alerts = searched.alerts.filter(isInScope);
  const ofHost = alerts.filter(hasHost);
  /** @type {<T extends Entry>(entries: T[]) => T[]} */
  const ordered = (entries) => (choices.order ? entries.sort((a, b) => priorityOf(a) - priorityOf(b) || 0) : entries);
  return {
    alerts: ordered(ofHost.filter(hasRule)),
    files: ordered(searched.files.filter((file) => isInScope(file) && hasHost(file) && (!choices.rule || flowsOfRule.has(file.flow)))),
    rules: group(ofHost, (alert) => [ruleOf(alert).key]),
    hosts: group(alerts.filter(hasRule), (alert) => (alert.from === alert.to ? [text(alert.from)] : [text(alert.from), text(alert.to)])),
  };
}
