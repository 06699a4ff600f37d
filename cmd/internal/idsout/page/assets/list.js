// @ts-check

/**
 * A list that makes only the rows in sight. It is one stop for the Tab key, and the arrows move within it.
 * @template Item
 */
class List {
  /** @type {Item[]} */
  items = [];
  chosen = -1;
  current = 0;
  whenEmpty = "";

  /**
   * @param {HTMLElement} frame
   * @param {{rowHeight: number, row: (item: Item) => HTMLElement, pick: (item: Item, byKey: boolean) => void, move?: (item: Item) => void}} kind
   */
  constructor(frame, kind) {
    this.frame = frame;
    this.kind = kind;
    this.sheet = element("div");
    Object.assign(frame, { className: "list", role: "listbox", tabIndex: 0 });
    frame.append(this.sheet);
    frame.onscroll = () => this.paint();
    frame.onkeydown = (event) => this.obey(event);
    frame.onclick = (event) => this.click(event);
    new ResizeObserver(() => this.paint()).observe(frame);
  }

  /** @param {Item[]} items @param {number} chosen or -1 @param {string} whenEmpty */
  show(items, chosen, whenEmpty) {
    const isNew = items !== this.items;
    Object.assign(this, { items, chosen, whenEmpty });
    this.sheet.style.height = items.length ? `${items.length * this.kind.rowHeight}px` : "";
    const top = Math.max(chosen, 0) * this.kind.rowHeight;
    const isInSight = top >= this.frame.scrollTop && top < this.frame.scrollTop + this.frame.clientHeight;
    if (isNew && !isInSight) this.frame.scrollTop = top - this.frame.clientHeight / 3;
    this.reveal(Math.max(chosen, 0));
  }

  /** @param {number} index */
  reveal(index) {
    const { frame } = this;
    const top = index * this.kind.rowHeight;
    this.current = index;
    frame.scrollTop = Math.min(Math.max(frame.scrollTop, top + this.kind.rowHeight - frame.clientHeight), top);
    this.paint();
  }

  paint() {
    const SPARE_ROWS = 6;
    const { frame, items, kind } = this;
    const first = Math.max(Math.floor(frame.scrollTop / kind.rowHeight) - SPARE_ROWS, 0);
    const inSight = items.slice(first, first + Math.ceil(frame.clientHeight / kind.rowHeight) + 2 * SPARE_ROWS);
    const rows = inSight.map((item, i) => this.place(kind.row(item), first + i));
    this.sheet.replaceChildren(...(items.length ? rows : [element("p", "empty", this.whenEmpty)]));
    frame.setAttribute("aria-activedescendant", `${frame.id}-${this.current}`);
  }

  /** @param {HTMLElement} row @param {number} index */
  place(row, index) {
    Object.assign(row, {
      id: `${this.frame.id}-${index}`,
      role: "option",
      ariaSelected: String(index === this.chosen),
      ariaPosInSet: String(index + 1),
      ariaSetSize: String(this.items.length),
    });
    row.classList.add("row");
    row.classList.toggle("current", index === this.current);
    Object.assign(row.style, { top: `${index * this.kind.rowHeight}px`, height: `${this.kind.rowHeight}px` });
    return row;
  }

  /** Goes by the place, since the row that was pressed may have been made anew. @param {MouseEvent} event */
  click(event) {
    const index = Math.floor((event.clientY - this.sheet.getBoundingClientRect().top) / this.kind.rowHeight);
    if (!(index in this.items)) return;
    this.reveal(index);
    this.kind.pick(this.items[index], false);
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    const { items, kind } = this;
    const page = Math.max(Math.floor(this.frame.clientHeight / kind.rowHeight) - 1, 1);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: items.length, Home: -items.length }[event.key];
    const isPick = event.key === "Enter" || event.key === " ";
    if (!items.length || event.altKey || (!step && !isPick)) return;
    event.preventDefault();
    if (!step) return kind.pick(items[this.current], true);
    this.reveal(Math.min(Math.max(this.current + step, 0), items.length - 1));
    kind.move?.(items[this.current]);
  }
}
