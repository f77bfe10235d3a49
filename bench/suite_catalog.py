"""Branching, committing and merging in large catalogs, beside a small one and beside bare SQLite."""

import csv

from measure import WORK, Sample, built, row, timed

SIZE = 100_000


def main() -> None:
    output = timed(
        [built("catalog"), "scale", "-size", str(SIZE), "-dir", WORK], proof="Merging one table"
    ).output
    bare, *lines = csv.DictReader(output.splitlines(), delimiter="\t")
    for operation in dict.fromkeys(line["operation"] for line in lines):
        small, *large = (line for line in lines if line["operation"] == operation)
        for line in large:
            ours, theirs = Sample(float(line["median"]), 0), Sample(float(small["median"]), 0)
            row(f"{operation}, {SIZE:,} {line['catalog']}", ours, f"10 {line['catalog']}", theirs)
        slowest = Sample(max(float(line["p95"]) for line in large), 0)
        row(
            f"{operation}, worst p95",
            slowest,
            "A bare durable SQLite transaction",
            Sample(float(bare["p95"]), 0),
        )
