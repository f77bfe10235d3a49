"""Selecting every column of a table of two rows, at two widths."""

from functools import partial
from pathlib import Path

from measure import WORK, Sample, lakepact, medians, row, sized
from synthetic import write

NARROW, WIDE = sized(500, 5), sized(5000, 50)


def lake(width: int) -> Path:
    lines = [",".join(f"{start}{column}" for column in range(width)) for start in ("c", "1", "2")]
    folder = write(WORK / "wide" / str(width), {"wide.csv": "\n".join(lines) + "\n"})
    lakepact(folder, "import", "--catalog", "lake", "wide", "wide.csv", proof="2 rows")
    return folder


def select(folder: Path, width: int) -> Sample:
    command = ["query", "--catalog", "lake", "--format", "csv", "SELECT * FROM wide"]
    return lakepact(folder, *command, proof=f",2{width - 1}\n")


def main() -> None:
    took = medians({str(width): partial(select, lake(width), width) for width in (NARROW, WIDE)})
    row(f"`query` that selects {WIDE:,} columns", took[str(WIDE)], f"the same of {NARROW}", took[str(NARROW)])
