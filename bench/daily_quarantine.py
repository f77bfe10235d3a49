"""What on_violation = quarantine costs a run of TPC-H's lineitem in which no row is bad."""

from functools import partial

import pipelines
import tpch
from measure import Sample, medians, row

KEYED = """

class Keyed(Lineitem):
    l_orderkey: Annotated[lp.Int64, lp.PrimaryKey]
    l_linenumber: Annotated[lp.Int64, lp.PrimaryKey]
"""


def run(schema: str, on_violation: str) -> Sample:
    options = f"-- lakepact: output_schema = {schema}\n-- lakepact: on_violation = {on_violation}\n"
    files = {
        "lakepact.yml": "",
        "models.py": pipelines.LINEITEM + KEYED,
        "copied.sql": pipelines.REPLACE + options + "FROM lineitem\n",
    }
    tables = "2 tables" if on_violation == "quarantine" else "1 table"
    sample = tpch.run(files, "--select", "copied", proof=f" {tpch.ROWS} after")
    if f" published {tables} " not in sample.output:
        raise SystemExit(f"the run did not publish {tables}:\n{sample.output}")
    return sample


def main() -> None:
    for schema, work in (("Lineitem", "its contract"), ("Keyed", "its two-column key too")):
        took = medians({choice: partial(run, schema, choice) for choice in ("quarantine", "fail")})
        row(
            f"`run` of `lineitem` with {work}, `on_violation = quarantine` and no bad row",
            took["quarantine"],
            "the same without quarantine",
            took["fail"],
        )
