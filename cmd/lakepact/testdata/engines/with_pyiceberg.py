"""Compares PyIceberg with Lakepact on random tables. The arguments are the module that writes them, and how many."""

import importlib
import math
import sys

from pyiceberg import expressions as e
from pyiceberg.catalog.rest import RestCatalog
from serving import lakepact, serving

COMPARISONS = {"=": e.EqualTo, "!=": e.NotEqualTo, "<": e.LessThan, "<=": e.LessThanOrEqual, ">": e.GreaterThan, ">=": e.GreaterThanOrEqual}


def expression(where):
    name = ".".join(where.column.path)
    match where.operator:
        case "IS NULL":
            return e.IsNull(name)
        case "IS NOT NULL":
            return e.NotNull(name)
        case "IN":
            return e.In(name, where.operands)
    # To PyIceberg, a null differs from every value.
    return e.NotNull(name) & COMPARISONS[where.operator](name, where.operands[0])


class PyIceberg:
    lacks = (
        ("uuid", "identity"),  # it compares a partition's UUID with bytes
        *[(kind, value) for kind in ("float", "double") for value in (math.inf, -math.inf)],  # it takes them for out of a float's range
        ("double", 0.1), ("double", -1e300),  # it reads a partition's double as a float
        ("price", "total"), ("total", "vast"),  # it casts a filter's decimal to an old file's precision
    )
    eagerness = 1

    def __init__(self, url):
        self.catalog = RestCatalog("lake", uri=url)

    def load(self, table):
        return self.catalog.load_table("public." + table.name)

    def rows(self, table):
        return self.load(table).scan().to_arrow().to_pylist()

    def matches(self, table, filters):
        loaded = self.load(table)
        return [loaded.scan(expression(where), ("id",)).to_arrow()["id"].to_pylist() for where in filters]

    def change(self, table):
        column = table.rng.choice(table.columns)
        old, column.name = column.name, f"{column.name}{len(table.log)}"
        with self.load(table).update_schema() as schema:
            schema.rename_column(old, column.name)
        for row in table.rows:
            row[column.name] = row.pop(old, None)
        return f"rename {old} to {column.name}"


if __name__ == "__main__":
    check = importlib.import_module(sys.argv[1]).check
    with serving() as url:
        for seed in range(int(sys.argv[2])):
            check(PyIceberg(url), seed)
    lakepact("verify")
