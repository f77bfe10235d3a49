"""Upserting 1,000 keys into 6M rows, beside writing the table again and beside PyIceberg."""

import shutil
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, environment, lakepact, medians, row, self_timed, sized, timed
from synthetic import write

HOME = WORK / "upsert"
ROWS, CHANGED = sized(6_000_000, 6_000), sized(1000, 10)
KEYS = {"neighbouring": f"{ROWS // 2}, {ROWS // 2 + CHANGED}", "scattered": f"0, {ROWS}, {ROWS // CHANGED}"}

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
FROM trips WHERE id NOT IN (SELECT id FROM neighbouring) UNION ALL FROM neighbouring
"""


def trips(ids: str, fare: str) -> str:
    return (
        "SELECT range AS id, DATE '2026-01-01' + (range // 20000)::INTEGER AS day, "
        f"(hash(range) % 100000)::BIGINT AS rider, ({fare})::DOUBLE AS fare, "
        f"md5(range::VARCHAR)[:12] AS note FROM range({ids})"
    )


def prepare() -> None:
    write(HOME, {"lakepact.yml": "", "schemas.py": SCHEMA, "seed.csv": "n\n1\n"})
    lakepact(HOME, "import", "seed", "seed.csv", proof="Imported 1 row")
    queries = {name: trips(ids, "-1") for name, ids in KEYS.items()}
    queries["trips"] = trips(str(ROWS), "hash(range, 1) % 9000 / 100")
    for name, query in queries.items():
        with (HOME / f"{name}.parquet").open("wb") as file:
            subprocess.run(
                [LAKEPACT, "query", query, "--format", "parquet"], cwd=HOME, stdout=file, check=True
            )
        lakepact(HOME, "import", name, f"{name}.parquet", "--schema", "Trip", proof="Imported")
    (HOME / "rewritten.sql").write_text(REWRITE)


def on_a_branch(table: str, *args: str) -> Sample:
    lakepact(HOME, "branch", "create", "trial", proof="trial")
    sample = lakepact(HOME, *args, "--ref", "trial", proof="trial")
    counts = f"SELECT count(*), count(*) FILTER (fare = -1) FROM {table}"
    lakepact(HOME, "query", counts, "--ref", "trial", "--format", "csv", proof=f"{ROWS},{CHANGED}")
    lakepact(HOME, "branch", "delete", "trial", proof="trial")
    return sample


def upsert(keys: str) -> Sample:
    return on_a_branch("trips", "import", "trips", f"{keys}.parquet", "--mode", "upsert")


def pyiceberg(python: Path, keys: str) -> Sample:
    shutil.rmtree(HOME / "peer", ignore_errors=True)
    script = Path(__file__).with_name("peer_upsert.py")
    files = [HOME / "trips.parquet", HOME / f"{keys}.parquet", HOME / "peer"]
    # Its peak memory is that of loading the table, which is not part of the work.
    return replace(self_timed(timed([python, script, *files], proof=f"updated {CHANGED} ")), megabytes=0)


def main() -> None:
    python = environment("pyiceberg", "pyiceberg[pyarrow,sql-sqlite]") / "python"
    prepare()
    for keys in KEYS:
        peers = {"PyIceberg: `upsert`": partial(pyiceberg, python, keys)}
        if keys == "neighbouring":
            peers["a `REPLACE` model that writes the table again"] = partial(on_a_branch, "rewritten", "run")
        took = medians({"ours": partial(upsert, keys), **peers})
        for peer in peers:
            row(f"`import --mode upsert` of 1,000 {keys} keys into 6M rows", took["ours"], peer, took[peer])
    shutil.rmtree(HOME)
