import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { workspace } from "vscode";

const windows = process.platform === "win32";
const executable = windows ? "lakepact.exe" : "lakepact";

export const projectFiles = ["lakepact.yml", "lakepact.yaml", "bauplan_project.yml", "bauplan_project.yaml", "dbt_project.yml"];

/** Reports whether a project file stands at or above this file or folder. */
export function isInProject(place: string): boolean {
  const above = path.dirname(place);
  return projectFiles.some((name) => existsSync(path.join(place, name))) || (above !== place && isInProject(above));
}

/** Returns the executable's path, or throws an error that says where it was sought. */
export function findExecutable(): string {
  const folders = (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const onPath = listed("PATH");
  const setting = workspace.getConfiguration("lakepact").get("path", "").trim();
  if (setting !== "") {
    const named = setting.replace(/^~(?=[/\\])/, homedir()).replace(/^\$\{workspaceFolder\}/, ".");
    const found = firstExecutable(path.basename(named) === named ? onPath : [...folders, homedir()], named);
    return found ?? fail(`The setting lakepact.path names ${setting}, which is not an executable file.`);
  }
  // A stranger's repository must not choose the program that runs.
  const environments = workspace.isTrusted ? folders.map((folder) => path.join(folder, ".venv", windows ? "Scripts" : "bin")) : [];
  const go = [...listed("GOBIN"), ...[...listed("GOPATH"), path.join(homedir(), "go")].map((root) => path.join(root, "bin"))];
  const found = firstExecutable([...environments, ...onPath, ...go], executable);
  return found ?? fail("The lakepact executable is not in .venv, on PATH or in Go's bin folder. Install it, or set lakepact.path.");
}

function listed(variable: string): string[] {
  return (process.env[variable] ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

function firstExecutable(folders: string[], name: string): string | undefined {
  return folders.map((folder) => path.resolve(folder, name)).find((file) => {
    try {
      accessSync(file, constants.X_OK);
      return statSync(file).isFile();
    } catch {
      return false;
    }
  });
}

function fail(message: string): never {
  throw new Error(message);
}
