import { CancellationTokenSource, ProgressLocation, ViewColumn, type WebviewPanel, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { preview, type Rows, type Subject } from "./protocol";
import { messagePage, rowsPage } from "./table";

let panel: WebviewPanel | undefined;
let running: CancellationTokenSource | undefined;

/** Shows the first rows of a model or a CTE. The next preview cancels this one, and so does closing the panel. */
export async function openPreview(client: LanguageClient, subject: Subject): Promise<void> {
  running?.cancel();
  const own = (running = new CancellationTokenSource());
  if (!panel) {
    panel = window.createWebviewPanel("lakepact.preview", "Preview", { viewColumn: ViewColumn.Beside, preserveFocus: true }, { localResourceRoots: [], enableFindWidget: true });
    panel.onDidDispose(() => {
      panel = undefined;
      running?.cancel();
    });
  }
  panel.reveal(undefined, true);
  const show = (title: string, html: string): void => {
    if (panel && running === own) {
      panel.title = title;
      panel.webview.html = html;
    }
  };
  const titleOf = ({ name, cte }: Subject | Rows): string => `Preview ${cte ?? name ?? ""}`.trim();
  show(titleOf(subject), messagePage("Running…"));
  try {
    const rows = await window.withProgress({ location: ProgressLocation.Notification, title: titleOf(subject), cancellable: true }, (_, button) => {
      button.onCancellationRequested(() => {
        own.cancel();
      });
      return client.sendRequest(preview, subject, own.token);
    });
    show(titleOf(rows), rowsPage(rows));
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    show(titleOf(subject), messagePage(own.token.isCancellationRequested ? "The preview was cancelled." : reason));
  }
}
