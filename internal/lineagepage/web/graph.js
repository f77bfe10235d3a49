// Tables and columns, each linked to what it comes from (up) and feeds (down).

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
      table.columns.set(name, { name, constraints: [], ...given, table, problems, up: new Set(), down: new Set() });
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
    for (const column of [...table.columns.values()]) {
      for (const source of column.lineage ?? []) {
        link(tableOf(source.table), table);
        link(columnOf(tableOf(source.table), source.column), column);
      }
    }
  }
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

// trace returns all that a table or column comes from and reaches, and their tables.
function trace(item) {
  const path = new Set([...reach(item, "up"), ...reach(item, "down")]);
  return { path, tables: new Set([...path].map((step) => step.table)) };
}

function countOf(item, severity) {
  return item.problems.filter((problem) => problem.severity === severity).length;
}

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

// element builds DOM. Strings among the children become text, never markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

function button(className, action, ...children) {
  return Object.assign(element("button", className, children), { onclick: action });
}

function typeLabel(column) {
  return element("span", "type", column.type ?? "unknown", column.nulls === "nullable" && " | None");
}

function tableLabel(table) {
  const level = levelOf(table);
  const count = level && Object.assign(element("span", `count ${level}`, String(countOf(table, level))), { title: `${level}s` });
  return [element("span", "name", table.label), count, element("span", `kind ${table.kind}`, table.kind)];
}
