"""A cold check beside other tools and the release, at ten times the size, and after one edit."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import synthetic
from commands import ONE_ERROR, cold, dbt_environment, warm
from measure import (
    LAKEPACT,
    RELEASE,
    REPOSITORY,
    WORK,
    Sample,
    built,
    environment,
    kept,
    medians,
    released,
    row,
    sized,
    timed,
)
from synthetic import PLANTED, for_lakepact, pipeline, write

HOME = WORK / "check"
FEW, SOME, MANY = sized(200, 10), sized(1000, 20), sized(10_000, 40)


def check(project: Path, program: Path = LAKEPACT, proof: str = ONE_ERROR) -> Sample:
    return cold(project, "check", program=program, proof=proof)


def peers(steps: list[synthetic.Step]) -> dict[str, Callable[[], Sample]]:
    work = write(HOME / "bare", synthetic.as_json(steps)) / "work.json"
    libraries = environment("libraries", "polyglot-sql", "sqlglot[c]")
    sqlbuild = environment("sqlbuild", "sqlbuild")
    # SQLMesh fails beside sqlglot[c], since it derives classes from SQLGlot's.
    sqlmesh = environment("sqlmesh", "sqlmesh")

    def library(name: str, finds: str) -> Sample:
        script = REPOSITORY / "bench" / "peer_sql.py"
        sample = timed([libraries / "python", script, name, work], proof=f"analysed {SOME} queries")
        if finds not in sample.output:
            raise SystemExit(f"{name} missed the planted error")
        return sample

    def framework(files: dict[str, str], *command: str | Path) -> Sample:
        return timed(command, cwd=write(HOME / "framework", files), proof=PLANTED)

    return {
        "polyglot-sql: `validate_with_schema`": partial(library, "polyglot-validate", PLANTED),
        "polyglot-sql: `analyze_query`, which reports no errors": partial(library, "polyglot-analyze", ""),
        "DuckDB alone: create, parse, bind": partial(timed, [built("binder"), work], proof=PLANTED),
        "SQLGlot, compiled: parse, qualify, annotate": partial(library, "sqlglot", PLANTED),
        "SQLBuild: `compile`": partial(
            framework, synthetic.for_sqlbuild(steps), sqlbuild / "sqb", "compile", "--lineage-mode", "none"
        ),
        "SQLMesh: `lint`": partial(framework, synthetic.for_sqlmesh(steps), sqlmesh / "sqlmesh", "lint"),
    }


def beside_peers() -> None:
    steps = pipeline(SOME)
    faulty = write(HOME / "faulty", for_lakepact(steps))
    sound = write(HOME / "sound", for_lakepact(pipeline(SOME, planted=False)))
    ours = {
        "faulty": partial(check, faulty),
        "sound": partial(check, sound, proof=f"{SOME} models: no errors"),
    }
    theirs = peers(steps)
    took = medians({**ours, **theirs})
    for peer in theirs:
        row("Cold check, 1,000 SQL models", took["faulty"], peer, took[peer])
    row("Cold check, 1,000 SQL models, all sound", took["sound"], "the same with its error", took["faulty"])


def beside_dbt() -> None:
    """dbt learns of a wrong column only from the database, so it must build each model, here with no rows."""
    steps, dbt = pipeline(FEW), dbt_environment() / "dbt"
    ours, theirs = write(HOME / "few", for_lakepact(steps)), write(HOME / "dbt", synthetic.for_dbt(steps))
    timed([dbt, "parse"], cwd=theirs, proof="perf_info.json")

    def build() -> Sample:
        (theirs / "shop.duckdb").unlink(missing_ok=True)
        sample = timed([dbt, "build", "--empty"], cwd=theirs, proof=f"PASS={FEW} WARN=0 ERROR=1")
        if PLANTED not in sample.output:
            raise SystemExit("dbt missed the planted error")
        return sample

    took = medians({"ours": partial(check, ours), "dbt": build})
    row(
        "Cold check, 200 SQL models", took["ours"], "dbt-duckdb: `build --empty`, with contracts", took["dbt"]
    )


def at_scale() -> None:
    small, large = (write(HOME / str(size), for_lakepact(pipeline(size), 5)) for size in (SOME, MANY))

    def after_edit() -> Sample:
        edited = large / f"{pipeline(MANY)[MANY // 2 - 1].stem}.sql"
        edited.write_text(edited.read_text() + "-- edited\n")
        return warm(large, "check", proof=ONE_ERROR)

    took = medians(
        {
            "release": partial(check, large, released()),
            "small": partial(check, small),
            "large": partial(check, large),
            "edit": after_edit,
        }
    )
    work = "Cold check, 10,000 models, a fifth in Python"
    row(work, took["large"], "the same at 1,000", took["small"])
    row(work, took["large"], f"release `{RELEASE}`", took["release"])
    row("Check after one edit, 10,000 models", took["edit"], "the cold check", took["large"])


def beside_release(work: str, project: Path, proof: str) -> None:
    programs = {"ours": LAKEPACT, "release": released()}
    took = medians({name: partial(check, project, program, proof) for name, program in programs.items()})
    row(f"Cold check, {work}", took["ours"], f"release `{RELEASE}`", took["release"])


def main() -> None:
    beside_peers()
    beside_dbt()
    at_scale()
    beside_release("10,000 SQL models", write(HOME / "sql", for_lakepact(pipeline(MANY))), ONE_ERROR)
    tpcds = kept(HOME / "tpcds", "", lambda folder: subprocess.run([built("tpc"), "ds", folder], check=True))
    beside_release("the 99 TPC-DS queries", tpcds, "99 models: no errors")
