
// The page's state: one selected table or column, kept in the address.

// Beyond this many cards, only those on the selection's path list columns.
const CROWDED = 40;
const ROWS = { usual: 10, selected: 30 };

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent);
const tables = buildGraph(page);
const board = new Board(byId("board"), select);
const panel = new Panel(byId("panel"), (item) => select(item, true));
let selected;

// select shows an item, or everything. With travel, the view goes to it.
function select(item, travel) {
  selected = item;
  const traced = item && trace(item);
  const drawn = traced && byId("related").checked ? tables.filter((table) => traced.tables.has(table)) : tables;
  const changed = drawn.length !== board.layout?.cards.size;
  const layout = arrange(drawn, (table) => rowsOf(table, traced, drawn.length > CROWDED));
  board.show(layout, item, traced);
  if (travel || changed) board.fit([...layout.cards.values()].filter((card) => !board.isDim(card.table)), layout.cards.get(item?.table));
  byId("search").value = "";
  describe();
  remember();
}

function rowsOf(table, traced, crowded) {
  const usual = table === selected?.table ? ROWS.selected : crowded ? 0 : ROWS.usual;
  const columns = [...table.columns.values()];
  if (usual > 0 && columns.length <= usual + 1) return columns;
  let room = ROWS.selected;
  return columns.filter((column, i) => i < usual || column === selected || (traced?.path.has(column) && room-- > 0));
}

function describe() {
  const query = byId("search").value.trim();
  if (query) panel.showResults(search(tables, query));
  else if (!selected) panel.showAll(tables);
  else if (isTable(selected)) panel.showTable(selected);
  else panel.showColumn(selected);
}

function remember() {
  const address = selected && new URLSearchParams({ table: selected.table.name, ...(isTable(selected) ? {} : { column: selected.name }) });
  try {
    history.replaceState(null, "", `#${address ?? ""}`);
  } catch {
    // An editor's embedded view has no address to change.
  }
}

function find({ table: name, column }) {
  const table = tables.find((one) => one.name === name);
  return table?.columns.get(column) ?? table;
}

function summary() {
  const counted = (count, noun) => count > 0 && `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  const sources = tables.filter((table) => table.kind === "source").length;
  const problems = (severity) => counted(tables.reduce((sum, table) => sum + countOf(table, severity), 0), severity);
  return [page.ref && `at ${page.ref}`, counted(tables.length - sources, "model"), counted(sources, "source"), problems("error"), problems("warning")]
    .filter(Boolean).join(" · ");
}

const addressed = () => find(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

byId("summary").textContent = summary();
byId("related").checked = tables.length > CROWDED;
byId("related").onchange = () => select(selected, true);
byId("zoom-in").onclick = () => board.zoom(1.4);
byId("zoom-out").onclick = () => board.zoom(1 / 1.4);
byId("fit").onclick = () => board.fit([...board.layout.cards.values()]);
byId("search").oninput = describe;
byId("search").addEventListener("keydown", (event) => event.key === "Enter" && byId("panel").querySelector(".entry")?.click());
addEventListener("hashchange", () => select(addressed(), true));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") select();
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
select(addressed() ?? find(page.focus), true);
