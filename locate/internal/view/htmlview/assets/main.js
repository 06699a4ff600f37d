// @ts-check

// Ties the views to the reader's choices.

/** Returns the context that a finding names, or else the heaviest. @param {Place} place @returns {Context | undefined} */
function mainContext(place) {
  const contexts = heaviestFirst(place.contexts);
  return contexts.find((context) => context.findings) ?? contexts[0];
}

const hasTree = model.nodes.length > 1;

/** @param {Place | undefined} place @param {Context} [context] */
function choose(place, context = place && mainContext(place)) {
  Object.assign(view, { place, context });
  drawInspector();
  if (loops.length) drawTable();
  if (!hasTree) return;
  if (context) reveal(context);
  if (context && !pathTo(context).includes(zoomed)) zoomed = root;
  drawGraph();
  drawFlame();
  scrollToChoice(byId("graph"));
  scrollToChoice(byId("flame"));
}

function offerMetrics() {
  const select = /** @type {HTMLSelectElement} */ (byId("metric"));
  select.append(...model.metrics.map(({ label }) => new Option(label)));
  select.selectedIndex = view.metric;
  select.onchange = () => {
    view.metric = select.selectedIndex;
    Object.assign(listing, { sortedBy: "", descending: true });
    chooseGraphNodes();
    choose(view.place, view.context);
  };
  byId("weigh").hidden = model.metrics.length === 0;
}

function start() {
  byId("theme").hidden = false;
  byId("theme").onclick = switchTheme;
  byId("tree").hidden = !hasTree;
  byId("loops").hidden = loops.length === 0;
  byId("unzoom").onclick = () => zoomTo(root);
  byId("filter").oninput = drawTable;
  byId("more-loops").onclick = () => {
    listing.rows += TABLE.perClick;
    drawTable();
  };
  document.querySelectorAll(".finding summary").forEach((summary, i) => {
    summary.addEventListener("click", () => choose(model.places[model.findings[i].place]));
  });
  offerMetrics();

  const cost = (/** @type {Place} */ place) => place.values?.[view.metric] ?? 0;
  const first = model.places[model.findings[0]?.place] ?? loops.toSorted((a, b) => cost(b) - cost(a))[0];
  if (hasTree) {
    chooseGraphNodes();
    addEventListener("resize", () => [drawGraph, drawFlame].forEach((draw) => draw()));
  }
  choose(first);
  document.body.dataset.ready = "true";
}

start();
