"""Upserting 1,000 neighbouring keys into 6M rows, beside writing the table again and beside PyIceberg."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, environment, medians, row, self_timed, timed

HOME = WORK / "upsert"
ROWS, CHANGED, FIRST = 6_000_000, 1_000, 3_000_000

SCHEMA = """\
from typing import Annotated

import lakepact as lp


class Trip(lp.TableSchema):
    id: Annotated[lp.Int64, lp.PrimaryKey]
    day: lp.Date32
    rider: lp.Int64
    fare: lp.Float64
    note: lp.String
"""

# The fastest way to the same rows without MERGE: one pass over the table, inside the lake.
REWRITE = """\
-- lakepact: materialization_strategy = REPLACE
-- lakepact: output_schema = Trip
FROM trips WHERE id NOT IN (SELECT id FROM changes) UNION ALL FROM changes
"""


def trips(first: int, count: int, fare: str) -> str:
    return (
        "SELECT range AS id, DATE '2026-01-01' + (range // 20000)::INTEGER AS day, "
        f"(hash(range) % 100000)::BIGINT AS rider, ({fare})::DOUBLE AS fare, "
        f"md5(range::VARCHAR)[:12] AS note FROM range({first}, {first + count})"
    )


def lakepact(*args: str, proof: str) -> Sample:
    return timed([LAKEPACT, *args], proof=proof, cwd=HOME)


def prepare() -> None:
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(parents=True)
    for name, text in {"lakepact.yml": "", "schemas.py": SCHEMA, "seed.csv": "n\n1\n"}.items():
        (HOME / name).write_text(text)
    lakepact("import", "seed", "seed.csv", proof="Imported 1 row")
    queries = {"trips": trips(0, ROWS, "hash(range, 1) % 9000 / 100"), "changes": trips(FIRST, CHANGED, "-1")}
    for name, query in queries.items():
        with (HOME / f"{name}.parquet").open("wb") as file:
            subprocess.run(
                [LAKEPACT, "query", query, "--format", "parquet"], cwd=HOME, stdout=file, check=True
            )
        lakepact("import", name, f"{name}.parquet", "--schema", "Trip", proof="Imported")
    (HOME / "rewritten.sql").write_text(REWRITE)


def on_a_branch(table: str, *args: str) -> Sample:
    lakepact("branch", "create", "trial", proof="trial")
    sample = lakepact(*args, "--ref", "trial", proof="trial")
    counts = f"SELECT count(*), count(*) FILTER (fare = -1) FROM {table}"
    lakepact("query", counts, "--ref", "trial", "--format", "csv", proof=f"{ROWS},{CHANGED}")
    lakepact("branch", "delete", "trial", proof="trial")
    return sample


def pyiceberg(python: Path) -> Sample:
    shutil.rmtree(HOME / "peer", ignore_errors=True)
    script = Path(__file__).with_name("peer_upsert.py")
    files = [HOME / "trips.parquet", HOME / "changes.parquet", HOME / "peer"]
    # Its peak memory is that of loading the table, which is not part of the work.
    return replace(self_timed(timed([python, script, *files], proof=f"updated {CHANGED} ")), megabytes=0)


def main() -> None:
    python = environment("pyiceberg", "pyiceberg[pyarrow,sql-sqlite]") / "python"
    prepare()
    took = medians(
        {
            "upsert": lambda: on_a_branch("trips", "import", "trips", "changes.parquet", "--mode", "upsert"),
            "rewrite": lambda: on_a_branch("rewritten", "run"),
            "pyiceberg": lambda: pyiceberg(python),
        }
    )
    work = f"`import --mode upsert` of {CHANGED:,} neighbouring keys into 6M rows"
    row(work, took["upsert"], "a `REPLACE` model that writes the table again", took["rewrite"])
    row(work, took["upsert"], "PyIceberg: `upsert`", took["pyiceberg"])
    shutil.rmtree(HOME)


if __name__ == "__main__":
    main()
