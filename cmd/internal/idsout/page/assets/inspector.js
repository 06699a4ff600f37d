// @ts-check

// All that is known of one alert or file.

/** @typedef {[string, ...(Node | string)[]]} Field */

/** @param {string} title @param {string} remark @param {...Node} tools */
const heading = (title, remark = "", ...tools) => element("div", "bar", element("h3", "", title), element("span", "faint", remark), ...tools);

const leftOutNote = () => element("p", "notice", "Left out, to keep the page within its bounds.");

/** Leaves out those with nothing to say. @param {Field[]} fields */
function fieldList(fields) {
  const rows = fields.filter(([, ...value]) => value.some(Boolean));
  return element("dl", "fields", ...rows.flatMap(([name, ...value]) => [element("dt", "", name), element("dd", "", ...value)]));
}

/** A link within the page. @param {Node | string} label @param {Partial<Choices>} changes @param {string} title */
function link(label, changes, title = "") {
  const button = element("button", "link", label);
  button.title = title;
  button.onclick = () => go(changes);
  return button;
}

/** @param {Entry} entry */
const choiceOf = (entry) => ({ view: isAlert(entry) ? "" : "files", item: String(entry.index + 1) });

/** Narrows the list, and uncovers it. @param {string} label @param {Partial<Choices>} filter @param {Entry} entry @param {string} title */
const filterLink = (label, filter, entry, title) => link(label, { ...filter, item: isNarrow() ? "" : choiceOf(entry).item }, title);

/** @param {Entry} entry @returns {Field[]} */
function placeFields(entry) {
  const { packets, bytes, alerts = [], files = [] } = flowOf(entry);
  /** @param {Ref} host @param {number} [port] */
  const end = (host, port) => filterLink(endpoint(host, port), { host: text(host) }, entry, "Show only this host");
  const contents = `${plural(alerts.length, "alert")}, ${plural(files.length, "file")}`;
  const onlyFlow = { ...NO_CHOICES, theme: choices.theme, view: choices.view, flow: String(entry.flow) };
  return [
    ["Time", `${dateAndClock(entry.time).join(" ")} UTC`],
    ["Hosts", end(entry.from, entry.fromPort), " → ", end(entry.to, entry.toPort)],
    ["Protocol", [entry.protocol, entry.app].filter(Boolean).map(text).join(", ")],
    ["Packet", [entry.packet && String(entry.packet), text(entry.capture)].filter(Boolean).join(" of ")],
    ["Flow", entry.flow ? filterLink(contents, onlyFlow, entry, "Show all of this flow") : ""],
    ["Sent", packets && bytes ? `client ${size(bytes[0])}, server ${size(bytes[1])}, in ${plural(packets[0] + packets[1], "packet")}` : ""],
  ];
}

/** Puts the items of a list under one name, and the fields of an item on one line. @param {[string, string][]} fields @returns {Field[]} */
function gatherFields(fields) {
  /** @type {Field[]} */
  const rows = [];
  let [lastItem, itemLine] = ["", element("div")];
  for (const [path, value] of fields) {
    const [, name = path, index, member] = path.match(/^(.*?)(\[\d+\])\.(.*)$/) ?? [];
    if (rows.at(-1)?.[0] !== name) rows.push([name]);
    if (!index || name + index !== lastItem) {
      itemLine = element("div");
      rows.at(-1)?.push(itemLine);
    }
    lastItem = name + index;
    itemLine.append(member ? element("span", "pair", element("span", "faint", member), fromTraffic(value)) : fromTraffic(value), " ");
  }
  return rows;
}

