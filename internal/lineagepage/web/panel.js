
// The side panel: the list of tables, search results, or one table or column.

// A long list shows this many entries at a time.
const PAGE_SIZE = 150;

class Panel {
  constructor(root, select) {
    Object.assign(this, { root, select });
  }

  show(...children) {
    this.root.replaceChildren(element("div", "", children));
    this.root.scrollTop = 0;
  }

  showAll(tables) {
    const sorted = tables.toSorted((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }));
    const those = (keep) => sorted.filter((table) => keep(levelOf(table), table.kind === "source"));
    this.show(
      tables.length === 0 && element("p", "faint", "This project has no models yet."),
      this.list("With errors", those((level) => level === "error")),
      this.list("With warnings", those((level) => level === "warning")),
      this.list("Models", those((level, source) => !level && !source)),
      this.list("Sources", those((level, source) => !level && source)));
  }

  showResults(results) {
    this.show(this.list("Matches", results) || element("p", "faint", "No table, column or doc matches."));
  }

  showTable(table) {
    const facts = [table.schema, table.strategy, table.place].filter(Boolean).join(" · ");
    this.show(
      button("link", () => this.select(), "← All tables"),
      element("h2", "", table.name),
      element("div", "faint", element("span", `kind ${table.kind}`, table.kind), facts && ` · ${facts}`),
      table.doc && element("p", "", table.doc),
      table.problems.map(problemElement),
      this.list("Columns", [...table.columns.values()], table),
      table.open && element("p", "faint", table.columns.size ? "It may have more columns." : "Its columns are not known before a run."),
      this.list("Reads", [...table.up]),
      this.list("Read by", [...table.down]));
  }

  showColumn(column) {
    const beyond = (direction) => [...reach(column, direction)].slice(1);
    this.show(
      button("link", () => this.select(column.table), `← ${column.table.name}`),
      element("h2", "", column.name),
      element("div", "faint", [column.type ?? "type unknown", column.nulls].filter(Boolean).join(", ")),
      markers(column),
      column.doc && element("p", "", column.doc),
      column.problems.map(problemElement),
      this.list("Comes from", beyond("up")),
      this.list("Reaches", beyond("down")));
  }

  list(heading, items, within) {
    const page = (start) => {
      const rest = items.length - start - PAGE_SIZE;
      const more = rest > 0 && button("link", () => more.replaceWith(page(start + PAGE_SIZE)), `Show more (${rest} left)`);
      return element("div", "", items.slice(start, start + PAGE_SIZE).map((item) => this.entry(item, within)), more);
    };
    return items.length > 0 && [element("h3", "", `${heading} · ${items.length}`), page(0)];
  }

  entry(item, within) {
    const head = isTable(item)
      ? tableLabel(item)
      : [element("span", "name", !within && element("span", "faint", `${item.table.label}.`), item.name), typeLabel(item)];
    const entry = button("entry", () => this.select(item),
      element("span", "", head), item.doc && element("span", "faint", item.doc), within && markers(item));
    return Object.assign(entry, { title: isTable(item) ? item.name : `${item.table.name}.${item.name}` });
  }
}

function markers(column) {
  return element("span", "markers", column.constraints.map((constraint) => element("span", "marker", constraint)));
}

function problemElement({ severity, rule, message, place }) {
  return element("div", `problem ${severity}`,
    element("strong", "", `${severity}[${rule}]`), element("span", "", message), place && element("span", "faint", place));
}
