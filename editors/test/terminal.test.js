import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { dbtProject, env, example, home, loosePython, repository } from "./setup.js";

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

async function helixShows(cwd, place, error) {
  cpSync(join(repository, "editors/helix"), join(home, ".config/helix"), { recursive: true });
  // Helix needs a terminal, which Python's pty module lends it.
  const terminal = `import pty; pty.spawn(['sh', '-c', 'stty cols 160 rows 40; exec hx ${place}'])`;
  const helix = spawn("python3", ["-c", terminal], { cwd, env, timeout: 45_000 });
  let screen = "";
  for await (const chunk of helix.stdout.iterator({ destroyOnReturn: false })) {
    screen += chunk;
    if (stripVTControlCharacters(screen).replaceAll(" ", "").includes(error)) {
      helix.stdin.write(":quit!\r");
      helix.stdout.resume();
      assert.deepEqual(await once(helix, "exit"), [0, null]);
      return;
    }
  }
  assert.fail(`Helix never showed the error: ${stripVTControlCharacters(screen)}`);
}