/** Has a section for each record that the entry came with, whatever its protocol. @param {Entry} entry @returns {Node[]} */
function transactionSections(entry) {
  if (entry.isBare) return [heading("Transaction"), leftOutNote()];
  /** @type {Map<string, [string, string][]>} */
  const sections = new Map();
  for (const [path, value] of pairs(entry.fields)) {
    const [, record = "", rest = path] = path.match(/^([^.[]+)(?:\[\d+\])?\.(.*)$/) ?? [];
    const title = path.slice(0, record ? -rest.length - 1 : 0);
    sections.set(title, [...(sections.get(title) ?? []), [rest, value]]);
  }
  return [...sections].flatMap(([title, fields]) => [heading(sectionTitle(title)), fieldList(gatherFields(fields))]);
}

/** @param {string} key of a record in EVE */
function sectionTitle(key) {
  const file = key.match(/^files\[(\d+)\]$/);
  if (file) return `File ${Number(file[1]) + 1} of the transaction`;
  return { "": "Also", metadata: "Variables", dataset: "Dataset", tunnel: "Tunnel" }[key] ?? key.toUpperCase();
}

/** @param {string} spelt */
const dimEscapes = (spelt) => spelt.split(/((?:\\x[0-9a-f]{2})+)/).map((run, i) => (i % 2 ? element("span", "escape", run) : run));

/** @param {Alert} alert @returns {Node[]} */
function matchSection(alert) {
  if (!alert.buffer) return [heading("Match"), element("p", "faint", "The rule matched no bytes: it tests headers, state or events.")];
  const [before, match, after] = alert.excerpt.map(text);
  const place = match ? `${plural(alert.length, "byte")} at ${number(alert.offset)} in ${text(alert.buffer)}` : `in ${text(alert.buffer)}`;
  return [heading("Match", place), element("pre", "traffic bytes excerpt", ...dimEscapes(before), match && element("mark", "", match), ...dimEscapes(after))];
}

/** @param {Alert} alert @returns {Node[]} */
function ruleSection(alert) {
  const rule = ruleOf(alert);
  /** @type {Field[]} */
  const fields = [
    ["Id", `${rule.gid}:${rule.sid}:${rule.rev}`],
    ["Class", text(rule.category)],
    ["Fired", filterLink(plural(rule.count, "time"), { rule: rule.key }, alert, "Show only this rule")],
    ...pairs(rule.metadata),
  ];
  return [heading("Rule"), fieldList(fields)];
}

/** Lists a few of the flow's files for an alert, or of its alerts for a file: those nearest in time. @param {Entry} entry @returns {Node[]} */
function relatedSection(entry) {
  const MOST = 8;
  /** @type {Entry[]} */
  const all = (isAlert(entry) ? flowOf(entry).files : flowOf(entry).alerts) ?? [];
  if (!all.length) return [];
  const distance = (/** @type {Entry} */ other) => Math.abs(other.time - entry.time);
  const nearest = all.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST).sort((a, b) => a.index - b.index);
  const items = nearest.map((other) => {
    const label = isAlert(other) ? ruleName(ruleOf(other)) : fromTraffic(fileName(other));
    const jump = link(label, { ...NO_CHOICES, theme: choices.theme, flow: String(entry.flow), ...choiceOf(other) });
    return element("li", toneOf(priorityOf(other)), jump, " ", element("span", "faint", isAlert(other) ? shortTime(other.time) : size(other.size)));
  });
  const remark = all.length > MOST ? `the ${MOST} nearest of ${number(all.length)}` : "";
  return [heading(isAlert(entry) ? "Files of this flow" : "Alerts of this flow", remark), element("ul", "evidence related", ...items)];
}

/** @param {Alert} alert @returns {Node[]} */
function alertDetails(alert) {
  const rule = ruleOf(alert);
  return [
    element("h2", toneOf(rule.priority), element("span", "tag", `priority ${rule.priority}`), ruleName(rule)),
    fieldList(placeFields(alert)),
    ...matchSection(alert),
    ...transactionSections(alert),
    ...payloadSection(alert),
    ...relatedSection(alert),
    ...ruleSection(alert),
  ];
}

/** @param {Carried} file @returns {Node[]} */
function fileDetails(file) {
  const hash = (/** @type {Ref} */ ref) => (ref ? element("code", "hash", text(ref)) : "");
  const state = file.isPartial ? "Only a part was seen, so no hash here is that of the whole file" : "Whole";
  return [
    element("h2", "files", element("span", "tag", "file"), fromTraffic(fileName(file))),
    fieldList(placeFields(file)),
    heading("Content"),
    fieldList([
      ["Size", plural(file.size, "byte")],
      ["State", state, file.isStored ? "; stored under its SHA-256" : ""],
      ["SHA-256", hash(file.sha256)],
      ["SHA-1", hash(file.sha1)],
      ["MD5", hash(file.md5)],
    ]),
    ...relatedSection(file),
    ...transactionSections(file),
  ];
}

/** @param {Entry | undefined} entry */
function drawInspector(entry) {
  const panel = byId("inspector");
  const hadFocus = panel.contains(document.activeElement);
  const close = element("button", "", "← Back to the list");
  close.id = "close";
  close.onclick = leaveInspector;
  const details = !entry ? [element("p", "faint", "Nothing is chosen.")] : isAlert(entry) ? alertDetails(entry) : fileDetails(entry);
  panel.replaceChildren(...(isNarrow() ? [close] : []), ...details);
  panel.scrollTop = 0;
  scrollToMark();
  if (hadFocus) panel.focus({ preventScroll: true });
}
