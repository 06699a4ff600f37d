// @ts-check

// The tree as a flame chart. Only frames wide enough to see are drawn, however large the tree.

const FLAME = { row: 22, minPixels: 3, minLabelPixels: 34 };

let zoomed = root;

/** @param {Context} node */
function zoomTo(node) {
  zoomed = node;
  drawFlame();
}

function drawFlame() {
  const pixels = byId("flame").clientWidth || 1;
  const chart = element("div");
  let rows = 0;

  /** @param {string} classes @param {number} left @param {number} width @param {number} depth */
  const frame = (classes, left, width, depth) => {
    const button = element("button", classes);
    Object.assign(button.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `${depth * FLAME.row}px` });
    rows = Math.max(rows, depth + 1);
    return chart.appendChild(button);
  };

  /** @param {Context} node @param {number} left @param {number} width @param {number} depth */
  const drawFrame = (node, left, width, depth, classes = "") => {
    const button = frame(`${classesOf(node)} ${classes}`, left, width, depth);
    button.title = tooltipOf(node);
    if (width * pixels >= FLAME.minLabelPixels) button.textContent = labelOf(placeOf(node));
    button.onclick = () => {
      zoomed = node;
      choose(placeOf(node), node);
    };
  };

  /** @param {Context} node @param {number} left @param {number} width @param {number} depth */
  const draw = (node, left, width, depth) => {
    drawFrame(node, left, width, depth);
    const whole = Math.max(weight(node), node.children.reduce((sum, child) => sum + weight(child), 0)) || 1;
    let [small, smallWidth] = [0, 0];
    for (const child of heaviestFirst(node.children)) {
      const share = (width * weight(child)) / whole;
      if (share * pixels < FLAME.minPixels) {
        [small, smallWidth] = [small + 1, smallWidth + share];
        continue;
      }
      draw(child, left, share, depth + 1);
      left += share;
    }
    if (smallWidth * pixels < FLAME.minPixels) return;
    const rest = frame("small", left, smallWidth, depth + 1);
    rest.title = `${number(small)} too narrow to draw`;
    rest.onclick = () => zoomTo(node);
  };

  const above = pathTo(zoomed).slice(0, -1);
  above.forEach((node, depth) => drawFrame(node, 0, 1, depth, "above"));
  draw(zoomed, 0, 1, above.length);
  chart.style.height = `${rows * FLAME.row}px`;
  redraw(byId("flame"), [chart]);
  /** @type {HTMLButtonElement} */ (byId("unzoom")).disabled = zoomed === root;
}
