"""The commands that several suites time."""

import shutil
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, environment, timed

CACHE = WORK / "cache"
ONE_ERROR = ": 1 error, 0 warnings"


def warm(project: Path, *arguments: str | Path, proof: str, program: Path = LAKEPACT) -> Sample:
    return timed([program, *arguments], cwd=project, env={"LAKEPACT_CACHE_DIR": str(CACHE)}, proof=proof)


def cold(project: Path, *arguments: str | Path, proof: str, program: Path = LAKEPACT) -> Sample:
    """Nothing is kept of an earlier check. The Python package stays unpacked, as after its first use."""
    shutil.rmtree(CACHE / "check", ignore_errors=True)
    return warm(project, *arguments, proof=proof, program=program)


def dbt_environment() -> Path:
    """Later versions need a parser that is published without a wheel."""
    return environment("dbt", "dbt-core==1.11.*", "dbt-duckdb")
