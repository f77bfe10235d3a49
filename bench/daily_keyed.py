"""Appending one row to a keyed table of 6M rows, beside the same on 0.6M."""

import shutil
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, lakepact, medians, row, sized
from synthetic import write

HOME = WORK / "keyed"
LARGE, SMALL = sized(6_000_000, 6_000), sized(600_000, 600)


@dataclass(frozen=True)
class Key:
    """Each column has a type, and an expression in the row's number n."""

    columns: dict[str, tuple[str, str]]
    in_order: bool = True


KEYS = {
    "an integer key": Key({"id": ("Int64", "n")}),
    "a two-column key": Key({"id": ("Int64", "n // 8"), "line": ("Int64", "n % 8")}),
    "a text key": Key({"id": ("String", "printf('order-%014d', n)")}),
    "a text key that is stored in no order": Key({"id": ("String", "md5(n::VARCHAR)")}, in_order=False),
}

SCHEMA = """\
from typing import Annotated

import lakepact as lp


class Sale(lp.TableSchema):
{key}
    price: lp.Float64
"""

MODEL = """\
-- lakepact: materialization_strategy = APPEND
-- lakepact: output_schema = Sale
FROM arrivals
"""


def export(home: Path, name: str, key: Key, numbers: str) -> None:
    columns = ", ".join(f"{value} AS {column}" for column, (_, value) in key.columns.items())
    query = f"SELECT {columns}, (hash(n) % 9000 / 100)::DOUBLE AS price FROM {numbers} AS numbers(n)"
    with (home / f"{name}.parquet").open("wb") as file:
        subprocess.run([LAKEPACT, "query", query, "--format", "parquet"], cwd=home, stdout=file, check=True)


def prepare(key: Key, rows: int) -> None:
    """Stores the even numbers, and shows that one of them is refused."""
    fields = [f"    {name}: Annotated[lp.{kind}, lp.PrimaryKey]" for name, (kind, _) in key.columns.items()]
    files = {"lakepact.yml": "", "schemas.py": SCHEMA.format(key="\n".join(fields)), "seed.csv": "n\n1\n"}
    home = write(HOME / str(rows), files)
    lakepact(home, "import", "seed", "seed.csv", proof="Imported 1 row")
    export(home, "sales", key, f"range(0, {2 * rows}, 2)")
    for name, n in {"last": 2 * rows + 8, "middle": rows + 1, "repeated": rows}.items():
        export(home, name, key, f"range({n}, {n + 1})")
    lakepact(home, "import", "sales", "sales.parquet", "--schema", "Sale", proof="Imported")
    lakepact(home, "import", "sales", "repeated.parquet", "--mode", "append", proof="1 null or repeated")
    (home / "sales.sql").write_text(MODEL)


def append(rows: int, file: str, *, by_model: bool) -> Sample:
    run = partial(lakepact, HOME / str(rows))
    run("branch", "create", "trial", proof="trial")
    if by_model:
        run("import", "arrivals", file, "--schema", "Sale", "--ref", "trial", proof="Imported 1 row")
        sample = run("run", "--ref", "trial", proof="trial")
    else:
        sample = run("import", "sales", file, "--mode", "append", "--ref", "trial", proof="Imported 1 row")
    run("query", "SELECT count(*) FROM sales", "--ref", "trial", "--format", "csv", proof=str(rows + 1))
    run("branch", "delete", "trial", proof="trial")
    return sample


def main() -> None:
    for described, key in KEYS.items():
        for rows in (LARGE, SMALL):
            prepare(key, rows)
        places = {"last": ", above all others", "middle": ", in a gap"} if key.in_order else {"middle": ""}
        for place, where in places.items():
            for way, by_model in {"`import --mode append`": False, "An `APPEND` model": True}.items():
                once = partial(append, file=f"{place}.parquet", by_model=by_model)
                took = medians({"large": partial(once, LARGE), "small": partial(once, SMALL)})
                work = f"{way} of one row to 6M, with {described}{where}"
                row(work, took["large"], "the same on 0.6M", took["small"])
    shutil.rmtree(HOME)
