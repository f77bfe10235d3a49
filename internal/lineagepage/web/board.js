
// The drawing. Only cards in view are in the DOM; edges, and cards too small to
// read, go on a canvas. So a frame costs what is visible, not what exists.

const ZOOM = { least: 0.01, readable: 0.3, comfortable: 0.55, close: 0.85, most: 2 };
// A board below this width shows a part of the graph at a size to read, and not the whole.
const NARROW = 660;
// The room round the cards when they are fitted, which keeps them clear of the controls.
const MARGIN = { across: 24, down: 56 };

// A title has room for about this many letters. A longer one leaves its kind to the card's colour.
const TITLE_LETTERS = 26;

// rowY is the height within a card of a column's row, or else of the title.
const rowY = (card, column) => (card.rows.includes(column) ? CARD.title + (card.rows.indexOf(column) + 0.5) * CARD.row : CARD.title / 2);

class Board {
  view = { x: 0, y: 0, scale: 1 };
  shown = new Map();
  // buttons has the element of each table and column that is shown.
  buttons = new Map();

  // moved is called when the user pans or zooms.
  constructor(root, select, moved) {
    Object.assign(this, { root, select, moved, canvas: root.querySelector("canvas"), layer: root.querySelector("#cards") });
    this.followPointer();
    this.layer.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && this.reveal(event.target));
    new ResizeObserver(() => this.redraw()).observe(root);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  // show draws a layout. The selected card keeps its place on the screen, and a focused row its focus.
  show(layout, selected, traced) {
    const [before, after] = [this.layout, layout].map((one) => one?.cards.get(selected?.table));
    if (before && after) this.move((before.x - after.x) * this.view.scale, (before.y - after.y) * this.view.scale);
    this.refocus = this.focused;
    Object.assign(this, { layout, selected, traced });
    this.shown.clear();
    this.buttons.clear();
    this.layer.replaceChildren();
    this.redraw();
  }

  get focused() {
    return this.refocus ?? (this.layer.contains(document.activeElement) ? document.activeElement.item : undefined);
  }

  get isNarrow() {
    return this.root.clientWidth < NARROW;
  }

  // fit shows these cards whole. If they would be too small to read and there is
  // an item to fall back on, it shows as many as there is room for round that one.
  fit(cards, item) {
    if (cards.length === 0) return;
    const least = (value) => cards.reduce((best, card) => Math.min(best, value(card)), Infinity);
    const [left, top] = [least((card) => card.x), least((card) => card.y)];
    const [right, bottom] = [-least((card) => -card.x) + CARD.width, -least((card) => -card.y - card.height)];
    const [width, height] = [this.root.clientWidth - 2 * MARGIN.across, this.root.clientHeight - 2 * MARGIN.down];
    const scale = Math.max(ZOOM.least, Math.min(1, width / (right - left), height / (bottom - top)));
    const card = this.layout.cards.get(item?.table);
    if (!card || scale >= (this.isNarrow ? ZOOM.close : ZOOM.comfortable)) return this.centre((left + right) / 2, (top + bottom) / 2, scale);
    const within = (at, from, to, room) => (to - from < room ? (from + to) / 2 : Math.min(to - room / 2, Math.max(from + room / 2, at)));
    this.centre(within(card.x + CARD.width / 2, left, right, width / ZOOM.close), within(card.y + rowY(card, item), top, bottom, height / ZOOM.close), ZOOM.close);
  }

  centre(x, y, scale) {
    this.view = { scale, x: this.root.clientWidth / 2 - x * scale, y: this.root.clientHeight / 2 - y * scale };
    this.redraw();
  }

  // camera is the middle of the view and its scale. It is measured from the selected
  // card, so that a link holds in another window, and after the project has grown.
  get camera() {
    const [{ view, root }, card] = [this, this.layout.cards.get(this.selected?.table)];
    const [x, y] = [(root.clientWidth / 2 - view.x) / view.scale, (root.clientHeight / 2 - view.y) / view.scale];
    return [Math.round(x - (card?.x ?? 0)), Math.round(y - (card?.y ?? 0)), Number(view.scale.toPrecision(4))];
  }

  set camera([x, y, scale]) {
    const card = this.layout.cards.get(this.selected?.table);
    this.centre(x + (card?.x ?? 0), y + (card?.y ?? 0), Math.min(ZOOM.most, Math.max(ZOOM.least, scale)));
  }

  reveal(node) {
    const [box, frame] = [node.getBoundingClientRect(), this.root.getBoundingClientRect()];
    const shift = (start, end) => Math.max(0, frame[start] - box[start]) || Math.min(0, frame[end] - box[end]);
    this.move(shift("left", "right"), shift("top", "bottom"));
  }

  move(x, y) {
    this.view.x += x;
    this.view.y += y;
    this.redraw();
  }

  zoom(factor, x = this.root.clientWidth / 2, y = this.root.clientHeight / 2) {
    const { view } = this;
    const by = Math.min(ZOOM.most, Math.max(ZOOM.least, view.scale * factor)) / view.scale;
    view.scale *= by;
    this.move((x - view.x) * (1 - by), (y - view.y) * (1 - by));
    this.moved();
  }

