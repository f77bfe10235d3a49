"""`diff --rows` after a change to one partition, beside the same change in a table written anew."""

import shutil
import subprocess
from functools import partial

from measure import LAKEPACT, WORK, Sample, medians, row, timed
from synthetic import write

HOME = WORK / "diff"
ROWS, PARTITIONS = 6_000_000, 50
CHANGED = ROWS // PARTITIONS


def model(*directives: str, doubled: int, where: str = "true") -> str:
    """Orders with a key, whose amounts are doubled on one day."""
    header = [*directives, "partitioned_by = day", "column id: Annotated[Int64, PrimaryKey]", "extra = allow"]
    return "".join(f"-- lakepact: {line}\n" for line in header) + (
        f"SELECT i AS id, i // {CHANGED} AS day, (hash(i) % 100000)::BIGINT AS customer,\n"
        "  ['open', 'paid', 'sent'][1 + i % 3] AS status, md5(i::VARCHAR) AS token,\n"
        "  TIMESTAMP '2024-01-01' + to_seconds(i) AS placed,\n"
        f"  (1 + i % 9973) / 4 * CASE WHEN day = {doubled} THEN 2 ELSE 1 END AS amount\n"
        f"FROM range({ROWS}) r(i) WHERE {where}\n"
    )


def lakepact(*arguments: str) -> None:
    subprocess.run([LAKEPACT, *arguments], cwd=HOME, check=True, capture_output=True)


def prepare() -> None:
    if (HOME / "ready").exists():
        return
    shutil.rmtree(HOME, ignore_errors=True)
    replace = "materialization_strategy = REPLACE"
    overwrite = ("materialization_strategy = OVERWRITE_PARTITIONS", "overwrite_filter = day = 7")
    write(HOME, {"lakepact.yml": "name: diff\n", "orders.sql": model(replace, doubled=-1)})
    lakepact("run")
    for branch, text in {
        "partition": model(*overwrite, doubled=7, where="day = 7"),
        "rewritten": model(replace, doubled=7),
    }.items():
        (HOME / "orders.sql").write_text(text)
        lakepact("branch", "create", branch)
        lakepact("run", "--ref", branch)
    (HOME / "ready").touch()


def diff(branch: str) -> Sample:
    return timed(
        [LAKEPACT, "diff", "main", branch, "--rows"], cwd=HOME, proof=f"0 added, 0 removed, {CHANGED} changed"
    )


def main() -> None:
    prepare()
    took = medians({branch: partial(diff, branch) for branch in ("partition", "rewritten")})
    row(
        f"`diff --rows`, 6M rows with one of {PARTITIONS} partitions overwritten",
        took["partition"],
        "the same change with every file rewritten",
        took["rewritten"],
    )
