// @ts-check

// Ties the views to the reader's choices.

const narrowScreen = matchMedia("(max-width: 860px)");
const isNarrow = () => narrowScreen.matches;
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const orderBox = /** @type {HTMLSelectElement} */ (byId("order"));

/** @param {"rule" | "host"} name @returns {(group: Group) => void} */
const toggleFilter = (name) => (group) => go({ [name]: choices[name] === group.key ? "" : group.key, item: "" });

const ruleList = new List(byId("rules"), { rowHeight: 47, row: ruleRow, pick: toggleFilter("rule") });
const hostList = new List(byId("hosts"), { rowHeight: 32, row: hostRow, pick: toggleFilter("host") });
const entryList = new List(byId("entries"), {
  rowHeight: 69,
  row: entryRow,
  pick(entry, byKey) {
    go(choiceOf(entry));
    if (byKey) byId("inspector").focus();
  },
  move(entry) {
    if (!isNarrow()) go(choiceOf(entry), "browsing");
  },
});

function leaveInspector() {
  if (isNarrow()) go({ item: "" });
  byId("entries").focus();
}

function drawChips() {
  const time = chosenPeriod();
  const rule = model.rules.find(({ key }) => key === choices.rule);
  /** @type {[string | undefined, Partial<Choices>][]} */
  const filters = [
    [rule ? ruleName(rule) : choices.rule && `rule ${choices.rule}`, { rule: "" }],
    [choices.host, { host: "" }],
    [choices.flow && `flow ${choices.flow}`, { flow: "" }],
    [time && period(...time), { from: "", to: "" }],
  ];
  const chips = filters.flatMap(([label, undo]) => {
    if (!label) return [];
    const chip = element("button", "chip", element("span", "", label));
    chip.title = chip.ariaLabel = `Remove the filter: ${label}`;
    chip.onclick = () => {
      go(undo);
      byId("timeline").focus();
    };
    return [chip];
  });
  byId("chips").replaceChildren(...chips);
}

/** @param {string} id @param {string} title @param {number} shown @param {number} all @param {boolean} isPressed */
function drawTab(id, title, shown, all, isPressed) {
  byId(id).replaceChildren(title, element("span", "faint", shown === all ? number(all) : `${number(shown)} of ${number(all)}`));
  byId(id).ariaPressed = String(isPressed);
}

/** @param {string} noun @param {number} all */
const whyEmpty = (noun, all) => (all ? `No ${noun} fits the search and the filters.` : `There is no ${noun} in what was inspected.`);

/** @param {Found} found */
function drawGroups({ rules, hosts }) {
  const why = whyEmpty("alert", model.alerts.length);
  ruleList.show(rules, rules.findIndex(({ key }) => key === choices.rule), why);
  hostList.show(hosts, hosts.findIndex(({ key }) => key === choices.host), why);
  byId("rules-count").textContent = number(rules.length);
  byId("hosts-count").textContent = number(hosts.length);
}

/** Without a choice, the details are those of the first entry of the gravest rule. @param {Entry[]} entries */
function firstToShow(entries) {
  const lead = view.found.rules.find(({ key }) => !choices.rule || key === choices.rule)?.rule;
  return entries.find((entry) => !isAlert(entry) || ruleOf(entry) === lead);
}

/** On a narrow screen the details cover all else, which the keyboard must then pass over. @param {boolean} isCovered */
function cover(isCovered) {
  const wasCovered = document.body.classList.contains("covered");
  document.body.classList.toggle("covered", isCovered);
  document.querySelectorAll(".behind").forEach((part) => part.toggleAttribute("inert", isCovered));
  if (isCovered !== wasCovered) byId(isCovered ? "inspector" : "entries").focus({ preventScroll: true });
}

/** What was last drawn, so that a step through the list draws only the details. */
const view = { filters: "", found: /** @type {Found} */ ({ alerts: [], files: [], rules: [], hosts: [] }) };

function draw() {
  const { item, theme, ...filters } = choices;
  const showsFiles = choices.view === "files" || model.alerts.length === 0;
  const hasChanged = view.filters !== JSON.stringify(filters);
  if (hasChanged) Object.assign(view, { filters: JSON.stringify(filters), found: find() });
  const { alerts, files } = view.found;
  /** @type {[Entry[], Entry[], string]} */
  const [entries, all, noun] = showsFiles ? [files, model.files, "file"] : [alerts, model.alerts, "alert"];

  document.documentElement.dataset.theme = theme;
  if (hasChanged) {
    if (searchBox.value !== choices.search) searchBox.value = choices.search;
    orderBox.value = choices.order && "priority";
    drawChips();
    drawTab("show-alerts", "Alerts", alerts.length, model.alerts.length, !showsFiles);
    drawTab("show-files", "Files", files.length, model.files.length, showsFiles);
    drawTimeline(entries, noun);
    drawGroups(view.found);
  }

  const wanted = all[Number(item) - 1];
  const chosen = entries.includes(wanted) ? wanted : isNarrow() ? undefined : firstToShow(entries);
  const place = chosen ? entries.indexOf(chosen) : -1;
  if (place >= 0 || hasChanged) entryList.show(entries, place, whyEmpty(noun, all.length));
  cover(isNarrow() && chosen !== undefined);
  drawPin(chosen);
  drawInspector(chosen);
}

function drawAnew() {
  view.filters = "";
  draw();
}

function offerChoices() {
  byId("theme").onclick = () => {
    switchTheme();
    go({ theme: document.documentElement.dataset.theme });
  };
  byId("show-alerts").onclick = () => go({ view: "", item: "" });
  byId("show-files").onclick = () => go({ view: "files", item: "" });
  orderBox.onchange = () => go({ order: orderBox.value, item: "" });
  searchBox.oninput = () => go({ search: searchBox.value, item: "" }, "typing");
  searchBox.onkeydown = (event) => {
    if (event.key === "Enter") byId("entries").focus();
  };
  byId("inspector").onkeydown = (event) => {
    if (event.key === "Escape") leaveInspector();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === searchBox) return;
    event.preventDefault();
    searchBox.focus();
    searchBox.select();
  });
  addEventListener("popstate", () => {
    readAddress();
    draw();
  });
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) drawAnew();
    width = innerWidth;
  });
  offerBrush();
}

async function start() {
  await loadModel();
  const hasEntries = model.alerts.length + model.files.length > 0;
  byId("plain").hidden = true;
  byId("theme").hidden = false;
  byId("when").hidden = !hasEntries && !model.activity.flows;
  byId("groups").hidden = byId("show-alerts").hidden = orderBox.hidden = model.alerts.length === 0;
  byId("asking").hidden = byId("desk").hidden = !hasEntries;
  offerChoices();
  readAddress();
  draw();
  document.body.dataset.ready = "true";
}

start();
