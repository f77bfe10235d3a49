import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { dbtProject, env, example, home, loosePython, repository, write } from "./setup.js";

function neovim(script, cwd) {
  cpSync(join(repository, "editors/neovim"), join(home, ".config/nvim"), { recursive: true });
  const { status, stderr } = spawnSync("nvim", ["--headless", "-u", "NORC", "-l", join(repository, "editors/test", script)], { cwd, env, encoding: "utf8", timeout: 120_000 });
  assert.equal(status, 0, stderr);
}

test("Neovim, set up as the docs say", () => neovim("neovim.lua", example()));
test("Neovim on Python with no project", () => neovim("neovim-loose.lua", loosePython()));
test("Neovim on a dbt project", () => neovim("neovim-dbt.lua", dbtProject()));
test("Helix, set up as the docs say", () => helixShows(example(), "broken_bikes.sql:1:20", 'nocolumn"broken"'));
test("Helix on Python with no project", () => helixShows(loosePython(), "report.py:4:21", 'nocolumn"totl"'));
test("Helix on a dbt project's YAML", () => helixShows(dbtProject(), "models/schema.yml:4:16", '"tota"'));
test("Helix previews a model once its project is trusted", async () => {
  const project = example();
  const ask = { 'nocolumn"broken"': ":open rides.sql\r", "dock_log": " a", "Previewtherows": "\r" };
  await helixShows(project, "broken_bikes.sql:1:20", "isnottrusted", ask);
  write(join(project, ".helix/languages.toml"), "[language-server.lakepact]\nconfig = { trusted = true }\n");
  await helixShows(project, "broken_bikes.sql:1:20", "rowsofrides,onmain", ask);
});

/** Waits for a text, without its spaces. Before that, it waits for each key of the steps in turn, and types its value. */
async function helixShows(cwd, place, error, steps = {}) {
  const pending = Object.entries(steps);
  cpSync(join(repository, "editors/helix"), join(home, ".config/helix"), { recursive: true });
  // Helix needs a terminal, which Python's pty module lends it.
  const terminal = `import pty; pty.spawn(['sh', '-c', 'stty cols 160 rows 40; exec hx ${place}'])`;
  const helix = spawn("python3", ["-c", terminal], { cwd, env, timeout: 45_000 });
  let screen = "";
  for await (const chunk of helix.stdout.iterator({ destroyOnReturn: false })) {
    screen += chunk;
    const shown = stripVTControlCharacters(screen).replaceAll(" ", "");
    if (pending.length > 0 && shown.includes(pending[0][0])) {
      helix.stdin.write(pending.shift()[1]);
    } else if (shown.includes(error)) {
      helix.stdin.write(":quit!\r");
      helix.stdout.resume();
      assert.deepEqual(await once(helix, "exit"), [0, null]);
      return;
    }
  }
  assert.fail(`Helix never showed ${error}: ${stripVTControlCharacters(screen)}`);
}
