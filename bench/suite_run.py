"""Runs of TPC-H at scale 1 beside DuckDB, Polars and dbt, and their memory at ten times the rows."""

import json
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pipelines
import tpch
from commands import dbt_environment
from measure import REPOSITORY, WORK, Command, Sample, environment, kept, medians, row, timed
from synthetic import write

HOME = WORK / "run"
LOAD = """import duckdb, sys
duckdb.connect(sys.argv[1], config={"autoinstall_known_extensions": False}).execute(sys.argv[2])
print("loaded")
"""


def lineitem() -> None:
    python = environment("run", "duckdb", "polars", "pyarrow") / "python"

    def ours(model: str, rows: int = tpch.ROWS) -> Sample:
        return tpch.run(pipelines.copies(), "--select", model, "--python", python, proof=f" {rows} rows")

    def peer(library: str) -> Sample:
        files = [tpch.data() / "lineitem.parquet", HOME / "copy.parquet"]
        return timed(
            [python, REPOSITORY / "bench" / "peer_copy.py", library, *files], proof=f"{tpch.ROWS} rows"
        )

    took = medians(
        {name: partial(ours, name) for name in ("copied", "returned")}
        | {name: partial(peer, name) for name in ("duckdb", "polars")}
    )
    work = "`run` of `lineitem` as a `REPLACE` model with its contract"
    row(work, took["copied"], "DuckDB: `COPY`, unchecked", took["duckdb"])
    work = "A Python model that returns those 6M rows"
    row(work, took["returned"], "Polars: reading and writing, unchecked", took["polars"])
    work = "The SQL model on that table ten times over, 60M rows"
    row(work, ours("tenfold", 10 * tpch.ROWS), "the same on 6M", took["copied"])


def with_dbt(queries: list[pipelines.Query], sources: str) -> Callable[[], Sample]:
    """sources is VIEW or TABLE. dbt keeps its partial parse, and its database holds only the sources."""
    peer, files = dbt_environment(), sorted(tpch.data().glob("*.parquet"))
    statements = "".join(f"CREATE {sources} {file.stem} AS FROM '{file.name}';" for file in files)

    def load(folder: Path) -> None:
        timed(
            [peer / "python", "-c", LOAD, folder / "tpch.duckdb", statements], cwd=tpch.data(), proof="loaded"
        )

    loaded = kept(HOME / f"sources-{sources.lower()}", f"{tpch.SCALE} {statements}", load) / "tpch.duckdb"
    project = HOME / f"dbt-{sources.lower()}"
    write(project, pipelines.for_dbt(queries, str(project / loaded.name)))
    steps = len(queries) + sum(query.key is not None for query in queries) + 1

    def dbt(command: str, proof: str) -> Sample:
        shutil.copy(loaded, project)
        os.sync()
        options: Command = ["--project-dir", project, "--profiles-dir", project]
        return timed([peer / "dbt", command, *options], cwd=tpch.data(), proof=proof)

    dbt("parse", "perf_info.json")
    return partial(dbt, "build", f"PASS={steps} WARN=0 ERROR=0")


def pipeline() -> None:
    queries = [pipelines.Query(**each) for each in json.loads((tpch.data() / "queries.json").read_text())]
    peers = {
        "dbt-duckdb: `build` on Parquet": with_dbt(queries, "VIEW"),
        "dbt-duckdb: `build` on DuckDB's own tables": with_dbt(queries, "TABLE"),
    }
    took = medians({"ours": partial(tpch.run, pipelines.for_lakepact(queries), proof="(23 ok in"), **peers})
    for name in peers:
        row("The 22 TPC-H queries as a pipeline, with contracts", took["ours"], name, took[name])


def main() -> None:
    lineitem()
    pipeline()
