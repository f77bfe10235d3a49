"""A cold check beside other tools, at ten times the size, and after one edit."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import synthetic
from measure import (
    LAKEPACT,
    RELEASE,
    REPOSITORY,
    RUNS,
    WORK,
    Sample,
    built,
    environment,
    medians,
    released,
    row,
    timed,
)
from synthetic import PLANTED

HOME = WORK / "check"
CACHE = HOME / "cache"
ONE_ERROR = ": 1 error, 0 warnings"


def check(project: Path, program: Path = LAKEPACT, proof: str = ONE_ERROR) -> Sample:
    return timed([program, "check"], cwd=project, env={"LAKEPACT_CACHE_DIR": str(CACHE)}, proof=proof)


def cold(project: Path, program: Path = LAKEPACT, proof: str = ONE_ERROR) -> Sample:
    shutil.rmtree(CACHE, ignore_errors=True)
    return check(project, program, proof)


def after_edit(project: Path) -> Sample:
    edited = project / "models" / "part50" / "step5000.sql"
    edited.write_text(edited.read_text() + "-- edited\n")
    return check(project)


def beside_libraries(ours: Path, steps: list[synthetic.Step]) -> None:
    work = synthetic.write(HOME / "bare", synthetic.as_json(steps)) / "work.json"
    python, binder = environment("sqlglot", "sqlglot") / "python", built("binder")
    took = medians(
        {
            "ours": lambda: cold(ours),
            "SQLGlot: parse, qualify, annotate": lambda: timed(
                [python, REPOSITORY / "bench" / "peer_sqlglot.py", work], proof=PLANTED
            ),
            "DuckDB alone: create, parse, bind": lambda: timed([binder, work], proof=PLANTED),
        }
    )
    for peer in list(took)[1:]:
        row("Cold check, 1,000 SQL models", took["ours"], peer, took[peer])


def beside_polyglot(faulty: Path) -> None:
    """The peer reports no errors. Ours needs DuckDB to confirm one, so it is timed with one and without."""
    steps = synthetic.pipeline(1000, planted=False)
    sound = synthetic.write(HOME / "sound", synthetic.for_lakepact(steps))
    work = synthetic.write(HOME / "bare", synthetic.as_json(steps)) / "work.json"
    peer = [
        environment("polyglot", "polyglot-sql") / "python",
        REPOSITORY / "bench" / "peer_polyglot.py",
        work,
    ]
    took = medians(
        {
            "sound": lambda: cold(sound, proof="1000 models: no errors"),
            "faulty": lambda: cold(faulty),
            "peer": lambda: timed(peer, proof="7000 outputs"),
        }
    )
    row(
        "Cold check, 1,000 SQL models, all sound",
        took["sound"],
        "polyglot-sql: `analyze_query`",
        took["peer"],
    )
    row("Cold check, 1,000 SQL models", took["faulty"], "polyglot-sql: `analyze_query`", took["peer"])


def beside_frameworks(ours: Path, steps: list[synthetic.Step]) -> None:
    sqlmesh, dbt = (
        environment("sqlmesh", "sqlmesh") / "sqlmesh",
        environment("dbt", "dbt-core==1.11.*", "dbt-duckdb") / "dbt",
    )

    def lint() -> Sample:
        return timed(
            [sqlmesh, "lint"],
            cwd=synthetic.write(HOME / "sqlmesh", synthetic.for_sqlmesh(steps)),
            proof=PLANTED,
        )

    # dbt does not look at columns until a model runs, so its proof is the count.
    def compile_all() -> Sample:
        return timed(
            [dbt, "compile"],
            cwd=synthetic.write(HOME / "dbt", synthetic.for_dbt(steps)),
            proof="Found 1001 models",
        )

    took = medians(
        {"ours": lambda: cold(ours), "SQLMesh: load and lint": lint, "dbt-duckdb: compile": compile_all},
        min(RUNS, 3),
    )
    for peer in list(took)[1:]:
        row("Cold check, 1,000 SQL models", took["ours"], peer, took[peer])


def at_scale() -> None:
    small, large = (
        synthetic.write(HOME / str(size), synthetic.for_lakepact(synthetic.pipeline(size), 5))
        for size in (1000, 10000)
    )
    took = medians(
        {"small": lambda: cold(small), "large": lambda: cold(large), "edit": lambda: after_edit(large)}
    )
    row("Cold check, 10,000 models, a fifth in Python", took["large"], "the same at 1,000", took["small"])
    row("Check after one edit, 10,000 models", took["edit"], "the cold check", took["large"])


def beside_release() -> None:
    steps, tpcds = synthetic.pipeline(10000), HOME / "tpcds"
    subprocess.run([built("tpcds"), tpcds], check=True)
    for work, project, proof in [
        ("10,000 SQL models", synthetic.write(HOME / "sql", synthetic.for_lakepact(steps)), ONE_ERROR),
        (
            "10,000 models, a fifth in Python",
            synthetic.write(HOME / "mixed", synthetic.for_lakepact(steps, 5)),
            ONE_ERROR,
        ),
        ("the 99 TPC-DS queries", tpcds, "99 models: no errors"),
    ]:
        programs = {"ours": LAKEPACT, "release": released()}
        took = medians({name: partial(cold, project, program, proof) for name, program in programs.items()})
        row(f"Cold check, {work}", took["ours"], f"release `{RELEASE}`", took["release"])


def main() -> None:
    steps = synthetic.pipeline(1000)
    ours = synthetic.write(HOME / "ours", synthetic.for_lakepact(steps))
    beside_frameworks(ours, steps)
    beside_libraries(ours, steps)
    beside_polyglot(ours)
    at_scale()
    beside_release()
