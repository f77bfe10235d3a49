
// A layered layout: inputs to the left of their readers, with few crossings.

// These agree with .card in page.css.
const CARD = { width: 236, title: 36, row: 22, foot: 4 };
const GAP = { across: 64, down: 24 };
// Edges bend round the cards between their ends while the graph needs no more bends than this.
const MAX_BENDS = 4000;

// arrange places a card for each table. rowsOf gives the columns that a card lists.
// A use that no read stands behind, such as a reference, gets an edge of its own.
function arrange(tables, rowsOf, uses) {
  const cards = new Map(tables.map((table) => [table, cardFor(table, rowsOf(table))]));
  const used = Map.groupBy(uses, (use) => use.table);
  const edges = tables.flatMap((table) => {
    const own = Map.groupBy(used.get(table) ?? [], (use) => use.column.table);
    return [...new Set([...table.up, ...own.keys()])].filter((input) => cards.has(input))
      .map((input) => ({ from: cards.get(input), to: cards.get(table), bends: [], reads: table.up.has(input), uses: own.get(input) ?? [] }));
  });
  const layers = layer([...cards.values()], edges);
  order(layers);
  align(layers);

  const all = layers.flat();
  const top = all.reduce((least, box) => Math.min(least, box.y), Infinity);
  for (const box of all) Object.assign(box, { x: box.layer * (CARD.width + GAP.across), y: box.y - top });
  return { cards, edges };
}

function cardFor(table, rows) {
  const more = rows.length > 0 ? table.columns.size - rows.length : 0;
  const lines = rows.length + (more > 0 ? 1 : 0);
  return { table, rows, more, height: CARD.title + (lines && lines * CARD.row + CARD.foot), layer: 0, y: 0, left: [], right: [] };
}

function layer(cards, edges) {
  const leaving = Map.groupBy(edges, (edge) => edge.from);
  const waiting = new Map([...Map.groupBy(edges, (edge) => edge.to)].map(([card, list]) => [card, list.length]));
  const sorted = new Set(cards.filter((card) => !waiting.has(card)));
  let done = 0;
  const breakCycle = () => done === sorted.size && done < cards.length && sorted.add(cards.find((card) => !sorted.has(card)));
  breakCycle();
  for (const card of sorted) {
    for (const { to } of leaving.get(card) ?? []) {
      if (sorted.has(to)) continue;
      to.layer = Math.max(to.layer, card.layer + 1);
      if (waiting.set(to, waiting.get(to) - 1).get(to) === 0) sorted.add(to);
    }
    done++;
    breakCycle();
  }
  // A source sits just before its first reader.
  for (const [card, list] of leaving) {
    if (!waiting.has(card)) card.layer = list.reduce((least, edge) => Math.min(least, edge.to.layer), Infinity) - 1;
  }

  const layers = [];
  const place = (box) => (layers[box.layer] ??= []).push(box);
  cards.forEach(place);
  const forward = edges.filter((edge) => edge.to.layer > edge.from.layer);
  const bend = forward.reduce((sum, edge) => sum + edge.to.layer - edge.from.layer - 1, 0) <= MAX_BENDS;
  for (const edge of forward) {
    for (let at = edge.from.layer + 1; bend && at < edge.to.layer; at++) edge.bends.push({ layer: at, height: 0, y: 0, left: [], right: [] });
    edge.bends.forEach(place);
    [edge.from, ...edge.bends, edge.to].reduce((before, box) => (before.right.push(box), box.left.push(before), box));
  }
  return layers.filter(Boolean);
}

const middle = (box) => box.y + box.height / 2;
const pull = (box, neighbours) => (neighbours.length ? neighbours.reduce((sum, other) => sum + middle(other), 0) / neighbours.length : middle(box));

// order sorts each layer by where its neighbours are, sweeping both ways.
function order(layers) {
  for (const boxes of layers) settle(boxes, boxes.map(() => 0));
  for (const side of ["left", "right", "left", "right", "left"]) {
    for (const boxes of side === "left" ? layers : layers.toReversed()) {
      const wish = new Map(boxes.map((box) => [box, pull(box, box[side])]));
      boxes.sort((a, b) => wish.get(a) - wish.get(b));
      settle(boxes, boxes.map((box) => wish.get(box)));
    }
  }
}

// align straightens edges. A pull to the middle, which fades, keeps unconnected parts close.
function align(layers) {
  for (const keep of [0, 0.5, 0.7, 0.8, 0.9, 0.95, 1, 1]) {
    for (const boxes of layers) settle(boxes, boxes.map((box) => keep * pull(box, [...box.left, ...box.right])));
  }
}

// settle moves each box as near to its wished middle as order and spacing allow:
// boxes that would overlap form a block, which sits at the mean of their wishes.
function settle(boxes, wishes) {
  const blocks = [];
  let offset = 0;
  const offsets = boxes.map((box, i) => {
    const own = offset;
    offset += box.height + (box.table || boxes[i + 1]?.table ? GAP.down : GAP.down / 3);
    const block = { count: 1, sum: wishes[i] - box.height / 2 - own };
    while (blocks.length && blocks.at(-1).sum / blocks.at(-1).count > block.sum / block.count) {
      const last = blocks.pop();
      block.count += last.count;
      block.sum += last.sum;
    }
    blocks.push(block);
    return own;
  });
  let i = 0;
  for (const { count, sum } of blocks) for (const end = i + count; i < end; i++) boxes[i].y = Math.round(sum / count + offsets[i]);
}
