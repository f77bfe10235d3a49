
// The side panel: the list of tables, search results, or one table or column.

// A long list shows this many entries at a time.
const PAGE_SIZE = 150;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

class Panel {
  constructor(root, select) {
    Object.assign(this, { root, select });
    root.addEventListener("keydown", (event) => {
      const entry = event.target.closest(".entry");
      if (!entry || !(event.key in STEPS)) return;
      event.preventDefault();
      this.neighbour(entry, STEPS[event.key]).focus();
    });
  }

  // show replaces the content. Focus that was inside moves to the new heading.
  show(...children) {
    const hadFocus = this.root.contains(document.activeElement);
    this.root.replaceChildren(element("div", "", children));
    this.root.scrollTop = 0;
    if (hadFocus) Object.assign(this.root.querySelector("h2, h3, p"), { tabIndex: -1 }).focus({ preventScroll: true });
  }

  // showAll takes the problems that belong to no table.
  showAll(tables, problems) {
    const sorted = tables.toSorted((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }));
    const those = (keep) => sorted.filter((table) => keep(levelOf(table), table.kind === "source"));
    const isNote = (problem) => problem.severity === "info";
    const withProblems = (table) => [this.entry(table), table.problems.filter((problem) => !isNote(problem)).map(problemElement)];
    this.show(
      this.list("Outside the models", problems.filter((problem) => !isNote(problem)), problemElement),
      tables.length === 0 && element("p", "faint", "This project has no models yet."),
      this.list("With errors", those((level) => level === "error"), withProblems),
      this.list("With warnings", those((level) => level === "warning"), withProblems),
      this.list("Models", those((level, source) => !level && !source)),
      this.list("Sources", those((level, source) => !level && source)),
      this.list("Notes", problems.filter(isNote), problemElement));
  }

  showResults(results) {
    const option = (item, i) => Object.assign(this.entry(item), { id: `match-${i}`, role: "option", ariaSelected: String(i === 0) });
    const [heading, list] = this.list("Matches", results, option) || [];
    this.show(heading ?? element("p", "faint", "No table, column or doc matches."), list && Object.assign(list, { id: "matches", role: "listbox", ariaLabel: "Matches" }));
  }

  // match is the search result that Enter would open.
  get match() {
    return this.root.querySelector('[aria-selected="true"]');
  }

  moveMatch(step) {
    const { match } = this;
    if (!match) return;
    const next = this.neighbour(match, step);
    match.ariaSelected = "false";
    next.ariaSelected = "true";
    next.scrollIntoView({ block: "nearest" });
  }

  neighbour(entry, step) {
    if (step > 0 && entry.nextElementSibling?.matches(".more")) entry.nextElementSibling.click();
    const entries = [...this.root.querySelectorAll(".entry")];
    return entries[entries.indexOf(entry) + step] ?? entry;
  }

  showTable(table) {
    const facts = [table.schema, table.strategy === "NONE" ? "not stored" : table.strategy, table.place].filter(Boolean).join(" · ");
    const column = (item) => this.choice(item, element("span", "line", element("span", "name", wholeName(item.name)), untracedMark(item), typeLabel(item)), promises(item));
    this.show(
      button("link", () => this.select(), "← All tables"),
      element("h2", "", wholeName(table.name)),
      element("div", "faint", kindLabel(table), facts && ` · ${facts}`),
      table.doc && element("p", "", table.doc),
      origin(table),
      rowPromises(table),
      table.problems.map(problemElement),
      table.untraced && untracedNote(table, "its lineage may be incomplete"),
      this.list("Columns", [...table.columns.values()], column),
      table.open && element("p", "faint", table.columns.size ? "It may have more columns." : "Its columns are not known before a run."),
      section("Row checks", table.checks, checkElement),
      section("Tests", table.tests, testElement),
      this.list("Reads", [...table.up]),
      this.list("Read by", [...table.down]));
  }

  showColumn(column, direction, { uses }) {
    const beyond = (way) => [...reach(column, way)].slice(1);
    const [sources, reached] = [direction === "downstream" ? [] : beyond("up"), direction === "upstream" ? [] : beyond("down")];
    const users = (maybe) => [...Map.groupBy(uses.filter((use) => use.maybe === maybe), (use) => use.table)];
    const user = ([table, list]) => this.choice(table, this.line(table), element("span", "doc", list.map((use) => `${use.column.table.label}.${use.column.name}`).join(", ")));
    this.show(
      button("link", () => this.select(column.table), `← ${column.table.name}`),
      element("h2", "", wholeName(column.name)),
      element("div", "faint", [typeName(column) ?? "type unknown", column.nulls].filter(Boolean).join(", ")),
      element("div", "promises", promises(column)),
      column.problems.map(problemElement),
      column.untraced && untracedNote(column.table, "it may have other sources"),
      section("Tests", column.table.tests?.filter((test) => test.columns?.some((name) => name.toLowerCase() === column.name.toLowerCase())), testElement),
      this.list("Comes from", sources),
      this.list("Reaches", reached),
      this.list("Used by", users(false), user, "These need it without holding its values, as a filter, a join or a reference does."),
      this.list("May be used by", users(true), user, "Their code could not be followed."),
      direction === "downstream" && reached.length + uses.length === 0 && element("p", "faint", "Nothing lies downstream."));
  }

  list(heading, items, render = (item) => this.entry(item), explanation) {
    const page = (start) => {
      const rest = items.length - start - PAGE_SIZE;
      const more = rest > 0 && button("link more", () => {
        const [hadFocus, added] = [document.activeElement === more, page(start + PAGE_SIZE)];
        more.replaceWith(...added);
        if (hadFocus) Object.assign(added[0], { tabIndex: 0 }).focus();
      }, `Show more (${rest} left)`);
      return [items.slice(start, start + PAGE_SIZE).map((item, i) => render(item, start + i)), more].flat(Infinity).filter(Boolean);
    };
    return items.length > 0 && [element("h3", "", `${heading} · ${items.length}`), element("div", "", explanation && element("p", "doc", explanation), page(0))];
  }

  entry(item) {
    return this.choice(item, this.line(item), item.doc && element("span", "doc short", item.doc));
  }

  line(item) {
    return element("span", "line", isTable(item)
      ? [element("span", "name", wholeName(item.label)), tableMarks(item), kindLabel(item)]
      : [element("span", "name", element("span", "faint", wholeName(`${item.table.label}.`)), element("wbr", ""), wholeName(item.name)), untracedMark(item), typeLabel(item)]);
  }

  choice(item, ...children) {
    return Object.assign(button("entry", () => this.select(item), children), { title: isTable(item) ? item.name : `${item.table.name}.${item.name}` });
  }
}
