// @ts-check

// The chosen loop: its figures, what it watches, and its code.

const LINE = 64n;
const PAGE = 4096n;
const SIMULATED = "Misses are simulated. Those that a prefetcher would hide, and those in callees, are not listed.";
const INSPECTOR = { maxRegions: 6, maxOffsets: 16 };

/** @type {["misses" | "l1_misses" | "samples", string][]} */
const CHARGES = [["l1_misses", "L1 misses"], ["misses", "misses"], ["samples", "samples"]];

/** @param {Place} place @param {Context | undefined} context */
function figuresOf(place, context) {
  const fields = element("dl", "fields");
  /** @param {string} label @param {Node | string | undefined} value */
  const add = (label, value) => value && fields.append(element("dt", "", label), element("dd", "", value));
  add("Code", place.object && element("code", "", `${place.object}+${place.address ?? "0x0"}`));
  if (context?.entries) {
    const entries = context.entries === 1 ? "entered once" : `entered ${plural(context.entries, "time")}`;
    add("Ran", context.iterations === undefined ? entries : `${plural(context.iterations, "iteration")}, ${entries}`);
  }
  if (context && model.metrics.length) {
    add("Weight", `${number(weight(context))} ${model.metrics[view.metric].label}, ${percent(shareOf(context))} of the run, with all beneath it`);
  }
  if (place.contexts.length > 1) add("Paths", `one of ${number(place.contexts.length)} that lead here`);
  if (context?.omitted) add("Left out", `${plural(context.omitted, "light node")} beneath it`);
  add("Pattern", place.pattern);
  return fields;
}

/** Draws a page of memory, with a mark on each watched line. @param {Target[]} targets */
function pageOf(targets) {
  const addresses = targets.map((target) => BigInt(target.address ?? target.offset));
  const lines = new Set(addresses.map((address) => Number((address % PAGE) / LINE)));
  const pages = new Set(addresses.map((address) => address / PAGE)).size;
  const cells = Array.from({ length: Number(PAGE / LINE) }, (_, line) => element("i", lines.has(line) ? "watched" : ""));
  const offsets = targets.slice(0, INSPECTOR.maxOffsets).map((target) => `+${target.offset}`);
  if (targets.length > offsets.length) offsets.push("…");
  const within = pages > 1 ? `${number(pages)} pages, laid over each other` : "one 4 KiB page";
  return [element("div", "lines", ...cells), element("p", "caption", `${plural(targets.length, "line")} in ${within}: ${offsets.join(" ")}`)];
}

/** @param {Place} place */
function memoryOf(place) {
  const attack = place.findings.find((finding) => finding.isAttack);
  const targets = (attack ? attack.targets : place.data) ?? [];
  if (!targets.length) return attack ? [element("h3", "", "What it watches"), element("p", "faint", "The report could not name the lines.")] : [];
  const regions = [...Map.groupBy(targets, ({ symbol, object }) => (symbol ? `${symbol} in ${object}` : object))];
  const parts = [element("h3", "", attack ? "What it watches" : "What it misses on")];
  for (const [name, members] of regions.slice(0, INSPECTOR.maxRegions)) {
    const sharing = members.some((target) => target.shared) ? " shared with other processes" : "";
    parts.push(element("div", "memory", element("code", "", name), element("span", "faint", sharing), ...(attack ? pageOf(members) : [])));
  }
  if (regions.length > INSPECTOR.maxRegions) parts.push(element("p", "faint", `And ${regions.length - INSPECTOR.maxRegions} more.`));
  return parts;
}

/** Lights up a line of source together with its instructions. @param {number | undefined} line */
function link(line) {
  for (const row of byId("inspector").querySelectorAll("tr[data-line]")) row.classList.toggle("linked", row.getAttribute("data-line") === String(line));
}

/** @param {string} title @param {Row[] | undefined} rows @param {Place} place */
function listingOf(title, rows, place) {
  if (!rows?.length) return [];
  const charges = CHARGES.map(([key, label]) => ({ key, label, most: Math.max(...rows.map((row) => row[key] ?? 0)) })).filter(({ most }) => most);
  const indent = Math.min(...rows.filter((row) => row.text.trim()).map((row) => row.text.search(/\S/)));
  const body = element("tbody");
  for (const row of rows) {
    const code = element("td", "code", row.text.slice(indent));
    if (row.role) code.append(element("span", row.role === "flush" ? "tag flush" : "tag timer", row.role));
    const isStatement = !row.address && row.line === place.line;
    const line = element("tr", isStatement ? "statement" : "", element("td", "number faint", row.address ?? String(row.line)), code);
    line.append(...charges.map(({ key, most }) => heatCell(row[key], most)));
    if (row.line) line.dataset.line = String(row.line);
    line.onmouseenter = () => link(row.line);
    body.append(line);
  }
  body.onmouseleave = () => link(undefined);
  const headings = element("tr", "", element("th"), element("th"), ...charges.map(({ label }) => element("th", "number", label)));
  const table = element("table", "", charges.length ? element("thead", "", headings) : "", body);
  return [element("h3", "", title), element("div", "listing scroll", table)];
}

function drawInspector() {
  const { place, context } = view;
  const inspector = byId("inspector");
  inspector.hidden = !place;
  if (!place) return;
  inspector.className = `panel ${place.findings.length ? "named" : "loop"} ${toneOf(place.findings[0])}`;
  const tags = place.findings.map((finding) => element("span", `tag ${toneOf(finding)}`, finding.title));
  const title = place.isLoop ? [`The loop at ${place.where} `, element("span", "faint", `in ${place.name}`)] : [`${place.name} `, element("span", "faint", place.where)];
  const code = [...listingOf("Source", place.source, place), ...listingOf("Disassembly", place.disassembly, place)];
  if (!code.length) code.push(element("p", "faint", "The report holds the code of its findings and its costliest loops only."));
  else if (model.source === "simulated") code.push(element("p", "caption", SIMULATED));
  inspector.replaceChildren(element("div", "bar", element("h2", "", ...title), ...tags), figuresOf(place, context), ...memoryOf(place), ...code);
  inspector.scrollTop = 0;
}
