
// The page's state: a selected table or column and the view of it, kept in the address.

// Beyond this many cards, only those on the selection's path list columns.
const CROWDED = 40;
const ROWS = { usual: 10, selected: 30 };
// Browsers limit how often the address may change, so it follows a drag after this many milliseconds of rest.
const REST = 200;

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent);
const tables = buildGraph(page);
const board = new Board(byId("board"), select, moved);
const panel = new Panel(byId("panel"), (item) => select(item, true));
const [searchBox, related, direction] = [byId("search"), byId("related"), byId("directions").elements.direction];
let selected, traced, resting;
// hasMoved means that the user has panned or zoomed since the view was last fitted.
let hasMoved = false;

// select shows an item, or everything, as a step that Back undoes. With travel, the view goes to it.
function select(item, travel) {
  if (resting) remember();
  const isStep = item !== selected || searchBox.value !== "";
  selected = item;
  searchBox.value = "";
  show(travel);
  remember(isStep);
}

function show(travel) {
  traced = selected && trace(selected, direction.value);
  related.disabled = direction.value !== "both";
  const drawn = traced && (related.checked || related.disabled) ? tables.filter((table) => traced.tables.has(table)) : tables;
  const changed = drawn.length !== board.layout?.cards.size || drawn.some((table) => !board.layout.cards.has(table));
  const layout = arrange(drawn, (table) => rowsOf(table, drawn.length > CROWDED), traced?.uses ?? []);
  byId("legend").hidden = !traced?.uses.length;
  board.show(layout, selected, traced);
  if (travel || changed) {
    const cards = [...layout.cards.values()].filter((card) => !board.isDim(card.table));
    board.fit(cards, selected ?? (board.isNarrow ? firstOf(cards) : undefined));
    hasMoved = false;
  }
  describe();
}

// firstOf gives the table to begin at when there is no room for all: the leftmost with an error, or else the leftmost.
function firstOf(cards) {
  const sorted = cards.toSorted((a, b) => a.x - b.x || a.y - b.y).map((card) => card.table);
  return sorted.find((table) => levelOf(table) === "error") ?? sorted[0];
}

function rowsOf(table, crowded) {
  // A column that is followed one way is drawn with its path alone.
  const onlyPath = direction.value !== "both" && selected && !isTable(selected);
  const usual = onlyPath ? 0 : table === selected?.table ? ROWS.selected : crowded ? 0 : ROWS.usual;
  const columns = [...table.columns.values()];
  if (usual > 0 && columns.length <= usual + 1) return columns;
  let room = ROWS.selected;
  return columns.filter((column, i) => i < usual || column === selected || (traced?.path.has(column) && room-- > 0));
}

function describe() {
  const query = searchBox.value.trim();
  if (query) panel.showResults(search(tables, query));
  else if (!selected) panel.showAll(tables, page.problems ?? []);
  else if (isTable(selected)) panel.showTable(selected);
  else panel.showColumn(selected, direction.value, traced);
  announceMatch();
}

function announceMatch() {
  searchBox.setAttribute("aria-activedescendant", panel.match?.id ?? "");
}

function moved() {
  hasMoved = true;
  rememberSoon();
}

function rememberSoon() {
  clearTimeout(resting);
  resting = setTimeout(remember, REST);
}

// remember writes the state in the address: as a new entry of the history if it is a step.
function remember(isStep) {
  resting = clearTimeout(resting);
  const address = new URLSearchParams(Object.entries({
    table: selected?.table.name,
    column: selected && !isTable(selected) && selected.name,
    direction: direction.value,
    related: String(related.checked),
    search: searchBox.value,
    at: hasMoved && board.camera.join("_"),
  }).filter(([, value]) => value));
  try {
    history[isStep ? "pushState" : "replaceState"](null, "", `#${address}`);
  } catch {
    // An editor's embedded view has no address to change.
  }
}

// restore shows what the address says, or with none, what the page was made for.
function restore() {
  resting = clearTimeout(resting);
  const address = location.hash ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : page.focus;
  const table = tables.find((one) => one.name === address.table);
  selected = table?.columns.get(address.column) ?? table;
  direction.value = page.downstream ? "downstream" : "both";
  direction.value = address.direction; // A value that no button has changes nothing.
  related.checked = address.related ? address.related === "true" : tables.length > CROWDED;
  searchBox.value = address.search ?? "";
  show(true);
  const camera = address.at?.split("_").map(Number);
  hasMoved = camera?.length === 3 && camera.every(Number.isFinite);
  if (hasMoved) board.camera = camera;
}

function summarize() {
  const sources = tables.filter((table) => table.kind === "source").length;
  byId("summary").textContent = [page.ref && `at ${page.ref}`, counted(tables.length - sources, "model"), sources && counted(sources, "source")].filter(Boolean).join(" · ");
  const all = { problems: [...(page.problems ?? []), ...tables.flatMap((table) => table.problems)] };
  for (const severity of ["error", "warning"].filter((one) => countOf(all, one) > 0)) {
    byId("findings").append(Object.assign(button(severity, () => select(undefined, true), counted(countOf(all, severity), severity)), { title: "List them" }));
  }
}

function changeView() {
  show(true);
  remember(true);
}

related.onchange = changeView;
byId("directions").onchange = changeView;
byId("zoom-in").onclick = () => board.zoom(1.4);
byId("zoom-out").onclick = () => board.zoom(1 / 1.4);
byId("fit").onclick = () => {
  board.fit([...board.layout.cards.values()]);
  moved();
};
searchBox.oninput = () => {
  describe();
  rememberSoon();
};
searchBox.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") panel.match?.click();
  if (event.key in STEPS) {
    event.preventDefault();
    panel.moveMatch(STEPS[event.key]);
    announceMatch();
  }
});
addEventListener("popstate", restore);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && searchBox.value) {
    searchBox.value = "";
    searchBox.oninput();
  } else if (event.key === "Escape") {
    select();
  } else if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
  }
});
summarize();
restore();
