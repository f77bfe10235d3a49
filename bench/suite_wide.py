"""Selecting every column of a table of two rows, at two widths."""

from functools import partial
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, medians, row, timed
from synthetic import write

NARROW, WIDE = 500, 5000


def lake(width: int) -> Path:
    lines = [",".join(f"{start}{column}" for column in range(width)) for start in ("c", "1", "2")]
    folder = write(WORK / "wide" / str(width), {"wide.csv": "\n".join(lines) + "\n"})
    timed([LAKEPACT, "import", "--catalog", "lake", "wide", "wide.csv"], cwd=folder, proof="2 rows")
    return folder


def select(folder: Path, width: int) -> Sample:
    command = ["query", "--catalog", "lake", "--format", "csv", "SELECT * FROM wide"]
    return timed([LAKEPACT, *command], cwd=folder, proof=f",2{width - 1}\n")


def main() -> None:
    took = medians({str(width): partial(select, lake(width), width) for width in (NARROW, WIDE)})
    row(f"`query` that selects {WIDE:,} columns", took[str(WIDE)], f"the same of {NARROW}", took[str(NARROW)])
