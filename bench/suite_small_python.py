"""A first run of Polars models of two rows each, whose time is all overhead, beside the release."""

from functools import partial
from pathlib import Path

from commands import cold
from measure import LAKEPACT, RELEASE, WORK, Sample, environment, medians, released, row, sized
from suite_small import SALES
from synthetic import write

HOME = WORK / "small-python"
MODELS, CHAINS = sized(30, 6), 5

HEADER = """from typing import Annotated

import lakepact as lp
import polars as pl


class Sale(lp.TableSchema):
    id: lp.Int64
    amount: lp.Int64
"""

MODEL = """

@lp.model(materialization_strategy="REPLACE")
def m{number}(sales: Annotated[pl.DataFrame, lp.Model("{source}")]) -> Annotated[pl.DataFrame, Sale]:
    return sales.with_columns(pl.col("amount") + {number})
"""


def project(size: int) -> dict[str, str]:
    """Chains of stored models, each of which reads the one before it."""
    models = (
        MODEL.format(number=number, source=f"m{number - CHAINS}" if number >= CHAINS else "sales")
        for number in range(size)
    )
    return SALES | {"models.py": HEADER + "".join(models)}


def first_run(program: Path, python: Path, size: int = MODELS) -> Sample:
    return cold(
        write(HOME, project(size)), "run", "--python", python, program=program, proof=f"({size} ok in"
    )


def main() -> None:
    python = environment("small-python", "polars", "pyarrow") / "python"
    programs = {"ours": LAKEPACT, "release": released()}
    for program in programs.values():
        first_run(program, python, 1)  # Each unpacks its Python package, as it does once on a machine.
    took = medians({name: partial(first_run, program, python) for name, program in programs.items()})
    row(
        f"`run` of {MODELS} small stored Polars models", took["ours"], f"release `{RELEASE}`", took["release"]
    )
