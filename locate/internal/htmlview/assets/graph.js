// @ts-check

// The tree as a graph: the paths to findings and the heaviest nodes, with the rest a click away.

const BOX = { width: 164, height: 38, across: 14, down: 22, margin: 16, letters: 22, restWidth: 70 };
const GRAPH = { firstNodes: 16, firstLeaves: 4, minShare: 0.02, perClick: 3, minScale: 0.8, firstFindings: 4 };

/** @type {Set<Context>} */
const shown = new Set();

/** @param {Context} node */
function reveal(node) {
  for (const step of pathTo(node)) shown.add(step);
}

function chooseGraphNodes() {
  shown.clear();
  shown.add(root);
  for (const finding of model.findings.slice(0, GRAPH.firstFindings)) {
    const context = mainContext(model.places[finding.place]);
    if (context) reveal(context);
  }
  const isLeaf = (/** @type {Context} */ node) => !node.children.some((child) => shown.has(child));
  let leaves = [...shown].filter(isLeaf).length;
  // A parent weighs at least as much as its child, and the sort is stable, so it comes first.
  for (const node of heaviestFirst(model.nodes)) {
    const parent = model.nodes[node.parent];
    if (shown.size >= GRAPH.firstNodes || shareOf(node) < GRAPH.minShare) break;
    if (shown.has(node) || !shown.has(parent)) continue;
    if (!isLeaf(parent) && ++leaves > GRAPH.firstLeaves) continue;
    shown.add(node);
  }
}

/**
 * @typedef {object} Box
 * @property {Context} node
 * @property {Context[]} [rest] The children that it stands for, if it is not the node itself.
 * @property {Box[]} children
 * @property {number} width
 * @property {number} offset Of its centre from its parent's.
 * @property {[number, number][]} outline The left and right edges at each depth, from its centre.
 */

/** Packs each subtree against the outline of those to its left. @param {Context} node @returns {Box} */
function layOut(node) {
  const sorted = heaviestFirst(node.children);
  const children = sorted.filter((child) => shown.has(child)).map(layOut);
  const rest = sorted.filter((child) => !shown.has(child));
  const half = BOX.restWidth / 2;
  if (rest.length) children.push({ node, rest, children: [], width: BOX.restWidth, offset: 0, outline: [[-half, half]] });

  /** @type {[number, number][]} */
  const below = [];
  for (const child of children) {
    child.offset = Math.max(0, ...child.outline.slice(0, below.length).map(([left], depth) => below[depth][1] + BOX.across - left));
    child.outline.forEach(([left, right], depth) => (below[depth] = [below[depth]?.[0] ?? left + child.offset, right + child.offset]));
  }
  const centre = (children.findLast((child) => !child.rest)?.offset ?? 0) / 2;
  for (const child of children) child.offset -= centre;
  /** @type {[number, number][]} */
  const outline = below.map(([left, right]) => [left - centre, right - centre]);
  return { node, children, width: BOX.width, offset: 0, outline: [[-BOX.width / 2, BOX.width / 2], ...outline] };
}

/** @param {Context} node */
function detailOf(node) {
  const parts = (node.findings ?? []).slice(0, 1).map((i) => model.findings[i].title);
  if (!parts.length && node.iterations !== undefined) parts.push(`${compact(node.iterations)} iterations`);
  if (!parts.length && node.recursive) parts.push("recursive");
  if (!parts.length && (node.entries ?? 0) > 1) parts.push(`${compact(node.entries ?? 0)} calls`);
  if (model.metrics.length) parts.push(percent(shareOf(node)));
  return parts.join(" · ");
}

/** @param {Context} node @param {number} x @param {number} y */
function drawNode(node, x, y) {
  const place = placeOf(node);
  const [left, radius, detail] = [x - BOX.width / 2, place.isLoop ? BOX.height / 2 : 5, detailOf(node)];
  const group = shape(
    "g",
    { class: classesOf(node), role: "button" },
    shape("title", {}, tooltipOf(node)),
    shape("rect", { class: "halo", x: left - 4, y: y - 4, width: BOX.width + 8, height: BOX.height + 8, rx: radius + 4 }),
    shape("rect", { class: "box", x: left, y, width: BOX.width, height: BOX.height, rx: radius }),
    shape("text", { x, y: y + (detail ? 16 : 23) }, place.isLoop ? `↻ ${shorten(place.where, BOX.letters - 3)}` : shorten(place.name, BOX.letters)),
    shape("text", { class: "detail", x, y: y + 30 }, detail),
  );
  onActivate(group, () => choose(place, node));
  return group;
}

/** @param {Context[]} rest @param {number} x @param {number} y */
function drawRest(rest, x, y) {
  const group = shape(
    "g",
    { class: "rest", role: "button" },
    shape("title", {}, "Show more"),
    shape("rect", { class: "box", x: x - BOX.restWidth / 2, y, width: BOX.restWidth, height: 22, rx: 11 }),
    shape("text", { class: "detail", x, y: y + 15 }, `+${compact(rest.length)} more`),
  );
  onActivate(group, () => {
    for (const node of [...rest.filter((child) => child.leadsTo), ...rest].slice(0, GRAPH.perClick)) shown.add(node);
    drawGraph();
  });
  return group;
}

function drawGraph() {
  const top = layOut(root);
  const left = Math.min(...top.outline.map(([edge]) => edge)) - BOX.margin;
  const width = Math.max(...top.outline.map(([, edge]) => edge)) + BOX.margin - left;
  const height = top.outline.length * (BOX.height + BOX.down) - BOX.down + 2 * BOX.margin;
  const scale = Math.max(GRAPH.minScale, Math.min(1, (byId("graph").clientWidth - 2) / width));
  const picture = shape("svg", { width: width * scale, height: height * scale, viewBox: `${left} ${-BOX.margin} ${width} ${height}` });

  /** @param {Box} box @param {number} x @param {number} y */
  const draw = (box, x, y) => {
    const [bottom, next] = [y + BOX.height, y + BOX.height + BOX.down];
    for (const child of box.children.toReversed()) {
      const kind = child.rest ? "rest" : child.node.leadsTo ? `guilty ${toneOf(child.node.leadsTo)}` : "";
      const [to, middle] = [x + child.offset, (bottom + next) / 2];
      picture.append(shape("path", { class: `link ${kind}`, d: `M${x} ${bottom}C${x} ${middle + 4} ${to} ${middle - 8} ${to} ${next}` }));
    }
    picture.append(box.rest ? drawRest(box.rest, x, y) : drawNode(box.node, x, y));
    for (const child of box.children) draw(child, x + child.offset, next);
  };
  draw(top, 0, 0);
  redraw(byId("graph"), [picture]);
  byId("graph-count").textContent = `${number(shown.size)} of ${number(model.nodes.length)} shown`;
}

/** Scrolls the graph, and not the page, if the chosen node is out of sight. */
function scrollGraphToChoice() {
  const frame = byId("graph");
  const [inner, outer] = [frame.querySelector(".chosen")?.getBoundingClientRect(), frame.getBoundingClientRect()];
  if (!inner) return;
  if (inner.left < outer.left || inner.right > outer.right) frame.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  if (inner.top < outer.top || inner.bottom > outer.bottom) frame.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}
