import { NotificationType, RequestType, type TextDocumentPositionParams } from "vscode-languageclient/node";

export interface Project {
  /** The project's folder. */
  path: string;
  ref: string;
  commit?: string;
  /** Why the project cannot be checked, or its catalog read. */
  error?: string;
}

export interface Ref {
  name: string;
  kind: "branch" | "tag";
}

export type Cursor = Partial<TextDocumentPositionParams>;

/** A cursor, or a model by its name, with one of its CTEs or none. */
export type Subject = Cursor & { name?: string; cte?: string };

export interface Rows {
  name: string;
  cte?: string;
  summary: string;
  columns: { name: string; type: string }[];
  rows: (string | null)[][];
}

export const preview = new RequestType<Subject, Rows, void>("lakepact/preview");
export const status = new NotificationType<{ projects: Project[] }>("lakepact/status");
export const refs = new RequestType<{ path: string }, { refs: Ref[] }, void>("lakepact/refs");
export const setRef = new RequestType<{ path: string; ref: string }, unknown, void>("lakepact/setRef");
export const lineagePage = new RequestType<Cursor, { html: string }, void>("lakepact/lineagePage");
