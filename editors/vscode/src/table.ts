import type { Rows } from "./protocol";

const style = `
  body { padding: 0 0 16px; color: var(--vscode-editor-foreground); }
  p, pre { margin: 10px 12px; }
  p, small, .null, tbody th { color: var(--vscode-descriptionForeground); }
  pre, table { font-family: var(--vscode-editor-font-family); font-size: var(--vscode-editor-font-size); }
  pre { white-space: pre-wrap; }
  table { border-spacing: 0; }
  th, td { padding: 3px 12px; text-align: left; vertical-align: top; border-bottom: 1px solid var(--vscode-editorWidget-border); }
  thead th { position: sticky; top: 0; white-space: pre; background: var(--vscode-editorWidget-background); }
  small { display: block; }
  small, tbody th { font-weight: normal; }
  td div { width: max-content; max-width: 60ch; max-height: 8em; overflow: auto; white-space: pre-wrap; overflow-wrap: anywhere; }
  tbody tr:hover { background: var(--vscode-list-hoverBackground); }
  .number, tbody th { text-align: right; }
  .number div { margin-left: auto; }
  .null { font-style: italic; }
`;

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

/** The page has no script, and may load nothing. */
function page(body: string): string {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  return `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">${policy}<style>${style}</style></head><body>${body}</body></html>`;
}

export function messagePage(message: string): string {
  return page(`<pre role="status">${escape(message)}</pre>`);
}

export function rowsPage({ summary, columns, rows }: Rows): string {
  const kinds = columns.map(({ type }) => (/^(U?Int|Float|Decimal)/.test(type) ? "number" : "text"));
  const head = columns.map(({ name, type }, i) => `<th scope="col" class="${kinds[i] ?? ""}">${escape(name)}<small>${escape(type)}</small></th>`);
  const cell = (value: string | null, i: number): string =>
    `<td class="${kinds[i] ?? ""}">${value === null ? '<div class="null">null</div>' : `<div>${escape(value)}</div>`}</td>`;
  const body = rows.map((row, n) => `<tr><th scope="row">${String(n + 1)}</th>${row.map(cell).join("")}</tr>`);
  return page(`<p role="status">${escape(summary)}</p><table><thead><tr><th></th>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`);
}
