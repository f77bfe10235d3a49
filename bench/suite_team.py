"""What 16 clients get done on one PostgreSQL catalog, beside bare transactions."""

import csv

from measure import REPOSITORY, Sample, built, row, sized, timed

CLIENTS = 16


def main() -> None:
    services = REPOSITORY / "scripts" / "with-services"
    output = timed(
        [services, built("catalog"), "clients", "-clients", str(CLIENTS), "-for", f"{sized(5, 1)}s"],
        proof="all to main",
    ).output
    lines = csv.DictReader(output[output.index("operation\t") :].splitlines(), delimiter="\t")
    rates = {line["operation"]: float(line["per_second"]) for line in lines}
    bare = rates.pop("bare")
    for operation, rate in rates.items():
        work = f"{operation}, {CLIENTS} clients on PostgreSQL: {rate:,.0f} a second"
        row(
            work,
            Sample(CLIENTS / rate),
            f"bare transactions: {bare:,.0f} a second",
            Sample(CLIENTS / bare),
        )
