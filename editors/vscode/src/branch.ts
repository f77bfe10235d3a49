import * as path from "node:path";
import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Project, refs, setRef } from "./protocol";

/** Shows the data branch of the project being edited, and switches it. */
export class BranchStatus implements Disposable {
  private readonly item = window.createStatusBarItem("lakepact.branch", StatusBarAlignment.Left, 50);
  private readonly following = window.onDidChangeActiveTextEditor(() => {
    this.show(this.projects);
  });
  private projects: Project[] = [];
  private current: Project | undefined;

  constructor() {
    this.item.name = "Lakepact Data Branch";
    this.item.command = "lakepact.pickBranch";
  }

  show(projects: Project[]): void {
    const file = window.activeTextEditor?.document.uri.fsPath ?? "";
    const edited = projects.filter((project) => holds(project, file)).sort((a, b) => b.path.length - a.path.length)[0];
    void commands.executeCommand("setContext", "lakepact.inProject", edited !== undefined);

    const project = edited ?? projects.find((one) => one.path === this.current?.path) ?? projects[0];
    this.projects = projects;
    this.current = project;
    if (!project) {
      this.item.hide();
      return;
    }
    const commit = project.commit ? ` at ${project.commit.slice(0, 8)}` : "";
    this.item.text = `$(${project.error ? "warning" : "database"}) ${project.ref}`;
    this.item.tooltip = project.error ?? `Lakepact checks ${path.basename(project.path)} against ${project.ref}${commit}. Click to switch.`;
    this.item.backgroundColor = project.error ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }

  async pick(client: LanguageClient): Promise<void> {
    const project = this.current;
    if (!project) {
      throw new Error("This workspace has no Lakepact project. Run lakepact init to make one.");
    }
    const listed = await client.sendRequest(refs, { path: project.path });
    const choices = listed.refs.map(({ name, kind }) => ({ label: name, description: name === project.ref ? `${kind}, current` : kind }));
    const choice = await window.showQuickPick(choices, { placeHolder: "Check against which data branch?" });
    if (choice) {
      await client.sendRequest(setRef, { path: project.path, ref: choice.label });
    }
  }

  dispose(): void {
    Disposable.from(this.item, this.following).dispose();
  }
}

function holds(project: Project, file: string): boolean {
  const relative = path.relative(project.path, file);
  return path.isAbsolute(file) && !path.isAbsolute(relative) && relative.split(path.sep)[0] !== "..";
}
