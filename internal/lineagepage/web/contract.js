
// What the panel says of a contract, and of the findings on it.

function section(heading, items, render) {
  return items?.length > 0 && [element("h3", "", `${heading} · ${items.length}`), items.map(render)];
}

// promises gives a column's constraints, doc and nested fields, at any depth.
function promises(column) {
  const field = (one) => element("span", "field", element("span", "line", element("span", "name", wholeName(one.name)), typeLabel(one)), promises(one));
  return [
    column.constraints && element("span", "markers", column.constraints.map((constraint) => element("span", "marker", constraint))),
    column.doc && element("span", "doc", column.doc),
    column.fields?.map(field),
  ];
}

function origin(table) {
  return [
    table.files && element("p", "", "Read from ", table.files.map((file, i) => [i > 0 && ", ", element("code", "", file)])),
    table.project && element("p", "", `Published by the project ${table.project}.`),
  ];
}

function rowPromises(table) {
  const sentences = [
    table.grain,
    table.minRows && `It has at least ${counted(table.minRows, "row")}.`,
    table.partial && "Its contract allows other columns.",
  ].filter(Boolean);
  return sentences.length > 0 && element("p", "", sentences.join(" "));
}

function checkElement({ name, condition }) {
  return element("div", "rule", element("span", "name", name), element("code", "", condition));
}

function testElement({ name, columns, detail, where, proved }) {
  return element("div", "rule",
    element("span", "line", element("span", "name", wholeName(name), columns && element("span", "faint", ` ${columns.join(", ")}`)), element("span", "type", proved ? "proved" : "left to dbt")),
    detail && element("code", "", wholeName(detail)), where && element("code", "", `where ${where}`));
}

function untracedNote(table, consequence) {
  return element("p", "note", `Untraced: its code could not be followed, so ${consequence}.`, table.why && element("span", "faint", table.why));
}

function problemElement({ severity, rule, message, help, place }) {
  return element("div", `problem ${severity}`,
    element("strong", "", rule ? `${severity}[${rule}]` : severity), element("span", "", message),
    help && element("span", "", `help: ${help}`), place && element("span", "faint", place));
}
