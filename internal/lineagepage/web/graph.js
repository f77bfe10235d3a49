// Tables and columns, each linked to what it comes from (up) and feeds (down).
// A column's users are the tables that need it, but hold none of its values.

function buildGraph(page) {
  const tables = new Map();
  const tableOf = (name, given) => {
    if (!tables.has(name)) {
      const table = { name, kind: "source", open: !given, problems: [], ...given, columns: new Map(), up: new Set(), down: new Set() };
      tables.set(name, Object.assign(table, { table }));
    }
    return tables.get(name);
  };
  const columnOf = (table, name, given) => {
    if (!table.columns.has(name)) {
      const problems = table.problems.filter((problem) => problem.column === name);
      table.columns.set(name, { name, unlisted: !given, ...given, table, problems, up: new Set(), down: new Set(), neededBy: [] });
    }
    return table.columns.get(name);
  };
  const link = (from, to) => {
    if (from === to) return;
    from.down.add(to);
    to.up.add(from);
  };

  for (const given of page.tables ?? []) {
    const table = tableOf(given.name, given);
    for (const column of given.columns ?? []) columnOf(table, column.name, column);
  }
  for (const table of [...tables.values()]) {
    for (const input of table.inputs ?? []) link(tableOf(input), table);
    for (const need of table.needs ?? []) columnOf(tableOf(need.table), need.column).neededBy.push(table);
    for (const column of [...table.columns.values()]) {
      for (const source of column.lineage ?? []) {
        link(tableOf(source.table), table);
        link(columnOf(tableOf(source.table), source.column), column);
      }
    }
  }
  // A table whose columns are not all known may have the one that was asked about.
  if (page.focus.column && tables.get(page.focus.table)?.open) columnOf(tables.get(page.focus.table), page.focus.column);
  label([...tables.values()]);
  return [...tables.values()];
}

// The commonest namespace goes without saying.
function label(tables) {
  const groups = Map.groupBy(tables, (table) => table.name.slice(0, table.name.indexOf(".") + 1));
  const [prefix] = [...groups].reduce((a, b) => (b[1].length > a[1].length ? b : a), ["", []]);
  for (const table of tables) table.label = table.name.startsWith(prefix) ? table.name.slice(prefix.length) : table.name;
}

const isTable = (item) => item.table === item;

function reach(start, direction) {
  const seen = new Set([start]);
  for (const item of seen) for (const next of item[direction]) seen.add(next);
  return seen;
}

// usesOf follows the same rules as `lineage --uses`.
function usesOf(column) {
  const holders = new Set([...column.down].map((made) => made.table));
  const possible = [...column.table.down].filter((reader) => column.unlisted || reader.mayNeed?.includes(column.table.name));
  return [...new Set([...column.neededBy, ...possible])]
    .filter((table) => !holders.has(table))
    .map((table) => ({ column, table, maybe: !column.neededBy.includes(table) }));
}

// trace gives the path of a table or a column, in the direction "upstream", "downstream" or "both".
// Its users are the tables that are on it only for their uses.
function trace(item, direction) {
  const up = direction === "downstream" ? [] : reach(item, "up");
  const down = direction === "upstream" ? [] : reach(item, "down");
  const path = new Set([...up, ...down]);
  const holders = new Set([...path].map((step) => step.table));
  const uses = isTable(item) ? [] : [...down].flatMap(usesOf);
  const users = new Set(uses.map((use) => use.table).filter((table) => !holders.has(table)));
  return { path, uses, users, tables: new Set([...holders, ...users]) };
}

function countOf(item, severity) {
  return item.problems.filter((problem) => problem.severity === severity).length;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function levelOf(item) {
  return ["error", "warning"].find((severity) => countOf(item, severity) > 0) ?? "";
}

// search ranks exact names first, then parts of names, then docs; tables before columns.
function search(tables, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const ranks = [[], [], [], [], [], []];
  const consider = (item, own, full) => {
    const text = `${full} ${item.doc ?? ""}`.toLowerCase();
    if (!words.every((word) => text.includes(word))) return;
    const name = own.toLowerCase();
    const named = words.some((word) => name.includes(word.slice(word.lastIndexOf(".") + 1)));
    const documented = words.some((word) => item.doc?.toLowerCase().includes(word));
    if (!named && !documented && !isTable(item)) return;
    ranks[(name === words.join(" ") ? 0 : named ? 2 : 4) + (isTable(item) ? 0 : 1)].push(item);
  };
  for (const table of tables) {
    consider(table, table.label, table.name);
    for (const column of table.columns.values()) consider(column, column.name, `${table.name}.${column.name}`);
  }
  return ranks.flat();
}
