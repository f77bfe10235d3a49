"""Branching, committing and merging in large catalogs, beside a small one and beside bare SQLite."""

import csv

from measure import TOOLS, Sample, built, row, sized, timed

SIZE, ROUNDS = sized(100_000, 100), sized(1000, 10)


def sample(line: dict[str, str], statistic: str) -> Sample:
    return Sample(float(line[statistic]), float(line[f"{statistic}_processor"]))


def main() -> None:
    output = timed(
        [built("catalog"), "scale", "-size", str(SIZE), "-rounds", str(ROUNDS), "-dir", TOOLS],
        proof="Merging one table",
    ).output
    bare, *lines = csv.DictReader(output.splitlines(), delimiter="\t")
    for operation in dict.fromkeys(line["operation"] for line in lines):
        small, *large = (line for line in lines if line["operation"] == operation)
        for line in large:
            ours, theirs = sample(line, "median"), sample(small, "median")
            row(f"{operation}, {SIZE:,} {line['catalog']}", ours, f"10 {line['catalog']}", theirs)
        slowest = max((sample(line, "p95") for line in large), key=lambda each: each.seconds)
        row(f"{operation}, worst p95", slowest, "a bare durable SQLite transaction", sample(bare, "p95"))
