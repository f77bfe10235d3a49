import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browse, example, home, lakepact, screenshot, write } from "./setup.js";

const wide = { width: 1400, height: 620 };
const page = await browse({ viewport: wide });
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));
afterEach(async () => {
  await page.setViewportSize(wide);
  assert.deepEqual(mishaps.splice(0), []);
});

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

/** Waits until what was asked for has been drawn. */
const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function cards(selector = "") {
  await drawn();
  return (await page.locator(`.card${selector}`).evaluateAll((all) => all.map((one) => one.ariaLabel.replace("public.", "")))).sort();
}

function projectOf(name, files) {
  for (const [path, text] of Object.entries(files)) write(join(home, name, path), text);
  return join(home, name);
}

const bikeshare = example();
const heading = (text) => panel.getByRole("heading", { level: 2, name: text, exact: true }).waitFor();
const focused = () => page.evaluate(() => document.activeElement.title || document.activeElement.id || document.activeElement.textContent);

test("a click on a column lights its path across models", async () => {
  await open(bikeshare);
  await card("broken_bikes").and(page.locator(".error")).waitFor();
  await screenshot(page, "lineage-overview");

  await card("rides").getByTitle("minutes", { exact: true }).click();
  assert.deepEqual(await lit(), ["dock_log.docked_at", "dock_log.undocked_at", "rides.minutes", "takings.euros"]);
  assert.match(await panel.innerText(), /Range\(min=1\)[^]*From undocking to docking/);
  await screenshot(page, "lineage-path");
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

test("the downstream view draws apart the models that only use a column", async () => {
  await open(bikeshare, "dock_log", "--column", "start_station", "--downstream");
  assert.deepEqual(await lit(), ["dock_log.start_station", "rides.start_station"]);
  assert.deepEqual(await cards(), ["dock_log", "rides", "station_balance", "takings"]);
  assert.deepEqual(await cards(".user"), ["station_balance", "takings"]);
  assert.equal(await card("rides").getByTitle("minutes").count(), 0, "only the path's columns are listed");
  assert.match(await panel.innerText(), /reaches · 1[^]*used by · 2[^]*station_balance[^]*rides\.start_station/i);

  await open(bikeshare, "dock_log", "--column", "docked_at", "--downstream");
  await card("rides").getByTitle("minutes", { exact: true }).click();
  await heading("minutes");
  assert.deepEqual(await cards(), ["rides", "takings"]);
  await page.getByLabel("Upstream").check();
  assert.deepEqual(await cards(), ["dock_log", "rides"]);

  await open(bikeshare, "stations", "--column", "station_id", "--downstream");
  assert.deepEqual(await cards(".user"), ["rides", "station_balance", "takings"], "a reference is a use");
  await screenshot(page, "lineage-uses");

  await open(bikeshare);
  await card("dock_log").getByTitle("start_station").click();
  assert.deepEqual(await cards(".user"), ["station_balance", "takings"]);
  await screenshot(page, "lineage");
});

test("Back returns to the last selection, and a link keeps the view", async () => {
  await open(bikeshare, "rides");
  await panel.getByTitle("public.rides.minutes").click();
  await page.getByLabel("Downstream").check();
  await page.getByLabel("Zoom in").click();
  await page.waitForURL(/at=/);
  await drawn();
  const [link, before] = [page.url(), await card("rides").boundingBox()];
  const isAsBefore = async () => {
    await heading("minutes");
    assert.deepEqual(await cards(), ["rides", "takings"]);
    const now = await card("rides").boundingBox();
    for (const side of ["x", "y", "width"]) assert.ok(Math.abs(now[side] - before[side]) < 2, side);
  };
  await panel.getByTitle("public.takings.euros").click();
  await heading("euros");
  await page.goBack();
  await isAsBefore();
  await page.goBack();
  await page.goBack();
  await heading("public.rides");
  assert.ok(await page.getByLabel("Both").isChecked());

  await page.keyboard.press("Escape");
  await page.reload();
  await panel.getByText("With errors").waitFor();
  await page.goto("about:blank");
  await page.goto(link);
  await isAsBefore();
});

test("the keyboard walks the matches, and focus is kept", async () => {
  await open(bikeshare);
  await page.keyboard.press("/");
  await page.keyboard.type("station");
  const titles = await panel.getByRole("option").evaluateAll((all) => all.map((one) => one.title));
  for (const key of ["ArrowUp", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"]) await page.keyboard.press(key);
  assert.equal(await panel.getByRole("option", { selected: true }).getAttribute("title"), titles[2]);
  await screenshot(page, "lineage-search");
  await page.keyboard.press("Enter");
  await heading(titles[2]);
  assert.equal(await focused(), "search");
  await page.goBack();
  await panel.getByRole("listbox").waitFor();

  await card("rides").getByTitle("minutes", { exact: true }).press("Enter");
  await lit();
  assert.equal(await focused(), "minutes");
  await panel.getByTitle("public.dock_log.docked_at").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "undocked_at");
});

const long = "customer_lifetime_value_by_acquisition_channel";
const shop = projectOf("shop", {
  "lakepact.yml": "files:\n  people: data/people-*.csv\nparamters: {}\n",
  "data/people-1.csv": "id,age\n1,30\n",
  "schemas.py": `from typing import Annotated
import lakepact as lp
class Address(lp.TableSchema):
    zip: Annotated[str, lp.Pattern("[0-9]{5}"), lp.Doc("Where the post goes.")]
class Unused(lp.TableSchema):
    id: lp.Int65
`,
  "homes.sql": `-- lakepact: column id: Annotated[Int64, PrimaryKey]
-- lakepact: column age: Int64
-- lakepact: column addresses: list[Address]
-- lakepact: check grown: age >= 18
SELECT id, age, [{zip: '12345'}] AS addresses FROM people`,
  "directive.sql": "-- lakepact: column id Int64 Int64\nSELECT 1 AS id",
  [`${long}_daily.sql`]: `SELECT age AS ${long}_in_euros, age::DECIMAL(18, 2) AS ${long}_in_pounds FROM homes`,
  "scored.py": `from typing import Annotated
import polars as pl
import lakepact as lp
import elsewhere
class Score(lp.TableSchema):
    score: float
@lp.model()
def scored(t: Annotated[pl.DataFrame, lp.Model("homes")]) -> Annotated[pl.DataFrame, Score]:
    return elsewhere.score(t)
`,
});

test("errors outside the models are counted and listed", async () => {
  await open(shop);
  await page.getByRole("button", { name: "3 errors" }).waitFor();
  const text = await panel.innerText();
  for (const place of ["lakepact.yml:3:1", "schemas.py:6:", "directive.sql:1:"]) assert.ok(text.includes(place), place);
  assert.deepEqual(await cards(".error"), ["directive"]);
  await screenshot(page, "lineage-errors");
});

test("contracts are whole, sources name their files, and untraced lineage is marked", async () => {
  await open(shop, "homes");
  assert.match(await panel.innerText(), /one row for each id[^]*PrimaryKey[^]*zip[^]*\[0-9\]\{5\}[^]*Where the post goes[^]*grown\s+age >= 18/);
  await screenshot(page, "lineage-contract");
  await panel.getByTitle("public.people").click();
  assert.match(await panel.innerText(), /Read from data\/people-\*\.csv/);
  assert.deepEqual(await cards(":has(.untraced)"), ["directive", "scored"]);
  await card("scored").getByTitle("score", { exact: true }).click();
  assert.match(await panel.innerText(), /may have other sources[^]*score\(\) is not followed/);
  await card("homes").getByTitle("age", { exact: true }).click();
  assert.match(await panel.innerText(), /may be used by · 1[^]*scored/i);
  await drawn();
  await screenshot(page, "lineage-long-names");
});

test("a long name shows its ending, and a narrow window can be read", async () => {
  const overflowing = (selector, frame) => page.locator(selector).evaluateAll((all, outer) => all
    .filter((one) => one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > one.closest(outer).getBoundingClientRect().right)
    .map((one) => one.textContent), frame);
  await open(shop, "homes", "--column", "age");
  await lit();
  assert.deepEqual(await card(`${long}_daily`).locator(".ending").allTextContents(), ["nnel_daily", "l_in_euros", "_in_pounds"]);
  assert.deepEqual(await overflowing(".ending", ".card"), []);
  assert.deepEqual(await overflowing("#panel .name", "#panel"), []);

  await page.setViewportSize({ width: 390, height: 760 });
  for (const [name, ...args] of [["overview"], ["column", "rides", "--column", "minutes"]]) {
    await open(bikeshare, ...args);
    await drawn();
    const box = await page.locator(args.length ? ".card .selected" : ".card.error").boundingBox();
    assert.ok(box.width >= 200 && box.x >= 0 && box.x + box.width <= 390, JSON.stringify(box));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    await screenshot(page, `lineage-narrow-${name}`);
  }
});

test("a dbt project shows its seeds, sources, tests and uses", async () => {
  const seed = { unique_id: "seed.zoo.gates", resource_type: "seed", package_name: "zoo", name: "gates", alias: "gates", schema: "main", original_file_path: "seeds/gates.csv" };
  await open(projectOf("zoo", {
    "dbt_project.yml": "name: zoo\n",
    "target/manifest.json": JSON.stringify({
      metadata: { dbt_schema_version: "https://schemas.getdbt.com/dbt/manifest/v12.json", adapter_type: "duckdb" },
      nodes: { [seed.unique_id]: seed },
    }),
    "seeds/gates.csv": "id,side\n1,east\n",
    "models/east.sql": "with gates as (select * from {{ ref('gates') }}) select id from gates where side = 'east'",
    "models/entries.sql": "select gate from {{ source('till', 'visits') }} where price > 0",
    "models/schema.yml": `sources:
  - name: till
    tables:
      - name: visits
        columns: [{name: gate}, {name: price}, {name: spare}]
models:
  - name: entries
    columns:
      - name: gate
        tests: [{relationships: {to: "ref('gates')", field: id}}]
  - name: east
    columns: [{name: idd, tests: [unique]}]
`,
  }));
  const find = async (name) => {
    await page.getByRole("searchbox").fill(name);
    await page.keyboard.press("Enter");
    return panel.innerText();
  };
  assert.match(await panel.innerText(), /idd[^]*models\/schema\.yml:12/);
  await panel.getByTitle(/\.gates$/).click();
  assert.match(await panel.innerText(), /source[^]*Read from seeds\/gates\.csv/i);
  assert.match(await find("gates.side"), /\nused by · 1[^]*east/i);
  assert.match(await find("gates.id"), /\nused by · 1[^]*entries/i);
  assert.match(await find("visits.price"), /\nused by · 1[^]*entries/i);
  assert.doesNotMatch(await find("visits.spare"), /used by/i);
  assert.match(await find("entries"), /tests · 1\s+relationships gate\s+left to dbt/i);
  await screenshot(page, "lineage-dbt");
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
  const across = 50;
  for (let i = 0; i < 1000; i++) {
    const layer = Math.floor(i / across) * across - across;
    write(join(project, `m${i}.sql`), i < across
      ? "SELECT 1 AS id, 2.5 AS amount, 'a' AS label"
      : `SELECT id, a.amount, b.label FROM m${i - across} a JOIN m${layer + ((i * 7 + 3) % across)} b USING (id)`);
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
