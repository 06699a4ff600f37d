// @ts-check

// The timeline. Brushing a stretch of it chooses that time, and so zooms in.

/** @typedef {{byTone: Record<string, number>, entries: number, flows: number}} Bin */

const CHART = { top: 14, bars: 58, flows: 14, labels: 18, leastBinWidth: 7, leastBarHeight: 3, leastLabelWidth: 90 };
const TONES = ["priority1", "priority2", "priority3", "files"];

/** Lengths of time that people count in. Beyond them come years by powers of two. */
const STEPS = [
  ...[1, 10, 100, MILLISECOND, 10 * MILLISECOND, 100 * MILLISECOND].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28, 91, 182].map((count) => count * DAY),
];

/** @param {number} least */
const stepFor = (least) => STEPS.find((step) => step >= least) ?? 364 * DAY * 2 ** Math.max(Math.ceil(Math.log2(least / (364 * DAY))), 0);

const chart = {
  start: 0,
  step: 1,
  binWidth: 1,
  noun: "alert",
  hasFlows: false,
  bins: /** @type {Bin[]} */ ([]),
  /** The bins at which a brush began and is now. @type {[number, number] | undefined} */
  brush: undefined,
  isDragging: false,
};

/** @param {Entry[]} entries @param {number} width */
function fillBins(entries, width) {
  const { activity } = model;
  const [from, to] = chosenPeriod() ?? [activity.first, activity.last + 1];
  const step = stepFor(Math.max(((to - from) * CHART.leastBinWidth) / width, Math.abs(to) * Number.EPSILON));
  const start = Math.floor(from / step) * step;
  /** @type {Bin[]} */
  const bins = Array.from({ length: Math.max(Math.ceil((to - start) / step), 1) }, () => ({ byTone: {}, entries: 0, flows: 0 }));
  const binAt = (/** @type {number} */ time) => bins[Math.floor((time - start) / step)];
  for (const entry of entries) {
    const bin = binAt(entry.time) ?? bins[bins.length - 1];
    const tone = toneOf(priorityOf(entry));
    bin.byTone[tone] = (bin.byTone[tone] ?? 0) + 1;
    bin.entries++;
  }
  const slotLength = 2 ** activity.shift;
  const hasFlows = slotLength <= step;
  for (const [slot, flows] of Object.entries(hasFlows ? (activity.flows ?? {}) : {})) {
    const bin = binAt(Math.max(Number(slot) * slotLength, activity.first));
    if (bin) bin.flows += flows;
  }
  Object.assign(chart, { start, step, bins, hasFlows, binWidth: width / bins.length, brush: undefined });
}

/** @param {number} time */
const xOf = (time) => ((time - chart.start) / chart.step) * chart.binWidth;

/** Even one alert among thousands has a bar that shows. @param {number} most */
function bars(most) {
  const floor = CHART.top + CHART.bars;
  const mostFlows = Math.max(...chart.bins.map((bin) => bin.flows));
  const width = Math.max(chart.binWidth - 1.5, 1);
  return chart.bins.flatMap((bin, i) => {
    const x = i * chart.binWidth;
    const made = [];
    let y = floor;
    for (const tone of TONES.filter((each) => bin.byTone[each])) {
      const height = Math.max((CHART.bars * bin.byTone[tone]) / most, CHART.leastBarHeight);
      y -= height;
      made.push(shape("rect", { class: tone, x, y, width, height }));
    }
    if (bin.flows) made.push(shape("rect", { class: "flows", x, y: floor + 1, width, height: Math.max((CHART.flows * bin.flows) / mostFlows, 2) }));
    return made;
  });
}

/** @param {number} width @param {number} height */
function ticks(width, height) {
  const step = stepFor((CHART.leastLabelWidth / chart.binWidth) * chart.step);
  const LETTER_WIDTH = 7.5;
  const made = [];
  for (let time = Math.ceil(chart.start / step) * step; xOf(time) < width; time += step) {
    const x = xOf(time) + 0.5;
    const label = time % DAY === 0 ? dateOf(time) : clockTime(time, step);
    if (x + LETTER_WIDTH * label.length > width) break;
    made.push(shape("line", { x1: x, x2: x, y1: CHART.top, y2: height }), shape("text", { x: x + 4, y: height - 3 }, label));
  }
  return made;
}

/** Shades the time from which entries were left out, lest it look quiet. @param {number} width */
function leftOutBand(width) {
  const { first, last, count } = model.leftOut[chart.noun];
  const [left, right] = [Math.max(xOf(first), 0), Math.min(xOf(last) + chart.binWidth, width)];
  if (!count || left >= right) return [];
  return [
    shape("rect", { class: "left-out", x: left, y: CHART.top, width: right - left, height: CHART.bars }),
    shape("text", { class: "left-out", x: right - 6, y: CHART.top + 16 }, `${chart.noun}s left out`),
  ];
}

