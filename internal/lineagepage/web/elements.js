
// The small parts that cards and the panel share.

// A name that is cut keeps this many of its last characters.
const ENDING = 10;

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

const classes = (...names) => names.filter(Boolean).join(" ");

// cutName is for a line of fixed width, where a long name loses its middle.
function cutName(name) {
  const letters = [...name];
  if (letters.length <= ENDING) return element("span", "name", element("span", "ending", name));
  return element("span", "name", element("span", "beginning", letters.slice(0, -ENDING).join("")), element("span", "ending", letters.slice(-ENDING).join("")));
}

// wholeName is for the panel, where a long name wraps between its words.
const wholeName = (name) => name.split(/(?<=[_.])/).map((word, i) => [i > 0 && element("wbr", ""), word]);

// A nested type goes by its kind, since its parts are listed as fields.
const typeName = (column) => (column.fields ? column.type.split("(")[0] : column.type);

function typeLabel(column) {
  return element("span", "type", typeName(column) ?? "unknown", column.nulls === "nullable" && " | None");
}

function untracedMark(item) {
  return item.untraced && Object.assign(element("span", "untraced", "?"), { title: "Untraced: its code could not be followed", role: "img", ariaLabel: "untraced" });
}

function tableMarks(table) {
  const level = levelOf(table);
  const count = level && Object.assign(element("span", `count ${level}`, String(countOf(table, level))), { title: counted(countOf(table, level), level) });
  return [untracedMark(table), count];
}

const kindLabel = (table) => element("span", `kind ${table.kind}`, table.kind);
