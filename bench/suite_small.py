"""A first run of many SQL models of two rows each, whose time is all overhead, beside the release."""

from functools import partial
from pathlib import Path

from commands import cold
from measure import LAKEPACT, RELEASE, WORK, Sample, medians, released, row, sized
from pipelines import REPLACE
from synthetic import write

HOME = WORK / "small"
MODELS, CHAINS = sized(200, 12), 10
SALES = {"lakepact.yml": "files:\n  sales: sales.csv\n", "sales.csv": "id,amount\n1,10\n2,20\n"}


def project() -> dict[str, str]:
    """Chains of stored models, each of which reads the one before it."""
    files = dict(SALES)
    header = REPLACE + "-- lakepact: column id: Int64\n-- lakepact: column amount: Int64\n"
    for number in range(MODELS):
        source = f"m{number - CHAINS}" if number >= CHAINS else "sales"
        files[f"m{number}.sql"] = f"{header}SELECT id, amount + {number} AS amount FROM {source}\n"
    return files


def first_run(program: Path) -> Sample:
    return cold(write(HOME, project()), "run", program=program, proof=f"({MODELS} ok in")


def main() -> None:
    took = medians({"ours": partial(first_run, LAKEPACT), "release": partial(first_run, released())})
    row(f"`run` of {MODELS} small stored SQL models", took["ours"], f"release `{RELEASE}`", took["release"])
