import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { browse, dbtProject, env, example, home, lakepact, loosePython, repository, screenshot, write } from "./setup.js";

const project = example();
const data = join(home, "code-server");
write(join(data, "User/settings.json"), JSON.stringify({
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "files.exclude": { ".lakepact": true },
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.scrollBeyondLastLine": false,
  "editor.fontSize": 13,
}));

// A login shell gives the editor its PATH, so the executable goes where `go install` puts it.
mkdirSync(join(home, "go/bin"), { recursive: true });
symlinkSync(execFileSync("which", ["lakepact"], { encoding: "utf8" }).trim(), join(home, "go/bin/lakepact"));

// The empty gallery keeps it from looking for extensions on the network.
const options = { env: { ...env, EXTENSIONS_GALLERY: "{}" } };
const flags = ["--user-data-dir", data, "--disable-telemetry", "--disable-update-check"];
execFileSync("code-server", [...flags, "--install-extension", join(repository, "editors/vscode/lakepact.vsix")], options);
const server = spawn("code-server", [...flags, "--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-workspace-trust", "--disable-proxy"],
  { ...options, detached: true, stdio: ["ignore", "pipe", "ignore"] });
after(async () => {
  process.kill(-server.pid);
  await once(server, "exit");
});

async function address() {
  for await (const line of createInterface(server.stdout)) {
    const url = /listening on (http:\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error("code-server did not start");
}

const url = await address();
const page = await browse({ colorScheme: "dark" });
const editor = page.locator(".editor-instance .monaco-editor");
const problems = page.locator(".markers-panel");
const branch = page.locator('.statusbar-item[id$="lakepact.branch"]');

async function choose(typed, shown) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(typed);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: shown }).first().click();
}

async function openFile(name) {
  await page.getByRole("treeitem", { name }).first().dblclick();
  await page.locator(`.editor-instance .monaco-editor[data-uri$="/${name}"] .view-line`).first().waitFor();
}

async function selectText(text) {
  await editor.click();
  await page.keyboard.press("Control+f");
  await editor.getByRole("textbox", { name: "Find" }).fill(text);
  await editor.locator(".matchesCount", { hasText: "1 of 1" }).waitFor();
  // Escape would go to a notification, if one is shown.
  await editor.locator(".find-widget").getByRole("button", { name: "Close" }).click();
}

test("the packaged extension in code-server", async (t) => {
  t.after(async () => {
    if (t.passed) return;
    await screenshot(page, "editor-failure");
    for (const log of globSync(join(data, "logs/**/{remoteexthost,Lakepact}.log"))) t.diagnostic(readFileSync(log, "utf8"));
  });
  await page.goto(`${url}?folder=${project}`);
  await branch.getByText("main").waitFor({ timeout: 120_000 });
  await choose(">View: Focus Problems", "Focus Problems");
  await problems.getByText('no column "broken"').waitFor();

  await branch.click();
  await page.locator(".quick-input-list").getByText("repairs").click();
  await branch.getByText("repairs").waitFor();
  await problems.getByText('no column "broken"').waitFor({ state: "hidden" });

  await openFile("takings.py");
  await selectText('district")');
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Control+Delete");
  await page.keyboard.press("Control+Space");
  await page.locator(".suggest-widget").getByText("start_station").waitFor();
  await page.keyboard.type("distrit");
  await page.keyboard.press("Escape");
  await problems.getByText('no column "distrit"').waitFor();
  assert.equal(await problems.getByText('no column "distrit"').count(), 1);

  await selectText('minutes").sum');
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowRight");
  await choose(">Show or Focus Hover", "Show or Focus Hover");
  await page.locator(".monaco-hover").getByText("From undocking to docking.").waitFor();
  await screenshot(page, "editor");

  await choose(">Lakepact: Show Lineage", "Show Lineage");
  const lineage = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await lineage.locator(".card .selected").getByText("minutes").waitFor();
  await screenshot(page, "editor-lineage");
});

test("a lens previews unsaved rows in a table", async (t) => {
  t.after(() => t.passed || screenshot(page, "preview-failure"));
  const shop = example();
  const markup = "<img src=x onerror=alert(1)> & <b>co</b>";
  write(join(shop, "busiest.sql"), `WITH trips AS (
    SELECT s.district, r.rider, r.minutes
    FROM rides r
    JOIN stations s ON s.station_id = r.start_station
)
SELECT district, count(*) AS rides,
    round(avg(minutes), 1) AS minutes,
    CASE WHEN district < 'D' THEN 'saved' END AS "<i>note"
FROM trips
GROUP BY district
ORDER BY district
`);
  await page.goto(`${url}?folder=${shop}`);
  await openFile("busiest.sql");
  const lens = (title) => page.locator(".codelens-decoration a", { hasText: title });
  const table = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.keyboard.press("Control+b");
  await lens("Preview trips").click({ timeout: 120_000 });
  await table.getByText("rows of trips in busiest, on main").waitFor();
  await screenshot(page, "preview");
  await page.keyboard.press("Control+b");

  await selectText("saved");
  await page.keyboard.insertText(markup);
  await lens("Preview busiest").click();
  await table.getByRole("cell", { name: markup }).first().waitFor();
  await table.getByRole("columnheader", { name: "<i>note" }).waitFor();
  await table.locator("td .null").first().waitFor();
  assert.equal(await table.locator("img, b, i").count(), 0);

  await selectText("FROM trips");
  await page.keyboard.insertText("FROM trips, range(1000000000000000) t(i) WHERE hash(i) % 7 = 9");
  // VS Code shows progress for at least 0.8 s, so the last preview's button may still be there.
  const cancel = page.locator(".notification-toast").getByRole("button", { name: "Cancel" });
  await cancel.last().waitFor({ state: "detached" });
  await choose(">Lakepact: Preview Rows", "Preview Rows");
  await cancel.click();
  await table.getByText("The preview was cancelled.").waitFor();
  assert.deepEqual(JSON.parse(lakepact(shop, "runs", "--format", "json")).runs, []);
  await choose(">View: Revert and Close Editor", "Revert and Close Editor");
});

test("the extension starts on Python with no project", async () => {
  await page.goto(`${url}?folder=${loosePython()}`);
  await openFile("report.py");
  await choose(">View: Focus Problems", "Focus Problems");
  await problems.getByText('no column "totl"').waitFor({ timeout: 120_000 });
  assert.equal(await branch.count(), 0);
});

test("the extension starts on a dbt project with no file open", async () => {
  await page.goto(`${url}?folder=${dbtProject()}`);
  await page.getByRole("treeitem", { name: "dbt_project.yml" }).waitFor();
  await choose(">View: Focus Problems", "Focus Problems");
  await problems.getByText('no column "totl"').waitFor({ timeout: 120_000 });
});
