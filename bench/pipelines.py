"""The projects of the run suite: TPC-H with the same contracts and tests for Lakepact and for dbt."""

import json
from dataclasses import dataclass

from synthetic import dbt_project

REPLACE = "-- lakepact: materialization_strategy = REPLACE\n"

LINEITEM = """from typing import Annotated

import pyarrow as pa

import lakepact as lp

Amount = Annotated[lp.Decimal, lp.Precision(15, 2)]


class Lineitem(lp.TableSchema):
    l_orderkey: lp.Int64
    l_partkey: lp.Int64
    l_suppkey: lp.Int64
    l_linenumber: lp.Int64
    l_quantity: Annotated[Amount, lp.Range(min=1, max=50)]
    l_extendedprice: Amount
    l_discount: Annotated[Amount, lp.Range(min=0, max=0.1)]
    l_tax: Amount
    l_returnflag: Annotated[lp.String, lp.Enum("A", "N", "R")]
    l_linestatus: Annotated[lp.String, lp.Enum("F", "O")]
    l_shipdate: lp.Date32
    l_commitdate: lp.Date32
    l_receiptdate: lp.Date32
    l_shipinstruct: lp.String
    l_shipmode: lp.String
    l_comment: lp.String


@lp.model(materialization_strategy="REPLACE")
def returned(rows: Annotated[pa.Table, lp.Model("lineitem")]) -> Annotated[pa.Table, Lineitem]:
    return rows
"""

TYPES = {
    "VARCHAR": "String",
    "INTEGER": "Int32",
    "BIGINT": "Int64",
    "HUGEINT": "Int64",
    "DOUBLE": "Float64",
    "DATE": "Date32",
}


@dataclass(frozen=True)
class Query:
    sql: str
    columns: list[tuple[str, str]]
    answer: str

    @property
    def rows(self) -> list[str]:
        return self.answer.splitlines()[1:]

    @property
    def key(self) -> str | None:
        """The first column, if the published answer has several values there and none twice."""
        return (
            self.columns[0][0]
            if len({row.split("|")[0] for row in self.rows}) == len(self.rows) > 1
            else None
        )


def copies() -> dict[str, str]:
    header = REPLACE + "-- lakepact: output_schema = Lineitem\n"
    return {
        "lakepact.yml": "",
        "models.py": LINEITEM,
        "copied.sql": header + "FROM lineitem",
        "tenfold.sql": header + " UNION ALL ".join(["FROM lineitem"] * 10),
    }


def wrong_counts(queries: list[Query], table: str) -> str:
    """A test that returns a row for each query that does not have as many rows as its published answer."""
    return "\nUNION ALL ".join(
        f"SELECT {number} AS query FROM {table.format(number)} HAVING count(*) != {len(query.rows)}"
        for number, query in enumerate(queries, start=1)
    )


def for_lakepact(queries: list[Query]) -> dict[str, str]:
    files = {
        "lakepact.yml": "",
        "counts.sql": "-- lakepact: kind = expectation\n" + wrong_counts(queries, "q{}"),
    }
    for number, query in enumerate(queries, start=1):
        text = REPLACE
        for name, kind in query.columns:
            declared = TYPES.get(kind) or f"Annotated[Decimal, Precision{kind.removeprefix('DECIMAL')}]"
            text += f"-- lakepact: column {name}: " + (
                f"Annotated[{declared}, Unique]\n" if name == query.key else f"{declared}\n"
            )
        files[f"q{number}.sql"] = text + query.sql
    return files


def for_dbt(queries: list[Query], database: str) -> dict[str, str]:
    files = dbt_project(database) | {"tests/counts.sql": wrong_counts(queries, "{{{{ ref('q{}') }}}}")}
    for number, query in enumerate(queries, start=1):
        columns = [
            {
                "name": name,
                "data_type": kind,
                "constraints": [{"type": "not_null"}],
                "data_tests": ["unique"] * (name == query.key),
            }
            for name, kind in query.columns
        ]
        model = {
            "name": f"q{number}",
            "config": {"contract": {"enforced": True}},
            "columns": columns,
        }
        files |= {
            f"models/q{number}.sql": query.sql,
            f"models/q{number}.yml": json.dumps({"models": [model]}),
        }
    return files
