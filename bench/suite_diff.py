"""`diff --rows` after a change to one partition, beside the same change in a table written anew."""

from functools import partial
from pathlib import Path

from measure import WORK, Sample, kept, lakepact, medians, row, sized, this_build
from synthetic import write

HOME = WORK / "diff"
ROWS, PARTITIONS = sized(6_000_000, 6_000), 50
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


def prepare(home: Path) -> None:
    replace = "materialization_strategy = REPLACE"
    overwrite = ("materialization_strategy = OVERWRITE_PARTITIONS", "overwrite_filter = day = 7")
    write(home, {"lakepact.yml": "name: diff\n", "orders.sql": model(replace, doubled=-1)})
    lakepact(home, "run", proof=" published ")
    for branch, text in {
        "partition": model(*overwrite, doubled=7, where="day = 7"),
        "rewritten": model(replace, doubled=7),
    }.items():
        (home / "orders.sql").write_text(text)
        lakepact(home, "branch", "create", branch, proof=branch)
        lakepact(home, "run", "--ref", branch, proof=" published ")


def diff(branch: str) -> Sample:
    return lakepact(HOME, "diff", "main", branch, "--rows", proof=f"0 added, 0 removed, {CHANGED} changed")


def main() -> None:
    kept(HOME, this_build(), prepare)
    took = medians({branch: partial(diff, branch) for branch in ("partition", "rewritten")})
    row(
        f"`diff --rows`, 6M rows with one of {PARTITIONS} partitions overwritten",
        took["partition"],
        "the same change with every file rewritten",
        took["rewritten"],
    )