  followPointer() {
    const { root } = this;
    const local = (event) => [event.clientX - root.offsetLeft, event.clientY - root.offsetTop];
    let drag;
    root.addEventListener("pointerdown", (event) => {
      drag = event.button === 0 && !event.target.closest("nav") ? { x: event.clientX, y: event.clientY } : undefined;
    });
    root.addEventListener("pointermove", (event) => {
      if (!drag || !event.buttons) return;
      const [x, y] = [event.clientX - drag.x, event.clientY - drag.y];
      if (!drag.moved && Math.hypot(x, y) < 4) return;
      root.setPointerCapture(event.pointerId);
      drag = { x: event.clientX, y: event.clientY, moved: true };
      this.move(x, y);
      this.moved();
    });
    root.addEventListener("click", (event) => {
      if (event.target === this.canvas && !drag?.moved) this.select(this.tableAt(...local(event)), this.view.scale < ZOOM.readable);
    });
    root.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.0015)), ...local(event));
    }, { passive: false });
  }

  tableAt(screenX, screenY) {
    const [x, y] = [(screenX - this.view.x) / this.view.scale, (screenY - this.view.y) / this.view.scale];
    return [...this.layout.cards.values()].find((card) => x >= card.x && x <= card.x + CARD.width && y >= card.y && y <= card.y + card.height)?.table;
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  draw() {
    const { root, canvas, view } = this;
    const [left, top] = [-view.x / view.scale, -view.y / view.scale];
    const [right, bottom] = [left + root.clientWidth / view.scale, top + root.clientHeight / view.scale];
    const visible = [...this.layout.cards.values()].filter((card) => card.x < right && card.x + CARD.width > left && card.y < bottom && card.y + card.height > top);
    const style = getComputedStyle(root);
    const colour = (name) => style.getPropertyValue(`--${name}`);

    canvas.width = root.clientWidth * devicePixelRatio;
    canvas.height = root.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(view.scale, 0, 0, view.scale, view.x, view.y);
    this.drawEdges(pen, colour, this.layout.edges.filter(({ from, to }) => Math.min(from.x, to.x) < right && Math.max(from.x, to.x) + CARD.width > left));

    const readable = view.scale >= ZOOM.readable;
    for (const { table, x, y, height } of readable ? [] : visible) {
      pen.globalAlpha = this.isDim(table) ? 0.2 : 1;
      pen.fillStyle = colour(table === this.selected?.table ? "accent" : this.traced?.users.has(table) ? "use" : levelOf(table) || table.kind);
      pen.fillRect(x, y, CARD.width, height);
    }
    // The card that has the focus stays, wherever it is.
    this.placeCards(new Set([...(readable ? visible : []), this.layout.cards.get(this.focused?.table)].filter(Boolean)));
  }

  isDim(table) {
    return this.traced && !this.traced.tables.has(table);
  }

  drawEdges(pen, colour, edges) {
    const stroke = (edge, fromY, toY) => {
      let [x, y] = [edge.from.x + CARD.width, edge.from.y + fromY];
      pen.beginPath();
      pen.moveTo(x, y);
      for (const stop of [...edge.bends, { x: edge.to.x, y: edge.to.y + toY, last: true }]) {
        const slack = Math.max(GAP.across, stop.x - x) / 2;
        pen.bezierCurveTo(x + slack, y, stop.x - slack, stop.y, stop.x, stop.y);
        [x, y] = [stop.x + CARD.width, stop.y];
        if (!stop.last) pen.lineTo(x, y);
      }
      pen.stroke();
    };
    const use = (name, width, alpha) => Object.assign(pen, { strokeStyle: colour(name), lineWidth: Math.max(width, 0.6 / this.view.scale), globalAlpha: alpha });
    const title = CARD.title / 2;
    const lit = this.traced ? edges.filter(({ from, to }) => !this.isDim(from.table) && !this.isDim(to.table)) : [];

    use("edge", 1.25, this.traced || this.view.scale < ZOOM.readable ? 0.45 : 1);
    for (const edge of edges) if (edge.reads) stroke(edge, title, title);
    use("accent", 1.75, 1);
    for (const edge of lit) {
      if (isTable(this.selected)) stroke(edge, title, title);
      for (const column of edge.to.table.columns.values()) {
        for (const source of this.traced.path.has(column) ? column.up : []) {
          if (source.table === edge.from.table && this.traced.path.has(source)) stroke(edge, rowY(edge.from, source), rowY(edge.to, column));
        }
      }
    }
    use("use", 1.75, 1);
    for (const edge of lit) {
      for (const { column, maybe } of edge.uses) {
        pen.setLineDash(maybe ? [2, 4] : [7, 4]);
        stroke(edge, rowY(edge.from, column), title);
      }
    }
  }

  placeCards(visible) {
    this.layer.style.transform = `translate(${this.view.x}px, ${this.view.y}px) scale(${this.view.scale})`;
    for (const [card, node] of this.shown) {
      if (visible.has(card)) continue;
      node.remove();
      this.shown.delete(card);
    }
    for (const card of visible) if (!this.shown.has(card)) this.shown.set(card, this.layer.appendChild(this.cardElement(card)));
    const { refocus } = this;
    this.refocus = undefined;
    if (refocus && document.activeElement === document.body) (this.buttons.get(refocus) ?? this.buttons.get(refocus.table))?.focus();
  }

  cardElement({ table, rows, more, x, y, height }) {
    const choice = (item, className, ...children) => {
      const made = Object.assign(button(className, () => this.select(item), children), { title: item.name, item });
      if (className !== "faint") this.buttons.set(item, made);
      return made;
    };
    const row = (column) => choice(column,
      classes(levelOf(column), this.traced?.path.has(column) && "lit", column === this.selected && "selected"),
      cutName(column.name), untracedMark(column), typeLabel(column));
    const node = element("section",
      classes("card", table.kind, levelOf(table), this.isDim(table) && "dim", this.traced?.users.has(table) && "user", table === this.selected && "selected"),
      choice(table, "title", cutName(table.label), tableMarks(table), table.label.length + table.kind.length <= TITLE_LETTERS && kindLabel(table)), rows.map(row), more > 0 && choice(table, "faint", `${more} more`));
    node.setAttribute("aria-label", table.name);
    Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${CARD.width}px`, height: `${height}px` });
    return node;
  }
}
