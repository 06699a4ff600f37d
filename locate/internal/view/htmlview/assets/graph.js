// @ts-check

// The tree as a graph: the paths to findings and the heaviest nodes, with the rest a click away.

const BOX = { width: 164, height: 38, across: 14, down: 22, margin: 16, letters: 22, restWidth: 76 };
const GRAPH = { firstNodes: 60, firstLeaves: 4, minShare: 0.04, tallest: 9, perClick: 3, minScale: 0.8, firstFindings: 4 };

/** @type {Set<Context>} */
const shown = new Set();
/** Those that the reader has asked for, which are never folded. @type {Set<Context>} */
const unfolded = new Set();

/** @param {Context} node */
function reveal(node) {
  for (const step of pathTo(node)) shown.add(step);
}

function chooseGraphNodes() {
  shown.clear();
  unfolded.clear();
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
 * @property {Context[]} [chain] Or the steps, from the node down, that it stands for.
 * @property {Box[]} children
 * @property {number} offset Of its centre from its parent's.
 * @property {[number, number][]} outline The left and right edges at each depth, from its centre.
 */

/** @param {Context} node */
const shownChildren = (node) => node.children.filter((child) => shown.has(child));

/** Returns the steps from a node down that only lead on to the next. @param {Context} node */
function chainFrom(node) {
  const chain = [];
  const onlyLeadsOn = (/** @type {Context} */ step) =>
    step !== root && step !== view.context && !step.findings && !unfolded.has(step) && shownChildren(step).length === 1;
  for (let step = node; onlyLeadsOn(step); step = shownChildren(step)[0]) chain.push(step);
  // The caller of a finding says much about it.
  const last = chain.at(-1);
  return last && shownChildren(last)[0].findings ? chain.slice(0, -1) : chain;
}

/** Packs each subtree against the outline of those to its left. @param {Context} node @param {boolean} folds @returns {Box} */
function layOut(node, folds) {
  const half = BOX.restWidth / 2;
  const chain = folds ? chainFrom(node) : [];
  if (chain.length > 1) {
    const next = layOut(shownChildren(chain[chain.length - 1])[0], folds);
    return { node, chain, children: [next], offset: 0, outline: [[-half, half], ...next.outline] };
  }
  const children = heaviestFirst(shownChildren(node)).map((child) => layOut(child, folds));
  const rest = heaviestFirst(node.children.filter((child) => !shown.has(child)));
  if (rest.length) children.push({ node, rest, children: [], offset: 0, outline: [[-half, half]] });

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
  return { node, children, offset: 0, outline: [[-BOX.width / 2, BOX.width / 2], ...outline] };
}

/** @param {Context} node */
function detailOf(node) {
  const parts = (node.findings ?? []).slice(0, 1).map((i) => model.findings[i].title);
  if (!parts.length && node.iterations !== undefined) parts.push(`${compact(node.iterations)} iteration${node.iterations === 1 ? "" : "s"}`);
  if (!parts.length && node.recursive) parts.push("recursive");
  if (!parts.length && (node.entries ?? 0) > 1) parts.push(`${compact(node.entries ?? 0)} calls`);
  if (model.metrics.length) parts.push(percent(shareOf(node)));
  return parts.join(" · ");
}

/** Narrows a line that would stick out of its box. @param {string} text @returns {Record<string, string | number>} */
const squeezed = (text) => (text.length > BOX.letters ? { textLength: BOX.width - BOX.height, lengthAdjust: "spacingAndGlyphs" } : {});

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
    shape("text", { class: "detail", x, y: y + 30, ...squeezed(detail) }, detail),
  );
  onActivate(group, () => choose(place, node));
  return group;
}

/** @param {string} label @param {string} tooltip @param {number} x @param {number} y @param {() => void} open */
function drawPill(label, tooltip, x, y, open) {
  const group = shape(
    "g",
    { class: "rest", role: "button" },
    shape("title", {}, tooltip),
    shape("rect", { class: "box", x: x - BOX.restWidth / 2, y, width: BOX.restWidth, height: 22, rx: 11 }),
    shape("text", { class: "detail", x, y: y + 15 }, label),
  );
  onActivate(group, () => {
    open();
    drawGraph();
  });
  return group;
}

/** @param {Context[]} rest @param {number} x @param {number} y */
const drawRest = (rest, x, y) =>
  drawPill(`+${compact(rest.length)} more`, "Show more", x, y, () => {
    for (const node of [...new Set([...rest.filter((child) => child.leadsTo), ...rest])].slice(0, GRAPH.perClick)) shown.add(node);
  });

/** @param {Context[]} chain @param {number} x @param {number} y */
const drawChain = (chain, x, y) =>
  drawPill(`${chain.length} steps`, chain.map((node) => labelOf(placeOf(node))).join("\n"), x, y + 8, () => {
    for (const node of chain) unfolded.add(node);
  });

function drawGraph() {
  const whole = layOut(root, false);
  const top = whole.outline.length > GRAPH.tallest ? layOut(root, true) : whole;
  const left = Math.min(...top.outline.map(([edge]) => edge)) - BOX.margin;
  const width = Math.max(...top.outline.map(([, edge]) => edge)) + BOX.margin - left;
  const height = top.outline.length * (BOX.height + BOX.down) - BOX.down + 2 * BOX.margin;
  const scale = Math.max(GRAPH.minScale, Math.min(1, (byId("graph").clientWidth - 2) / width));
  const picture = shape("svg", { width: width * scale, height: height * scale, viewBox: `${left} ${-BOX.margin} ${width} ${height}` });

  /** @param {Box} box @param {number} x @param {number} y */
  const draw = (box, x, y) => {
    const [bottom, next] = [y + (box.chain ? 0 : BOX.height), y + BOX.height + BOX.down];
    for (const child of box.children.toReversed()) {
      const kind = child.rest ? "rest" : child.node.leadsTo ? `guilty ${toneOf(child.node.leadsTo)}` : "";
      const [to, middle] = [x + child.offset, (bottom + next) / 2];
      picture.append(shape("path", { class: `link ${kind}`, d: `M${x} ${bottom}C${x} ${middle + 4} ${to} ${middle - 8} ${to} ${next}` }));
    }
    picture.append(box.rest ? drawRest(box.rest, x, y) : box.chain ? drawChain(box.chain, x, y) : drawNode(box.node, x, y));
    for (const child of box.children) draw(child, x + child.offset, next);
  };
  draw(top, 0, 0);
  redraw(byId("graph"), [picture]);
  byId("graph-count").textContent = `${number(shown.size)} of ${number(model.nodes.length)} shown`;
}
