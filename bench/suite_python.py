"""A check of real Python that is no pipeline, beside typedframes."""

import shutil
from pathlib import Path

from measure import LAKEPACT, TINY, WORK, environment, medians, row, timed

HOME = WORK / "python"
PLANTED = "planted_column"
SCRIPT = f"""import pandas as pd

orders = pd.read_csv("orders.csv", usecols=["id", "total"])
print(orders["{PLANTED}"])
"""


def tree_of(*packages: str) -> Path:
    """Copies installed packages' Python into a folder of its own, with one mistake for both tools to find."""
    installed = next(environment("checked", "pandas", "polars", "pandera").parent.glob("lib/*/site-packages"))
    tree = HOME / "-".join(packages)
    shutil.rmtree(tree, ignore_errors=True)
    for package in packages:
        for file in (installed / package).glob("*.py" if TINY else "**/*.py"):
            copy = tree / file.relative_to(installed)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    (tree / "pyproject.toml").write_text('[project]\nname = "checked"\nversion = "1"\n')
    (tree / "script.py").write_text(SCRIPT)
    # Both tools would obey the ignore rules of a repository around the folder.
    (tree / ".git").mkdir()
    return tree


def beside_typedframes(work: str, tree: Path) -> None:
    peer = environment("typedframes", "typedframes") / "typedframes"
    took = medians(
        {
            "ours": lambda: timed([LAKEPACT, "check", "--no-cache"], cwd=tree, proof=PLANTED),
            "peer": lambda: timed([peer, "check", "--no-cache"], cwd=tree, proof=PLANTED),
        }
    )
    files = sum(1 for _ in tree.rglob("*.py"))
    row(f"Cold check, {work}: {files:,} files", took["ours"], "`typedframes check`", took["peer"])


def main() -> None:
    beside_typedframes("pandas, Polars and Pandera", tree_of("pandas", "polars", "pandera"))
    beside_typedframes("Polars and Pandera", tree_of("polars", "pandera"))
