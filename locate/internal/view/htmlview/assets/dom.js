// @ts-check

// What several views share.

/** Makes something other than a button act like one. @param {HTMLElement | SVGElement} target @param {() => void} act */
function onActivate(target, act) {
  target.tabIndex = 0;
  target.onclick = act;
  target.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  };
}

/** Replaces a container's content, and hands the focus on to what is now chosen. @param {Element} container @param {Node[]} content */
function redraw(container, content) {
  const hadFocus = container.contains(document.activeElement);
  const fragment = document.createDocumentFragment();
  for (const part of content) fragment.append(part);
  container.replaceChildren(fragment);
  if (hadFocus) /** @type {HTMLElement | null} */ (container.querySelector(".chosen"))?.focus({ preventScroll: true });
}

/** A cell with a bar behind its figure. @param {number | undefined} value @param {number} most */
function heatCell(value, most) {
  const cell = element("td", "number heat", value ? number(value) : "");
  cell.style.setProperty("--share", String(Math.min(1, (value ?? 0) / (most || 1))));
  return cell;
}

/** Keeps the end, where a long name or a place differs most. @param {string} text @param {number} limit */
function shorten(text, limit) {
  const head = Math.floor(limit / 3);
  return text.length <= limit ? text : `${text.slice(0, head)}…${text.slice(head + 1 - limit)}`;
}

/** Scrolls a frame, and not the page, if what is chosen in it is out of sight. @param {Element} frame */
function scrollToChoice(frame) {
  const [inner, outer] = [frame.querySelector(".chosen")?.getBoundingClientRect(), frame.getBoundingClientRect()];
  if (!inner) return;
  if (inner.left < outer.left || inner.right > outer.right) frame.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  if (inner.top < outer.top || inner.bottom > outer.bottom) frame.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}
