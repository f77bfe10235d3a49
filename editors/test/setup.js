import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

/** A home folder of its own keeps each program away from the user's settings. */
export const home = mkdtempSync(join(tmpdir(), "lakepact-clients-"));
export const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", TERM: "xterm-256color" };
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function lakepact(cwd, ...args) {
  return execFileSync("lakepact", args, { cwd, env, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });
}

/** Copies the example, and adds a model that checks on the branch "repairs" but not on main. */
export function example() {
  const project = join(mkdtempSync(join(home, "example-")), "bikeshare");
  cpSync(join(repository, "examples/bikeshare"), project, { recursive: true, filter: (path) => !path.includes(".lakepact") });
  const table = join(home, "workshop.csv");
  write(table, "station_id\n1\n");
  lakepact(project, "import", "workshop", table);
  lakepact(project, "branch", "create", "repairs");
  write(table, "station_id,broken\n1,2\n");
  lakepact(project, "import", "workshop", table, "--mode", "replace", "--ref", "repairs");
  write(join(project, "broken_bikes.sql"), "SELECT station_id, broken FROM workshop\n");
  return project;
}

/** Writes a package with a misspelt column, and no project file. */
export function loosePython() {
  const folder = mkdtempSync(join(home, "loose-"));
  write(join(folder, "pyproject.toml"), '[project]\nname = "shop"\n');
  write(join(folder, "report.py"), 'import polars as pl\n\norders = pl.DataFrame({"total": [1.5]})\nprint(orders.sort("totl"))\n');
  return folder;
}

/** Writes a compiled dbt project with a misspelt column in a model, and another in its YAML. */
export function dbtProject() {
  const folder = mkdtempSync(join(home, "dbt-"));
  const orders = { resource_type: "model", package_name: "shop", name: "orders", alias: "orders", original_file_path: "models/orders.sql",
    compiled: true, raw_code: "select {{ 1 }} as total", compiled_code: "select 1 as total" };
  const metadata = { dbt_schema_version: "v12.json", adapter_type: "duckdb" };
  write(join(folder, "dbt_project.yml"), "name: shop\n");
  write(join(folder, "models/orders.sql"), orders.raw_code);
  write(join(folder, "models/report.sql"), "select totl from {{ ref('orders') }}\n");
  write(join(folder, "models/schema.yml"), "models:\n  - name: orders\n    columns:\n      - name: tota\n");
  write(join(folder, "target/manifest.json"), JSON.stringify({ metadata, nodes: { "model.shop.orders": orders } }));
  return folder;
}

/** Opens a page that can reach this machine alone. */
export async function browse(options) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.setDefaultTimeout(45_000);
  return page;
}

/** Saves a picture if LAKEPACT_SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  if (process.env.LAKEPACT_SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.LAKEPACT_SCREENSHOTS, `${name}.png`), animations: "disabled" });
  }
}
