"""How a table's metadata grows with its commits, and what one partition of many costs to read."""

from functools import partial
from pathlib import Path

from measure import WORK, Sample, cells, lakepact, medians, row, sized
from synthetic import write

HOME = WORK / "age"
APPENDS, PARTITIONS = sized(500, 5), sized(2000, 20)


def query(project: Path, sql: str, answer: int) -> Sample:
    return lakepact(project, "query", sql, "--format", "csv", proof=f"\n{answer}\n")


def megabytes_after_appends(project: Path, total: int) -> float:
    """Counts all that is no data file, the catalog's database too."""
    for _ in range(APPENDS):
        lakepact(project, "import", "log", "row.csv", "--mode", "append", proof="Imported 1 row")
    query(project, "SELECT count(*) FROM log", total)
    files = [path for path in (project / ".lakepact").rglob("*") if path.is_file()]
    return sum(path.stat().st_size for path in files if path.suffix != ".parquet") / 1e6


def metadata() -> None:
    project = write(
        HOME, {"lakepact.yml": "", "row.csv": "id,city,fare,at\n1,Oslo,3.5,2026-01-01 10:00:00\n"}
    )
    first, second = (megabytes_after_appends(project, total) for total in (APPENDS, 2 * APPENDS))
    cells(
        f"Metadata of {2 * APPENDS:,} one-row appends",
        f"{second:.1f} MB",
        f"the same of {APPENDS:,}",
        f"{first:.1f} MB",
        f"{second / first:.2f} times the size",
        "",
    )


def one_partition(rows: int) -> None:
    """The partitions' rows come in no order."""
    project = write(HOME, {"lakepact.yml": ""})
    with (project / "parts.csv").open("w") as file:
        file.write("p,v\n")
        file.writelines(f"{i * 7 % PARTITIONS},1\n" for i in range(PARTITIONS * rows))
    lakepact(project, "import", "parts", "parts.csv", "--partitioned-by", "p", proof="Imported")
    took = medians(
        {
            "one": partial(query, project, "SELECT sum(v) FROM parts WHERE p = 12", rows),
            "all": partial(query, project, "SELECT sum(v) FROM parts", PARTITIONS * rows),
        }
    )
    each = "one row" if rows == 1 else f"{rows:,} rows"
    row(f"`query` of one partition of {PARTITIONS:,}, each of {each}", took["one"], "all", took["all"])


def main() -> None:
    one_partition(1)
    one_partition(3000)
    metadata()
