// @ts-check

// The sortable table of loops.

/** @typedef {{label: string, metric?: number, value: (place: Place) => number | string}} Column */

const TABLE = { firstRows: 10, perClick: 200, always: ["misses", "l1_misses", "native_misses", "samples", "instructions", "flushes"] };
const loops = model.places.filter((place) => place.isLoop);
const listing = { rows: TABLE.firstRows, sortedBy: "", descending: true };
const collator = new Intl.Collator("en", { numeric: true });

function columns() {
  /** @type {Column[]} */
  const list = [{ label: "Loop", value: (place) => `${place.where} ${place.name}` }];
  if (loops.some((place) => place.iterations !== undefined)) list.push({ label: "iterations", value: (place) => place.iterations ?? 0 });
  model.metrics.forEach(({ name, label }, metric) => {
    if (metric === view.metric || TABLE.always.includes(name)) list.push({ label, metric, value: (place) => place.values?.[metric] ?? 0 });
  });
  return list;
}

/** @param {Column} column @param {Column} sorted */
function heading(column, sorted) {
  const isName = column.label === "Loop";
  const button = element("button", column === sorted ? "chosen" : "", column.label);
  const cell = element("th", isName ? "" : "number", button);
  if (column === sorted) cell.ariaSort = listing.descending ? "descending" : "ascending";
  button.onclick = () => {
    Object.assign(listing, { sortedBy: column.label, descending: column === sorted ? !listing.descending : !isName });
    drawTable();
  };
  return cell;
}

/** @param {Place} place @param {Column[]} figures */
function loopRow(place, figures) {
  const tags = place.findings.map((finding) => element("span", `tag ${toneOf(finding)}`, finding.title));
  const name = element("td", "name", ...tags, element("code", "", place.where), " ", element("span", "faint", place.name));
  name.title = [`${place.where} in ${place.name}`, place.pattern ?? ""].join("\n").trim();
  const row = element("tr", `loop ${place === view.place ? "chosen" : ""}`, name);
  for (const { value, metric } of figures) {
    const figure = Number(value(place));
    row.append(metric === view.metric ? heatCell(figure, weight(root)) : element("td", "number", figure ? number(figure) : ""));
  }
  onActivate(row, () => choose(place));
  return row;
}

function drawTable() {
  const all = columns();
  const sorted = all.find(({ label }) => label === listing.sortedBy) ?? all.find(({ metric }) => metric === view.metric) ?? all[0];
  const wanted = /** @type {HTMLInputElement} */ (byId("filter")).value.toLowerCase();
  const matching = loops.filter((place) => String(all[0].value(place)).toLowerCase().includes(wanted));
  matching.sort((a, b) => {
    const [x, y] = [sorted.value(a), sorted.value(b)];
    const order = typeof x === "number" ? x - Number(y) : collator.compare(x, String(y));
    return listing.descending ? -order : order;
  });

  const table = /** @type {HTMLTableElement} */ (byId("loops").querySelector("table"));
  redraw(table.createTHead(), [element("tr", "", ...all.map((column) => heading(column, sorted)))]);
  redraw(table.tBodies[0], matching.slice(0, listing.rows).map((place) => loopRow(place, all.slice(1))));
  byId("more-loops").hidden = matching.length <= listing.rows;
  byId("more-loops").textContent = `Show more of ${plural(matching.length, "loop")}`;
}
