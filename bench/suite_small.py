"""A first run of many SQL models of two rows each, whose time is all overhead, beside the release."""

from functools import partial
from pathlib import Path

from measure import LAKEPACT, WORK, Sample, medians, released, row, timed
from pipelines import REPLACE
from synthetic import write

HOME = WORK / "small"
MODELS, CHAINS = 200, 10


def project() -> dict[str, str]:
    """Chains of stored models, each of which reads the one before it."""
    files = {"lakepact.yml": "files:\n  sales: sales.csv\n", "sales.csv": "id,amount\n1,10\n2,20\n"}
    header = REPLACE + "-- lakepact: column id: Int64\n-- lakepact: column amount: Int64\n"
    for number in range(MODELS):
        source = f"m{number - CHAINS}" if number >= CHAINS else "sales"
        files[f"m{number}.sql"] = f"{header}SELECT id, amount + {number} AS amount FROM {source}\n"
    return files


def first_run(program: Path) -> Sample:
    folder = write(HOME, project())
    cache = {"LAKEPACT_CACHE_DIR": str(folder / ".cache")}
    return timed([program, "run"], cwd=folder, env=cache, proof=f"({MODELS} ok in")


def main() -> None:
    took = medians({"ours": partial(first_run, LAKEPACT), "release": partial(first_run, released())})
    row(f"`run` of {MODELS} small stored SQL models", took["ours"], "release `fdde259`", took["release"])
