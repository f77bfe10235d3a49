import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browse, example, home, lakepact, screenshot, write } from "./setup.js";

const page = await browse({ viewport: { width: 1400, height: 620 } });
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));
afterEach(() => assert.deepEqual(mishaps.splice(0), []));

async function open(project, ...args) {
  const file = `${project}.html`;
  write(file, lakepact(project, "lineage", "--format", "html", ...args));
  await page.goto("about:blank");
  await page.goto(pathToFileURL(file).href);
}

const card = (name) => page.locator(`.card[aria-label="public.${name}"]`);
const panel = page.locator("#panel");

async function lit() {
  await page.locator(".card .lit.selected").waitFor();
  const names = await page.locator(".card .lit").evaluateAll((rows) => rows.map((row) => `${row.parentElement.ariaLabel}.${row.title}`));
  return names.map((name) => name.replace("public.", "")).sort();
}

test("a click on a column lights its path across models", async () => {
  await open(example());
  await card("broken_bikes").and(page.locator(".error")).waitFor();
  await screenshot(page, "lineage-overview");

  await card("rides").getByTitle("minutes", { exact: true }).click();
  assert.deepEqual(await lit(), ["dock_log.docked_at", "dock_log.undocked_at", "rides.minutes", "takings.euros"]);
  assert.match(await panel.innerText(), /Range\(min=1\)[^]*From undocking to docking/);
  await screenshot(page, "lineage");
  await page.reload();
  assert.equal((await lit()).length, 4);

  await page.keyboard.press("/");
  await page.keyboard.type("less departures");
  await page.keyboard.press("Enter");
  assert.deepEqual(await lit(), ["station_balance.gained"]);

  await page.keyboard.press("Escape");
  await panel.getByTitle("public.broken_bikes").click();
  assert.match(await panel.innerText(), /error\[unknown-column\][^]*broken_bikes\.sql:1/);
  await page.emulateMedia({ colorScheme: "dark" });
  await panel.getByText("All tables").click();
  await panel.getByTitle("public.takings").click();
  await screenshot(page, "lineage-dark");
  await page.emulateMedia({ colorScheme: "light" });
});

test("names and docs stay text, and a cycle is drawn", async () => {
  const project = join(home, "odd");
  const markup = "</script><b>bold</b> & <img src=x>";
  write(join(project, "lakepact.yml"), `name: "${markup}"\n`);
  write(join(project, "notes.sql"), `-- lakepact: doc = ${markup}\nSELECT 1 AS "${markup}"`);
  write(join(project, "hen.sql"), "SELECT * FROM egg");
  write(join(project, "egg.sql"), "SELECT * FROM hen");
  await open(project, "notes");
  await card("hen").waitFor();
  assert.equal(await panel.getByText(markup).count(), 2);
  assert.equal(await page.locator("b, img").count(), 0);
});

test("1,000 models stay usable", async () => {
  const project = join(home, "large");
  write(join(project, "lakepact.yml"), "");
  const wide = 50;
  for (let i = 0; i < 1000; i++) {
    const layer = Math.floor(i / wide) * wide - wide;
    write(join(project, `m${i}.sql`), i < wide
      ? "SELECT 1 AS id, 2.5 AS amount, 'a' AS label"
      : `SELECT id, a.amount, b.label FROM m${i - wide} a JOIN m${layer + ((i * 7 + 3) % wide)} b USING (id)`);
  }
  await open(project);
  await panel.getByText("Show more (850 left)").waitFor();
  await screenshot(page, "lineage-large");

  await page.getByRole("searchbox").fill("m507.amount");
  await page.keyboard.press("Enter");
  assert.ok((await lit()).includes("m457.amount"));
  assert.match(await panel.innerText(), /comes from · 10[^]*reaches · 9/i);
  await page.getByLabel("Only related").uncheck();
  await page.locator(".card.dim").first().waitFor();
  assert.ok((await page.locator(".card").count()) < 200, "only the cards in view are elements");
  await screenshot(page, "lineage-large-path");
});
