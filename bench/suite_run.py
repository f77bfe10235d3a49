"""Runs of TPC-H at scale 1 beside DuckDB, PyArrow and dbt, and their memory at ten times the rows."""

import json
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pipelines
from measure import LAKEPACT, REPOSITORY, RUNS, WORK, Command, Sample, built, environment, medians, row, timed
from synthetic import write

HOME = WORK / "run"
DATA, LAKE = HOME / "data", HOME / "lake"
LINEITEM, ROWS = DATA / "lineitem.parquet", 6_001_215


def prepare() -> None:
    if (LAKE / "ready").exists():
        return
    shutil.rmtree(HOME, ignore_errors=True)
    DATA.mkdir(parents=True)
    subprocess.run([built("tpch"), DATA], check=True)
    for file in DATA.glob("*.parquet"):
        subprocess.run(
            [LAKEPACT, "import", "--catalog", LAKE, file.stem, file], check=True, capture_output=True
        )
    (LAKE / "ready").touch()


def link_data(source: str, target: str) -> object:
    return (os.link if source.endswith(".parquet") else shutil.copy)(source, target)


def run(files: dict[str, str], *options: str | Path, proof: str) -> Sample:
    """A first run of a project, on a copy of the lake. The time includes its check and its commit."""
    project = write(HOME / "project", files)
    shutil.copytree(LAKE, project / ".lakepact", copy_function=link_data)
    sample = timed(
        [LAKEPACT, "run", *options], cwd=project, env={"LAKEPACT_CACHE_DIR": str(HOME / "cache")}, proof=proof
    )
    if " published " not in sample.output:
        raise SystemExit(f"the run did not publish:\n{sample.output}")
    return sample


def lineitem() -> None:
    python = environment("run", "duckdb", "pyarrow") / "python"

    def ours(model: str, rows: int = ROWS) -> Sample:
        return run(pipelines.copies(), "--select", model, "--python", python, proof=f" {rows} rows")

    def peer(library: str) -> Sample:
        return timed(
            [python, REPOSITORY / "bench" / "peer_copy.py", library, LINEITEM, HOME / "copy.parquet"],
            proof=f"{ROWS} rows",
        )

    took = medians(
        {name: partial(ours, name) for name in ("copied", "returned")}
        | {name: partial(peer, name) for name in ("duckdb", "pyarrow")}
    )
    row(
        "`run` of `lineitem` as a `REPLACE` model with its contract",
        took["copied"],
        "DuckDB `COPY`, unchecked",
        took["duckdb"],
    )
    row(
        "A Python model that returns those 6M rows",
        took["returned"],
        "PyArrow reading and writing",
        took["pyarrow"],
    )
    row(
        "The SQL model on that table ten times over, 60M rows",
        ours("tenfold", 10 * ROWS),
        "the same on 6M",
        took["copied"],
    )


def tpch() -> None:
    queries = [pipelines.Query(**each) for each in json.loads((DATA / "queries.json").read_text())]
    # Later versions fetch a parser from outside the package index as they install.
    peer = environment("dbt", "dbt-core==1.11.*", "dbt-duckdb")
    steps = len(queries) + sum(query.key is not None for query in queries) + 1

    def dbt(sources: str) -> Sample:
        database = HOME / f"{sources}.duckdb"
        if not database.exists():
            load = "".join(
                f"CREATE {sources} {file.stem} AS FROM '{file.name}';" for file in DATA.glob("*.parquet")
            )
            program = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2])"
            subprocess.run(
                [peer / "python", "-c", program, database, load], cwd=DATA, check=True, capture_output=True
            )
        project = write(HOME / "dbt", pipelines.for_dbt(queries, str(database)))
        command: Command = [peer / "dbt", "build", "--project-dir", project, "--profiles-dir", project]
        return timed(command, cwd=DATA, proof=f"PASS={steps} WARN=0 ERROR=0")

    contenders = {
        "ours": lambda: run(pipelines.for_lakepact(queries), proof="(23 ok in"),
        "dbt-duckdb `build` on Parquet": lambda: dbt("VIEW"),
        "dbt-duckdb `build` on DuckDB's own tables": lambda: dbt("TABLE"),
    }
    took = medians(contenders, min(RUNS, 3))
    for name in list(took)[1:]:
        row("The 22 TPC-H queries as a pipeline, with contracts", took["ours"], name, took[name])


def main() -> None:
    prepare()
    lineitem()
    tpch()
