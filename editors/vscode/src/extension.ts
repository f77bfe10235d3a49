import { commands, type ExtensionContext, type Uri, window, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";
import { BranchStatus } from "./branch";
import { openLineage } from "./lineage";
import { findExecutable, isInProject, projectFiles } from "./locate";
import { openPreview } from "./preview";
import { type Cursor, status, type Subject } from "./protocol";

let running: Promise<LanguageClient> | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const branch = new BranchStatus();
  const output = window.createOutputChannel("Lakepact", { log: true });

  const start = async (): Promise<LanguageClient> => {
    const catalog = workspace.getConfiguration("lakepact").get<string>("catalog");
    const server = { command: findExecutable(), args: ["lsp"], options: { env: { ...process.env, ...(catalog ? { LAKEPACT_CATALOG: catalog } : {}) } } };
    const client: LanguageClient = new LanguageClient("lakepact", "Lakepact", server, {
      // Files go by their names, since other extensions give dbt's the languages jinja-sql and jinja-yaml.
      documentSelector: ["**/*.{py,sql,yml,yaml}", "**/pyproject.toml"].map((pattern) => ({ scheme: "file", pattern })),
      outputChannel: output,
      initializationOptions: { status: true, trusted: workspace.isTrusted },
      middleware: {
        // The server would open a browser, which a remote editor cannot reach, and would show rows as plain text.
        executeCommand: (name, args, next): unknown => {
          const open = { "lakepact.showLineage": openLineage, "lakepact.preview": openPreview }[name];
          return open ? open(client, args[0] as Subject) : next(name, args);
        },
      },
    });
    client.onNotification(status, ({ projects }) => {
      branch.show(projects);
    });
    await client.start();
    return client;
  };
  const withClient = (action: (client: LanguageClient) => unknown) => () => (running ??= start()).then(action).catch(report);
  const ensure = withClient(() => undefined);
  const restart = async (): Promise<void> => {
    await deactivate();
    branch.show([]);
    await ensure();
  };
  // The server starts only once a project or a Python file is in sight, so other work is undisturbed.
  const notice = ({ uri }: { uri: Uri }): void => {
    if (!running && uri.scheme === "file" && (uri.fsPath.endsWith(".py") || isInProject(uri.fsPath))) {
      void ensure();
    }
  };

  context.subscriptions.push(
    branch,
    output,
    commands.registerCommand("lakepact.pickBranch", withClient((client) => branch.pick(client))),
    commands.registerCommand("lakepact.openLineage", withClient((client) => openLineage(client, cursor(client)))),
    commands.registerCommand("lakepact.openPreview", withClient((client) => openPreview(client, cursor(client)))),
    commands.registerCommand("lakepact.inferContract", withClient((client) =>
      client.sendRequest(ExecuteCommandRequest.type, { command: "lakepact.writeContract", arguments: [cursor(client)] }))),
    commands.registerCommand("lakepact.restart", restart),
    workspace.onDidOpenTextDocument(notice),
    workspace.onDidGrantWorkspaceTrust(() => running && restart()),
    workspace.onDidChangeConfiguration((change) =>
      running && ["lakepact.path", "lakepact.catalog"].some((key) => change.affectsConfiguration(key)) && restart()),
  );

  [...(workspace.workspaceFolders ?? []), ...workspace.textDocuments].forEach(notice);
  if (!running && (await workspace.findFiles(`**/{${projectFiles.join(",")}}`, "**/node_modules/**", 1)).length > 0) {
    await ensure();
  }
}

export async function deactivate(): Promise<void> {
  const stopping = running;
  running = undefined;
  // A server that failed to start was reported then, and has nothing to stop.
  await stopping?.then((client) => client.dispose()).catch(() => undefined);
}

function cursor(client: LanguageClient): Cursor {
  const editor = window.activeTextEditor;
  return editor ? client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active) : {};
}

function report(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  const choices = message.includes("lakepact.path") ? ["Open Settings"] : [];
  void window.showErrorMessage(`Lakepact: ${message}`, ...choices)
    .then((choice) => choice && commands.executeCommand("workbench.action.openSettings", "lakepact.path"));
}
