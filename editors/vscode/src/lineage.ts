import { ViewColumn, type WebviewPanel, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Cursor, lineagePage } from "./protocol";

let panel: WebviewPanel | undefined;

/** Shows the lineage page, with the table or column at the cursor selected. */
export async function openLineage(client: LanguageClient, cursor: Cursor): Promise<void> {
  const { html } = await client.sendRequest(lineagePage, cursor);
  if (!panel) {
    const options = { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true };
    panel = window.createWebviewPanel("lakepact.lineage", "Lineage", ViewColumn.Active, options);
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.webview.html = html;
  panel.reveal();
}