/** @param {Entry[]} entries @param {string} noun */
function drawTimeline(entries, noun) {
  const frame = byId("timeline");
  const width = Math.max(frame.clientWidth, CHART.leastLabelWidth);
  const floor = CHART.top + CHART.bars;
  const height = floor + CHART.flows + CHART.labels;
  chart.noun = noun;
  fillBins(entries, width);
  const most = Math.max(...chart.bins.map((bin) => bin.entries));
  frame.replaceChildren(
    shape(
      "svg",
      { width, height, "aria-hidden": "true" },
      ...ticks(width, height),
      shape("line", { x1: 0, x2: width, y1: floor + 0.5, y2: floor + 0.5 }),
      ...bars(most),
      ...leftOutBand(width),
      shape("path", { class: "pin" }),
      shape("rect", { class: "brush", y: 0.5, height: floor + CHART.flows }),
    ),
  );
  drawBrush();
}

/** Points at the time of the entry whose details show. @param {Entry | undefined} entry */
function drawPin(entry) {
  const middle = entry && (Math.floor((entry.time - chart.start) / chart.step) + 0.5) * chart.binWidth - 0.75;
  byId("timeline").querySelector(".pin")?.setAttribute("d", middle === undefined ? "" : `M${middle} 8l-4 -7h8z`);
}

/** @returns {[number, number]} the first brushed bin, and the one after the last */
function brushedBins() {
  const [a, b] = chart.brush ?? [0, chart.bins.length - 1];
  return [Math.min(a, b), Math.max(a, b) + 1];
}

/** @param {number} bin */
const startOf = (bin) => chart.start + bin * chart.step;

function drawBrush() {
  const [first, end] = brushedBins();
  const mark = byId("timeline").querySelector(".brush");
  mark?.setAttribute("x", String(first * chart.binWidth - 0.75));
  mark?.setAttribute("width", String(chart.brush ? (end - first) * chart.binWidth : 0));

  const sum = (/** @type {"entries" | "flows"} */ what) => chart.bins.slice(first, end).reduce((total, bin) => total + bin[what], 0);
  const parts = [`${period(startOf(first), startOf(end))} UTC`, plural(sum("entries"), chart.noun)];
  if (chart.hasFlows) parts.push(plural(sum("flows"), "new flow"));
  if (!chart.brush) parts.push("drag to zoom in");
  byId("readout").textContent = parts.join(" · ");
}

/** @param {[number, number] | undefined} brush */
function setBrush(brush) {
  chart.brush = brush;
  drawBrush();
}

function zoomToBrush() {
  const [first, end] = brushedBins();
  go({ from: String(startOf(first)), to: String(startOf(end)), item: "" });
}

/** @param {number} bin */
const withinChart = (bin) => Math.min(Math.max(bin, 0), chart.bins.length - 1);

/** Without Shift, the arrows pass over empty stretches. @param {KeyboardEvent} event */
function steerBrush(event) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Enter" && chart.brush) zoomToBrush();
  if (event.key === "Escape") go({ from: "", to: "" });
  if (!direction || event.altKey) return;
  event.preventDefault();
  const [anchor, at] = chart.brush ?? (direction > 0 ? [0, -1] : [chart.bins.length - 1, chart.bins.length]);
  if (event.shiftKey) return setBrush([anchor, withinChart(at + direction)]);
  const isBusy = (/** @type {Bin} */ bin, /** @type {number} */ i) => Math.sign(i - at) === direction && bin.entries > 0;
  const busy = direction > 0 ? chart.bins.findIndex(isBusy) : chart.bins.findLastIndex(isBusy);
  const next = busy < 0 ? withinChart(at + direction) : busy;
  setBrush([next, next]);
}

function offerBrush() {
  const frame = byId("timeline");
  const binUnder = (/** @type {PointerEvent} */ event) => withinChart(Math.floor((event.clientX - frame.getBoundingClientRect().left) / chart.binWidth));
  const drop = () => {
    chart.isDragging = false;
    setBrush(undefined);
  };
  frame.onpointerdown = (event) => {
    if (event.button !== 0) return;
    chart.isDragging = true;
    frame.setPointerCapture(event.pointerId);
    setBrush([binUnder(event), binUnder(event)]);
  };
  frame.onpointermove = (event) => setBrush([chart.isDragging && chart.brush ? chart.brush[0] : binUnder(event), binUnder(event)]);
  frame.onpointerup = () => {
    if (chart.isDragging) zoomToBrush();
    drop();
  };
  frame.onpointercancel = frame.onpointerleave = frame.onblur = drop;
  frame.onkeydown = steerBrush;
}
