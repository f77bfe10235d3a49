"""A first run of Polars models of two rows each, whose time is all overhead, beside the release."""

from functools import partial
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, environment, medians, released, row, timed
from synthetic import write

HOME = WORK / "small-python"
MODELS, CHAINS = 30, 5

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


def project() -> dict[str, str]:
    """Chains of stored models, each of which reads the one before it."""
    models = (
        MODEL.format(number=number, source=f"m{number - CHAINS}" if number >= CHAINS else "sales")
        for number in range(MODELS)
    )
    return {
        "lakepact.yml": "files:\n  sales: sales.csv\n",
        "sales.csv": "id,amount\n1,10\n2,20\n",
        "models.py": HEADER + "".join(models),
    }


def first_run(program: Path, python: Path) -> Sample:
    return timed(
        [program, "run", "--python", python],
        cwd=write(HOME / "project", project()),
        env={"LAKEPACT_CACHE_DIR": str(HOME / "cache"), "PYTHONDONTWRITEBYTECODE": ""},
        proof=f"({MODELS} ok in",
    )


def main() -> None:
    python = environment("small-python", "polars", "pyarrow") / "python"
    first_run(LAKEPACT, python)  # It leaves the libraries' bytecode, which neither side should pay for.
    took = medians(
        {"ours": partial(first_run, LAKEPACT, python), "release": partial(first_run, released(), python)}
    )
    row(f"`run` of {MODELS} small stored Polars models", took["ours"], "release `fdde259`", took["release"])
